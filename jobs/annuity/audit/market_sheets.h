/* The sheets that traces share: the funds, mortality, and each scenario from its uniforms to its growth. */
#pragma once

#include "jobs/annuity/audit/sheet.h"
#include "jobs/annuity/audit/traces.h"

/* They have a header, so that item i, from 0, is in this row. */
static inline int row_of_item(int index)
{
    return index + 2;
}

void funds_sheet_write(const Audit *audit, Sheet *sheet);
void mortality_sheet_write(const Audit *audit, Sheet *sheet);
void scenario_sheet_write(const Audit *audit, int scenario, const Sheet *funds, Sheet *sheet);
