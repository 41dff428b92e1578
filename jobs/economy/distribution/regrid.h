/* Carries tables to other households of the same incomes and types, as the start of their solve. The grids
 * may differ in every way, and so may the macro states and capital nodes: each table takes the nearest. */
#pragma once

#include "jobs/economy/household/households.h"

MUST_CHECK bool regrid_consumption(const Households *from, const Households *to, Error *err);

/* Keeps each row's total. The mass has a table for each type. */
MUST_CHECK bool regrid_mass(const Households *from, const Buffer *mass, const Households *to, Buffer *moved,
                            Error *err);

/* The same households in the same situations, on a grid that starts with the same points and goes on to twice
 * the wealth. Their policy is solved, unless they have ages. NULL after a failure. */
Households *households_extend(const Households *own, Miss *miss, Error *err);
