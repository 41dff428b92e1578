/* With several macro states: runs the forecast loop from the cheapest simulation to the one that was asked
 * for, and chooses the settings that only a simulation can judge. Those are the span and number of capital's
 * nodes, and a top that booms do not reach. */
#pragma once

#include "jobs/economy/equilibrium/forecast.h"
#include "jobs/economy/tuning/refinement.h"

/* The refinement, of the model's average, must have run. It is run again if the top has to be widened. */
Forecast *nodes_solve(const Model *model, Refinement *refinement, Error *err);

/* Adds what was chosen, and warnings of what was given. */
MUST_CHECK bool nodes_report(const Forecast *forecast, json_t *summary, Error *err);
