/* The table of stresses. */
#pragma once

#include "jobs/annuity/input/draft.h"

/* Adds "stresses" and "stress_names". Needs the funds. */
MUST_CHECK bool stresses_read(Draft *draft);
