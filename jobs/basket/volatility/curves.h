/* The rate and dividend curves of one vector of inputs. */
#pragma once

#include "jobs/basket/model.h"
#include "jobs/lib/market/curve.h"

typedef struct Curves {
    const Asset *assets;
    CurveNode *nodes; /* by input */
    Span rate;
    const double *inputs;
    const Label *labels;
} Curves;

/* The functions here need only the inputs up to the dividend yields. All three arrays must outlive it. */
Curves basket_curves(const Setup *setup, const Asset *assets, const double *inputs, const Label *labels);
void basket_curves_clear(Curves *curves);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Curves, basket_curves_clear)

Curve basket_rate_curve(const Curves *curves);

/* R(time) - Q(time): the logarithm of an asset's forward over its spot. */
double basket_carry(const Curves *curves, uint asset, double time);

/* Adds the adjoint of that to a gradient by the inputs. */
void basket_pull_carry(const Curves *curves, uint asset, double time, double adjoint, double *gradient);
