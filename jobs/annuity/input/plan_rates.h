/* Withdrawal rates by age and lapse rates by policy year, which take the place of a plan's own. */
#pragma once

#include "jobs/annuity/input/plans.h"

/* Adds "withdrawal_rates", "lapse_rates" and "yearly_lapse_rates", each [plan][AGES]. */
MUST_CHECK bool plan_rates_read(Draft *draft, Catalogue *catalogue);
