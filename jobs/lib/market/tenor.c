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
