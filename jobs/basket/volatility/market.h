/* Everything that follows from one vector of inputs: curves, the Cholesky factor and volatilities. */
#pragma once

#include "jobs/basket/volatility/dividends.h"
#include "jobs/basket/volatility/fitted.h"
#include "jobs/basket/volatility/local.h"

/* An asset has a local surface or a fitted one, by its form. */
typedef struct Surface {
    Cells cells;
    LocalSurface local;
    FittedSurface fitted;
} Surface;

typedef struct Market {
    const Model *model;
    const double *inputs;
    Curves curves;
    double *discounts; /* [instrument], from its maturity; 1 for a script, which discounts its own payments */
    double pure_spots[MAX_ASSETS]; /* less their escrows */
    double *factor;
    bool has_factor;   /* false when a bump has taken the correlations past what is possible */
    Surface *surfaces; /* [asset] */
    uint cells;
} Market;

/* The model and the inputs must outlive it. A model that has no steps yet gets no cells. */
Market *basket_market_new(const Model *model, const double *inputs);
void basket_market_free(Market *market);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Market, basket_market_free)

double basket_discount(const Market *market, double time);

/* The model's local volatility at k = ln(S / forward). */
double basket_volatility(const Market *market, uint asset, double time, double k);

/* The volatility that a step between two times holds there. */
double basket_simulated_volatility(const Market *market, uint asset, double from, double to, double k);

/* Appends the times at which it changes course, in order. */
void basket_volatility_times(const Market *market, uint asset, GArray *times);

/* The integral of its square at the forward. */
double basket_total_variance(const Market *market, uint asset, double from, double to);
