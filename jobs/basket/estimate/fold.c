/* Adds each stage's shards to the state, and logs what they finish. */
#include "jobs/basket/estimate/fold.h"

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/basket/device/partials.h"
#include "jobs/basket/estimate/state.h"

/* A part that has come in. */
typedef struct Arrival {
    Part part;
    bool ends_input; /* the last of the two variants of an input */
    size_t width;
    const double *figures;
} Arrival;

static void add_figures(const State *state, const Arrival *arrival, size_t first)
{
    for (uint k = 0; k < arrival->part.batches; k++) {
        double *sums = state->sums + (arrival->part.piece.batch + k) * state->width;

        for (size_t figure = first; figure < arrival->width; figure++)
            sums[figure] += arrival->figures[k * arrival->width + figure];
    }
}

static json_int_t all_paths(uint batch_paths)
{
    return (json_int_t)batch_paths * BATCHES;
}

static bool fold_prices(const State *state, const Arrival *arrival, Sink *out, Error *err)
{
    add_figures(state, arrival, 0);
    if (!arrival->part.ends_round)
        return true;

    state->standing->rounds = arrival->part.round + 1;

    const Estimated price = basket_book_price(state);
    sink_log(out, "simulate", state->standing->rounds, price.error,
             json_pack("{s:I, s:o}", "paths", all_paths(basket_paths_run(state)), "price",
                       json_real_or_null(price.value)));
    return isfinite(price.error) || fail(err, ERROR_FAILED,
                                         "the price is not finite: the paths overflow; check the spots, "
                                         "weights, rates and maturities%s",
                                         state->model->setup->single ? ", or use f64" : "");
}

/* The prices are those of the first pass. */
static void fold_adjoints(const State *state, const Arrival *arrival, Sink *out)
{
    const Setup *setup = state->model->setup;

    add_figures(state, arrival, setup->instruments);
    if (!arrival->part.ends_round)
        return;

    const uint paths = basket_paths_after(setup, arrival->part.round + 1);
    const Greeks greeks = basket_greeks(state, paths);
    double largest = 0;
    for (uint asset = 0; asset < setup->assets; asset++)
        largest = fmax(largest, basket_greek(&greeks, (Span){asset, 1}).error);
    sink_log(out, "adjoint", arrival->part.round + 1, largest, json_pack("{s:I}", "paths", all_paths(paths)));
}

static void fold_gamma(const State *state, const Arrival *arrival, Sink *out)
{
    const Setup *setup = state->model->setup;
    const uint variant = arrival->part.variant;
    const double divisor = (variant % 2 ? -2 : 2) * basket_move_size(state->model, STAGE_GAMMA, variant) *
                           basket_paths_run(state);
    double largest = 0;

    for (uint asset = 0; asset < setup->assets; asset++) {
        double *gammas = &state->gammas[(variant / 2 * setup->assets + asset) * BATCHES];

        for (uint k = 0; k < arrival->part.batches; k++) {
            gammas[arrival->part.piece.batch + k] +=
                arrival->figures[k * arrival->width + setup->instruments + asset] / divisor;
        }
        largest = fmax(largest, basket_mean_of(gammas).error);
    }
    if (arrival->ends_input)
        sink_log(out, "gamma", variant / 2 + 1, largest, NULL);
}

static void fold_bump(const State *state, const Arrival *arrival, Sink *out)
{
    const Model *model = state->model;
    const uint count = model->setup->instruments;
    const uint variant = arrival->part.variant;
    double *prices = state->bump_prices;

    for (size_t i = 0; i < (size_t)arrival->part.batches * count; i++)
        prices[variant % 2 * count + i % count] += arrival->figures[i];
    if (!arrival->ends_input)
        return;

    for (uint i = 0; i < 2 * count; i++)
        prices[i] /= (double)all_paths(basket_paths_run(state));

    const uint input = basket_moved_input(model, STAGE_BUMP, variant);
    const Greeks greeks = basket_greeks(state, basket_paths_run(state));
    state->bumps[input] = (basket_objective_at(model, prices) - basket_objective_at(model, prices + count)) /
                          (2 * basket_move_size(model, STAGE_BUMP, variant));
    memset(prices, 0, sizeof *prices * 2 * count);
    sink_log(out, "bump", variant / 2 + 1,
             fabs(state->bumps[input] - basket_greek(&greeks, (Span){input, 1}).value),
             json_pack("{s:s}", "input", basket_input_names[model->labels[input].kind]));
}

static void note_cost(Standing *standing, const Cost *cost)
{
    if (standing->pass.stage == STAGE_SIMULATE)
        standing->price_seconds += cost->seconds;
    if (standing->pass.stage == STAGE_ADJOINT)
        standing->adjoint_seconds += cost->seconds;
    if (standing->pass.stage <= STAGE_ADJOINT)
        standing->tape_bytes = MAX(standing->tape_bytes, cost->tape_bytes);
    standing->kept_bytes += cost->kept_bytes;
}

static bool fold_part(const State *state, const Part *part, const double *figures, Sink *out, Error *err)
{
    const Pass *pass = &state->standing->pass;
    const Arrival arrival = {
        .part = *part,
        .ends_input = part->variant % 2 == 1 && part->ends_round && part->round + 1 == pass->end_round,
        .width = basket_stage_width(state->model->setup, pass->stage),
        .figures = figures,
    };

    if (pass->stage == STAGE_SIMULATE)
        return fold_prices(state, &arrival, out, err);
    if (pass->stage == STAGE_ADJOINT)
        fold_adjoints(state, &arrival, out);
    else if (pass->stage == STAGE_GAMMA)
        fold_gamma(state, &arrival, out);
    else
        fold_bump(state, &arrival, out);
    return true;
}

bool basket_fold(const Arrays *plan, const Round *round G_GNUC_UNUSED, uint64_t shard, const Arrays *partial,
                 Arrays *arrays, Sink *out, Error *err)
{
    const Model model = basket_model(plan);
    const State state = basket_state(&model, arrays);
    const Pass *pass = &state.standing->pass;
    const Range parts = basket_parts_of(model.setup, pass, shard);
    const double *figures = ARRAYS_GET(partial, "figures", double);

    note_cost(state.standing, ARRAYS_GET(partial, "cost", Cost));
    for (uint64_t number = parts.first; number < parts.first + parts.count; number++) {
        const Part part = basket_part(model.setup, pass, number);

        if (!fold_part(&state, &part, figures, out, err))
            return false;
        figures += part.batches * basket_stage_width(model.setup, pass->stage);
    }
    return true;
}
