/* One worksheet's cells, written out as CSV. */
#pragma once

#include "jobs/lib/table/xlsx/strings.h"

/* What the workbook says of all its sheets. */
typedef struct SheetBasis {
    SharedStrings strings;
    GByteArray *formats; /* a NumberFormat for each style */
    bool dates_from_1904;
    bool calculates_on_load; /* so its stored values may be mere placeholders */
} SheetBasis;

/* Each row keeps its number, and may be short. NULL with a fault. */
GBytes *sheet_as_csv(Package *package, const char *part, const SheetBasis *basis);
