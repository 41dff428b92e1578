/* The interest rate or zero curve. */
#pragma once

#include "jobs/annuity/input/draft.h"

/* Adds "rates", with its curve. */
MUST_CHECK bool interest_read(Draft *draft);

/* Writes the default into the spec, unless a scenario file has rates, and settles how bonds are priced. Needs
 * the scenarios, whose reader asks whether a rate was given. */
void interest_settle(Draft *draft);
