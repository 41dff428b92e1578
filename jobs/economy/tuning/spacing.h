/* What a solution's mass says of its grid: whether the top binds, and where the points should lie. */
#pragma once

#include "jobs/economy/tuning/solution.h"

/* The share of all wealth that lies near the top of the grid; 0 if nobody reaches the top. */
double wealth_near_top(const Solution *solution);

/* Below this share the top changes no figure by a tenth of its tolerance. */
static const double TRACE_OF_WEALTH = 1e-4;

/* The lowest max_assets that would leave well under that share near the top. */
double lowest_top(const Solution *solution);

/* The mean gap between the points of a grid, as a share of what the solution's households hold and earn.
 * Errors are roughly in proportion to it. */
double mean_gap(const Solution *solution, const Discretization *discretization);

/* The curvature that makes that gap least. */
double best_curvature(const Solution *solution, const Discretization *discretization);
