#include "jobs/basket/choices/timeline.h"

#include <math.h>

#include "base/json.h"

/* A rebate that falls due within a step is discounted from its middle. So the rate times a step's length is
 * kept to this, and the error to half of it. */
#define MOST_REBATE_DISCOUNT 5e-4

uint timeline_most_steps(const Draft *draft)
{
    return MAX_STEPS + MAX(draft->events->len, 2) - 2;
}

static double cuts_before(Times events, uint event, double steps_per_year)
{
    return fmax(1, ceil((events.at[event] - events.at[event - 1]) * steps_per_year - 1e-6));
}

static void check_counts(Draft *draft)
{
    const Times events = times_in(draft->events);
    const double steps_per_year = json_get_number(draft->spec->params, "steps_per_year");
    double steps = 0;

    for (uint event = 1; event < events.count; event++)
        steps += cuts_before(events, event, steps_per_year);
    if (events.count - 1 > MAX_DATES)
        refuse(draft->err, draft_pointer(draft, "instruments"),
               "have %u distinct dates, and the most is %d; line their dates up, or split the book",
               events.count - 1, MAX_DATES);
    else if (steps > timeline_most_steps(draft))
        refuse(draft->err, draft_pointer(draft, "steps_per_year"),
               "gives %.15g steps with the instruments' %u distinct dates; the most is %u", steps,
               events.count - 1, timeline_most_steps(draft));
}

/* The last of the times that is not after this one. */
static uint last_up_to(Times times, double time)
{
    return times_before(times, nextafter(time, INFINITY)) - 1;
}

static const Label *label_of(const Draft *draft, uint input)
{
    return &g_array_index(draft->labels, Label, input);
}

/* Cash dividends up to the book's end. And a bridge needs one drift, so the curves' nodes up to the last. */
static void add_market_events(Draft *draft)
{
    double last = 0;
    double last_bridge = 0;

    for (uint m = 0; m < draft->setup->instruments; m++) {
        last = fmax(last, draft->trades[m].maturity);
        last_bridge = fmax(last_bridge, draft->contracts[m].is_continuous ? draft->trades[m].maturity : 0);
    }
    for (uint input = 0; input < draft->labels->len; input++) {
        const Label *label = label_of(draft, input);
        const bool is_node = label->kind == INPUT_RATE || label->kind == INPUT_DIVIDEND;

        if ((label->kind == INPUT_CASH_DIVIDEND && label->time <= last) ||
            (is_node && label->time < last_bridge))
            g_array_append_val(draft->events, label->time);
    }
}

/* A power of two, so that a small move in the rates seldom changes it. */
static double rebate_steps_per_year(const Draft *draft)
{
    const Span nodes = draft->setup->kinds[INPUT_RATE];
    double rate = 0;

    for (uint input = nodes.first; input < nodes.first + nodes.count; input++)
        rate = fmax(rate, fabs(g_array_index(draft->inputs, double, input)));
    return exp2(ceil(log2(rate / MOST_REBATE_DISCOUNT)));
}

static void add_rebate_events(Draft *draft)
{
    g_autoptr(GArray) cut = NULL;
    double last = 0;

    for (uint m = 0; m < draft->setup->instruments; m++) {
        if (draft->contracts[m].is_continuous && !draft->contracts[m].knocks_in &&
            draft->trades[m].rebate != 0)
            last = fmax(last, draft->trades[m].maturity);
    }
    if (last == 0)
        return;
    cut = timeline_cut_evenly(draft, rebate_steps_per_year(draft));
    g_array_append_vals(draft->events, cut->data, times_before(times_in(cut), last));
    times_merge(draft->events);
}

void draft_list_events(Draft *draft)
{
    Setup *setup = draft->setup;
    uint *observations = ARRAYS_ADD(draft->plan, "observations", uint, draft->observed->len);
    const double today = 0;

    g_array_append_val(draft->events, today);
    g_array_append_vals(draft->events, draft->observed->data, draft->observed->len);
    for (uint m = 0; m < setup->instruments; m++)
        g_array_append_val(draft->events, draft->trades[m].maturity);
    add_market_events(draft);
    times_merge(draft->events);
    add_rebate_events(draft);

    setup->events = draft->events->len;
    setup->observations = draft->observed->len;
    for (uint i = 0; i < setup->observations; i++)
        observations[i] = last_up_to(times_in(draft->events), g_array_index(draft->observed, double, i));
    check_counts(draft);
}

GArray *timeline_cut_evenly(const Draft *draft, double steps_per_year)
{
    const Times events = times_in(draft->events);
    GArray *times = g_array_new(FALSE, FALSE, sizeof(double));

    g_array_append_val(times, events.at[0]);
    for (uint event = 1; event < events.count; event++) {
        const uint cuts = (uint)cuts_before(events, event, steps_per_year);

        for (uint cut = 1; cut < cuts; cut++) {
            const double time = events.at[event - 1] + (events.at[event] - events.at[event - 1]) * cut / cuts;
            g_array_append_val(times, time);
        }
        g_array_append_val(times, events.at[event]);
    }
    return times;
}

/* A period ends at each node of a curve. A step with a node inside it is a period of its own. */
static void number_periods(Draft *draft, Times times, Step *steps)
{
    const uint count = times.count - 1;
    g_autofree bool *starts = g_new0(bool, count + 2);

    for (uint i = 0; i < draft->labels->len; i++) {
        const Label *label = &g_array_index(draft->labels, Label, i);

        if ((label->kind == INPUT_RATE || label->kind == INPUT_DIVIDEND) && !isnan(label->time)) {
            const uint step = last_up_to(times, label->time);

            starts[step] = true;
            starts[step + 1] |= label->time > times.at[step];
        }
    }
    for (uint step = 1; step < count; step++)
        steps[step].period = steps[step - 1].period + starts[step];
    draft->setup->periods = count > 0 ? steps[count - 1].period + 1 : 0;
}

void timeline_keep(Draft *draft, Times times)
{
    const Times events = times_in(draft->events);
    Step *steps = ARRAYS_ADD(draft->plan, "steps", Step, times.count - 1);

    for (uint step = 0, event = 1; step + 1 < times.count; step++)
        steps[step].event = times.at[step + 1] == events.at[event] ? event++ : NO_EVENT;
    number_periods(draft, times, steps);
    for (uint m = 0; m < draft->setup->instruments; m++) {
        Contract *contract = &draft->contracts[m];

        contract->maturity = last_up_to(times, draft->trades[m].maturity);
        draft->setup->bridge_work += contract->is_continuous ? contract->maturity : 0;
    }
    ARRAYS_COPY(draft->plan, "times", times.at, times.count);
    draft->setup->steps = times.count - 1;
    draft->model = basket_model(draft->plan);
}
