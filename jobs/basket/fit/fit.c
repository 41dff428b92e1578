#include "jobs/basket/fit/fit.h"

#include <math.h>
#include <string.h>

#include "jobs/basket/fit/steepness.h"

/* In deviations from the forward. Between the last two a quote's weight falls to 0. */
#define CENTRAL 1.0
#define NEAR 2.0
#define FARTHEST 4.0

/* Times within this share of each other have the same smile to a hundredth of a point. */
#define SAME_EXPIRY 1e-3

/* A pair is taken to be no tighter than this, on each side. */
#define LEAST_HALF_SPREAD 0.001

/* The penalty is a power of ten, so that a small move in the quotes seldom changes it. Misses grow with the
 * volatility, so it is scaled for quotes away from the usual one. */
#define USUAL_VOLATILITY 0.2
enum {
    LEAST_POWER = -9,
    FIRST_POWER = -5,
    MOST_POWER = -2
};

/* No near quote needs fitting more closely than this, or in proportion at a volatility below the usual. */
#define CLOSE_ENOUGH 0.0003

/* The steepest smooth smiles stay under this roughness, and Greeks are sound up to it. */
#define SAFE_ROUGHNESS 40.0

/* Real surfaces stay within 2%. */
#define MOST_VEGA_ERROR 0.04

/* Of a volatility. It leaves enough forward variance for the paths to measure its Greek. */
#define REPAIR_MARGIN 0.015

enum {
    MOST_REPAIRS = 4
};

double quote_distance(const Quote *quote, double volatility)
{
    return fabs(quote->k) / (volatility * sqrt(quote->time));
}

static double least_distance(const Quote *quote)
{
    return quote_distance(quote, fmax(quote->volatility, quote->fitted));
}

bool quote_is_near(const Quote *quote)
{
    return !quote->is_set_aside && least_distance(quote) <= NEAR;
}

double quote_miss(const Quote *quote)
{
    return fmax(fabs(quote->fitted - quote->volatility) - quote->half_spread, 0);
}

static void merge_expiries(Quote *quotes, uint count)
{
    for (uint i = 1; i < count; i++) {
        if (quotes[i].time < quotes[i - 1].time * (1 + SAME_EXPIRY))
            quotes[i].time = quotes[i - 1].time;
    }
}

/* A weight is 1 for a near quote whose pair is as tight as the usual one, and at most 2. */
static void weigh_quotes(Quote *quotes, uint count)
{
    double usual = 0;

    for (uint i = 0; i < count; i++)
        usual += log(hypot(quotes[i].half_spread, LEAST_HALF_SPREAD)) / count;
    for (uint i = 0; i < count; i++) {
        const double width = hypot(quotes[i].half_spread, LEAST_HALF_SPREAD) / exp(usual);
        const double distance = quote_distance(&quotes[i], quotes[i].volatility);
        const double inside = fmin(fmax((FARTHEST - distance) / (FARTHEST - NEAR), 0), 1);
        const double taper = inside * inside * (3 - 2 * inside);

        quotes[i].weight = taper * taper * 2 / (1 + width * width);
    }
}

Spline fit_spline(const Fit *fit)
{
    return (Spline){(Slice *)fit->slices->data, fit->slices->len};
}

static double *coefficients_of(const Fit *fit)
{
    return (double *)fit->coefficients->data;
}

static void note_fitted(Fit *fit)
{
    for (uint i = 0; i < fit->count; i++)
        fit->quotes[i].fitted = least_squares_fitted(fit->problem, i);
}

static double penalty_at(const Fit *fit, int power)
{
    double level = 0;

    for (uint i = 0; i < fit->count; i++)
        level += log(fit->quotes[i].volatility / USUAL_VOLATILITY) / fit->count;
    return pow(10, power) * exp(2 * level);
}

/* How a fit does at one penalty. */
typedef struct Trial {
    int power;
    double deviance;
    double roughness;
    double squared_misses;
    double largest_miss;
} Trial;

static Trial try_penalty(Fit *fit, int power)
{
    Trial trial = {power, .deviance = least_squares_approach(fit->problem, penalty_at(fit, power),
                                                             coefficients_of(fit))};

    trial.roughness = spline_worst_curvature(fit_spline(fit), coefficients_of(fit));
    note_fitted(fit);
    for (const Quote *quote = fit->quotes; quote < fit->quotes + fit->count; quote++) {
        const double miss = quote_is_near(quote) ? fabs(quote->fitted - quote->volatility) : 0;

        trial.squared_misses += quote->weight * miss * miss;
        trial.largest_miss = fmax(trial.largest_miss, miss * fmax(USUAL_VOLATILITY / quote->volatility, 1));
    }
    return trial;
}

/* Many quotes show their noise, and the likelihood finds it. A few cannot, but if they are smooth their
 * misses fall with the penalty, while noise stays and makes the roughness soar. */
static bool prefers_lower(Trial higher, Trial lower)
{
    if (higher.largest_miss <= CLOSE_ENOUGH || lower.roughness > fmax(SAFE_ROUGHNESS, 2 * higher.roughness))
        return false;
    return lower.deviance < higher.deviance || lower.squared_misses < higher.squared_misses / 2;
}

/* Moves the penalty by tens, in one direction, while that is better. */
static Trial walk_penalty(Fit *fit, Trial best, int direction)
{
    const size_t size = fit->coefficients->len * sizeof(double);

    while (best.power + direction >= LEAST_POWER && best.power + direction <= MOST_POWER &&
           best.largest_miss > CLOSE_ENOUGH) {
        g_autofree double *kept = g_memdup2(coefficients_of(fit), size);
        const Trial next = try_penalty(fit, best.power + direction);

        if (direction < 0 ? !prefers_lower(best, next) : prefers_lower(next, best)) {
            memcpy(coefficients_of(fit), kept, size);
            least_squares_price(fit->problem, coefficients_of(fit));
            break;
        }
        best = next;
    }
    return best;
}

/* Leaves the fit near its least cost at the power that it gives. */
static int choose_penalty(Fit *fit, int power)
{
    const Trial lowered = walk_penalty(fit, try_penalty(fit, power), -1);

    return lowered.power < power ? lowered.power : walk_penalty(fit, lowered, 1).power;
}

/* Solves at the least power, from this one up, whose surface can be simulated. */
static void solve_safely(Fit *fit, int power)
{
    for (;; power++) {
        fit->penalty = penalty_at(fit, power);
        least_squares_solve(fit->problem, fit->penalty, coefficients_of(fit));
        if (power == MOST_POWER || !spline_is_too_steep(fit_spline(fit), coefficients_of(fit)))
            return;
        try_penalty(fit, power + 1);
    }
}

uint quotes_worst_missed(const Quote *quotes, uint count, double tolerance)
{
    uint worst = NO_QUOTE;

    for (uint i = 0; i < count; i++) {
        if (quote_is_near(&quotes[i]) && quote_miss(&quotes[i]) > tolerance) {
            worst = i;
            tolerance = quote_miss(&quotes[i]);
        }
    }
    return worst;
}

/* Sets aside the worst stale quote. Once many have been found they go several at a time, which bounds the
 * number of fits. False if there is none, or if a central quote is worse. */
static bool set_aside_stale(Fit *fit, double tolerance)
{
    uint before = 0;
    uint taken = 0;

    note_fitted(fit);
    for (uint i = 0; i < fit->count; i++)
        before += fit->quotes[i].is_set_aside;
    for (; taken <= before / 3; taken++) {
        const uint worst = quotes_worst_missed(fit->quotes, fit->count, tolerance);

        if (worst == NO_QUOTE || least_distance(&fit->quotes[worst]) <= CENTRAL)
            break;
        fit->quotes[worst].is_set_aside = true;
        fit->quotes[worst].weight = 0;
    }
    return taken > 0;
}

/* Fits the quotes as they were given, less the stale ones. Gives the penalty's power. */
static int fit_unrepaired(Fit *fit, int power, double tolerance)
{
    for (uint i = 0; i < fit->count; i++)
        fit->quotes[i].repair = 0;
    do {
        do
            power = choose_penalty(fit, power);
        while (set_aside_stale(fit, tolerance));
        solve_safely(fit, power);
    } while (set_aside_stale(fit, tolerance));
    return power;
}

uint fit_worst_vega(const Fit *fit, double *responses)
{
    uint worst = NO_QUOTE;
    double largest = MOST_VEGA_ERROR;

    least_squares_response(fit->problem, responses);
    for (uint i = 0; i < fit->count; i++) {
        if (quote_is_near(&fit->quotes[i]) && fabs(responses[i] - 1) > largest) {
            worst = i;
            largest = fabs(responses[i] - 1);
        }
    }
    return worst;
}

/* An arbitrage holds the forward variance at 0 wherever the quotes move, which spoils every Greek. So the fit
 * aims instead at its own volatilities, moved a little along the part of a rise that it could not follow,
 * which leads away from the arbitrage. Those have no noise, so the penalty falls. */
static void repair_arbitrage(Fit *fit, int power)
{
    g_autofree double *responses = g_new(double, fit->count);

    for (int pass = 0; pass < MOST_REPAIRS && fit_worst_vega(fit, responses) != NO_QUOTE; pass++) {
        for (uint i = 0; i < fit->count; i++) {
            Quote *quote = &fit->quotes[i];
            const double margin = REPAIR_MARGIN * CLAMP(1 - responses[i], -1, 1);

            quote->repair = quote->fitted * (1 + margin) - quote->volatility;
        }
        power = MAX(power - 1, LEAST_POWER);
        try_penalty(fit, power);
        solve_safely(fit, power);
        note_fitted(fit);
    }
}

Fit *fit_quotes(Quote *quotes, uint count, double tolerance)
{
    Fit *fit = g_new(Fit, 1);
    int power = FIRST_POWER;

    merge_expiries(quotes, count);
    weigh_quotes(quotes, count);
    *fit = (Fit){quotes, count, .coefficients = g_array_new(FALSE, FALSE, sizeof(double))};
    fit->slices = spline_lay_slices(quotes, count, fit->coefficients);
    fit->problem = least_squares_new(fit_spline(fit), quotes, count);

    do {
        power = fit_unrepaired(fit, power, tolerance);
        repair_arbitrage(fit, power);
    } while (set_aside_stale(fit, tolerance));
    return fit;
}

void fit_free(Fit *fit)
{
    if (!fit)
        return;
    least_squares_free(fit->problem);
    g_array_unref(fit->slices);
    g_array_unref(fit->coefficients);
    g_free(fit->quotes);
    g_free(fit);
}
