/* The funds, and how they move together. */
#pragma once

#include "jobs/annuity/input/draft.h"

/* Adds "funds", "fund_names" and "factor". Needs the choice of scenarios. */
MUST_CHECK bool funds_read(Draft *draft);
