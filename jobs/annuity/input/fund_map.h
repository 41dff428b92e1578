/* The funds that policies hold: those of `fund_map`, which are mixes of `funds`, or else `funds` themselves.
 */
#pragma once

#include "jobs/annuity/input/draft.h"

/* Adds "held_names", and "fund_map" if there is one. Needs the funds. */
MUST_CHECK bool fund_map_read(Draft *draft);
