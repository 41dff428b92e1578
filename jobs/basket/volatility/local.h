/* A local volatility that the user gave: a grid of nodes, or one flat number. */
#pragma once

#include "jobs/basket/volatility/cells.h"

typedef struct LocalSurface {
    uint rows;
    uint pieces_each;
    double times[MAX_AXIS];
    Cubic *pieces; /* [row][piece], between the Cells' knots */
} LocalSurface;

/* Fills the cells too. The caller frees the surface's pieces. */
void local_surface_build(LocalSurface *surface, Cells *cells, const Model *model, const double *inputs,
                         uint asset);

/* At x = ln(S / spot). */
double local_surface_at(const LocalSurface *surface, const Cells *cells, double time, double x);
