#include "jobs/basket/fit/steepness.h"

#include <math.h>

/* Where the volatility soars with the spot, calls have their value on paths too rare to be drawn. It takes a
 * wing that is past both of these. */
#define MOST_WING_VARIANCE 6.0 /* in total, up to an expiry */
#define MOST_WING_RATIO 4.0    /* of its volatility to that at the money */

/* A pathwise Greek multiplies the volatility's slopes along the path, and this is the variance that one slice
 * may add to the product's logarithm. The steepest smooth smiles without arbitrage reach 1.5. */
#define MOST_SLOPE_VARIANCE 2.0

/* Slices are sampled at places so many deviations apart. */
#define SPACING 0.25

enum {
    CENTRAL_PLACES = 12, /* each side of the forward */
    WING_PLACES = 48     /* which reach SPLINE_REACH */
};

static double volatility_at(const Slice *slice, const double *coefficients, double place)
{
    const SplineTerms terms = spline_terms(slice, place * SPACING * slice->deviation);

    return exp(spline_sum(&terms, coefficients));
}

static double highest_above_forward(const Slice *slice, const double *coefficients)
{
    double highest = 0;

    for (int place = 0; place <= WING_PLACES; place++)
        highest = fmax(highest, volatility_at(slice, coefficients, place));
    return highest;
}

/* The slope is in the moneyness, and the mean is over a normal distribution of it. */
static double mean_squared_slope(const Slice *slice, const double *coefficients)
{
    double sum = 0;

    for (int place = -CENTRAL_PLACES; place <= CENTRAL_PLACES; place++) {
        const double chance = SPACING * exp(-pow(place * SPACING, 2) / 2) / sqrt(2 * M_PI);
        const double rise =
            volatility_at(slice, coefficients, place + 0.5) - volatility_at(slice, coefficients, place - 0.5);

        sum += chance * pow(rise / (SPACING * slice->deviation), 2);
    }
    return sum;
}

bool spline_is_too_steep(Spline spline, const double *coefficients)
{
    double wing_variance = 0;

    for (uint s = 0; s < spline.count; s++) {
        const Slice *slice = &spline.slices[s];
        const double length = slice->end - (s > 0 ? spline.slices[s - 1].end : 0);

        wing_variance += pow(highest_above_forward(slice, coefficients), 2) * length;
        if (wing_variance > fmax(MOST_WING_VARIANCE, pow(MOST_WING_RATIO, 2) * slice->variance) ||
            mean_squared_slope(slice, coefficients) * length > MOST_SLOPE_VARIANCE)
            return true;
    }
    return false;
}
