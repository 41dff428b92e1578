/* Bare strikes, barrier levels and past fixings that may not be meant as prices of the underlying. */
#include <math.h>

#include "base/json.h"
#include "jobs/basket/input/draft.h"
#include "jobs/lib/remarks.h"

/* A level is near its underlying within the first factor, and far from it past the second. */
#define NEAR_FACTOR 2
#define FAR_FACTOR 5
/* Between the two, a strike is out of reach past so many deviations, over a year or the longer maturity. */
#define REACH_DEVIATIONS 2
/* No market quotes prices this far from 1 or 100. */
#define UNHEARD_FACTOR 1e9

static double strike_of(const Draft *draft, uint m)
{
    return g_array_index(draft->inputs, double, draft->trades[m].strike);
}

static bool is_within(double factor, double level, double underlying)
{
    return level < factor * underlying && underlying < factor * level;
}

/* A spread's size says nothing of its strike's. */
static bool is_long_only(const Draft *draft, uint m)
{
    for (uint asset = 0; asset < draft->setup->assets; asset++) {
        if (g_array_index(draft->inputs, double, draft->trades[m].weights + asset) < 0)
            return false;
    }
    return true;
}

/* As 105 is for 1.05 or for 105. */
static double percentage_of(double level)
{
    return level < 2 ? 100 * level : level;
}

static bool is_far_percentage(const Draft *draft, uint m, double level)
{
    const double percentage = percentage_of(level);
    const double underlying = draft_underlying_today(draft, m);
    const bool is_far =
        !is_within(FAR_FACTOR, level, underlying) && is_within(UNHEARD_FACTOR, level, underlying);

    return is_far && percentage >= 50 && percentage <= 150 && is_long_only(draft, m);
}

static double mean_volatility(const Draft *draft, uint asset)
{
    const Span nodes = draft->assets[asset].nodes;
    double sum = 0;

    for (uint i = nodes.first; i < nodes.first + nodes.count; i++)
        sum += g_array_index(draft->inputs, double, i);
    return sum / nodes.count;
}

/* Whether a strike is a price neither of its underlying nor of any asset in it, as far as volatility goes. A
 * job with none is a check of some sum, and may have any strike. */
static bool is_out_of_reach(const Draft *draft, uint m, double strike)
{
    const double underlying = draft_underlying_today(draft, m);
    double volatility = 0;

    for (uint asset = 0; asset < draft->setup->assets; asset++) {
        if (g_array_index(draft->inputs, double, draft->trades[m].weights + asset) == 0)
            continue;
        if (is_within(NEAR_FACTOR, strike, g_array_index(draft->inputs, double, asset)))
            return false;
        volatility = fmax(volatility, mean_volatility(draft, asset));
    }

    const double reach = exp(REACH_DEVIATIONS * volatility * sqrt(fmax(draft->trades[m].maturity, 1)));
    return volatility > 0 && !is_within(fmax(reach, NEAR_FACTOR), strike, underlying) &&
           is_within(FAR_FACTOR, strike, underlying);
}

/* One of 80, 85, ... 120, as a file from a term sheet has. In a spec it may well be a rung of a spot ladder.
 */
static bool is_round_percentage(const Draft *draft, uint m, double strike)
{
    const double percentage = percentage_of(strike);

    return draft->instrument_list.table && fabs(percentage - 100) < 21 &&
           fabs(remainder(percentage, 5)) < 1e-9 && is_long_only(draft, m) &&
           is_out_of_reach(draft, m, strike);
}

static void refuse_far_level(Draft *draft, uint m, const char *field, double level)
{
    const double percentage = percentage_of(level);
    const double underlying = draft_underlying_today(draft, m);
    const char *pointer = draft_pointer(draft, "instruments/%u/%s", m, field);

    if (draft->contracts[m].underlying != UNDERLYING_BASKET && !draft->contracts[m].is_single)
        refuse(draft->err, pointer,
               "is %.15g, but the underlying is %.15g today; if it means a performance of %g%%, give %g and "
               "set `weights` to 1 over each initial spot, and if it is a price, set far_levels to true",
               level, underlying, percentage, percentage / 100);
    else
        refuse(draft->err, pointer,
               "is %.15g, but the underlying is %.15g today; if it means %g%% of that, give %.10g, and if it "
               "is a price, set far_levels to true",
               level, underlying, percentage, underlying * percentage / 100);
}

/* The values today of the underlyings that have a strike near them, and so have their strikes in prices. */
static GHashTable *priced_underlyings(const Draft *draft)
{
    GHashTable *priced = g_hash_table_new_full(g_double_hash, g_double_equal, g_free, NULL);

    for (uint m = 0; m < draft->setup->instruments; m++) {
        if (draft->contracts[m].script != NO_SCRIPT)
            continue;

        const double underlying = draft_underlying_today(draft, m);
        if (is_within(NEAR_FACTOR, strike_of(draft, m), underlying))
            g_hash_table_add(priced, g_memdup2(&underlying, sizeof underlying));
    }
    return priced;
}

/* Beside strikes that are prices, a far one may be the end of a strip, and gets only a warning. */
static void check_far_strikes(Draft *draft)
{
    g_autoptr(GHashTable) priced = priced_underlyings(draft);
    bool has_warned = false;

    for (uint m = 0; m < draft->setup->instruments; m++) {
        if (draft->contracts[m].script != NO_SCRIPT)
            continue;

        const bool is_far = is_far_percentage(draft, m, strike_of(draft, m));
        if (!is_far && !is_round_percentage(draft, m, strike_of(draft, m)))
            continue;

        const double underlying = draft_underlying_today(draft, m);
        if (!g_hash_table_contains(priced, &underlying)) {
            refuse_far_level(draft, m, "strike", strike_of(draft, m));
        } else if (is_far && !has_warned) {
            remarks_warn(
                draft->plan,
                "The strike of %s is %.15g, and its underlying is %.15g today. It is taken as a price, "
                "not a percentage; set far_levels to true if that is meant.",
                draft_instrument_name(draft, m), strike_of(draft, m), underlying);
            has_warned = true;
        }
    }
}

/* No barrier is set at 100%, so a level of 1 or 100 is a price. */
static void check_far_barriers(Draft *draft)
{
    for (uint m = 0; m < draft->setup->instruments; m++) {
        if (draft->trades[m].safe_side == 0)
            continue;

        const double level = g_array_index(draft->inputs, double, draft->trades[m].level);
        if (is_far_percentage(draft, m, level) && percentage_of(level) != 100)
            refuse_far_level(draft, m, "barrier/level", level);
    }
}

/* Such as a 0 for "none", a count of the fixings, or a percentage. After a crash, a true one is still near
 * the strike. */
static void check_far_fixings(Draft *draft, uint m)
{
    const json_t *past = json_object_get(json_array_get(draft->instrument_list.members, m), "past_fixings");

    if (!past || !is_long_only(draft, m))
        return;

    const double underlying = draft_underlying_today(draft, m);
    for (size_t k = 0; k < json_array_size(past); k++) {
        const double fixing = json_number_value(json_array_get(past, k));

        if (!is_within(FAR_FACTOR, fixing, underlying) &&
            !is_within(FAR_FACTOR, fixing, strike_of(draft, m))) {
            refuse(draft->err, draft_pointer(draft, "instruments/%u/past_fixings", m),
                   "has %.15g, but the underlying is %.15g today; list only the values that it has had, or "
                   "nothing if there are none; if this is one, set far_levels to true",
                   fixing, underlying);
            return;
        }
    }
}

void draft_check_far_levels(Draft *draft)
{
    if (json_get_flag(draft->spec->params, "far_levels"))
        return;
    check_far_strikes(draft);
    check_far_barriers(draft);
    for (uint m = 0; m < draft->setup->instruments; m++)
        check_far_fixings(draft, m);
}
