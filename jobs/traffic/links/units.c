#include "jobs/traffic/links/units.h"

#include <stdlib.h>

#include "base/json.h"
#include "jobs/lib/compiler/operations.h"
#include "jobs/lib/remarks.h"

/* A wrong unit is off for every link, so a network is judged by its median. Real ones have odd connectors. */
static const double MOST_MPH = 150;
static const double LEAST_MPH = 2;
static const double MOST_LIKELY_MPH = 85;
static const double MOST_LIKELY_MILES = 20;
static const double MOST_MILES = 100;
static const double LEAST_LIKELY_METRES = 10;

/* Fewer may well be an exercise, with streets of any length. */
enum {
    LEAST_REAL_LINKS = 10
};

static const struct {
    const char *setting;
    const char *name;
    double size;
} known_units[] = {
    {"length_unit", "mi", 1},    {"length_unit", "km", KM_PER_MILE}, {"length_unit", "m", 1609.344},
    {"length_unit", "ft", 5280}, {"speed_unit", "mph", 1},           {"speed_unit", "kph", KM_PER_MILE},
    {"time_unit", "min", 1},     {"time_unit", "h", 1.0 / 60},       {"time_unit", "s", 60},
};

typedef struct Unit {
    const char *name;
    double size;
    bool is_assumed; /* neither the spec nor the file names it */
} Unit;

typedef struct Judge {
    const Links *links;
    const json_t *params;
    Arrays *plan;
    Error *err;
    Unit length;
    Unit speed;
    Unit time;
} Judge;

/* The first that is listed for the setting is the one assumed. */
static bool settle(const Judge *judge, const char *setting, const char *stated, bool is_used, Unit *unit)
{
    const char *given = json_get_text(judge->params, setting);
    const char *name = given ? given : stated;

    for (size_t i = 0; i < G_N_ELEMENTS(known_units); i++) {
        if (!g_str_equal(known_units[i].setting, setting) ||
            (name && !g_str_equal(known_units[i].name, name)))
            continue;
        *unit = (Unit){known_units[i].name, known_units[i].size, name == NULL};
        if (is_used && !given)
            remarks_choose(judge->plan, setting, json_string(unit->name));
        return true;
    }

    g_autofree char *pointer = json_pointer_to("/params", setting);
    return refuse(judge->err, pointer,
                  "is needed, since the file gives \"%s\", which is not a unit that "
                  "Throng knows",
                  name);
}

static Units sizes_of(const Judge *judge)
{
    return (Units){judge->length.size, judge->speed.size, judge->time.size, judge->length.is_assumed};
}

/* Of the open links for which it is above 0; 0 with none. */
static double median(const Judge *judge, double (*measure)(const Link *link, Units units))
{
    const GArray *rows = judge->links->rows;
    g_autofree double *values = g_new(double, rows->len + 1);
    size_t count = 0;

    for (guint i = 0; i < rows->len; i++) {
        const Link *link = &g_array_index(rows, Link, i);

        values[count] = measure(link, sizes_of(judge));
        count += link->uses && values[count] > 0;
    }
    qsort(values, count, sizeof *values, compare_reals);
    return count > 0 ? values[count / 2] : 0;
}

static bool check_timed_speeds(const Judge *judge)
{
    const double mph = median(judge, link_mph);

    if (mph > MOST_MPH || (mph > 0 && mph < LEAST_MPH))
        return refuse(
            judge->err, "/params/length_unit",
            "with lengths in %s and times in %s, the median link's speed is %.6g mph, which no street "
            "has; set length_unit and time_unit to the file's units",
            judge->length.name, judge->time.name, mph);
    return true;
}

static bool check_speeds(const Judge *judge)
{
    const double mph = median(judge, link_mph);
    const char *stated = judge->links->speed_unit;
    const bool is_metric = g_str_equal(judge->length.name, "km") || g_str_equal(judge->length.name, "m");

    if (judge->speed.is_assumed && mph > MOST_LIKELY_MPH && judge->links->rows->len >= LEAST_REAL_LINKS)
        return refuse(
            judge->err, "/params/speed_unit",
            "is needed, since the median link's speed of %.6g is too high for mph; set it to kph, or "
            "to mph if that is meant",
            mph);
    if (judge->speed.is_assumed && is_metric)
        return refuse(
            judge->err, "/params/speed_unit",
            "is needed, since the lengths are in %s and the speeds may be in either; set it to kph or mph",
            judge->length.name);
    if (judge->length.is_assumed && g_str_equal(judge->speed.name, "kph"))
        return refuse(
            judge->err, "/params/length_unit",
            "is needed, since the speeds are in kph and the lengths are then seldom miles; set it to "
            "km or m, or to mi if that is meant");
    if (stated && !g_str_equal(stated, judge->speed.name))
        remarks_warn(
            judge->plan,
            "`speed_unit` is %s, but the file's speeds are headed as %s, which differs by a factor of "
            "1.61. Leave `speed_unit` out to read them as headed.",
            judge->speed.name, stated);
    return true;
}

static bool check_lengths(const Judge *judge)
{
    const double miles = median(judge, link_miles);
    const bool is_doubted = judge->length.is_assumed && judge->links->rows->len >= LEAST_REAL_LINKS;

    if (is_doubted && miles > MOST_LIKELY_MILES)
        return refuse(
            judge->err, "/params/length_unit",
            "is needed, since the median link's length of %.6g is too long for miles; set it to ft or "
            "m, or to mi if that is meant",
            miles);
    if (is_doubted && miles > 0 && miles < LEAST_MILES)
        return refuse(
            judge->err, "/params/length_unit",
            "is needed, since the median link's length of %.3g is too short for miles; give the lengths in "
            "mi, km, m or ft, rather than in degrees",
            miles);
    if (judge->links->length_is_headed && !g_str_equal(judge->links->length_unit, judge->length.name))
        remarks_warn(
            judge->plan,
            "`length_unit` is %s, but the file's lengths are headed as %s. Leave `length_unit` out to "
            "read them as headed.",
            judge->length.name, judge->links->length_unit);
    if (miles > (judge->length.is_assumed ? MOST_LIKELY_MILES : MOST_MILES))
        remarks_warn(judge->plan,
                     "In %s, the median street is %.6g miles long. If its length is in feet or metres, set "
                     "`length_unit` to ft or m.",
                     judge->length.name, miles);
    if (miles > 0 && miles < LEAST_MILES)
        remarks_warn(
            judge->plan,
            "In %s, the median street is %.3g miles long, and was raised to the least length of %g. If "
            "its length is in a larger unit, set `length_unit` to km or mi.",
            judge->length.name, miles, LEAST_MILES);
    return true;
}

/* Any graph may call a link's ends u and v, so those alone do not prove OSMnx's metres. */
static bool check_guessed_metres(const Judge *judge)
{
    const double metres = median(judge, link_miles) * judge->length.size;

    if (metres > 0 && metres < LEAST_LIKELY_METRES)
        return refuse(
            judge->err, "/params/length_unit",
            "is needed, since the median link's length of %.3g is too short for metres; set it to km "
            "or mi, or to m if that is meant",
            metres);
    return true;
}

bool units_settle(const Links *links, const json_t *params, Units *units, Arrays *plan, Error *err)
{
    Judge judge = {.links = links, .params = params, .plan = plan, .err = err};
    bool has_speeds = false;
    bool has_times = false;

    for (guint i = 0; i < links->rows->len; i++) {
        has_speeds |= g_array_index(links->rows, Link, i).speed > 0;
        has_times |= g_array_index(links->rows, Link, i).time > 0;
    }
    if (!settle(&judge, "length_unit", links->length_unit, true, &judge.length) ||
        !settle(&judge, "speed_unit", links->speed_unit, has_speeds, &judge.speed) ||
        !settle(&judge, "time_unit", links->time_unit, has_times, &judge.time))
        return false;
    *units = sizes_of(&judge);
    if (links->length_is_guessed && !json_object_get(params, "length_unit") && !check_guessed_metres(&judge))
        return false;
    return (!has_times || check_timed_speeds(&judge)) && (!has_speeds || check_speeds(&judge)) &&
           check_lengths(&judge);
}
