/* Zero curves as a spec gives them. */
#pragma once

#include "jobs/lib/market/curve.h"
#include "jobs/lib/table/rate.h"

enum {
    MAX_CURVE_NODES = 1000
};

/* Reads a number or a text such as "25%", which gives one node at time 1, or a table of `time` and `rate` in
 * any row order. A node at time 0 says nothing, and is dropped. Gives CurveNodes in increasing time, which
 * the caller unrefs; or NULL, with faults at the pointer. */
GArray *curve_read_within(Spec *spec, const json_t *value, const char *pointer, RateLimits limits,
                          Error *err);

/* The same, but a time may be a date, counted from `today` as tenor.h has it. */
GArray *curve_read_dated(Spec *spec, const json_t *value, const char *pointer, RateLimits limits,
                         guint32 today, Error *err);
