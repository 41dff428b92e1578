/* A policy's account, premium and guarantees are of a size. A column that is not, row after row, is in cents
 * or thousands while the others are not. */
#pragma once

#include "jobs/annuity/input/policies/policy_row.h"

enum {
    COMPARED_AMOUNTS = 5
};

/* Starts zeroed. Counts of rows, by amount. */
typedef struct UnitsCheck {
    size_t compared[COMPARED_AMOUNTS];
    size_t far_above[COMPARED_AMOUNTS];
    size_t far_below[COMPARED_AMOUNTS];
} UnitsCheck;

void units_watch(UnitsCheck *check, const Table *table, const PolicyRow *row);

/* After the last row. Faults go to the table. */
void units_judge(const UnitsCheck *check, Table *table, Arrays *job);
