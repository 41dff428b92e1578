/* The local volatility that is fitted to an asset's quotes, over all time.
 *
 * Past the last expiry each moneyness has its mean variance up to it, which keeps the smile about as it is.
 */
#pragma once

#include "jobs/basket/volatility/cells.h"
#include "jobs/basket/volatility/quotes.h"

typedef struct FittedSurface {
    Spline spline;
    double *coefficients;
    double *tangents; /* [tangent][coefficient] */
    const double *corrections;
} FittedSurface;

/* Fills the cells too, with the corrections in them. */
void fitted_surface_build(FittedSurface *surface, Cells *cells, const Model *model, const Curves *curves,
                          uint asset);
void fitted_surface_clear(FittedSurface *surface);

/* The root of the mean variance between two times at the moneyness k, with the corrections or without. */
double fitted_surface_at(const FittedSurface *surface, double from, double to, double k, bool corrected);
