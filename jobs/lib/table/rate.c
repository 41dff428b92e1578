#include "jobs/lib/table/rate.h"

#include <math.h>

#define LEAST_BARE_INTEREST (-0.05)

static bool needs_percent_sign(double rate, RateLimits limits)
{
    return fabs(rate) > limits.max_bare || (limits.is_interest && rate < LEAST_BARE_INTEREST);
}

char *rate_readings(double bare)
{
    return g_strdup_printf("%.10g would be %.10g%% a year; write \"%.10g%%\" if that is meant, and otherwise "
                           "\"%.10g%%\" or %.10g",
                           bare, 100 * bare, 100 * bare, bare, bare / 100);
}

bool table_fraction(Table *table, size_t column, double min, double max, double *value)
{
    const char *text = table_peek(table, column);

    if (number_readings(text).is_money && number_reading(text) != 0)
        return table_refuse(
            table, column,
            "\"%.40s\" is an amount of money; give a fraction, or a percentage with its %% sign", text);
    return table_number_in(table, column, min, max, value);
}

bool table_rate(Table *table, size_t column, RateLimits limits, double *value)
{
    double rate = NAN;

    if (!table_fraction(table, column, limits.min, limits.max, &rate))
        return false;
    if (needs_percent_sign(rate, limits) && !table_has_percent_sign(table, column)) {
        g_autofree char *advice = rate_readings(rate);
        return table_refuse(table, column, "%s", advice);
    }
    if (!isnan(rate))
        *value = rate;
    return true;
}

bool rate_read(const json_t *value, const char *pointer, RateLimits limits, double *rate, Error *err)
{
    const char *text = json_string_value(value);

    *rate = text ? number_reading(text) : json_number_value(value);
    if (!(*rate >= limits.min && *rate <= limits.max))
        return refuse(err, pointer, "must be %g%% to %g%%", 100 * limits.min, 100 * limits.max);
    if (text || !needs_percent_sign(*rate, limits))
        return true;

    g_autofree char *advice = rate_readings(*rate);
    return refuse(err, pointer, "%s", advice);
}
