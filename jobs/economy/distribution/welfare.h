/* The lifetime utility of a solved population. */
#pragma once

#include "jobs/economy/distribution/population.h"

/* Steps the mass on until its mean utility is settled too. Where an income is 0, utility near the borrowing
 * limit is so vast that a trace of mass left there by iteration would swamp it. */
MUST_CHECK bool population_settle_utility(Population *population, Error *err);

MUST_CHECK bool population_find_value(Population *population, Error *err);

/* Lifetime utility, leaving out that of work. The caller releases it. For households who live for ever. */
Buffer *population_consumption_value(Population *population, Error *err);

/* In a row with next to nothing to live on at the limit, the value is too steep there for the grid. This
 * corrects those cells of the host's tables, and sets to NaN the few whose value is not known. */
void correct_poor_values(const Households *households, size_t tables, double gross_return,
                         const double *consumption, double *values);

/* Mean lifetime utility, or a newborn's, in its parts. Each is weighted by the type's share. Where the
 * total is minus infinity, consumption's part is NaN. */
typedef struct Welfare {
    double total;
    double of_consumption;
    double horizon; /* the sum of the discounts */
} Welfare;

Welfare population_type_welfare(const Population *population, unsigned type);
Welfare population_welfare(const Population *population);

/* The share by which all consumption would have to rise, hours fixed, to add `gain` to that welfare. */
double consumption_equivalent(const Model *model, const Welfare *welfare, double gain);
