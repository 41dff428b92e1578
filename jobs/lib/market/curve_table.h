/* Zero curves as a spec gives them. */
#pragma once

#include "jobs/lib/market/curve.h"
#include "jobs/lib/table/rate.h"

enum {
    MAX_CURVE_NODES = 1000
};

/* Reads a number, which gives one node at time 1, or a table of `time` and `rate` in any row order. A node
 * at time 0 says nothing, and is dropped. Gives
 * CurveNodes in increasing time, which the caller unrefs; or NULL, with faults at the pointer. */
GArray *curve_read(Spec *spec, const json_t *value, const char *pointer, double min_rate, double max_rate,
                   Error *err);

/* The same, with a limit on rates that have no % sign. The number may then be a text such as "25%". */
GArray *curve_read_within(Spec *spec, const json_t *value, const char *pointer, RateLimits limits,
                          Error *err);
