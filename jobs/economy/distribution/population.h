/* Households at prices that never change: what they do, and how they are spread in the long run. */
#pragma once

#include "jobs/economy/household/households.h"

typedef struct Population {
    Households *households;
    Policy *policy;              /* the households' own or, in a life cycle, one with a date for each age */
    Buffer *mass;                /* at each date it sums to 1 */
    Buffer *value;               /* lifetime utility; NULL until population_find_value() */
    Buffer *earlier_consumption; /* as population_extrapolate() last found them; or NULL */
    Buffer *earlier_mass;
    Prices prices;
    Means *tables; /* [age][type] */
    Means means;   /* of all who are alive */

    bool is_warm;        /* the policy is that of some prices, and the next solve starts from it */
    bool is_slow_to_mix; /* iterating the mass has cost more than eliminating it would */
    bool has_exact_mass;
    Miss policy_miss;
    Miss mass_miss;
} Population;

/* `near`, which may be NULL, has households of the same sizes to start from, on any grid. */
Population *population_new(Solver *solver, const Model *model, const Discretization *discretization,
                           const Population *near, Error *err);
void population_free(Population *population);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Population, population_free)

/* A solved population's policy in the same situations, on a grid that starts with its points. It has no mass.
 */
Population *population_extend(const Population *own, const Discretization *longer, Error *err);

/* Solves so finely that mean assets err by under `resolution` of the economy's scale. The model may differ in
 * its numbers from the last. A borrowing limit that could not be repaid is tightened to one that could. */
MUST_CHECK bool population_solve(Population *population, const Model *model, const Prices *prices,
                                 double resolution, Error *err);

/* Gives the next solve a better start: consumption and mass go on by `weight` of their change since the last
 * call. That of the first call must be 0. */
void population_extrapolate(Population *population, double weight);

/* The first stop that the last solve missed, or NULL. */
const char *population_miss(const Population *population);

/* Fills the means again, after the mass has changed. */
MUST_CHECK bool population_count(Population *population, Error *err);

/* Of one type's households, weighted by its share. */
Means population_type_means(const Population *population, unsigned type);

/* What the dead leave to each of the living, with its return. */
double population_bequest(const Population *population);
