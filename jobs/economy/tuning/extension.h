/* Near the top of the grid, households consume what they may not save. A top that Throng chose is no part of
 * the model, so what is reported for each point is solved on a grid that goes on past it. */
#pragma once

#include "jobs/economy/equilibrium/transition.h"

typedef struct Extension {
    Population *population; /* see population_extend() */
    bool is_bent;           /* no grid that fits in memory was long enough */
} Extension;

/* Doubles the grid's wealth until the top no longer bends the policy at the first grid's points. With a
 * transition, which may be NULL, `own` is its final population, and the policy and value are period 0's. */
MUST_CHECK bool extension_solve(Extension *extension, const Population *own, const Transition *transition,
                                Error *err);

void extension_clear(Extension *extension);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Extension, extension_clear)
