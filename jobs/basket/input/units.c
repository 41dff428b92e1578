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
/* A trade of 3 years is common on any market data. One of 6 on two years' data is not. */
#define LEAST_STRAY_MONTHS 6
#define STRAY_FACTOR 3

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

/* The first and last times of the curves and surfaces. */
typedef struct Reach {
    double first;
    double last;
} Reach;

static Reach market_reach(const Draft *draft)
{
    Reach reach = {INFINITY, 0};

    for (guint i = 0; i < draft->labels->len; i++) {
        const double time = g_array_index(draft->labels, Label, i).time;

        if (time > 0)
            reach = (Reach){fmin(reach.first, time), fmax(reach.last, time)};
    }
    return reach;
}

static const json_t *given_maturity(const Draft *draft, uint m)
{
    return json_object_get(json_array_get(draft->instrument_list.members, m), "maturity");
}

/* The longest of the maturities that a tenor or a date puts beyond doubt; -1 if there is none. */
static double longest_clear_maturity(const Draft *draft)
{
    double longest = -1;

    for (uint m = 0; m < draft->setup->instruments; m++) {
        if (json_is_string(given_maturity(draft, m)))
            longest = fmax(longest, draft->trades[m].maturity);
    }
    return longest;
}

/* A usual count of months that, as years, lies far beyond the other times of the job. */
static bool is_stray_months(const TimeUnit *unit, double other_times)
{
    return is_usual_months(unit->last) && unit->last >= LEAST_STRAY_MONTHS && !unit->off_quarter &&
           other_times > 0 && unit->last >= STRAY_FACTOR * other_times;
}

/* Whoever writes half a year as 0.5 does not write it as 6, so a fraction shows that all are years. */
static void check_maturities(Draft *draft)
{
    const double clear = longest_clear_maturity(draft);
    const Reach market = market_reach(draft);
    TimeUnit unit = {0};
    uint at = 0;

    for (uint m = 0; m < draft->setup->instruments; m++) {
        const double count = json_number_value(given_maturity(draft, m));

        if (count != floor(count))
            return;
        at = count > unit.last ? m : at;
        time_unit_note(&unit, count);
    }

    const bool is_doubted = unit.last >= LEAST_DOUBTED_MATURITY ||
                            (draft->instrument_list.table && time_unit_is_doubted(&unit, 0));
    const bool shows_years = clear >= 0 || (market.first < LATEST_FIRST_TIME && market.last >= unit.last / 2);
    if ((is_doubted && !shows_years) ||
        (draft->instrument_list.table && is_stray_months(&unit, fmax(clear, market.last))))
        refuse(
            draft->err, draft_pointer(draft, "instruments/%u/maturity", at),
            "is %g, which could be days, months or years; write it as %gD, %gM or %gY, and the book's other "
            "maturities likewise",
            unit.last, unit.last, unit.last, unit.last);
}

/* A forecast of dividends may run far past the book, but seldom begins after it. */
static void check_dividend_times(Draft *draft)
{
    const double horizon = draft_longest_maturity(draft);

    for (uint asset = 0; asset < draft->setup->assets; asset++) {
        const TimeUnit *unit = &draft->dividend_units[asset];

        if (unit->first > horizon && time_unit_is_doubted(unit, horizon))
            refuse(draft->err, draft_pointer(draft, "assets/%u/cash_dividends", asset),
                   "begin at %g, after the book ends, since a bare number is in years; write their times as "
                   "tenors, such as %gD, %gM or %gY",
                   unit->first, unit->first, unit->first, unit->first);
    }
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
    check_dividend_times(draft);
}
