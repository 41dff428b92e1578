/* Prices an asset's quotes under a spline by Dupire's equation. Prices are in the units of black.h. */
#pragma once

#include "jobs/basket/fit/dupire.h"
#include "jobs/basket/fit/spline.h"

typedef struct TimeStep {
    double length;
    uint slice;
    uint first_quote; /* of those that expire at its end */
    uint end_quote;
} TimeStep;

typedef struct Pricer {
    Spline spline;
    const Quote *quotes;
    Strikes strikes;
    TimeStep *steps;
    uint step_count;
    uint *quote_steps;
    Stencil *stencils;  /* [quote] */
    SplineTerms *terms; /* [slice][strike] */
    double *variances;  /* [slice][strike] */
    DupireRow *rows;    /* [step][strike] */
    double *prices;     /* [step + 1][strike] */
} Pricer;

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
