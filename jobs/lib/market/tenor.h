/* Times as market tables give them: years, or a tenor such as 10D, 2W, 6M or 1Y. */
#pragma once

#include "jobs/lib/table/table.h"

enum {
    MAX_YEARS = 1000
};

/* Whether the text is a tenor, and if so its years. A day is 1/365 of a year, and a month 1/12. */
bool tenor_parse(const char *text, double *years);

/* As table_number_in(), from 0 to `max` years, but the cell may be a tenor and may not be blank. */
bool table_time(Table *table, size_t column, double max, double *years);
