/* Numbers of a trade that cannot be in its underlying's units, or in years. */
#include <math.h>

#include "base/json.h"
#include "jobs/basket/input/draft.h"
#include "jobs/lib/remarks.h"

/* Weights that bring each spot below this make a performance of it. */
#define LARGEST_PERFORMANCE 3
/* No underlying has been so many times its size today. "99,101" may be read as one number. */
#define LARGEST_FALL 200
/* A level is near its underlying within the first factor, and far from it past the second. */
#define NEAR_FACTOR 2
#define FAR_FACTOR 5
/* Four weeks, and more years than most options last. */
#define LEAST_DOUBTED_MATURITY 28
/* A curve or surface that is in years begins before this. */
#define LATEST_FIRST_TIME 7

static double weight_of(const Draft *draft, uint m, uint asset)
{
    return g_array_index(draft->inputs, double, draft->trades[m].weights + asset);
}

static double spot_of(const Draft *draft, uint asset)
{
    return g_array_index(draft->inputs, double, asset);
}

static bool is_on_performances(const Draft *draft, uint m)
{
    for (uint asset = 0; asset < draft->setup->assets; asset++) {
        const double weight = fabs(weight_of(draft, m, asset));
        const double spot = spot_of(draft, asset);

        if (weight * spot > LARGEST_PERFORMANCE || (weight == 1 && spot != 1))
            return false;
    }
    return true;
}

static void check_percentage(Draft *draft, uint m)
{
    const GPtrArray *percentages = draft->instrument_list.percentages;
    const char *column = m < percentages->len ? percentages->pdata[m] : NULL;

    if (column && !is_on_performances(draft, m))
        refuse(draft->err, draft_pointer(draft, "instruments/%u/%s", m, column),
               "is a percentage, but the underlying is a price, %.15g today; give a price here too, or weigh "
               "each asset by 1 over its initial spot",
               draft_underlying_today(draft, m));
}

static void check_past_fixings(Draft *draft, uint m)
{
    const json_t *past = json_object_get(json_array_get(draft->instrument_list.members, m), "past_fixings");
    double size = 0;

    for (uint asset = 0; asset < draft->setup->assets; asset++)
        size += fabs(weight_of(draft, m, asset)) * spot_of(draft, asset);
    for (size_t k = 0; k < json_array_size(past); k++) {
        const double fixing = json_number_value(json_array_get(past, k));

        if (fabs(fixing) > LARGEST_FALL * size) {
            refuse(draft->err, draft_pointer(draft, "instruments/%u/past_fixings", m),
                   "has %.15g, but the underlying is %.15g today; give values in its units, with semicolons "
                   "between those in one cell",
                   fixing, draft_underlying_today(draft, m));
            return;
        }
    }
}

/* Bare levels that are meant as shares of the underlying */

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
        if (weight_of(draft, m, asset) < 0)
            return false;
    }
    return true;
}

/* The percentage that a far level would be, as 105 for 1.05 or for 105; 0 if it is no likely one. */
static double likely_percentage(const Draft *draft, uint m, double level)
{
    const double percentage = level < 2 ? 100 * level : level;
    const bool is_far = !is_within(FAR_FACTOR, level, draft_underlying_today(draft, m));

    return is_far && percentage >= 50 && percentage <= 150 && is_long_only(draft, m) ? percentage : 0;
}

static void refuse_far_level(Draft *draft, uint m, const char *field, double level)
{
    const double percentage = likely_percentage(draft, m, level);
    const double underlying = draft_underlying_today(draft, m);

    refuse(
        draft->err, draft_pointer(draft, "instruments/%u/%s", m, field),
        "is %.15g, but the underlying is %.15g today; if it means %g%% of that, give %.10g, and if it is a "
        "price, set far_levels to true",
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
        if (draft->contracts[m].script != NO_SCRIPT || likely_percentage(draft, m, strike_of(draft, m)) == 0)
            continue;

        const double underlying = draft_underlying_today(draft, m);
        if (!g_hash_table_contains(priced, &underlying)) {
            refuse_far_level(draft, m, "strike", strike_of(draft, m));
        } else if (!has_warned) {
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
        const double percentage = likely_percentage(draft, m, level);
        if (percentage != 0 && percentage != 100)
            refuse_far_level(draft, m, "barrier/level", level);
    }
}

/* Bare maturities that are meant as days */

static bool has_market_in_years(const Draft *draft, double maturity)
{
    double first = INFINITY;
    double last = 0;

    for (guint i = 0; i < draft->labels->len; i++) {
        const double time = g_array_index(draft->labels, Label, i).time;

        if (time > 0) {
            first = fmin(first, time);
            last = fmax(last, time);
        }
    }
    return first < LATEST_FIRST_TIME && last >= maturity / 2;
}

/* A tenor, a date or a fraction anywhere in the book shows that its numbers are years. */
static void check_maturities(Draft *draft)
{
    double longest = 0;
    uint at = 0;

    for (uint m = 0; m < draft->setup->instruments; m++) {
        const json_t *given = json_object_get(json_array_get(draft->instrument_list.members, m), "maturity");
        const double maturity = json_number_value(given);

        if (json_is_string(given) || maturity != floor(maturity))
            return;
        at = maturity > longest ? m : at;
        longest = fmax(longest, maturity);
    }
    if (longest >= LEAST_DOUBTED_MATURITY && !has_market_in_years(draft, longest))
        refuse(
            draft->err, draft_pointer(draft, "instruments/%u/maturity", at),
            "is %g, which could be days, months or years; write it as %gD, %gM or %gY, and the book's other "
            "maturities likewise",
            longest, longest, longest, longest);
}

void draft_check_units(Draft *draft)
{
    for (uint m = 0; m < draft->setup->instruments; m++) {
        if (draft->contracts[m].script != NO_SCRIPT)
            continue;
        check_percentage(draft, m);
        check_past_fixings(draft, m);
    }
    if (error_count(draft->err) == 0 && !json_get_flag(draft->spec->params, "far_levels")) {
        check_far_strikes(draft);
        check_far_barriers(draft);
    }
    check_maturities(draft);
}
