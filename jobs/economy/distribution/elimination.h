/* The invariant mass of one table, exactly, by Grassmann, Taksar and Heyman's elimination.
 *
 * Where households move only a few points a period, mass mixes so slowly that iteration takes seconds. But
 * the chain's matrix is then a narrow band, and eliminating it takes milliseconds. It never subtracts, so the
 * smallest masses keep their digits. */
#pragma once

#include "jobs/economy/numerics/solver.h"

/* The multiplications that the elimination would take; infinite if it needs too much memory. */
double elimination_cost(const Shape *shape, const double *places);

/* Fills the table of mass, which sums to `total`. `moves` is the chain of incomes. */
MUST_CHECK bool eliminate_mass(const Shape *shape, const double *places, const double *moves, double total,
                               double *mass, Sink *out, Error *err);
