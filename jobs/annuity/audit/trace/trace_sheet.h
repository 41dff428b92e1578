/* One trace's sheet: its inputs, then the recursion in formulas, a row a step. */
#pragma once

#include "jobs/annuity/audit/basis_sheets.h"

/* What the summary needs of the steps. */
typedef struct TraceTotals {
    int first_row;
    double pv_net;
    double largest_difference; /* between a formula and the device, over 1 plus the device's size */
} TraceTotals;

TraceTotals trace_sheet_write(const Audit *audit, size_t trace, const BasisSheets *basis,
                              const Sheet *scenario, Sheet *sheet);
