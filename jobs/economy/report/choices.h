/* A policy as the host reads it, and the series `policy` and `panel`. */
#pragma once

#include "jobs/economy/distribution/simulation.h"
#include "jobs/economy/equilibrium/stationary.h"

/* Each array has all of the policy's cells. */
typedef struct Choices {
    const Households *households;
    const Policy *policy;
    double *consumption;
    double *savings;
    double *hours; /* 0 for those who have no work */
    double *mpcs;  /* NULL unless the policy keeps them */
} Choices;

MUST_CHECK bool choices_read(Choices *choices, const Households *households, const Policy *policy,
                             Error *err);
void choices_clear(Choices *choices);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choices, choices_clear)

/* The stationary policy, with its propensities to consume. */
MUST_CHECK bool choices_read_stationary(Choices *choices, const Population *population, Error *err);

/* At the points of the equilibrium, whose choices are `own`. The population is its own, or that extended, and
 * must have its value. */
MUST_CHECK bool report_stationary_policy(const Stationary *stationary, const Choices *own,
                                         const Population *population, Error *err);

/* At the simulation's points, in every macro state and node. The households are its own, or those extended.
 */
MUST_CHECK bool report_forecast_policy(const Simulation *simulation, const Households *households,
                                       Error *err);

MUST_CHECK bool report_panel(const Simulation *simulation, Error *err);
