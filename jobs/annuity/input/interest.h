/* The interest rate or zero curve. */
#pragma once

#include "jobs/annuity/input/draft.h"

/* Adds "forward_rates", for every period of `years`. Needs the choice of scenarios. */
MUST_CHECK bool interest_read(Draft *draft);

/* Writes the default into the spec, unless a scenario file has rates. Needs the scenarios, whose reader asks
 * whether a rate was given. */
void interest_settle(Draft *draft);
