/* A table of volatilities, in long form or as a spreadsheet's matrix. */
#pragma once

#include "jobs/basket/model.h"
#include "jobs/spec.h"

typedef struct SurfaceNode {
    double time;
    double spot; /* or strike */
    double volatility;
    size_t row;
} SurfaceNode;

/* Gives the SurfaceNodes of a full grid as [time][spot], both ascending, which the caller unrefs, and sets
 * *spots to their number at each time. Or gives NULL, with faults at the pointer. An implied surface has
 * strikes for spots, and times and volatilities above 0. */
GArray *basket_read_surface(Spec *spec, const json_t *value, const char *pointer, bool implied, uint *spots,
                            Error *err);
