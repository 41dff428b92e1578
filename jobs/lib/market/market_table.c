#include "jobs/lib/market/market_table.h"

#include <math.h>

#include "jobs/lib/market/tenor.h"

/* No curve runs longer. Nor does one in years begin after the first of the others and pass the second. */
#define MOST_YEARS 150
#define DAYS_IN_WEEK 7
#define DAYS_IN_TWO_MONTHS 60

/* Whole numbers that end sooner are taken for years, however short the job. */
#define LEAST_DOUBTED_COUNT 6

#define TICKER_HEADER(names) "^(" names ")( (name|ticker|symbol|id))?$"
#define OPTION_SYMBOL "\\d ?[cp] ?\\d|\\d ?[cp]$|\\b(call|put)\\b"
/* As in USOSFR10 or "EUR6M=", and unlike a share such as VOW3. */
#define TENOR_SYMBOL "^[a-z]{4,}\\d|\\d[dwmy]\\b|\\bcurncy$"

static const char if_several[] =
    "every row is taken to be of one asset or curve, so give each a table of its own";

static const UnreadRule rules[] = {
    {CELLS_DIFFER, .header = TICKER_HEADER("ticker|symbol|ric"),
     .harmless = "^$|" OPTION_SYMBOL "|" TENOR_SYMBOL, .advice = if_several},
    {CELLS_DIFFER, .header = TICKER_HEADER("underl(ying|ier)|asset|stock|share|root|curve"),
     .harmless = "^$|" OPTION_SYMBOL, .advice = if_several},
    /* pandas numbers the rows under this header. */
    {CELLS_DIFFER, .header = TICKER_HEADER("index"), .harmless = "^\\d*$|" OPTION_SYMBOL,
     .advice = if_several},
    {CELLS_DIFFER, .header = CURRENCY_HEADER, .harmless = "^$",
     .advice = "a job has one currency, so keep only its rows"},
    {.advice = NULL},
};

Table *market_table_open(Spec *spec, const json_t *value, const char *pointer, TableLayout layout, Error *err)
{
    layout.ignored = json_object_get(spec->params, "ignore_columns");
    layout.ignore_setting = "ignore_columns";
    layout.rules = rules;
    return table_open(spec, value, pointer, &layout, err);
}

bool is_usual_months(double count)
{
    return count == 3 || count == 6 || count == 9 || count == 18 || (count > 0 && fmod(count, 12) == 0);
}

TimeUnit time_unit_of(const Table *table, size_t column)
{
    return (TimeUnit){.is_years =
                          g_regex_match_simple("year", table_header(table, column), G_REGEX_CASELESS, 0)};
}

void time_unit_note(TimeUnit *unit, double time)
{
    if (time <= 0)
        return;
    unit->is_years |= time != floor(time);
    unit->off_quarter |= (time > 3 && fmod(time, 3) != 0) || time == 30;
    unit->first = unit->first > 0 ? fmin(unit->first, time) : time;
    unit->last = fmax(unit->last, time);
    if (is_usual_months(time)) {
        unit->has_second_monthly |= unit->monthly > 0 && time != unit->monthly;
        unit->monthly = time;
    }
}

void time_unit_note_cell(TimeUnit *unit, const Table *table, size_t column, double time)
{
    unit->is_years |=
        time > 0 && (isnan(number_reading(table_peek(table, column))) || table_holds_date(table, column));
    time_unit_note(unit, time);
}

/* As months they would suit the job. As years they run far past it, or do not even begin within it. */
static bool overshoots(const TimeUnit *unit, double horizon)
{
    return (unit->last >= LEAST_DOUBTED_COUNT && horizon <= unit->last / 12) ||
           (is_usual_months(unit->first) && unit->first > horizon);
}

bool time_unit_is_doubted(const TimeUnit *unit, double horizon)
{
    const bool like_months = unit->has_second_monthly && !unit->off_quarter;
    const bool like_days =
        unit->last > MOST_YEARS ||
        (unit->first >= DAYS_IN_WEEK && unit->first < unit->last && unit->last >= DAYS_IN_TWO_MONTHS);

    return !unit->is_years && (like_months || like_days || (horizon > 0 && overshoots(unit, horizon)));
}

void time_unit_check(const TimeUnit *unit, double horizon, Table *table)
{
    if (time_unit_is_doubted(unit, horizon))
        table_refuse_at(table, 0, TABLE_WHOLE_ROW,
                        "has times up to %g that look like months or days, but a bare number is in years; "
                        "write them as tenors, such as %gD, %gM or %gY",
                        unit->last, unit->last, unit->last, unit->last);
}
