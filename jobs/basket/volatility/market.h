/* Everything that follows from one vector of inputs: curves, the Cholesky factor and volatility tables. */
#pragma once

#include "jobs/basket/volatility/surface.h"
#include "jobs/market/curve.h"

typedef struct Market {
    const Model *model;
    const double *inputs;
    CurveNode *curve_nodes; /* by input */
    Curve rate;
    double discounts[MAX_INSTRUMENTS];
    double *factor;
    bool has_factor;   /* false when a bump has taken the correlations past what is possible */
    Surface *surfaces; /* [asset] */
    uint cells;
} Market;

/* The model and the inputs must outlive it. */
Market *basket_market_new(const Model *model, const double *inputs);
void basket_market_free(Market *market);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Market, basket_market_free)

/* R(time) - Q(time): the logarithm of an asset's forward over its spot. */
double basket_carry(const Market *market, uint asset, double time);

/* Adds the adjoint of that to a gradient by the inputs. */
void basket_pull_carry(const Market *market, uint asset, double time, double adjoint, double *gradient);

/* The inputs up to the end of `last` as curve nodes, which the caller frees, and one curve among them. */
CurveNode *basket_curve_nodes(const double *inputs, const Label *labels, Span last);
Curve basket_curve(const CurveNode *nodes, Span span);
