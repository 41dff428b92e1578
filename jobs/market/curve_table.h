/* Zero curves as a spec gives them. */
#pragma once

#include "jobs/market/curve.h"
#include "jobs/spec.h"

enum {
    MAX_CURVE_NODES = 1000
};

/* Reads a number, which gives one node at time 1, or a table of `time` and `rate` in any row order. Gives
 * CurveNodes in increasing time, which the caller unrefs; or NULL, with faults at the pointer. */
GArray *curve_read(Spec *spec, const json_t *value, const char *pointer, double min_rate, double max_rate,
                   Error *err);
