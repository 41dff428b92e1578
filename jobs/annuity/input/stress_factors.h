/* The columns `mortality` and `lapse` of `stresses`. They hold factors where the others hold changes, and a
 * spreadsheet saves +50% as 50%. */
#pragma once

#include "jobs/lib/table/table.h"

/* Set the first three, and zero the rest. */
typedef struct FactorColumn {
    size_t column;
    const char *subject; /* a regular expression for what a stress's name would call these rates */
    double least_clear;  /* a smaller percentage may be a change */

    int ones;
    bool has_rise; /* this or several ones show that the column holds factors */
    size_t doubted_row;
    double doubted;
} FactorColumn;

/* Gives the current row's factor less 1. `name` is the stress's. */
double factor_read(FactorColumn *factors, Table *table, const char *name);

/* After the last row, refuses a percentage that nothing has shown to be a factor. */
void factors_finish(const FactorColumn *factors, Table *table);
