#include "jobs/lib/market/tenor.h"

#include <string.h>

bool tenor_parse(const char *text, double *years)
{
    static const struct {
        const char *unit;
        double multiplier;
        double divisor;
    } units[] = {{"D", 1, 365}, {"W", 7, 365}, {"M", 1, 12}, {"Y", 1, 1}};

    const size_t digits = strspn(text, "0123456789.");
    char *rest;
    const double count = g_ascii_strtod(text, &rest);

    if (digits == 0 || rest != text + digits)
        return false;
    rest += strspn(rest, " ");
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_ascii_strcasecmp(rest, units[i].unit) == 0) {
            *years = count * units[i].multiplier / units[i].divisor;
            return true;
        }
    }
    return false;
}

bool table_time(Table *table, size_t column, double max, double *years)
{
    const char *text = table_peek(table, column);
    const Readings number = number_readings(text);

    if (readings_exist(&number))
        return table_number_in(table, column, 0, max, years);
    if (!tenor_parse(text, years))
        return table_refuse(table, column, "\"%.40s\" is not a time; give years, or a tenor such as 6M",
                            text);
    if (*years > max)
        return table_refuse(table, column, "must be at most %g years, got %.40s", max, text);

    /* So that the column is not reported as ignored. */
    return table_text(table, column, &text);
}

static guint32 day_of(Date date)
{
    GDate day;

    g_date_clear(&day, 1);
    g_date_set_dmy(&day, (GDateDay)date.day, (GDateMonth)date.month, (GDateYear)date.year);
    return g_date_get_julian(&day);
}

guint32 day_parse(const char *text)
{
    const Readings readings = date_readings(text);
    const bool is_iso = strspn(text, "0123456789") == 4 && text[4] == '-';

    return is_iso && readings.valid[DAY_FIRST] ? day_of(date_of(readings.value[DAY_FIRST])) : NO_DAY;
}

Date day_date(guint32 day)
{
    GDate date;

    if (day == NO_DAY)
        return (Date){0};
    g_date_clear(&date, 1);
    g_date_set_julian(&date, day);
    return (Date){g_date_get_year(&date), g_date_get_month(&date), g_date_get_day(&date)};
}

double years_between(guint32 from, guint32 to)
{
    return ((double)to - from) / 365;
}

bool table_holds_date(const Table *table, size_t column)
{
    const Readings date = date_readings(table_peek(table, column));

    return readings_exist(&date);
}

bool table_day(Table *table, size_t column, guint32 *day)
{
    Date date = {0};

    if (!table_date(table, column, &date))
        return false;
    *day = day_of(date);
    return true;
}

bool table_dated_time(Table *table, size_t column, guint32 today, double min, double max, double *years)
{
    const char *text = table_peek(table, column);
    guint32 day = NO_DAY;

    if (!table_holds_date(table, column))
        return number_reading(text) < 0 ? table_number_in(table, column, min, max, years)
                                        : table_time(table, column, max, years);
    if (today == NO_DAY)
        return table_refuse(table, column,
                            "\"%.40s\" is not a time; give years, a tenor such as 6M, or a valuation_date to "
                            "count dates from",
                            text);
    if (!table_day(table, column, &day))
        return false;
    *years = years_between(today, day);
    if (*years < min)
        return table_refuse(table, column, "%.40s is before the valuation_date", text);
    return *years <= max || table_refuse(table, column, "%.40s is more than %g years away", text, max);
}
