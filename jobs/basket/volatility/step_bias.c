#include "jobs/basket/volatility/step_bias.h"

#include <math.h>
#include <string.h>

#include "jobs/basket/fit/black.h"
#include "jobs/basket/fit/dupire.h"

#define NEAR_DEVIATIONS 2.0

/* Dupire's equation divides by the variance. */
#define LEAST_VARIANCE 1e-10

/* The grid resolves no date whose deviation is a smaller share than this of the last one's. */
#define FINEST_SHARE 1e-3

typedef struct Solution {
    const Market *market;
    uint asset;
    Times steps;
    Strikes strikes;
    double step_length; /* of the scheme, about now */

    /* In the middle of the equation's own step. */
    double variances[MOST_STRIKES];
    double simulated[MOST_STRIKES]; /* with the corrections */
    double rises[MOST_STRIKES];     /* dv/dt */

    double prices[MOST_STRIKES];
    double plain[MOST_STRIKES];
    double corrected[MOST_STRIKES];
} Solution;

static bool is_fitted(const Solution *solution)
{
    return solution->market->model->assets[solution->asset].form == VOLATILITY_IMPLIED;
}

static void read_fitted(Solution *solution, double time)
{
    const FittedSurface *surface = &solution->market->surfaces[solution->asset].fitted;

    for (uint i = 0; i < solution->strikes.count; i++) {
        solution->variances[i] = pow(fitted_surface_at(surface, time, solution->strikes.k[i], false), 2);
        solution->simulated[i] = pow(fitted_surface_at(surface, time, solution->strikes.k[i], true), 2);
    }
}

static void read_local(Solution *solution, double from, double to)
{
    const Surface *surface = &solution->market->surfaces[solution->asset];
    const double carries[] = {basket_carry(&solution->market->curves, solution->asset, from),
                              basket_carry(&solution->market->curves, solution->asset, to)};

    for (uint i = 0; i < solution->strikes.count; i++) {
        const double k = solution->strikes.k[i];
        const double early = local_surface_at(&surface->local, &surface->cells, from, k + carries[0]);
        const double late = local_surface_at(&surface->local, &surface->cells, to, k + carries[1]);

        solution->variances[i] = solution->simulated[i] =
            (early + late) * (early + late) / 4 + LEAST_VARIANCE;
        solution->rises[i] = (late * late - early * early) / (to - from);
    }
}

/* The length of the scheme's step that an average moment between two times lies in. */
static void find_step_length(Solution *solution, double from, double to)
{
    const double *times = solution->steps.at;
    double sum = 0;
    double covered = 0;

    for (uint end = MAX(times_before(solution->steps, from), 1);
         end < solution->steps.count && times[end - 1] < to; end++) {
        const double overlap = fmin(times[end], to) - fmax(times[end - 1], from);

        sum += overlap * (times[end] - times[end - 1]);
        covered += overlap;
    }
    if (covered > SAME_TIME || solution->step_length == 0)
        solution->step_length = sum / covered;
}

/* What a step of the equation adds to the bias, when the scheme runs on these variances. */
static void add_bias(const Solution *solution, const DupireRow *rows, const double *densities,
                     const double *v, double length, double *bias)
{
    const double h = solution->step_length;
    double added[MOST_STRIKES] = {0};

    for (uint i = 1; i + 1 < solution->strikes.count; i++) {
        const Band d = solution->strikes.differences[i];
        const double frozen = d.below * (v[i - 1] - v[i]) * v[i - 1] * densities[i - 1] +
                              d.above * (v[i + 1] - v[i]) * v[i + 1] * densities[i + 1];
        const double offset = v[i] - solution->variances[i] - h * solution->rises[i] / 2;

        added[i] = length * (h * frozen / 8 + offset * densities[i] / 2);
    }
    dupire_step_error(&solution->strikes, rows, added, bias);
}

static void take_step(Solution *solution, double from, double to)
{
    DupireRow rows[MOST_STRIKES];
    double before[MOST_STRIKES];
    double densities[MOST_STRIKES] = {0};

    find_step_length(solution, from, to);
    memcpy(before, solution->prices, sizeof before);
    dupire_factor(&solution->strikes, solution->variances, to - from, rows);
    dupire_step(&solution->strikes, rows, before, solution->prices);
    for (uint i = 0; i < solution->strikes.count; i++)
        densities[i] = rows[i].inertia * (solution->prices[i] - before[i]);

    add_bias(solution, rows, densities, solution->variances, to - from, solution->plain);
    if (is_fitted(solution))
        add_bias(solution, rows, densities, solution->simulated, to - from, solution->corrected);
}

/* Between two times at which the surface does not change course. */
static void advance(Solution *solution, double from, double to)
{
    const uint count = dupire_step_count(from, to);
    double now = from;

    if (is_fitted(solution))
        read_fitted(solution, (from + to) / 2);
    for (uint step = 0; step < count; step++) {
        const double next = dupire_step_end(from, to, step, count);

        if (!is_fitted(solution))
            read_local(solution, now, next);
        take_step(solution, now, next);
        now = next;
    }
}

static StepBias largest_near(const Solution *solution, double time)
{
    const Strikes *strikes = &solution->strikes;
    const double *corrected = is_fitted(solution) ? solution->corrected : solution->plain;
    StepBias bias = {.volatility = black_deviation(0, solution->prices[strikes->forward]) / sqrt(time)};

    for (int outward = -1; outward <= 1; outward += 2) {
        for (uint i = strikes->forward; i > 0 && i + 1 < strikes->count; i += outward) {
            const double deviation = black_deviation(strikes->k[i], solution->prices[i]);

            if (deviation == 0 || fabs(strikes->k[i]) > NEAR_DEVIATIONS * deviation)
                break;

            const double vega = black_vega(strikes->k[i], deviation) * sqrt(time);
            bias.plain = fmax(bias.plain, fabs(solution->plain[i]) / vega);
            bias.corrected = fmax(bias.corrected, fabs(corrected[i]) / vega);
        }
    }
    return bias;
}

static double bias_at_quote(const Solution *solution, const Quote *quote)
{
    const Stencil stencil = strikes_stencil(&solution->strikes, quote->k);
    const double root = sqrt(quote->time);
    const double vega = black_vega(quote->k, quote->fitted * root) * root;
    const bool counts = quote->weight > 0 && quote_distance(quote, quote->fitted) < BLACK_REACH - 1;

    return counts ? stencil_sum(&stencil, stencil.weights, solution->corrected) / vega : 0;
}

/* The times at which the solution stops, up to the last that is asked about. */
static GArray *list_stops(const Solution *solution, Times dates, const Quote *quotes, uint count)
{
    GArray *stops = g_array_new(FALSE, FALSE, sizeof(double));
    const double last = fmax(dates.at[dates.count - 1], count > 0 ? quotes[count - 1].time : 0);

    basket_volatility_times(solution->market, solution->asset, stops);
    g_array_set_size(stops, times_before(times_in(stops), last));
    g_array_append_vals(stops, dates.at, dates.count);
    for (uint i = 0; i < count; i++)
        g_array_append_val(stops, quotes[i].time);
    times_merge(stops);
    return stops;
}

void basket_step_bias(const Market *market, uint asset, Times steps, Times dates, StepBias *biases,
                      double *at_quotes)
{
    g_autofree Solution *solution = g_new(Solution, 1);
    const Quote *quotes = at_quotes ? quotes_kept_fit(market->model, asset).quotes : NULL;
    const uint count = at_quotes ? market->model->assets[asset].nodes.count : 0;

    *solution = (Solution){market, asset, .steps = steps};
    g_autoptr(GArray) stops = list_stops(solution, dates, quotes, count);
    const double *at = (double *)stops->data;
    const double most = sqrt(basket_total_variance(market, asset, 0, at[stops->len - 1]) + LEAST_VARIANCE);
    const double least = sqrt(basket_total_variance(market, asset, 0, at[0]));

    strikes_lay(&solution->strikes, fmax(least, FINEST_SHARE * most), most);
    for (uint stop = 0, date = 0, quote = 0; stop < stops->len; stop++) {
        advance(solution, stop > 0 ? at[stop - 1] : 0, at[stop]);
        for (; date < dates.count && dates.at[date] <= at[stop] + SAME_TIME; date++)
            biases[date] = largest_near(solution, at[stop]);
        for (; quote < count && quotes[quote].time <= at[stop] + SAME_TIME; quote++)
            at_quotes[quote] = bias_at_quote(solution, &quotes[quote]);
    }
}
