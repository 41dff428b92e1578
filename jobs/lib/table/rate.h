/* Yearly rates that are small by nature, such as fees. A bare 0.95 is then far likelier to be 0.95% than 95%.
 */
#pragma once

#include "jobs/lib/table/table.h"

typedef struct RateLimits {
    double min;
    double max;
    double max_bare;  /* the largest size that may be written with no % sign */
    bool is_interest; /* so it is never far below 0, and a bare -0.1 is doubted too */
} RateLimits;

/* A clause that says how to write each meaning of a bare rate. The caller frees it. */
char *rate_readings(double bare);

/* As table_number_in(), for any rate or volatility: a currency sign is refused. */
bool table_fraction(Table *table, size_t column, double min, double max, double *value);

/* The same, within the limits. */
bool table_rate(Table *table, size_t column, RateLimits limits, double *value);

/* For a spec's own field: a number, or a text such as "25%". Refuses at the pointer. */
MUST_CHECK bool rate_read(const json_t *value, const char *pointer, RateLimits limits, double *rate,
                          Error *err);
