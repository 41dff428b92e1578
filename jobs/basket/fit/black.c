#include "jobs/basket/fit/black.h"

#include <math.h>

enum {
    MOST_ITERATIONS = 60
};

/* Past this a price differs from its bound by rounding alone. */
#define MOST_DEVIATION 12.0

/* What the option receives, and for a side of -1 what it pays. */
static double leg(double k, double deviation, double side)
{
    const double d = -fabs(k) / deviation + side * deviation / 2;

    return exp(-side * fabs(k) / 2) * erfc(-d / M_SQRT2) / 2;
}

double black_price(double k, double deviation)
{
    return leg(k, deviation, 1) - leg(k, deviation, -1);
}

double black_vega(double k, double deviation)
{
    return exp(-k * k / (2 * deviation * deviation) - deviation * deviation / 8) / sqrt(2 * M_PI);
}

double black_slope(double k, double deviation)
{
    return (k < 0 ? 1 : -1) * (leg(k, deviation, 1) + leg(k, deviation, -1)) / 2;
}

/* The logarithm of the price is concave in the deviation, so Newton's method on it climbs from below without
 * overshooting. No price exceeds the deviation over sqrt(2 pi), which gives a start that is below. */
double black_deviation(double k, double price)
{
    double deviation = fmax(fabs(k) / BLACK_REACH, price * sqrt(2 * M_PI));

    if (!(price > 0) || black_price(k, deviation) > price * (1 + 1e-9))
        return 0;
    for (int i = 0; i < MOST_ITERATIONS && deviation < MOST_DEVIATION; i++) {
        const double reached = black_price(k, deviation);
        const double step = log(price / reached) * reached / black_vega(k, deviation);

        deviation += step;
        if (fabs(step) <= 1e-9 * deviation)
            return deviation;
    }
    return 0;
}
