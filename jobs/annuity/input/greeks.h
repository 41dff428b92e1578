/* The Greeks and key rates that are asked for. */
#pragma once

#include "jobs/annuity/input/draft.h"

/* Adds "greeks", "greek_names" and "key_rates". Needs the funds. */
MUST_CHECK bool greeks_read(Draft *draft);
