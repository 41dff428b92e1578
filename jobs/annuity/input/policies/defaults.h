/* Defaults that stand in for a policy's own data where that decides its value.
 *
 * If the column is absent and an unread one could be it, the table is refused. Otherwise an amount takes its
 * default, with a warning if the policy's history must have moved it, or other rows of the file have. A
 * holder's sex, tax status and funds have no likely value, so a file that lacks them is refused. Inline rows,
 * which someone typed, get the warning. */
#pragma once

#include "jobs/annuity/input/mortality/mortality.h"
#include "jobs/annuity/input/policies/policy_row.h"

typedef struct DefaultsCheck DefaultsCheck;

/* All must outlive it. */
DefaultsCheck *defaults_new(Draft *draft, const Basis *basis, const CohortBook *book,
                            const MortalitySources *mortality);

/* For each policy in force. The id is not copied. */
void defaults_watch(DefaultsCheck *check, const Table *table, const PolicyRow *row, const char *id);

/* After the last row. Faults go to the table. */
void defaults_judge(const DefaultsCheck *check, Table *table);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DefaultsCheck, g_free)
