/* Mass and lifetime utility under a policy, through its dates, and the sums over households that follow. */
#pragma once

#include "jobs/economy/household/households.h"

/* The mass of date 0 is in `mass`, which gets that of every later date. */
MUST_CHECK bool carry_mass(const Households *households, const Policy *policy, Buffer *mass, Error *err);

/* Takes `value` from after the last date back to date 0. `history`, if not NULL, gets that of every date. */
MUST_CHECK bool carry_value(const Households *households, const Policy *policy, Buffer *value,
                            Buffer *history, Error *err);

/* Fills `means`, [date][table]. `mass` has so many dates, and then repeats. */
MUST_CHECK bool take_census(const Households *households, const Policy *policy, const Buffer *mass,
                            unsigned mass_dates, Means *means, Error *err);

/* Fails unless each date's mass is 1, and its savings are the assets of the next, or of a single date. */
MUST_CHECK bool census_check(const Households *households, const Policy *policy, const Means *means,
                             Error *err);

/* The mass at each point, [date][table][stride], which the caller frees. */
double *read_marginals(const Households *households, const Policy *policy, const Buffer *mass, Error *err);

void means_add(Means *sum, const Means *part, double weight);
Means means_sum(const Means *parts, size_t count);
