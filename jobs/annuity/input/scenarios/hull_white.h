/* Hull-White short rates: `scenarios.rates`. docs/reference/annuity-audit.md has the formulas. */
#pragma once

#include "jobs/annuity/input/draft.h"

/* Fills in all of "rates" but the curve, and each fund's rate_loading. Does nothing if rates are certain.
 * Needs the funds and the curve. */
MUST_CHECK bool hull_white_read(Draft *draft);
