/* A workbook stores dates and percentages as plain numbers. Only a cell's number format says what they are.
 */
#pragma once

#include "jobs/lib/table/xlsx/package.h"

typedef enum NumberFormat {
    FORMAT_PLAIN,
    FORMAT_DATE,
    FORMAT_PERCENT,      /* 0.05 is shown as 5% */
    FORMAT_PERCENT_SIGN, /* 5 is shown as 5%, since the sign is only text */
} NumberFormat;

/* Appends the NumberFormat of each cell style in the part. */
MUST_CHECK bool formats_read(Package *package, const char *part, GByteArray *by_style);

/* Appends a stored number as the table reader takes it, with none of the format's rounding. */
void format_number(GString *out, double value, NumberFormat format, bool dates_from_1904);
