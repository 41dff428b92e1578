/* Cuts time into steps that end on every maturity, fixing and barrier date. */
#include <math.h>

#include "base/json.h"
#include "jobs/basket/input/draft.h"

enum {
    STEPS_A_YEAR_ON_A_SURFACE = 250
};

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The last of the ascending times that is not after `time`. The first is 0. */
static uint last_up_to(const double *times, uint count, double time)
{
    uint low = 0;

    for (uint high = count; high - low > 1;) {
        const uint middle = (low + high) / 2;
        if (times[middle] <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static GArray *merge_events(const Draft *draft)
{
    const Trade *trades = ARRAYS_GET(draft->plan, "trades", Trade);
    g_autoptr(GArray) all = g_array_copy(draft->observed);
    GArray *events = g_array_new(FALSE, FALSE, sizeof(double));
    double last = 0;

    for (uint m = 0; m < draft->setup->instruments; m++)
        g_array_append_val(all, trades[m].maturity);
    g_array_sort(all, ascending);

    g_array_append_val(events, last);
    for (uint i = 0; i < all->len; i++) {
        const bool is_only_chance = events->len == 1 && i == all->len - 1;

        if (g_array_index(all, double, i) - last > SAME_TIME || is_only_chance) {
            last = g_array_index(all, double, i);
            g_array_append_val(events, last);
        }
    }
    return events;
}

static double cuts_before(const double *events, uint event, double steps_per_year)
{
    return fmax(1, ceil((events[event] - events[event - 1]) * steps_per_year - 1e-6));
}

static void cut_gaps(Draft *draft, const double *events, double steps_per_year)
{
    double *times = ARRAYS_ADD(draft->plan, "times", double, draft->setup->steps + 1);
    Step *steps = ARRAYS_ADD(draft->plan, "steps", Step, draft->setup->steps);
    uint step = 0;

    for (uint event = 1; event < draft->setup->events; event++) {
        const uint cuts = (uint)cuts_before(events, event, steps_per_year);

        for (uint cut = 1; cut < cuts; cut++) {
            steps[step].event = NO_EVENT;
            times[++step] = events[event - 1] + (events[event] - events[event - 1]) * cut / cuts;
        }
        steps[step].event = event;
        times[++step] = events[event];
    }
}

/* A period ends at each node of a curve. A step with a node inside it is a period of its own. */
static void number_periods(Draft *draft)
{
    const uint count = draft->setup->steps;
    const double *times = ARRAYS_GET(draft->plan, "times", double);
    Step *steps = ARRAYS_GET(draft->plan, "steps", Step);
    g_autofree bool *starts = g_new0(bool, count + 2);

    for (uint i = 0; i < draft->labels->len; i++) {
        const Label *label = &g_array_index(draft->labels, Label, i);

        if ((label->kind == INPUT_RATE || label->kind == INPUT_DIVIDEND) && !isnan(label->time)) {
            const uint step = last_up_to(times, count + 1, label->time);

            starts[step] = true;
            starts[step + 1] |= label->time > times[step];
        }
    }
    for (uint step = 1; step < count; step++)
        steps[step].period = steps[step - 1].period + starts[step];
    draft->setup->periods = steps[count - 1].period + 1;
}

void draft_lay_steps(Draft *draft)
{
    Setup *setup = draft->setup;
    json_t *params = draft->spec->params;

    json_set_default(params, "steps_per_year", json_integer(setup->powers ? STEPS_A_YEAR_ON_A_SURFACE : 0));

    const double steps_per_year = json_get_number(params, "steps_per_year");
    g_autoptr(GArray) merged = merge_events(draft);
    const double *events = (double *)merged->data;
    double steps = 0;

    for (uint event = 1; event < merged->len; event++)
        steps += cuts_before(events, event, steps_per_year);
    if (steps > MAX_STEPS) {
        refuse(draft->err, draft_pointer(draft, "steps_per_year"),
               "gives %.15g steps with the instruments' %u distinct dates; the most is %d", steps,
               merged->len - 1, MAX_STEPS);
        return;
    }

    setup->steps = (uint)steps;
    setup->events = merged->len;
    setup->observations = draft->observed->len;
    cut_gaps(draft, events, steps_per_year);
    number_periods(draft);

    uint *observations = ARRAYS_ADD(draft->plan, "observations", uint, setup->observations);
    for (uint i = 0; i < setup->observations; i++)
        observations[i] = last_up_to(events, setup->events, g_array_index(draft->observed, double, i));
}
