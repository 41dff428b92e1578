/* The in-force file as a whole. */
#pragma once

#include "jobs/annuity/input/mortality/mortality.h"
#include "jobs/annuity/input/policies/cohorts.h"

/* Adds "policies", "holdings", "ids", "cohorts" and what was excluded. Needs the funds. */
MUST_CHECK bool policies_read(Draft *draft, const Catalogue *catalogue, CohortBook *book,
                              const MortalitySources *mortality);
