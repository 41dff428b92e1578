/* What curves, surfaces and lists of dividends share: each is of one asset or currency, and runs over times.
 */
#pragma once

#include "jobs/lib/table/unread.h"

/* As table_open(), under the params' `ignore_columns`, and with rules against rows of several tickers or
 * currencies. Call table_apply_rules() on each row. */
Table *market_table_open(Spec *spec, const json_t *value, const char *pointer, TableLayout layout,
                         Error *err);

/* What some times show of their unit. A bare number is in years, but 1, 3, 6, 12 seldom are. */
typedef struct TimeUnit {
    bool is_years;    /* a tenor, a date, a fraction or the header says so */
    bool off_quarter; /* some time, such as 5, 10 or 30, is no usual count of months */
    double monthly;   /* a time that is, or 0 */
    bool has_second_monthly;
    double first;
    double last;
} TimeUnit;

/* Before any time of that column is noted. Times that are in no table start from a zeroed one. */
TimeUnit time_unit_of(const Table *table, size_t column);

/* For a bare number. */
void time_unit_note(TimeUnit *unit, double time);

/* For the current cell, which has been read as this time. */
void time_unit_note_cell(TimeUnit *unit, const Table *table, size_t column, double time);

/* `horizon` is the years that the job needs the times for, or 0 where they may well run far beyond. */
bool time_unit_is_doubted(const TimeUnit *unit, double horizon);

/* Refuses the table if the unit is doubted. */
void time_unit_check(const TimeUnit *unit, double horizon, Table *table);

/* Whether it is a count of months that terms often have, such as 6 or 18. */
bool is_usual_months(double count);
