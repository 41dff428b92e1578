/* Rates by age: a plain table of `age` and `rate`, or a download from the Society of Actuaries' library of
 * tables, as CSV or as XTbML. */
#pragma once

#include "jobs/annuity/input/draft.h"

typedef struct AgeTable {
    double rate[AGES]; /* from `first` to `last`, with no gap */
    int first;
    int last;
} AgeTable;

/* Rates must lie from min_rate to 1. Refuses a table that has any axis but age, as a select one has. */
MUST_CHECK bool age_table_read(Draft *draft, const json_t *value, const char *pointer, double min_rate,
                               AgeTable *table);
