/* One asset's volatility in the form that the kernel reads, with its derivative. */
#pragma once

#include "jobs/basket/model.h"
#include "jobs/basket/volatility/cubic.h"

/* Where the local variance had to be bounded, among the places that paths are likely to reach. */
typedef struct Strays {
    uint count;
    double first_time;
    double last_time;
    double low_spot;
    double high_spot;
} Strays;

/* Its Chain's inputs are the asset's volatility nodes and then, for implied quotes, the logarithm of the
 * forward at each of their times. */
typedef struct Surface {
    Chain chain;
    uint forwards;
    uint powers;
    uint cells;
    GArray *coefficients; /* Traced [cell][2][power] */
    Move *moves;          /* [step], without the drift */
    Patch *patches;       /* [step], counting cells and knots from this surface's first */
    double knots[MAX_AXIS];
    uint knot_count;
    double opening_slope;
    Strays strays;
} Surface;

void surface_init(Surface *surface, const Setup *setup);
void surface_clear(Surface *surface);

/* Appends the cells of a patch that goes from one row of pieces to another, and gives the first. */
uint surface_add_cells(Surface *surface, const Cubic *start, const Cubic *end, uint count);

/* Fills in a flat volatility or a local surface. */
void surface_from_local(Surface *surface, const Model *model, const double *inputs, uint asset);
