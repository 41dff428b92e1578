/* The foreseen path from one stationary equilibrium to another, after a surprise in period 0. */
#pragma once

#include "jobs/economy/equilibrium/path_slopes.h"

typedef struct Transition {
    const Stationary *initial;
    const Stationary *final;
    unsigned periods;

    /* Of each period. */
    Conditions *conditions;
    Prices *prices;
    Means *means;
    double *asset_ginis;

    /* The tables of period 0. */
    Buffer *consumption;
    double *value; /* lifetime utility */

    double consumption_equivalent;
    double residual;
    Miss miss;
    char *failure; /* why there is no such path on this grid, or NULL */

    Slopes *slopes;
} Transition;

/* Both equilibria, which may be the same, must have their values and outlast the transition. `near`, which
 * may be NULL, is a transition of the same model to start from, on any grid. NULL only if the device fails or
 * the job is stopped. */
Transition *transition_solve(const Stationary *initial, const Stationary *final, unsigned periods,
                             const Transition *near, Error *err);
void transition_free(Transition *transition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transition, transition_free)

/* Takes the final population, on any grid, back through the path's prices to its policy and value in period
 * 0. */
MUST_CHECK bool transition_work_back(const Transition *transition, Population *population, Error *err);

/* How far a period's yearly interest rate is from the final one. */
double transition_rate_gap(const Transition *transition, unsigned period);
