/* What happens when things change: a transition, and the Jacobians. */
#pragma once

#include "jobs/economy/equilibrium/transition.h"
#include "jobs/economy/report/choices.h"

/* Adds `transition` to the summary, and writes the series `transition` and `gains`. `before` is the initial
 * population or that extended, with its value. `after` is period 0's extended, or NULL. */
MUST_CHECK bool report_transition(const Transition *transition, Population *before, const Population *after,
                                  json_t *summary, Error *err);

/* Writes the series `jacobians`. The choices are the population's. */
MUST_CHECK bool report_jacobians(const Population *population, const Choices *choices, Error *err);
