/* The distribution that the log-Euler scheme gives an asset after its first few steps, carried on a grid. It
 * is exact however long the steps are, but costs more for each and needs a finer grid as they shorten. */
#pragma once

#include "jobs/basket/volatility/market.h"

enum {
    EULER_POINTS = 257,
    MOST_EULER_STEPS = 64 /* that so many points resolve */
};

typedef struct EulerDensity {
    const Market *market;
    uint asset;
    Times steps;
    uint taken;
    double points[EULER_POINTS]; /* in ln(S / forward) */
    double widths[EULER_POINTS];
    double masses[EULER_POINTS];
} EulerDensity;

/* Starts at time 0, to be asked about times up to the horizon. */
void euler_density_init(EulerDensity *density, const Market *market, uint asset, Times steps, double horizon);

/* Writes the prices, in the units of fit/black.h, of options at some moneyness. Times must not fall from call
 * to call. One within a step is taken to end it. */
void euler_density_prices(EulerDensity *density, double time, const double *k, uint count, double *prices);
