/* The table in which the kernels look up the grid point at or below an agent's wealth. records.h has its
 * form. */
#pragma once

#include "jobs/economy/households.h"

/* Fills in the locator, and gives its entries. */
Buffer *locator_upload(const Households *households, Locator *locator);
