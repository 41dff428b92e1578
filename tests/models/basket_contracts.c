#include "tests/models/basket_contracts.h"

#include <math.h>

enum {
    POINTS = 20000
};

#define REACH 9.0 /* in deviations */

static double normal_density(double z)
{
    return exp(-z * z / 2) / sqrt(2 * M_PI);
}

static double log_drift(European o)
{
    return o.rate - o.dividend - o.volatility * o.volatility / 2;
}

/* The discounted chance of a hit by the maturity, from the Laplace transform of the first passage time. */
static double discounted_hit(Continuous barrier)
{
    const European o = barrier.option;
    const double variance = o.volatility * o.volatility;
    const double distance = barrier.safe_side * log(o.spot / barrier.level);
    const double drift = barrier.safe_side * log_drift(o);
    const double pace = sqrt(drift * drift + 2 * o.rate * variance);
    double sum = 0;

    for (int sign = -1; sign <= 1; sign += 2)
        sum += exp(-distance * (drift + sign * pace) / variance) *
               normal_cdf((sign * pace * o.maturity - distance) / sqrt(variance * o.maturity));
    return sum;
}

double basket_continuous_price(Continuous barrier)
{
    const European o = barrier.option;
    const double deviation = o.volatility * sqrt(o.maturity);
    const double level = log(barrier.level / o.spot);
    const double width = 2 * REACH * deviation / POINTS;
    double knock_out = 0;
    double survival = 0;

    for (int i = 0; i < POINTS; i++) {
        const double x = level + barrier.safe_side * (i + 0.5) * width;
        const double weight = exp(-o.rate * o.maturity) *
                              normal_density((x - log_drift(o) * o.maturity) / deviation) *
                              -expm1(2 * level * (x - level) / (deviation * deviation)) * width / deviation;

        survival += weight;
        knock_out += weight * fmax(o.side * (o.spot * exp(x) - o.strike), 0);
    }
    if (barrier.knocks_in)
        return basket_black_scholes(o).price - knock_out + barrier.rebate * survival;
    return knock_out + barrier.rebate * discounted_hit(barrier);
}

double basket_price_across_dividend(European option, double time, double amount)
{
    European later = option;
    double sum = 0;

    later.maturity -= time;
    for (int i = 0; i < POINTS; i++) {
        const double z = REACH * (2 * (i + 0.5) / POINTS - 1);

        later.spot = fmax(
            option.spot * exp(log_drift(option) * time + option.volatility * sqrt(time) * z) - amount, 1e-12);
        sum += normal_density(z) * basket_black_scholes(later).price;
    }
    return exp(-option.rate * time) * sum * 2 * REACH / POINTS;
}
