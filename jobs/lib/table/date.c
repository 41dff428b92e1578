/* Dates as people write them. A year always has four digits: 58 could be a birth or a maturity. */
#include <glib.h>
#include <string.h>

#include "jobs/lib/table/reading.h"

/* One of a date's three parts. */
typedef struct Part {
    int value;
    size_t digits; /* 0 for a month's name */
} Part;

static int month_named(const char *word, size_t length)
{
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};

    for (int month = 0; month < 12 && length >= 3; month++) {
        if (g_ascii_strncasecmp(word, names[month], length) == 0)
            return month + 1;
    }
    return 0;
}

static bool take_part(const char **at, Part *part)
{
    const char *start = *at;

    *part = (Part){0};
    for (; g_ascii_isdigit(**at) && part->digits < 8; (*at)++, part->digits++)
        part->value = part->value * 10 + (**at - '0');
    if (part->digits > 0)
        return !g_ascii_isdigit(**at);

    while (g_ascii_isalpha(**at))
        (*at)++;
    part->value = month_named(start, (size_t)(*at - start));
    return part->value > 0;
}

static bool is_end_or_time(const char *at)
{
    if (*at != ' ' && *at != 'T')
        return *at == '\0';

    const size_t hour_digits = strspn(at + 1, "0123456789");
    return hour_digits > 0 && at[1 + hour_digits] == ':';
}

static bool take_parts(const char *at, Part parts[3])
{
    if (!take_part(&at, &parts[0]))
        return false;
    if (parts[0].digits == 8) {
        const int compact = parts[0].value;

        parts[0] = (Part){compact / 10000, 4};
        parts[1] = (Part){compact / 100 % 100, 2};
        parts[2] = (Part){compact % 100, 2};
        return is_end_or_time(at);
    }
    for (int i = 1; i < 3; i++) {
        at += strspn(at, "-/., ");
        if (!take_part(&at, &parts[i]))
            return false;
    }
    return is_end_or_time(at);
}

static void offer(Readings *readings, Convention order, Part year, Part month, Part day)
{
    const bool shaped = year.digits == 4 && month.digits <= 2 && day.digits >= 1 && day.digits <= 2;

    readings->valid[order] =
        shaped && g_date_valid_dmy((GDateDay)day.value, month.value, (GDateYear)year.value);
    readings->value[order] = reading_of((Date){year.value, month.value, day.value});
}

bool date_of_serial(double days, Date *date)
{
    enum {
        JULIAN_OF_DAY_0 = 693594, /* 30 December 1899 */
        LAST_DAY = 2958465
    };
    GDate day;

    if (!(days >= 0 && days < LAST_DAY + 1))
        return false;
    g_date_clear(&day, 1);
    g_date_set_julian(&day, JULIAN_OF_DAY_0 + (guint32)days);
    *date = (Date){g_date_get_year(&day), g_date_get_month(&day), g_date_get_day(&day)};
    return true;
}

/* From 1908 to 2173. A smaller number may be a year or an age, and a larger one a year and a month. */
static Readings serial_readings(const char *text)
{
    const size_t digits = strspn(text, "0123456789");
    const char *rest = text + digits;
    const double days = g_ascii_strtod(text, NULL);
    Date date;

    if (*rest == '.' || *rest == ',') /* a time of day */
        rest += 1 + strspn(rest + 1, "0123456789");
    if (*rest || *text == '0' || digits > 5 || days < 3000 || !date_of_serial(days, &date))
        return (Readings){0};
    return (Readings){.valid = {true, true}, .value = {reading_of(date), reading_of(date)}};
}

Readings date_readings(const char *text)
{
    Readings readings = {0};
    Part parts[3];

    if (!take_parts(text, parts))
        return serial_readings(text);
    for (Convention order = DAY_FIRST; order <= MONTH_FIRST; order++) {
        const bool month_first = parts[0].digits == 0 || (parts[1].digits > 0 && order == MONTH_FIRST);

        if (parts[0].digits == 4)
            offer(&readings, order, parts[0], parts[1], parts[2]);
        else
            offer(&readings, order, parts[2], parts[!month_first], parts[month_first]);
    }
    return readings;
}

Date date_of(double reading)
{
    const int packed = (int)reading;

    return (Date){packed / 10000, packed / 100 % 100, packed % 100};
}

double reading_of(Date date)
{
    return date.year * 10000.0 + date.month * 100.0 + date.day;
}
