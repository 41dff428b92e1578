/* A scenario's sheet: a row a period, from its uniforms to its growth, or as a file gives it. */
#pragma once

#include "jobs/annuity/audit/basis_sheets.h"

void scenario_sheet_write(const Audit *audit, int scenario, const BasisSheets *basis, Sheet *sheet);
