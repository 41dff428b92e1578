/* One of the tables in `mortality`: a plain one of `age` with `rate`, with `male` and `female`, or for a
 * scale with calendar years; or a download. */
#pragma once

#include "jobs/annuity/input/draft.h"
#include "jobs/annuity/input/mortality/age_rates.h"

#define IMPROVEMENT_LIMITS ((RateLimits){.min = -1, .max = 1, .max_bare = 0.1})

enum {
    BOTH_SEXES = SEXES
};

extern const char *const SEX_NAMES[SEXES];

/* Reads the field, which is for one sex or BOTH_SEXES, and sets the rates of those it is for. They have no
 * gap, and are chances, whatever `per` is. */
MUST_CHECK bool age_table_read(Draft *draft, const char *field, RateKind kind, int sex,
                               AgeRates rates[SEXES]);
