/* Numbers of a trade that cannot be in its underlying's units, or in years. */
#include <math.h>

#include "jobs/basket/input/draft.h"
#include "jobs/lib/market/market_table.h"

/* Weights that bring each spot below this make a performance of it. */
#define LARGEST_PERFORMANCE 3
/* No underlying has been so many times its size today. "99,101" may be read as one number. */
#define LARGEST_FALL 200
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
    TimeUnit unit = {0};
    double longest = 0;
    uint at = 0;

    for (uint m = 0; m < draft->setup->instruments; m++) {
        const json_t *given = json_object_get(json_array_get(draft->instrument_list.members, m), "maturity");
        const double maturity = json_number_value(given);

        if (json_is_string(given) || maturity != floor(maturity))
            return;
        at = maturity > longest ? m : at;
        longest = fmax(longest, maturity);
        time_unit_note(&unit, maturity, true);
    }

    const bool is_doubted =
        longest >= LEAST_DOUBTED_MATURITY || (draft->instrument_list.table && time_unit_is_doubted(&unit));
    if (is_doubted && !has_market_in_years(draft, longest))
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
    check_maturities(draft);
}
