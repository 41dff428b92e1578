/* Prices an asset's quotes under a spline by Dupire's equation, with the prices' exact derivatives by its
 * coefficients. Prices are in the units of black.h. */
#pragma once

#include "jobs/basket/fit/dupire.h"
#include "jobs/basket/fit/spline.h"

typedef struct Pricer Pricer;

/* The slices and quotes must outlive it. Only the quotes' times and moneyness are read. */
Pricer *pricer_new(Spline spline, const Quote *quotes, uint count);
void pricer_free(Pricer *pricer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pricer, pricer_free)

/* Solves the equation. All below is about the last solution. */
void pricer_solve(Pricer *pricer, const double *coefficients);

double pricer_price(const Pricer *pricer, uint quote);

/* The price's derivative by k. */
double pricer_slope(const Pricer *pricer, uint quote);

/* How many of the coefficients a quote's price depends on. */
uint pricer_reach(const Pricer *pricer, uint quote);

/* The implied deviation at a quote whose price is out of reach: the distance from the forward, counted in
 * local deviations, is carried on from the last strike that has a price. */
double pricer_far_deviation(const Pricer *pricer, uint quote);

typedef struct PriceDerivatives {
    double *of_prices; /* [quote][coefficient]; written only within each quote's reach */
    double *of_slopes; /* the same; may be NULL */

    /* Unless NULL, the second derivatives of the sum of adjoints times prices are added to the matrix. */
    const double *adjoints;
    double *hessian;
} PriceDerivatives;

void pricer_differentiate(const Pricer *pricer, const PriceDerivatives *wanted);
