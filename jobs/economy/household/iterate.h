/* The policy of households who live for ever, as the fixed point of planning back. */
#pragma once

#include "jobs/economy/household/households.h"

/* The policy is solved at least so finely, whatever the user would accept. */
static const double ROUGH_POLICY = 1e-8;

/* Starts their policy, whose situations are set, from spending a little of all that they have. */
void households_start_cold(Households *households);

/* Iterates it from where it stands, until consumption changes by no more than `tolerance` of itself. Sets or
 * clears *miss by the model's own tolerance. */
MUST_CHECK bool households_solve(Households *households, double tolerance, Miss *miss, Error *err);
