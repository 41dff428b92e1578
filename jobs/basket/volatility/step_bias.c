#include "jobs/basket/volatility/step_bias.h"

#include <math.h>
#include <string.h>

#include "jobs/basket/fit/black.h"
#include "jobs/basket/fit/dupire.h"
#include "jobs/basket/volatility/euler_density.h"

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
    double total_variance; /* so far, at the forward */
    double step_length;    /* of the scheme, about now */

    /* In the middle of the equation's own step. */
    double variances[MOST_STRIKES];
    double simulated[MOST_STRIKES]; /* with the corrections */
    double rises[MOST_STRIKES];     /* dv/dt */

    double volatilities[MOST_STRIKES]; /* of a local surface, now */
    double prices[MOST_STRIKES];
    double bias[MOST_STRIKES]; /* in the prices */
} Solution;

static bool is_fitted(const Solution *solution)
{
    return solution->market->model->assets[solution->asset].form == VOLATILITY_IMPLIED;
}

static void read_fitted(Solution *solution, double from, double to)
{
    const FittedSurface *surface = &solution->market->surfaces[solution->asset].fitted;

    for (uint i = 0; i < solution->strikes.count; i++) {
        solution->variances[i] = pow(fitted_surface_at(surface, from, to, solution->strikes.k[i], false), 2);
        solution->simulated[i] = pow(fitted_surface_at(surface, from, to, solution->strikes.k[i], true), 2);
    }
}

/* Takes the volatilities from the end of the last step to that of one so long. */
static void read_local(Solution *solution, double end, double length)
{
    const Surface *surface = &solution->market->surfaces[solution->asset];
    const double carry = basket_carry(&solution->market->curves, solution->asset, end);

    for (uint i = 0; i < solution->strikes.count; i++) {
        const double early = solution->volatilities[i];
        const double late =
            local_surface_at(&surface->local, &surface->cells, end, solution->strikes.k[i] + carry);

        solution->volatilities[i] = late;
        solution->variances[i] = solution->simulated[i] =
            (early + late) * (early + late) / 4 + LEAST_VARIANCE;
        solution->rises[i] = (late * late - early * early) / length;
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

static void add_bias(Solution *solution, const DupireRow *rows, const double *densities, double length)
{
    const double *v = solution->simulated;
    const double h = solution->step_length;
    double added[MOST_STRIKES] = {0};

    for (uint i = 1; i + 1 < solution->strikes.count; i++) {
        const Band d = solution->strikes.differences[i];
        const double frozen = d.below * (v[i - 1] - v[i]) * v[i - 1] * densities[i - 1] +
                              d.above * (v[i + 1] - v[i]) * v[i + 1] * densities[i + 1];
        const double offset = v[i] - solution->variances[i] - h * solution->rises[i] / 2;

        added[i] = length * (h * frozen / 8 + offset * densities[i] / 2);
    }
    dupire_step_error(&solution->strikes, rows, added, solution->bias);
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

    add_bias(solution, rows, densities, to - from);
}

/* Between two times at which the surface does not change course. */
static void advance(Solution *solution, double from, double to)
{
    const double before = solution->total_variance;
    double now = from;

    solution->total_variance +=
        basket_total_variance(solution->market, solution->asset, from, to) + LEAST_VARIANCE * (to - from);

    const uint count = dupire_step_count(before, solution->total_variance);
    if (is_fitted(solution))
        read_fitted(solution, from, to);
    for (uint step = 0; step < count; step++) {
        const double next = dupire_step_end(from, to, step, count);

        if (!is_fitted(solution))
            read_local(solution, next, next - now);
        take_step(solution, now, next);
        now = next;
    }
}

static void replace_with_exact(Solution *solution, EulerDensity *density, double time)
{
    euler_density_prices(density, time, solution->strikes.k, solution->strikes.count, solution->bias);
    for (uint i = 0; i < solution->strikes.count; i++)
        solution->bias[i] -= solution->prices[i];
}

/* A price that the bias takes out of reach counts as the smallest that is not. */
static double bias_in_volatility(double k, double deviation, double bias, double time)
{
    const double biased = black_deviation(k, black_price(k, deviation) + bias);

    return (fmax(biased, fabs(k) / BLACK_REACH) - deviation) / sqrt(time);
}

static StepBias largest_near(const Solution *solution, double time)
{
    const Strikes *strikes = &solution->strikes;
    StepBias bias = {.volatility = black_deviation(0, solution->prices[strikes->forward]) / sqrt(time)};

    for (int outward = -1; outward <= 1; outward += 2) {
        for (uint i = strikes->forward; i > 0 && i + 1 < strikes->count; i += outward) {
            const double deviation = black_deviation(strikes->k[i], solution->prices[i]);

            if (deviation == 0 || fabs(strikes->k[i]) > NEAR_DEVIATIONS * deviation)
                break;
            bias.largest = fmax(bias.largest,
                                fabs(bias_in_volatility(strikes->k[i], deviation, solution->bias[i], time)));
        }
    }
    return bias;
}

static double bias_at_quote(const Solution *solution, const Quote *quote)
{
    const Stencil stencil = strikes_stencil(&solution->strikes, quote->k);
    const double bias = stencil_sum(&stencil, stencil.weights, solution->bias);

    if (quote->weight == 0 || quote_distance(quote, quote->fitted) > BLACK_REACH - 1)
        return 0;
    return bias_in_volatility(quote->k, quote->fitted * sqrt(quote->time), bias, quote->time);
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

static void lay_strikes(Solution *solution, Times stops)
{
    const double first = basket_total_variance(solution->market, solution->asset, 0, stops.at[0]);
    const double last =
        basket_total_variance(solution->market, solution->asset, 0, stops.at[stops.count - 1]);
    const double most = sqrt(last + LEAST_VARIANCE);

    strikes_lay(&solution->strikes, fmax(sqrt(first), FINEST_SHARE * most), most);
}

void basket_step_bias(const Market *market, BiasQuestion question, StepBias *biases, double *at_quotes)
{
    const Times steps = question.steps;
    const Quote *quotes = at_quotes ? quotes_kept_fit(market->model, question.asset).quotes : NULL;
    const uint count = at_quotes ? market->model->assets[question.asset].nodes.count : 0;
    const double exact_until = question.is_exact ? steps.at[MIN(MOST_EULER_STEPS, steps.count - 1)] : 0;
    Solution solution = {market, question.asset, .steps = steps};
    g_autoptr(GArray) listed = list_stops(&solution, question.dates, quotes, count);
    const Times stops = times_in(listed);
    EulerDensity density;

    lay_strikes(&solution, stops);
    if (!is_fitted(&solution))
        read_local(&solution, 0, INFINITY);
    if (question.is_exact)
        euler_density_init(&density, market, question.asset, steps, exact_until);
    for (uint stop = 0, date = 0, quote = 0; stop < stops.count; stop++) {
        const double now = stops.at[stop];

        advance(&solution, stop > 0 ? stops.at[stop - 1] : 0, now);
        if (question.is_exact && now < exact_until + SAME_TIME / 2)
            replace_with_exact(&solution, &density, now);
        for (; date < question.dates.count && question.dates.at[date] <= now + SAME_TIME; date++)
            biases[date] = largest_near(&solution, now);
        for (; quote < count && quotes[quote].time <= now + SAME_TIME; quote++)
            at_quotes[quote] = bias_at_quote(&solution, &quotes[quote]);
    }
}
