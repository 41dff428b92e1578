/* The units of a network's file: those that the spec gives, or else those that the file states, or else
 * miles, mph and minutes. Whichever they are, they must make streets that could exist. */
#pragma once

#include "jobs/traffic/links/links.h"

#define KM_PER_MILE 1.609344
#define LEAST_MILES 0.001 /* of a street */

/* How many of each make a mile, a mile an hour and a minute. */
typedef struct Units {
    double length;
    double speed;
    double time;
    bool assumes_miles; /* neither the spec nor the file gives the lengths' unit */
} Units;

/* Notes in the plan those that the spec left out, and any doubt about them. */
MUST_CHECK bool units_settle(const Links *links, const json_t *params, Units *units, Arrays *plan,
                             Error *err);

static inline double link_miles(const Link *link, Units units)
{
    return link->length / units.length;
}

/* 0 when it has no speed. */
static inline double link_mph(const Link *link, Units units)
{
    return link->time > 0 ? link_miles(link, units) / (link->time / units.time) * 60
                          : link->speed / units.speed;
}
