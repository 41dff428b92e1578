/* The Greeks that are asked for. */
#pragma once

#include "jobs/annuity/input/draft.h"

/* Adds "bumps" and "greek_names". Needs the funds. */
MUST_CHECK bool greeks_read(Draft *draft);
