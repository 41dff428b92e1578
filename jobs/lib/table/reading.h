/* What one cell may mean. "1,234" and "03/04/2020" each have two readings, and the column picks one. */
#pragma once

#include <stdbool.h>

/* For a number, the decimal mark; for a date, which comes first. */
typedef enum Convention {
    CONVENTION_UNKNOWN = -1,
    DECIMAL_POINT = 0,
    DECIMAL_COMMA = 1,
    DAY_FIRST = 0,
    MONTH_FIRST = 1,
} Convention;

typedef struct Readings {
    bool valid[2]; /* by convention */
    double value[2];
    bool is_money; /* a number with a currency sign */
} Readings;

typedef struct Date {
    int year;
    int month; /* 1 to 12 */
    int day;
} Date;

/* Takes 1234.5, 1,234.50, 1.234,5, 1 234, 1'234, 1e-3, 5%, $12, 12 €, (12) and 12-. Always finite. */
Readings number_readings(const char *text);

/* For a look at a cell, not for its value: the reading with a decimal point if there is one, or else the
 * other, or NAN. */
double number_reading(const char *text);

/* Takes 2020-03-31, 2020/3/31, 20200331, 31/03/2020, 3/31/2020, 31.03.2020, 31 Mar 2020 and March 31, 2020,
 * with any time of day, which is dropped; and a spreadsheet's count of days, such as 43921. The values are
 * for date_of(). */
Readings date_readings(const char *text);

Date date_of(double reading);

/* Its inverse. Later dates have larger readings. */
double reading_of(Date date);

/* From a spreadsheet's count of days, in which 1 March 1900 is 61. False outside the years 1899 to 9999. */
bool date_of_serial(double days, Date *date);

/* 1 for true, yes, Y and their like, 0 for their opposites, and -1 for anything else. */
int flag_reading(const char *text);

/* The one convention under which the cell can be read, or CONVENTION_UNKNOWN. */
static inline Convention readings_evidence(const Readings *readings)
{
    return readings->valid[0] == readings->valid[1] ? CONVENTION_UNKNOWN : (Convention)readings->valid[1];
}

static inline bool readings_exist(const Readings *readings)
{
    return readings->valid[0] || readings->valid[1];
}

static inline bool readings_differ(const Readings *readings)
{
    return readings->valid[0] && readings->valid[1] && readings->value[0] != readings->value[1];
}
