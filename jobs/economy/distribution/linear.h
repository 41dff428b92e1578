/* Solves x = base + T x on the device, under the policy of households who live for ever. */
#pragma once

#include "jobs/economy/household/households.h"

typedef struct LinearProblem {
    const Households *households;
    Linear linear;
    const Buffer *base; /* NULL for zero */
    double tolerance; /* of a step's change: in sum for mass, and relatively in any cell when looking back */
    unsigned max_steps;
} LinearProblem;

/* Improves the guess in x. `change` is that of the last step, and above the tolerance if steps ran out. */
MUST_CHECK bool linear_solve(const LinearProblem *problem, Buffer *x, double *change, Error *err);

/* Carries mass on for so many periods. */
MUST_CHECK bool linear_step_mass(const Households *households, unsigned steps, Buffer *mass, Error *err);
