/* Solves x = base + weight T x for a table, under the households' solved policy. */
#pragma once

#include "jobs/economy/households.h"

/* Replaces the guess in x, and sets *miss if a step still changes it by over the tolerance: in sum for mass,
 * and relatively in any cell when looking back. `base` is NULL for zero. */
MUST_CHECK bool linear_solve(const Households *households, Linear linear, double tolerance,
                             const double *base, double *x, Miss *miss, Error *err);

/* Takes plain steps with no base. */
MUST_CHECK bool linear_step(const Households *households, Linear linear, unsigned steps, double *x,
                            Error *err);

/* Clips a table at 0, and gives each income state its share. That is known exactly, and is what mixes slowest
 * when incomes are persistent. */
void make_distribution(const Households *households, double *mass);
