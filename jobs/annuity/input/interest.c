#include "jobs/annuity/input/interest.h"

#include <math.h>
#include <string.h>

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
    Rates *rates = ARRAYS_ADD(draft->job, "rates", Rates, 1);

    for (int month = 0; month < CURVE_MONTHS; month++)
        rates->curve[month] = curve_integral(curve, month / 12.0);
    return true;
}

/* A file's rates take the curve's place, and its bonds are priced at the latest of them. */
static void follow_file(Draft *draft)
{
    Rates *rates = ARRAYS_GET(draft->job, "rates", Rates);

    memset(rates, 0, sizeof *rates);
    for (int years = 0; years < AGES; years++)
        rates->durations[years] = years;
    if (draft_has(draft, "rate"))
        remarks_warn(draft->job, "`rate` is not used, because the scenario file has rates of its own. Remove "
                                 "one or the other.");
}

void interest_settle(Draft *draft)
{
    const Plan *plans = ARRAYS_GET(draft->job, "plans", Plan);
    Generator *generator = &draft->settings->generator;

    if (generator->file_has_rate)
        follow_file(draft);
    else
        json_set_default(draft->spec->params, "rate", json_real(DEFAULT_RATE));
    for (size_t i = 0; i < arrays_count(draft->job, "plans"); i++)
        generator->keeps_rate_state |=
            plans[i].traits.annuitizes && (generator->file_has_rate || generator->stochastic_rates);
}
