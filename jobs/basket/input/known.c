/* What is decided today: barrier dates of 0, and payoffs whose fixings are all past or at 0.
 *
 * These are settled once, at the spots as given, so that no bump or move of gamma crosses them. A ramp that
 * the user asked for stays, since it is part of the price. */
#include <math.h>

#include "base/json.h"
#include "jobs/basket/input/draft.h"
#include "jobs/lib/remarks.h"

static double input_of(const Draft *draft, uint input)
{
    return g_array_index(draft->inputs, double, input);
}

static void warn_if_on_ramp(const Draft *draft, uint m, const char *field, double distance, double width)
{
    if (fabs(distance) < width / 2)
        remarks_warn(
            draft->plan,
            "The %s of %s spreads a level that is already decided, so it counts %.2f in place of %d; leave "
            "it out for the contract as written.",
            field, draft_instrument_name(draft, m), 0.5 + distance / width, distance > 0);
}

static void settle_payoff(const Draft *draft, uint m)
{
    const Times fixings = draft_fixings(draft, m);
    Trade *trade = &draft->trades[m];

    if (fixings.count > 0 && fixings.at[fixings.count - 1] > SAME_TIME)
        return;

    const double sum = trade->past_sum + fixings.count * draft_underlying_today(draft, m);
    const double strike = input_of(draft, trade->strike);
    const double money = trade->side * (sum / (trade->past_count + fixings.count) - strike);

    trade->decided = money > 0 ? INFINITY : -INFINITY;
    warn_if_on_ramp(draft, m, "smoothing", money, trade->width);
}

static void settle_barrier(Draft *draft, uint m, const json_t *barrier)
{
    Trade *trade = &draft->trades[m];
    Contract *contract = &draft->contracts[m];
    const double underlying = draft_underlying_today(draft, m);
    const double level = input_of(draft, trade->level);
    const double margin = trade->safe_side * (underlying - level);
    const uint today = times_before(draft_barrier_dates(draft, m), nextafter(SAME_TIME, 1));

    if (margin < 0 && !json_object_get(barrier, "hit"))
        refuse(draft->err, draft_pointer(draft, "instruments/%u/barrier", m),
               "the underlying, at %.15g, is already %s the level, %.15g; set hit to true if that has "
               "counted, or "
               "to false if it has not",
               underlying, trade->safe_side > 0 ? "below" : "above", level);

    if ((today > 0 || contract->is_continuous) && !contract->barrier_has_ramp) {
        trade->is_hit_today = !trade->hit && margin <= 0;
        trade->hit |= margin <= 0;
        contract->first_date += today;
        contract->dates -= today;
    } else if (today > 0 && !trade->hit) {
        warn_if_on_ramp(draft, m, "barrier.smoothing", margin, json_get_number(barrier, "smoothing"));
    }
    if (trade->hit)
        contract->dates = contract->is_continuous = 0;
    draft->setup->has_bridges |= contract->is_continuous;
}

void draft_settle_known(Draft *draft)
{
    const json_t *instruments = draft->instrument_list.members;

    for (uint m = 0; m < draft->setup->instruments; m++) {
        const json_t *barrier = json_object_get(json_array_get(instruments, m), "barrier");

        if (draft->contracts[m].script == NO_SCRIPT)
            settle_payoff(draft, m);
        if (barrier)
            settle_barrier(draft, m, barrier);
    }
}
