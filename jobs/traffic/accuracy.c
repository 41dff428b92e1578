#include "jobs/traffic/accuracy.h"

#include <float.h>
#include <math.h>

#include "base/json.h"
#include "jobs/lib/remarks.h"

static const double MOST_ROUNDING = 0.001;
static const double MOST_TICK_BIAS = 0.02;

/* Each tick's step is rounded to the last bit of the miles so far, and at a steady speed always the same way.
 */
static void warn_of_rounding(const Spec *spec, Arrays *plan)
{
    const double share = MIN(json_get_number(spec->params, "ticks") * FLT_EPSILON / 4, 1);

    if (spec->single && share > MOST_ROUNDING)
        remarks_warn(plan,
                     "Over so many ticks, f32's rounding may put an agent's miles off by %.3g%%. Set "
                     "`precision` to f64.",
                     100 * share);
}

/* The streets by which cars come to a node. */
typedef struct Arrivals {
    double count;
    double total_mph;
} Arrivals;

/* Over the streets that cars may use, in clear weather. */
typedef struct Crossings {
    double mean_seconds; /* from one end to the other */
    double mean_gain;    /* the speed of arrival as a share of the street's own, less 1 */
} Crossings;

static Crossings crossings_of(const Network *network, double top_mph)
{
    const Street *streets = (const Street *)(void *)network->streets->data;
    g_autofree Arrivals *arrivals = g_new0(Arrivals, network->node_ids->len);
    Crossings sums = {0};
    double count = 0;

    for (guint i = 0; i < network->streets->len; i++) {
        if (streets[i].uses & FOR_CARS) {
            arrivals[streets[i].to].count++;
            arrivals[streets[i].to].total_mph += MIN(streets[i].mph, top_mph);
        }
    }
    for (guint i = 0; i < network->streets->len; i++) {
        const Arrivals before = arrivals[streets[i].from];
        const double mph = MIN(streets[i].mph, top_mph);

        if ((streets[i].uses & FOR_CARS) && before.count > 0) {
            count++;
            sums.mean_seconds += 3600 * streets[i].miles / mph;
            sums.mean_gain += before.total_mph / before.count / mph - 1;
        }
    }
    return (Crossings){sums.mean_seconds / count, sums.mean_gain / count};
}

/* A car enters a street at the last one's speed, and keeps it for half a tick on average. It gains more by
 * that on slow streets than it loses on fast ones. */
static void warn_of_long_ticks(const json_t *params, const Network *network, double weather, Arrays *plan)
{
    const json_t *tops = json_object_get(params, "car_speed_mph");
    const double top_mph =
        (json_number_value(json_array_get(tops, 0)) + json_number_value(json_array_get(tops, 1))) / 2;
    const double tick = json_get_number(params, "tick_seconds");

    if (tick <= 1 || top_mph == 0 || json_get_integer(params, "cars") == 0)
        return;

    const Crossings crossings = crossings_of(network, top_mph);
    const double seconds = crossings.mean_seconds / weather;
    const double bias = crossings.mean_gain * MIN(tick / 2 / seconds, 1);
    if (bias > MOST_TICK_BIAS)
        remarks_warn(
            plan,
            "A car keeps its speed for a whole tick as it crosses into other streets, so ticks of %g "
            "seconds make the cars roughly %.0f%% too fast. Set `tick_seconds` to %g or less.",
            tick, 100 * bias, MAX(floor(MOST_TICK_BIAS * seconds / crossings.mean_gain), 1));
}

void accuracy_warn(const Spec *spec, const Network *network, double weather, Arrays *plan)
{
    warn_of_rounding(spec, plan);
    warn_of_long_ticks(spec->params, network, weather, plan);
}
