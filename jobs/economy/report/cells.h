/* Series with a row for each income state and grid point of some tables. */
#pragma once

#include "jobs/economy/household/households.h"
#include "jobs/lib/series.h"

typedef struct CellSeries {
    Series *series;
    const Households *households;
    const Policy *policy;
    size_t first_table; /* counted through all dates */
    size_t tables;
    unsigned points; /* the households' */
    size_t rows;
} CellSeries;

/* The policy's grid may go on past the households'. */
CellSeries cells_begin(const char *name, const Households *households, const Policy *policy,
                       size_t first_table, size_t tables);

/* A row's place among the policy's cells, and its situation. */
size_t cells_index(const CellSeries *cells, size_t row);
const Situation *cells_situation(const CellSeries *cells, size_t row);

/* Adds `income_state` and `assets`. */
void cells_add_keys(const CellSeries *cells);

/* Adds a column from an array of all the policy's cells. */
void cells_add_column(const CellSeries *cells, const char *name, const double *values);

/* The same, with null for NaN, and where the household cannot pay its debts and so has no choice to make. */
void cells_add_choice(const CellSeries *cells, const char *name, const double *values);

/* Adds `type` and `age` where the model may have them, and sends the series. */
MUST_CHECK bool cells_end(const CellSeries *cells, Error *err);
