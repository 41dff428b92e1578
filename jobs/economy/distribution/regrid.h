/* Carries tables to other households of the same incomes and types, as the start of their solve. The grids
 * may differ in every way, and so may the macro states and capital nodes: each table takes the nearest. */
#pragma once

#include "jobs/economy/household/households.h"

MUST_CHECK bool regrid_consumption(const Households *from, const Households *to, Error *err);

/* Keeps each row's total. The mass has a table for each type. */
MUST_CHECK bool regrid_mass(const Households *from, const Buffer *mass, const Households *to, Buffer *moved,
                            Error *err);

/* The tables of a grid that starts with `to`'s points, at those alone. The caller frees them. */
double *regrid_read_start(const Households *longer, const Buffer *tables, const Households *to, Error *err);
