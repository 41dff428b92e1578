/* Every row of the in-force file is valued as one life, in force on the valuation date, in the job's one
 * currency. These rules find the unread columns that say otherwise. */
#pragma once

#include "jobs/lib/table/unread.h"

extern const UnreadRule policy_rules[];

/* Parts of patterns, for cells in lower case. ENDED_WORDS holds only the start of each word. */
#define NO_WORDS "n|no|false|falsch|faux|0|0\\.0"
#define NULL_WORDS "\\.|null|none|nan|#?n/?a"
#define ENDED_WORDS                                                     \
    "laps|surr|terminat|dead|death(?! ?benefit)|deceased|died|matured|" \
    "expired|cancel|closed|dropped|inactive|annuiti[sz]ed"
