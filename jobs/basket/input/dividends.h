#pragma once

#include "jobs/lib/table/rate.h"

/* Of dividend yields, which a cost of borrowing may take well below 0. */
#define YIELD_LIMITS ((RateLimits){.min = -1, .max = 1, .max_bare = 0.2})

/* Refuses a cash dividend's cell if it is a percentage. */
bool dividend_cell_is_cash(Table *table, size_t column);
