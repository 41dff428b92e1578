/* What ends a projection while its guarantees are still in force: the end of a mortality table, `years` and
 * `max_age`. */
#pragma once

#include "jobs/annuity/input/mortality/mortality.h"

/* Refuses the first, and warns of the other two. Needs the policies and their mortality. */
MUST_CHECK bool cutoffs_check(Draft *draft, const MortalitySources *sources);
