/* How a series' rows are spread over the values of one column: what a histogram needs, without the rows. */
#pragma once

#include "server/export/selection.h"

enum {
    MAX_TALLY_VALUES = 1 << 16
};

typedef struct TallyQuery {
    const char *by;
    const char *weight; /* the column to add up; NULL to count rows */
    int64_t bins;       /* 0 for each distinct value */
} TallyQuery;

/* {"values", "totals", "width"}: the distinct values as they first appear, or the lower edges of equal bins
 * from the least value to the greatest. Nulls are left out. */
json_t *tally_rows(Selection *selection, const TallyQuery *query, Error *err);
