/* What a solved policy of one macro state implies in the long run. Each sets *miss if it misses its stop. */
#pragma once

#include "jobs/economy/households.h"

/* Replaces a guess at the table of mass with the one that the policy leaves unchanged. */
MUST_CHECK bool invariant_mass(const Households *households, double *mass, Miss *miss, Error *err);

/* The table of lifetime utility, which the caller frees. */
double *invariant_value(const Households *households, const double *mass, Miss *miss, Error *err);

/* Steps the invariant mass on until its mean value is settled too. Where an income is 0, the value at the
 * borrowing limit is so vast that a trace of mass left there by the solver would swamp it. */
MUST_CHECK bool invariant_tail(const Households *households, const double *value, double *mass, Miss *miss,
                               Error *err);

/* Takes a table of lifetime utility back through the dates of a history of places. */
MUST_CHECK bool value_carry_back(const Households *households, const Buffer *situations, unsigned dates,
                                 const Buffer *history, double *value, Error *err);

/* The mean of a table under a table of mass. */
double table_mean(const Shape *shape, const double *mass, const double *table);
