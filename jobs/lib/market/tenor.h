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

/* A day is GLib's Julian day, and this stands for a job that has no valuation date. */
#define NO_DAY 0

/* The day of a text such as 2026-06-15, or NO_DAY. */
guint32 day_parse(const char *text);

/* Its year is 0 for NO_DAY. */
Date day_date(guint32 day);

/* The years from one day to another, at 365 days each. */
double years_between(guint32 from, guint32 to);

/* Whether the cell is written as a date, or is a spreadsheet's count of days. */
bool table_holds_date(const Table *table, size_t column);

/* As table_date(). The cell may not be blank. */
bool table_day(Table *table, size_t column, guint32 *day);

/* As table_time(), from `min` years, but the cell may be a date too. */
bool table_dated_time(Table *table, size_t column, guint32 today, double min, double max, double *years);
