/* Adds each stage's shards to the state, and logs what they finish. */
#include "jobs/basket/estimate/fold.h"

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/basket/estimate/state.h"

/* The figures of one range of paths. */
typedef struct RangeSums {
    uint variant;
    uint batch;
    uint rounds_ended; /* 0 unless these paths are the last of a round */
    bool ends_input;   /* they are the last of an input's two variants */
    size_t width;
    const double *figures;
} RangeSums;

static void add_figures(const State *state, const RangeSums *range, size_t first)
{
    double *sums = state->sums + range->batch * state->width;

    for (size_t figure = first; figure < range->width; figure++)
        sums[figure] += range->figures[figure];
}

static json_int_t all_paths(uint batch_paths)
{
    return (json_int_t)batch_paths * BATCHES;
}

static bool fold_prices(const State *state, const RangeSums *range, Sink *out, Error *err)
{
    add_figures(state, range, 0);
    if (range->rounds_ended == 0)
        return true;

    state->progress->rounds = range->rounds_ended;

    const Estimated price = basket_book_price(state);
    sink_log(out, "simulate", state->progress->rounds, price.error,
             json_pack("{s:I, s:o}", "paths", all_paths(basket_paths_run(state)), "price",
                       json_real_or_null(price.value)));
    return isfinite(price.error) || fail(err, ERROR_FAILED,
                                         "the price is not finite: the paths overflow; check the spots, "
                                         "weights, rates and maturities%s",
                                         state->model->setup->single ? ", or use f64" : "");
}

/* The prices are those of the first pass. */
static void fold_adjoints(const State *state, const RangeSums *range, Sink *out)
{
    const Setup *setup = state->model->setup;

    add_figures(state, range, setup->instruments);
    if (range->rounds_ended == 0)
        return;

    const uint paths = basket_paths_after(setup, range->rounds_ended);
    const Greeks greeks = basket_greeks(state, paths);
    double largest = 0;
    for (uint asset = 0; asset < setup->assets; asset++)
        largest = fmax(largest, basket_greek(&greeks, (Span){asset, 1}).error);
    sink_log(out, "adjoint", range->rounds_ended, largest, json_pack("{s:I}", "paths", all_paths(paths)));
}

static void fold_gamma(const State *state, const RangeSums *range, Sink *out)
{
    const Setup *setup = state->model->setup;
    const uint variant = range->variant;
    const double divisor = (variant % 2 ? -2 : 2) * basket_move_size(state->model, STAGE_GAMMA, variant) *
                           basket_paths_run(state);
    double *gammas = &state->gammas[variant / 2 * setup->assets * BATCHES];

    for (uint asset = 0; asset < setup->assets; asset++)
        gammas[asset * BATCHES + range->batch] += range->figures[setup->instruments + asset] / divisor;
    if (!range->ends_input)
        return;

    double largest = 0;
    for (uint asset = 0; asset < setup->assets; asset++)
        largest = fmax(largest, basket_mean_of(&gammas[asset * BATCHES]).error);
    sink_log(out, "gamma", variant / 2 + 1, largest, NULL);
}

static void fold_bump(const State *state, const RangeSums *range, Sink *out)
{
    const Model *model = state->model;
    const uint count = model->setup->instruments;
    const uint variant = range->variant;
    double *prices = state->bump_prices + (variant % 2 * BATCHES + range->batch) * count;

    for (uint m = 0; m < count; m++)
        prices[m] += range->figures[m];
    if (!range->ends_input)
        return;

    const uint input = basket_moved_input(model, STAGE_BUMP, variant);
    const Greeks greeks = basket_greeks(state, basket_paths_run(state));
    state->bumps[input] = basket_bump(state, basket_move_size(model, STAGE_BUMP, variant));
    memset(state->bump_prices, 0, sizeof *prices * 2 * BATCHES * count);
    sink_log(out, "bump", variant / 2 + 1,
             fabs(state->bumps[input].value - basket_greek(&greeks, (Span){input, 1}).value),
             json_pack("{s:s}", "input", basket_input_names[model->labels[input].kind]));
}

static void note_cost(Progress *progress, const Cost *cost)
{
    if (progress->pass.stage == STAGE_SIMULATE)
        progress->price_seconds += cost->seconds;
    if (progress->pass.stage == STAGE_ADJOINT)
        progress->adjoint_seconds += cost->seconds;
    if (progress->pass.stage <= STAGE_ADJOINT)
        progress->tape_bytes = MAX(progress->tape_bytes, cost->tape_bytes);
    progress->kept_bytes += cost->kept_bytes;
}

static bool fold_range(const State *state, const RangeSums *range, Sink *out, Error *err)
{
    const Stage stage = state->progress->pass.stage;

    if (stage == STAGE_SIMULATE)
        return fold_prices(state, range, out, err);
    if (stage == STAGE_ADJOINT)
        fold_adjoints(state, range, out);
    else if (stage == STAGE_GAMMA)
        fold_gamma(state, range, out);
    else
        fold_bump(state, range, out);
    return true;
}

bool basket_fold(const Arrays *plan, const Round *round G_GNUC_UNUSED, uint64_t shard, const Arrays *partial,
                 Arrays *arrays, Sink *out, Error *err)
{
    const Model model = basket_model(plan);
    const State state = basket_state(&model, arrays);
    const Pass *pass = &state.progress->pass;
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(PathRange));
    RangeSums range = {.variant = basket_shard_variant(model.setup, pass, shard),
                       .width = basket_stage_width(model.setup, pass->stage),
                       .figures = ARRAYS_GET(partial, "figures", double)};

    note_cost(state.progress, ARRAYS_GET(partial, "cost", Cost));
    basket_shard_paths(model.setup, pass, shard, ranges);
    for (guint i = 0; i < ranges->len; i++, range.figures += range.width) {
        const PathRange paths = g_array_index(ranges, PathRange, i);

        range.batch = paths.batch;
        range.rounds_ended = basket_rounds_ended_by(model.setup, paths);
        range.ends_input = range.variant % 2 == 1 && range.rounds_ended == pass->end_round;
        if (!fold_range(&state, &range, out, err))
            return false;
    }
    return true;
}
