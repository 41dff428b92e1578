#include "jobs/basket/basket.h"

#include <math.h>

#include "jobs/basket/device/partials.h"
#include "jobs/basket/estimate/fold.h"
#include "jobs/basket/prepare.h"
#include "jobs/basket/report/result.h"

/* A pass with a sweep back, in passes without one. It only paces the progress. */
#define SWEEP_EFFORT 2.0

/* Without a cap from the user, a job that has had the usual paths stops if the most that it may run would
 * not do. Sobol's error can fall as fast as the paths grow. */
static bool wants_more_paths(const State *state)
{
    const Setup *setup = state->model->setup;
    const double paths = basket_paths_run(state);

    if (paths == setup->batch_paths)
        return false;

    const double excess = basket_book_price(state).error / setup->target_stderr;
    const double growth =
        fmax(pow(excess, setup->sobol ? 1 : 2), basket_unseen_error(state) / setup->target_stderr);
    const bool is_hopeless = paths * growth > 1.5 * setup->batch_paths;

    if (growth <= 1)
        return false;
    return !(setup->may_give_up && paths * BATCHES >= USUAL_PATHS && is_hopeless);
}

static Pass next_pass(const State *state)
{
    const Setup *setup = state->model->setup;
    const uint rounds = state->progress->rounds;
    const Stage stage = state->progress->pass.stage;

    if (rounds == 0)
        return basket_first_pass(setup);
    if (stage == STAGE_SIMULATE && wants_more_paths(state))
        return (Pass){STAGE_SIMULATE, rounds, rounds + 1, 1};

    const Stage next = basket_stage_after(state->model, stage);
    return (Pass){next, 0, rounds, basket_variant_count(state->model, next)};
}

static double progress_at(const Model *model, Stage stage, double share_of_stage)
{
    double done = 0;
    double all = 0;

    for (Stage other = STAGE_SIMULATE; other < STAGE_DONE; other++) {
        const bool sweeps = basket_stage_width(model->setup, other) > model->setup->instruments;
        const double effort = basket_variant_count(model, other) * (sweeps ? SWEEP_EFFORT : 1);

        done += other < stage ? effort : other == stage ? share_of_stage * effort : 0;
        all += effort;
    }
    return done / all;
}

static void set_round(const State *state, const Pass *pass, Round *round)
{
    const Model *model = state->model;
    const Setup *setup = model->setup;
    const double paths = pass->stage == STAGE_SIMULATE ? setup->batch_paths : basket_paths_run(state);
    const size_t seed_count = (size_t)BATCHES * MAX(basket_sweeps(setup), 1) * setup->instruments;
    double *seeds = ARRAYS_ADD(round->arguments, "seeds", double, seed_count);

    if (basket_stage_width(setup, pass->stage) > setup->instruments)
        basket_seeds(state, seeds);
    ARRAYS_COPY(round->arguments, "pass", pass, 1);
    round->shards = basket_shard_count(setup, pass);
    round->progress_from =
        progress_at(model, pass->stage, basket_paths_after(setup, pass->first_round) / paths);
    round->progress_to = progress_at(model, pass->stage, basket_paths_after(setup, pass->end_round) / paths);
}

static bool advance(const Arrays *plan, Arrays *arrays, Round *round, Sink *out, Error *err)
{
    const Model model = basket_model(plan);
    const State state = basket_state(&model, arrays);
    const Pass pass = next_pass(&state);
    const bool has_gradients = basket_sweeps(model.setup) > 0 &&
                               state.progress->pass.stage <= STAGE_ADJOINT && pass.stage > STAGE_ADJOINT;

    if (has_gradients && !basket_pull_back_fits(&state, out, err))
        return false;
    state.progress->pass = pass;
    if (pass.stage == STAGE_DONE)
        return basket_write_result(&state, out, err);
    set_round(&state, &pass, round);
    return true;
}

/* A job of one shard in all is spared the trips between workers. */
static bool run_only_shard(const Model *model, Device *device, Sink *out, Error *err)
{
    g_autoptr(Arrays) state = arrays_new();
    g_autoptr(Arrays) arguments = arrays_new();
    Round round = {.arguments = arguments};

    if (!advance(model->plan, state, &round, out, err))
        return false;

    g_autoptr(GPtrArray) partials = basket_make_partials(model, arguments, (Range){0, 1}, device, out, err);
    return partials && basket_fold(model->plan, &round, 0, partials->pdata[0], state, out, err) &&
           advance(model->plan, state, &round, out, err);
}

/* A script whose Greeks would be wrong fails, as a program with such a gradient does. */
static bool fail_as_foreseen(const Arrays *plan, Error *err)
{
    json_auto_t *failure = json_loads(ARRAYS_GET(plan, "failure", char), 0, NULL);

    return error_from_json(err, failure);
}

static bool run(const Arrays *plan, const Round *round, Range shards, Device *device, Sink *out, Error *err)
{
    const Model model = basket_model(plan);

    if (arrays_find(plan, "failure"))
        return fail_as_foreseen(plan, err);
    if (!arrays_find(round->arguments, "pass"))
        return run_only_shard(&model, device, out, err);

    g_autoptr(GPtrArray) partials = basket_make_partials(&model, round->arguments, shards, device, out, err);
    for (guint i = 0; partials && i < partials->len; i++)
        sink_partial(out, shards.first + i, partials->pdata[i]);
    return partials != NULL;
}

const Kind basket_kind = {"basket", basket_prepare, advance, run, basket_fold};
