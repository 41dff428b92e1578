#pragma once

#include "jobs/lib/table/table.h"

/* Refuses a cash dividend's cell if it is a percentage. */
bool dividend_cell_is_cash(Table *table, size_t column);
