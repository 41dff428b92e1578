/* The choice of scenarios. */
#pragma once

#include "jobs/annuity/input/draft.h"

/* Checks it, and fills in what is known of them before any table is read. */
MUST_CHECK bool scenarios_choose(Draft *draft);

/* Adds "scenario_file", if there is one, and sets the count. Needs the policies. */
MUST_CHECK bool scenarios_read(Draft *draft);
