/* The kernel's read-only tables. */
#pragma once

#include "jobs/basket/volatility/market.h"

/* Sets the launch's `tables`, by its sweeps, tangents and slots, and gives the bytes that they point into.
 * `seeds` is [batch][sweep][instrument]. */
GByteArray *basket_pack_tables(const Market *market, const double *seeds, Launch *launch);
