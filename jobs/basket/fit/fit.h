/* Fits a local volatility to one asset's quotes. docs/reference/basket-quotes.md gives the method.
 *
 * Any positive local volatility is free of arbitrage, so the fit cannot have any. What it must choose is how
 * smooth to be, and which quotes not to believe. */
#pragma once

#include "jobs/basket/fit/least_squares.h"

#define NO_QUOTE G_MAXUINT

typedef struct Fit {
    Quote *quotes;
    uint count;
    GArray *slices;       /* Slice */
    GArray *coefficients; /* double */
    double penalty;
    LeastSquares *problem; /* solved */
} Fit;

/* The quotes are in the order of time, and have their first four fields. The fit takes them, sets the rest,
 * and makes one expiry of times that nearly agree. It sets aside stale quotes until no near one is missed by
 * more than the tolerance, or the worst lies within one deviation. It repairs an arbitrage that is left. Safe
 * on any thread. */
Fit *fit_quotes(Quote *quotes, uint count, double tolerance);
void fit_free(Fit *fit);

Spline fit_spline(const Fit *fit);

/* How far a quote is from the forward, in deviations at a volatility. */
double quote_distance(const Quote *quote, double volatility);

/* Within two deviations at the larger of its quoted and fitted volatilities, and not set aside. */
bool quote_is_near(const Quote *quote);

/* By how much the fitted volatility lies outside its bid and ask. */
double quote_miss(const Quote *quote);

/* The near quote with the largest miss past the tolerance, or NO_QUOTE. */
uint quotes_worst_missed(const Quote *quotes, uint count, double tolerance);

/* Writes how far each fitted volatility rises with a rise of all the quotes, which is its option's vega over
 * Black and Scholes's. Gives the near quote at which that is furthest from 1, or NO_QUOTE if all are close.
 */
uint fit_worst_vega(const Fit *fit, double *responses);
