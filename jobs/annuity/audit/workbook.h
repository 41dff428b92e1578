/* audit.xlsx: each trace worked out again in live formulas, beside the device's numbers.
 *
 * Its sheets are Summary, Funds, Mortality, one for each scenario and one for each trace. */
#pragma once

#include "jobs/annuity/audit/audit.h"
#include "jobs/annuity/audit/sheet.h"

MUST_CHECK bool workbook_write(const Audit *audit, Sink *out, Error *err);

/* For the parts of the workbook. Funds, Mortality and the scenarios' sheets have a header, so that item i,
 * from 0, is in this row. */
static inline int row_of_item(int index)
{
    return index + 2;
}

void funds_sheet_write(const Audit *audit, Sheet *sheet);
void mortality_sheet_write(const Audit *audit, Sheet *sheet);
void scenario_sheet_write(const Audit *audit, int scenario, const Sheet *funds, Sheet *sheet);

/* The sheets that a trace refers to. */
typedef struct Sources {
    const Sheet *funds;
    const Sheet *mortality;
    const Sheet *scenario;
} Sources;

/* Returns the number of the row of the first step. */
int trace_sheet_write(const Audit *audit, size_t trace, Sources sources, Sheet *sheet);
