/* Unread columns that tell the state of a policy's rider or of its withdrawals. Each cell is judged against
 * the policy's plan, and refused if the valuation would contradict it. */
#pragma once

#include "jobs/annuity/input/policies/policy_columns.h"

typedef struct StatusCheck StatusCheck;

/* Looks at the columns that follow the `declared` ones. */
StatusCheck *statuses_new(const Table *table, size_t declared, bool has_cohorts);
void statuses_free(StatusCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StatusCheck, statuses_free)

/* Judges the current row. Each column is refused at most once. */
void statuses_judge(StatusCheck *check, Table *table, const Plan *plan);
