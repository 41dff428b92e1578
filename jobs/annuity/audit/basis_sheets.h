/* The sheets that all traces share. Each is one table, with a header and then a row for each item. */
#pragma once

#include "jobs/annuity/audit/sheet.h"
#include "jobs/annuity/audit/traces.h"

/* NULL for those that the job has no use for. */
typedef struct BasisSheets {
    Sheet *funds;
    Sheet *fund_map;
    Sheet *rates;
    Sheet *mortality;
    Sheet *scales[SEXES];
} BasisSheets;

void basis_sheets_write(const Audit *audit, const BasisSheets *basis);

/* The row of item i, from 0. */
static inline int row_of_item(int index)
{
    return index + 2;
}

/* These give parts of formulas, as texts of the sheet `own`. */

const char *item_cell(Sheet *own, const Sheet *other, const char *column, int index);

/* A fund's drift, given the cells of the regime and of the rate. */
const char *drift_in(Sheet *own, const BasisSheets *basis, int fund, const char *regime, const char *rate);

/* The short rate's "deviation" after some months, or its "integral" over them, given the cells of its causes.
 */
const char *rate_response(Sheet *own, const BasisSheets *basis, const char *of, int months, const char *start,
                          const char *shock, const char *bridge);

/* What a scale by calendar year leaves of an age's death rate, so many years after the table's. */
const char *scale_factor(Sheet *own, const Model *model, const BasisSheets *basis, int sex, int age,
                         int years);
