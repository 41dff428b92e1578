/* A link's speed, time and lanes. */
#include <math.h>
#include <string.h>

#include "jobs/traffic/links/reader.h"
#include "jobs/traffic/links/units.h"

/* For OpenStreetMap's speed limits that are words. No car's top speed is above the first. */
static const double UNLIMITED_MPH = 1000;
static const double WALKING_MPH = 4;

/* The least of the cell's numbers, or 0 with none. One that ends in mph is converted. */
static double least_of(const LinkReader *reader, const char *cell, bool is_maxspeed)
{
    g_auto(GStrv) items = items_of(cell);
    const char *read_as = reader->given_speed_unit ? reader->given_speed_unit : reader->links->speed_unit;
    const double mph = g_strcmp0(read_as, "kph") == 0 ? KM_PER_MILE : 1;
    double least = INFINITY;

    for (char **item = items; *item; item++) {
        char *unit;
        const double number = g_ascii_strtod(*item, &unit);

        if (unit != *item && number >= 0 && number <= MAX_LINK_MEASURE)
            least = MIN(least, strstr(unit, "mph") ? number * mph : number);
        else if (is_maxspeed && IS_AMONG(*item, "none", "walk"))
            least = MIN(least, (IS_AMONG(*item, "walk") ? WALKING_MPH : UNLIMITED_MPH) * mph);
    }
    return isfinite(least) ? least : 0;
}

bool link_read_measure(const LinkReader *reader, size_t column, double least, double *value)
{
    const char *cell = table_peek(reader->table, column);

    if (*cell != '[' && !strchr(cell, ';'))
        return table_number_in(reader->table, column, least, MAX_LINK_MEASURE, value);
    *value = least_of(reader, text_in(reader, column), false);
    return strpbrk(cell, G_CSET_DIGITS) || table_refuse(reader->table, column, "has no number in its list");
}

static double read_maxspeed(LinkReader *reader)
{
    const char *cell = text_in(reader, reader->maxspeed);
    const double speed = least_of(reader, cell, true);

    reader->has_bare_maxspeed |= strpbrk(cell, G_CSET_DIGITS) && !strstr(cell, "mph");
    return speed;
}

static bool read_time(const LinkReader *reader, Link *link)
{
    const char *cell = table_peek(reader->table, reader->time);

    if (*cell && isnan(number_reading(cell)))
        return table_refuse(
            reader->table, reader->time,
            "is not a number; give the time as one, or set default_speed_mph to give every link one speed");
    return table_number_in(reader->table, reader->time, 0, MAX_LINK_MEASURE, &link->time);
}

static void forget_times(LinkReader *reader)
{
    for (guint i = 0; i < reader->links->rows->len; i++)
        g_array_index(reader->links->rows, Link, i).time = 0;
    reader->time = ABSENT;
}

bool link_read_speed(LinkReader *reader, Link *link)
{
    if (reader->maxspeed != ABSENT)
        link->speed = read_maxspeed(reader);
    else if (!table_has(reader->table, SPEED))
        return reader->time == ABSENT || read_time(reader, link);
    else if (!link_read_measure(reader, SPEED, 0, &link->speed))
        return false;

    /* A column of speeds may turn out to be empty, so times are kept until it has one. */
    if (reader->time != ABSENT && link->speed > 0)
        forget_times(reader);
    return reader->time == ABSENT || !(number_reading(table_peek(reader->table, reader->time)) > 0) ||
           read_time(reader, link);
}
