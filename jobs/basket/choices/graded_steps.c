#include "jobs/basket/choices/graded_steps.h"

#include <math.h>

/* Time itself counts for this much beside the variances, so that a stretch without any still has a length. */
#define SHARE_OF_TIME 0.05

static GArray *list_ends(const Draft *draft)
{
    const Times events = times_in(draft->events);
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(double));
    GArray *ends = g_array_copy(draft->events);

    for (uint asset = 0; asset < draft->setup->assets; asset++)
        basket_volatility_times(draft->market, asset, changes);
    for (guint i = 0; i < changes->len; i++) {
        const double time = g_array_index(changes, double, i);
        const uint next = times_before(events, time - 2 * SAME_TIME);

        if (next < events.count && events.at[next] > time + 2 * SAME_TIME)
            g_array_append_val(ends, time);
    }
    times_merge(ends);
    return ends;
}

static void add_variance_shares(const Market *market, uint asset, Times ends, double *shares)
{
    g_autofree double *variances = g_new0(double, ends.count);

    for (uint i = 1; i < ends.count; i++) {
        const double volatility = basket_volatility(market, asset, (ends.at[i - 1] + ends.at[i]) / 2, 0);
        variances[i] = variances[i - 1] + volatility * volatility * (ends.at[i] - ends.at[i - 1]);
    }
    for (uint i = 1; variances[ends.count - 1] > 0 && i < ends.count; i++)
        shares[i] += variances[i] / variances[ends.count - 1];
}

Grading grading_new(const Draft *draft)
{
    Grading grading = {.ends = list_ends(draft)};
    const Times ends = times_in(grading.ends);

    grading.roots = g_new0(double, ends.count);
    for (uint asset = 0; asset < draft->setup->assets; asset++) {
        if (draft->assets[asset].form != VOLATILITY_FLAT)
            add_variance_shares(draft->market, asset, ends, grading.roots);
    }
    for (uint i = 1; i < ends.count; i++)
        grading.roots[i] = sqrt(grading.roots[i] + SHARE_OF_TIME * ends.at[i] / ends.at[ends.count - 1]);
    return grading;
}

void grading_clear(Grading *grading)
{
    g_array_unref(grading->ends);
    g_free(grading->roots);
}

/* How many steps each gap between ends takes, by the end after it. The caller frees them. */
static double *count_cuts(const Grading *grading, Times dates, const double *steps)
{
    const Times ends = times_in(grading->ends);
    double *cuts = g_new0(double, ends.count);
    double density = 0;

    for (uint end = ends.count - 1, later = dates.count; end > 0; end--) {
        while (later > 0 && dates.at[later - 1] >= ends.at[end] - 2 * SAME_TIME)
            density = fmax(density, steps[--later] / grading->roots[end]);
        cuts[end] = fmax(1, ceil(density * (grading->roots[end] - grading->roots[end - 1]) - 1e-6));
    }
    return cuts;
}

GArray *grading_cut(const Grading *grading, Times dates, const double *steps, uint most)
{
    const Times ends = times_in(grading->ends);
    g_autofree double *cuts = count_cuts(grading, dates, steps);
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));

    g_array_append_val(times, ends.at[0]);
    for (uint end = 1; end < ends.count; end++) {
        const double from = grading->roots[end - 1];
        const double to = grading->roots[end];

        if (times->len - 1 + cuts[end] > most)
            return NULL;
        for (uint cut = 1; cut < cuts[end]; cut++) {
            const double part = cut / cuts[end];
            const double share = part * (2 * from + part * (to - from)) / (from + to);
            const double time = ends.at[end - 1] + share * (ends.at[end] - ends.at[end - 1]);

            g_array_append_val(times, time);
        }
        g_array_append_val(times, ends.at[end]);
    }
    return g_steal_pointer(&times);
}
