#include "jobs/basket/input/schedules.h"

#include <math.h>

#include "jobs/lib/market/tenor.h"

enum {
    MAX_OBSERVATIONS = 5120000,
    BUSINESS_DAYS = 252 /* in a year without a calendar */
};

bool schedule_read_time(Draft *draft, const json_t *value, const char *pointer, double *time)
{
    const char *text = json_string_value(value);
    const guint32 day = text ? day_parse(text) : NO_DAY;

    *time = day != NO_DAY ? years_between(draft->today, day) : json_number_value(value);
    if (day != NO_DAY && draft->today == NO_DAY)
        return refuse(draft->err, pointer, "is the date %s, which needs a valuation_date to count from",
                      text);
    if (text && day == NO_DAY && !tenor_parse(text, time))
        return refuse(
            draft->err, pointer,
            "\"%.40s\" is not a time; give years as a number, a tenor such as 6M, or a date that exists "
            "as YYYY-MM-DD",
            text);
    return *time <= MAX_MATURITY ||
           refuse(draft->err, pointer, "%s is more than %d years away", text, MAX_MATURITY);
}

static void observe(Draft *draft, double time)
{
    g_array_append_val(draft->observed, time);
}

/* GLib's first day is a Monday. */
static void observe_daily(Draft *draft, double maturity)
{
    const double days_a_year = draft->today == NO_DAY ? BUSINESS_DAYS : 365;

    for (guint32 day = 1; day / days_a_year <= maturity + SAME_TIME; day++) {
        if (draft->today == NO_DAY || (draft->today + day - 1) % 7 < 5)
            observe(draft, day / days_a_year);
    }
}

/* As the user wrote it. The caller frees it. */
static char *shown(const json_t *time)
{
    return json_is_string(time) ? g_strdup(json_string_value(time))
                                : g_strdup_printf("%.15g", json_number_value(time));
}

static bool observe_listed(Draft *draft, const json_t *list, ScheduleRules rules)
{
    double previous = -INFINITY;

    for (size_t k = 0; k < json_array_size(list); k++) {
        double time;

        if (!schedule_read_time(draft, json_array_get(list, k), rules.pointer, &time))
            return false;
        if (time > rules.maturity + SAME_TIME || time <= previous || (time < 0 && rules.if_past)) {
            g_autofree char *own = shown(json_array_get(list, k));
            g_autofree char *before = shown(json_array_get(list, k - 1));

            if (time <= previous)
                return refuse(draft->err, rules.pointer, "must increase, but %s follows %s", own, before);
            if (time < 0)
                return refuse(draft->err, rules.pointer,
                              "has the date %s, which is before the valuation_date; %s", own, rules.if_past);
            return refuse(draft->err, rules.pointer, "has the time %s, which is after the maturity, %.15g",
                          own, rules.maturity);
        }
        if (time >= 0)
            observe(draft, time);
        previous = time;
    }
    return true;
}

/* On a term sheet, a lone 1M is every month. A script that lists its dates need have no maturity. */
static bool check_lone_time(Draft *draft, const json_t *value, ScheduleRules rules)
{
    const char *text = json_string_value(value);
    double years = 0;

    if (!text || !tenor_parse(text, &years) || years <= 0 || rules.maturity >= MAX_MATURITY ||
        round(rules.maturity / years) < 2)
        return true;
    return refuse(
        draft->err, rules.pointer,
        "is %.40s, which could be an interval or one time; for an interval give the count of dates, "
        "%.0f, or \"daily\", and for one time give a date, or a list such as \"%.40s;\"",
        text, round(rules.maturity / years), text);
}

uint schedule_read(Draft *draft, const json_t *value, ScheduleRules rules)
{
    const uint first = draft->observed->len;
    const json_int_t count = json_integer_value(value);

    if (first > MAX_OBSERVATIONS) /* That has been refused. */
        return 0;
    for (json_int_t k = 1; k <= count; k++)
        observe(draft, rules.maturity * (double)k / (double)count);
    if (g_strcmp0(json_string_value(value), "daily") == 0) {
        observe_daily(draft, rules.maturity);
    } else if (!json_is_integer(value) && check_lone_time(draft, value, rules)) {
        json_auto_t *list = json_is_array(value) ? json_incref((json_t *)value) : json_pack("[O]", value);

        observe_listed(draft, list, rules);
    }
    if (draft->observed->len > MAX_OBSERVATIONS)
        refuse(draft->err, rules.pointer, "takes the book past %d fixings and barrier dates in all",
               MAX_OBSERVATIONS);
    g_array_set_size(draft->dates, draft->observed->len);
    return draft->observed->len - first;
}
