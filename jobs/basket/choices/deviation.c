#include "jobs/basket/choices/deviation.h"

#include <math.h>

enum {
    BISECTIONS = 16
};

/* No path goes further than this many deviations. */
#define FARTHEST 8.0

/* A local volatility is trusted within these multiples of that at the forward. */
#define LEAST_MULTIPLE 0.2
#define MOST_MULTIPLE 1.5

/* A crossing counts as this multiple of its volatility, and as no less than this share of the slowest
 * asset's. */
#define CROSSING_MULTIPLE 1.2
#define LEAST_CROSSING 0.14

/* An instrument's assets at one time. */
typedef struct Legs {
    const Draft *draft;
    const Contract *contract;
    double time;
    double forwards[MAX_ASSETS];     /* times the weights */
    double volatilities[MAX_ASSETS]; /* at the forwards */
} Legs;

static Legs legs_at(const Draft *draft, uint instrument, double time)
{
    const double *weights = basket_weights(&draft->model, instrument);
    Legs legs = {draft, &draft->contracts[instrument], .time = time};

    for (uint i = 0; i < draft->setup->assets; i++) {
        if (weights[i] == 0)
            continue;
        legs.forwards[i] = weights[i] * basket_forward(&draft->market->curves, i, time);
        legs.volatilities[i] = basket_volatility(draft->market, i, time, 0);
    }
    return legs;
}

static double volatility_at(const Legs *legs, uint asset, double k)
{
    const double local = basket_volatility(legs->draft->market, asset, legs->time, k);

    return CLAMP(local, LEAST_MULTIPLE * legs->volatilities[asset],
                 MOST_MULTIPLE * legs->volatilities[asset]);
}

double draft_correlation(const Draft *draft, uint i, uint j)
{
    const uint n = draft->setup->assets;
    double sum = 0;

    for (uint k = 0; k <= MIN(i, j); k++)
        sum += draft->model.factor[i * n + k] * draft->model.factor[j * n + k];
    return sum;
}

/* Where an asset is once each has moved the same number of its own deviations, the way that raises the sum.
 */
static double moneyness_after(const Legs *legs, uint asset, double move)
{
    return (legs->forwards[asset] < 0 ? -move : move) * legs->volatilities[asset];
}

static double move_to_reach(const Legs *legs, double value, double farthest)
{
    double move = 0;

    for (int bisection = 1; bisection <= BISECTIONS; bisection++) {
        double sum = 0;

        for (uint i = 0; i < legs->draft->setup->assets; i++)
            sum += legs->forwards[i] != 0 ? legs->forwards[i] * exp(moneyness_after(legs, i, move)) : 0;
        move += ldexp(sum < value ? farthest : -farthest, -bisection);
    }
    return move;
}

/* Legs that offset each other still move the sum through their curvature. And the legs of a spread can shrink
 * together while it stays put, which makes it slower on some paths. */
static double basket_rate(const Legs *legs, double value, double horizon)
{
    const uint n = legs->draft->setup->assets;
    const double move = move_to_reach(legs, value, FARTHEST * sqrt(horizon));
    double by_shock[MAX_ASSETS] = {0};
    double curvature = 0;
    double slowest[2] = {0};
    double rate = 0;

    for (uint i = 0; i < n; i++) {
        if (legs->forwards[i] == 0)
            continue;

        const double k = moneyness_after(legs, i, move);
        const double volatility = volatility_at(legs, i, k);
        const double exposure = legs->forwards[i] * exp(k) * volatility;

        for (uint j = 0; j <= i; j++)
            by_shock[j] += exposure * legs->draft->model.factor[i * n + j];
        curvature += exposure * volatility;
        slowest[exposure < 0] = fmax(slowest[exposure < 0], volatility);
    }
    for (uint j = 0; j < n; j++)
        rate += by_shock[j] * by_shock[j];

    const double shrinking = fmin(slowest[0], slowest[1]);
    return fmax(rate, curvature * curvature * legs->time / 16) *
           exp(-fmin(4 * shrinking * shrinking * horizon, 5));
}

/* Two assets change places within the deviation of one given the other, over the rate at which their mean gap
 * opens. Near a correlation of 1 or -1 that puts an edge in the density of their best or worst. */
static double crossing_volatility(double a, double b, double correlation)
{
    const double opening = fmax(a, b) - correlation * fmin(a, b);

    return opening > 1e-9 ? a * b * sqrt(fmax(1 - correlation * correlation, 0)) / opening : INFINITY;
}

/* A best or worst is one asset at a time, so it goes by the slowest that can be at the value, or by a
 * crossing.
 */
static double extreme_rate(const Legs *legs, double value)
{
    const uint n = legs->draft->setup->assets;
    double volatilities[MAX_ASSETS] = {0};
    double slowest = INFINITY;
    double crossing = INFINITY;

    for (uint i = 0; i < n; i++) {
        if (legs->volatilities[i] <= 0 || value * legs->forwards[i] <= 0)
            continue;
        volatilities[i] = volatility_at(legs, i, log(value / legs->forwards[i]));
        slowest = fmin(slowest, volatilities[i]);
        for (uint j = 0; j < i; j++) {
            const double correlation = draft_correlation(legs->draft, i, j);

            if (volatilities[j] > 0)
                crossing = fmin(crossing, crossing_volatility(volatilities[i], volatilities[j], correlation));
        }
    }
    if (!isfinite(slowest))
        return 0;
    return pow(value * CLAMP(CROSSING_MULTIPLE * crossing, LEAST_CROSSING * slowest, slowest), 2);
}

double distance_to_riskless(const Draft *draft, uint instrument, double value, Times times)
{
    const Contract *contract = &draft->contracts[instrument];
    const double *weights = basket_weights(&draft->model, instrument);
    double least = INFINITY;

    for (uint i = 0; contract->underlying != UNDERLYING_BASKET && i < draft->setup->assets; i++) {
        double forward = 0;

        if (weights[i] == 0 || basket_volatility(draft->market, i, times.at[0] / 2, 0) > 0)
            continue;
        for (uint k = 0; k < times.count; k++)
            forward += basket_forward(&draft->market->curves, i, times.at[k]) / times.count;
        least = fmin(least, fabs(weights[i] * forward - value));
    }
    return least;
}

VarianceCurve variance_near(const Draft *draft, uint instrument, double value)
{
    const Times times = {draft->model.times, draft->setup->steps + 1};
    const double horizon = draft_last_date(draft, instrument);
    const uint steps = times_before(times, horizon - SAME_TIME);
    VarianceCurve curve = {.count = MIN(steps, VARIANCE_WINDOWS) + 1};

    for (uint window = 1; window < curve.count; window++) {
        const double start = curve.times[window - 1];
        const double end = times.at[(size_t)steps * window / (curve.count - 1)];
        const Legs legs = legs_at(draft, instrument, (start + end) / 2);
        const double rate = legs.contract->underlying == UNDERLYING_BASKET
                                ? basket_rate(&legs, value, horizon)
                                : extreme_rate(&legs, value);

        curve.times[window] = end;
        curve.variances[window] = curve.variances[window - 1] + rate * (end - start);
    }
    return curve;
}

double variance_by(const VarianceCurve *curve, double time)
{
    const uint end = CLAMP(times_before((Times){curve->times, curve->count}, time), 1, curve->count - 1);
    const double share = (time - curve->times[end - 1]) / (curve->times[end] - curve->times[end - 1]);

    return curve->variances[end - 1] + share * (curve->variances[end] - curve->variances[end - 1]);
}

double variance_of_mean(const VarianceCurve *curve, Times times)
{
    double sum = 0;

    for (uint k = 0; k < times.count; k++)
        sum += (2.0 * (times.count - k) - 1) * variance_by(curve, times.at[k]);
    return sum / times.count / times.count;
}
