#include "jobs/annuity/input/interest.h"

#include <math.h>

#include "base/json.h"
#include "jobs/lib/market/curve_table.h"
#include "jobs/lib/remarks.h"

static const double DEFAULT_RATE = 0.03;

/* No curve is quoted beyond 150 years, or only at every twelfth. */
static bool looks_like_months(const GArray *nodes)
{
    int long_times = 0;
    int twelfths = 0;

    for (guint i = 0; i < nodes->len; i++) {
        const double time = g_array_index(nodes, CurveNode, i).time;

        long_times += time >= 12;
        twelfths += fmod(time, 12) == 0;
    }
    return g_array_index(nodes, CurveNode, nodes->len - 1).time > 150 ||
           (twelfths >= 3 && twelfths == long_times);
}

bool interest_read(Draft *draft)
{
    const json_t *value = json_object_get(draft->spec->params, "rate");
    json_auto_t *usual = json_real(DEFAULT_RATE);
    g_autoptr(GArray) nodes =
        curve_read_within(draft->spec, value ? value : usual, "/params/rate", INTEREST_LIMITS, draft->err);

    if (!nodes)
        return false;
    if (looks_like_months(nodes))
        return refuse(draft->err, "/params/rate",
                      "runs to %g years, in times that look like months or days; give years up to 150, or "
                      "tenors such as 6M",
                      g_array_index(nodes, CurveNode, nodes->len - 1).time);
    for (guint i = 0; i < nodes->len; i++) {
        CurveNode *node = &g_array_index(nodes, CurveNode, i);
        node->rate = draft_continuous(draft, node->rate);
    }

    const Curve curve = {(const CurveNode *)nodes->data, nodes->len};
    const double per_year = draft->settings->generator.periods_per_year;
    const int periods = draft->settings->years * draft->settings->generator.periods_per_year;
    double *rates = ARRAYS_ADD(draft->job, "forward_rates", double, periods);

    for (int i = 0; i < periods; i++)
        rates[i] =
            (curve_integral(curve, (i + 1) / per_year) - curve_integral(curve, i / per_year)) * per_year;
    return true;
}

void interest_settle(Draft *draft)
{
    if (!draft->settings->generator.file_has_rate)
        json_set_default(draft->spec->params, "rate", json_real(DEFAULT_RATE));
    else if (draft_has(draft, "rate"))
        remarks_warn(draft->job, "`rate` is not used, because the scenario file has rates of its own. Remove "
                                 "one or the other.");
}
