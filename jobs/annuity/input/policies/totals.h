/* Totals among the policies, which would count them twice. A row is suspect if it calls itself a total or
 * lacks the id that others have. "Sum" may be somebody's id, so it is refused only if its account adds up
 * others. */
#pragma once

#include "jobs/annuity/input/policies/policy_row.h"

typedef struct TotalsCheck TotalsCheck;

TotalsCheck *totals_new(size_t plans);

/* For each row. `row` is NULL when it could not be read as a policy. */
void totals_watch(TotalsCheck *check, Table *table, const PolicyRow *row);

/* After the last row. Faults go to the table. */
void totals_judge(const TotalsCheck *check, Table *table, Arrays *job);

void totals_free(TotalsCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TotalsCheck, totals_free)
