/* Every row of the in-force file is valued as one life, in force on the valuation date, in the job's one
 * currency. These rules find the unread columns that say otherwise. */
#pragma once

#include "jobs/lib/table/unread.h"

extern const UnreadRule policy_rules[];
