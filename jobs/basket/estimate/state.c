#include "jobs/basket/estimate/state.h"

#include <math.h>

#include "jobs/basket/volatility/quotes.h"
#include "jobs/lib/moments.h"

/* A standard error of this share of its figure comes from rounding alone. */
#define ROUNDING 1e-14

State basket_state(const Model *model, Arrays *arrays)
{
    const Setup *setup = model->setup;
    const size_t width = basket_figure_count(setup, basket_sweeps(setup), setup->instrument_greeks);

    if (!arrays_find(arrays, "progress")) {
        Estimated *bumps = ARRAYS_ADD(arrays, "bumps", Estimated, setup->inputs);

        for (uint input = 0; input < setup->inputs; input++)
            bumps[input] = (Estimated){NAN, NAN};
        ARRAYS_ADD(arrays, "progress", Progress, 1);
        ARRAYS_ADD(arrays, "sums", double, BATCHES *width);
        ARRAYS_ADD(arrays, "gammas", double,
                   setup->gamma_size > 0 ? setup->assets * setup->assets * BATCHES : 0);
        ARRAYS_ADD(arrays, "bump_prices", double, setup->wants_bumps ? 2 * BATCHES * setup->instruments : 0);
    }
    return (State){
        .model = model,
        .progress = ARRAYS_GET(arrays, "progress", Progress),
        .width = width,
        .sums = ARRAYS_GET(arrays, "sums", double),
        .gammas = ARRAYS_GET(arrays, "gammas", double),
        .bump_prices = ARRAYS_GET(arrays, "bump_prices", double),
        .bumps = ARRAYS_GET(arrays, "bumps", Estimated),
    };
}

Estimated basket_mean_of(const double batches[BATCHES])
{
    double mean = 0;
    double squares = 0;

    for (uint batch = 0; batch < BATCHES; batch++)
        mean += batches[batch];
    mean /= BATCHES;
    for (uint batch = 0; batch < BATCHES; batch++)
        squares += (batches[batch] - mean) * (batches[batch] - mean);
    return (Estimated){mean, moments_stderr((Moments){mean, squares}, BATCHES)};
}

uint basket_paths_run(const State *state)
{
    return basket_paths_after(state->model->setup, state->progress->rounds);
}

static double batch_figure(const State *state, uint batch, size_t figure)
{
    return state->sums[batch * state->width + figure] / basket_paths_run(state);
}

Estimated basket_figure(const State *state, size_t figure)
{
    double batches[BATCHES];

    for (uint batch = 0; batch < BATCHES; batch++)
        batches[batch] = batch_figure(state, batch, figure);
    return basket_mean_of(batches);
}

static double book_price_at(const Model *model, const double *prices)
{
    double sum = 0;

    for (uint m = 0; m < model->setup->instruments; m++)
        sum += model->trades[m].quantity * prices[m];
    return sum;
}

static double objective_at(const Model *model, const double *prices)
{
    const double book = book_price_at(model, prices);
    double sum = 0;

    if (model->setup->objective != OBJECTIVE_LEAST_SQUARES)
        return model->setup->objective == OBJECTIVE_SQUARE ? book * book : book;
    for (uint m = 0; m < model->setup->instruments; m++) {
        const double miss = prices[m] - model->trades[m].target;
        sum += model->trades[m].target_weight * miss * miss;
    }
    return sum;
}

typedef double (*OfPrices)(const Model *model, const double *prices);

static double apply_to_batch(const State *state, OfPrices function, uint batch)
{
    g_autofree double *prices = g_new(double, state->model->setup->instruments);

    for (uint m = 0; m < state->model->setup->instruments; m++)
        prices[m] = batch_figure(state, batch, m);
    return function(state->model, prices);
}

static Estimated apply_to_prices(const State *state, OfPrices function)
{
    double batches[BATCHES];
    g_autofree double *means = g_new(double, state->model->setup->instruments);

    for (uint batch = 0; batch < BATCHES; batch++)
        batches[batch] = apply_to_batch(state, function, batch);
    for (uint m = 0; m < state->model->setup->instruments; m++)
        means[m] = basket_figure(state, m).value;
    return (Estimated){function(state->model, means), basket_mean_of(batches).error};
}

Estimated basket_book_price(const State *state)
{
    return apply_to_prices(state, book_price_at);
}

static bool is_riskless(const Model *model, uint asset)
{
    const Span nodes = model->assets[asset].nodes;

    for (uint node = 0; node < nodes.count; node++) {
        if (model->inputs[nodes.first + node] != 0)
            return false;
    }
    return true;
}

/* Roughly the most by which an instrument's payoffs differ; 0 if its payoff is already decided. */
static double payoff_range(const Model *model, uint m)
{
    if (basket_is_script(model, m))
        return 1;

    const Trade *trade = &model->trades[m];
    const Contract *contract = &model->contracts[m];
    const bool is_watched = contract->dates > 0 || contract->is_continuous;
    double size = 0;

    if ((trade->hit && !contract->knocks_in) || (trade->decided != 0 && !is_watched))
        return 0;
    for (uint asset = 0; asset < model->setup->assets; asset++)
        size += is_riskless(model, asset) ? 0 : fabs(basket_weights(model, m)[asset]) * model->inputs[asset];
    return size > 0 ? fmax(contract->is_digital ? 1 : size, fabs(trade->rebate)) : 0;
}

double basket_unseen_error(const State *state)
{
    const Model *model = state->model;
    double sum = 0;

    for (uint m = 0; m < model->setup->instruments; m++) {
        const Estimated price = basket_figure(state, m);

        if (price.error <= ROUNDING * fabs(price.value))
            sum += fabs(model->trades[m].quantity) * payoff_range(model, m);
    }
    return sum / ((double)basket_paths_run(state) * BATCHES);
}

Estimated basket_objective(const State *state)
{
    return apply_to_prices(state, objective_at);
}

/* The objective at the mean prices of some batches of one variant. */
static double bumped_objective(const State *state, uint variant, uint first, uint batches)
{
    const uint count = state->model->setup->instruments;
    const double *sums = state->bump_prices + (variant * BATCHES + first) * count;
    g_autofree double *prices = g_new0(double, count);

    for (uint i = 0; i < batches * count; i++)
        prices[i % count] += sums[i];
    for (uint m = 0; m < count; m++)
        prices[m] /= (double)batches * basket_paths_run(state);
    return objective_at(state->model, prices);
}

Estimated basket_bump(const State *state, double step)
{
    double batches[BATCHES];

    for (uint batch = 0; batch < BATCHES; batch++)
        batches[batch] =
            (bumped_objective(state, 0, batch, 1) - bumped_objective(state, 1, batch, 1)) / (2 * step);
    return (Estimated){(bumped_objective(state, 0, 0, BATCHES) - bumped_objective(state, 1, 0, BATCHES)) /
                           (2 * step),
                       basket_mean_of(batches).error};
}

bool basket_pull_back_fits(const State *state, Sink *out, Error *err)
{
    const Setup *setup = state->model->setup;
    double *gradients[2 * BATCHES];
    size_t count = 0;

    for (uint batch = 0; batch < BATCHES; batch++) {
        for (uint sweep = 0; sweep < basket_sweeps(setup); sweep++)
            gradients[count++] =
                state->sums + batch * state->width + basket_figure_count(setup, sweep, false);
    }
    for (uint asset = 0; asset < setup->assets; asset++) {
        if (state->model->assets[asset].form != VOLATILITY_IMPLIED)
            continue;
        quotes_pull_back(state->model, asset, gradients, count);
        if (!sink_heartbeat(out, err))
            return false;
    }
    return true;
}

/* The seeds of `square` are those of `price` times 2B, so the book's own gradient serves both. */
void basket_seeds(const State *state, double *seeds)
{
    const Setup *setup = state->model->setup;
    const uint count = setup->instruments;

    for (uint m = 0; m < count; m++) {
        const Trade *trade = &state->model->trades[m];

        if (setup->objective != OBJECTIVE_LEAST_SQUARES) {
            for (uint batch = 0; batch < BATCHES; batch++)
                seeds[batch * count + m] = trade->quantity;
            continue;
        }

        const double mean = basket_figure(state, m).value;
        for (uint batch = 0; batch < BATCHES; batch++) {
            seeds[2 * batch * count + m] = 2 * trade->target_weight * (mean - trade->target);
            seeds[(2 * batch + 1) * count + m] =
                2 * trade->target_weight * (batch_figure(state, batch, m) - trade->target);
        }
    }
}

Greeks basket_greeks(const State *state, uint paths)
{
    const bool squared = state->model->setup->objective == OBJECTIVE_SQUARE;
    Greeks greeks = {state, .scale = (squared ? 2 * basket_book_price(state).value : 1) / paths};

    for (uint batch = 0; batch < BATCHES; batch++)
        greeks.batch_scales[batch] = (squared ? 2 * apply_to_batch(state, book_price_at, batch) : 1) / paths;
    return greeks;
}

static double sum_of(const State *state, uint batch, uint sweep, Span inputs)
{
    const double *gradient =
        state->sums + batch * state->width + basket_figure_count(state->model->setup, sweep, false);
    double sum = 0;

    for (uint input = inputs.first; input < inputs.first + inputs.count; input++)
        sum += gradient[input];
    return sum;
}

/* The first sweep is seeded at the means over all paths, and the last at the batch's own. */
Estimated basket_greek(const Greeks *greeks, Span inputs)
{
    const uint last_sweep = basket_sweeps(greeks->state->model->setup) - 1;
    double together[BATCHES];
    double alone[BATCHES];

    for (uint batch = 0; batch < BATCHES; batch++) {
        together[batch] = greeks->scale * sum_of(greeks->state, batch, 0, inputs);
        alone[batch] = greeks->batch_scales[batch] * sum_of(greeks->state, batch, last_sweep, inputs);
    }
    return (Estimated){basket_mean_of(together).value, basket_mean_of(alone).error};
}

Estimated basket_gamma(const State *state, uint i, uint j)
{
    const uint n = state->model->setup->assets;
    const double *one_way = &state->gammas[(i * n + j) * BATCHES];
    const double *other_way = &state->gammas[(j * n + i) * BATCHES];
    double batches[BATCHES];

    for (uint batch = 0; batch < BATCHES; batch++)
        batches[batch] = (one_way[batch] + other_way[batch]) / 2;
    return basket_mean_of(batches);
}
