/* The spec's cash dividends. Strikes on the forward need them early, though their Greeks come late. */
#include "jobs/basket/input/dividends.h"

#include <math.h>

#include "base/json.h"
#include "jobs/basket/input/draft.h"
#include "jobs/lib/market/market_table.h"
#include "jobs/lib/market/tenor.h"

enum {
    MAX_DIVIDENDS = 1000
};

enum {
    TIME,
    AMOUNT
};

/* For rows that are still to be paid. A history of dividends may well have these. */
static const UnreadRule payment_rules[] = {
    {.cell =
         "^(((stock|share|reverse) )?split|stock div(idend)?|bonus issue|rights (issue|offering)|spin ?off|"
         "cancell?ed|omitted|suspended|discontinued)$",
     .advice = "every row is taken to pay its amount in cash, so remove those that do not"},
    {.advice = NULL},
};

bool dividend_cell_is_cash(Table *table, size_t column)
{
    return !table_has_percent_sign(table, column) ||
           table_refuse(table, column,
                        "is a percentage; give the cash paid on one share, or a yield as `dividend`");
}

static void add_dividend(GArray *dividends, Dividend dividend)
{
    guint place = dividends->len;

    while (place > 0 && g_array_index(dividends, Dividend, place - 1).time > dividend.time)
        place--;
    if (dividend.time > SAME_TIME)
        g_array_insert_val(dividends, place, dividend);
}

static void read_table(Draft *draft, const json_t *value, uint asset)
{
    static const char *const time_aliases[] = {"date", "ex_date", "ex_dividend_date", NULL};
    static const char *const amount_aliases[] = {"dividend", "cash", NULL};
    static const TableColumn columns[] = {{.name = "time", .required = true, .aliases = time_aliases},
                                          {.name = "amount", .required = true, .aliases = amount_aliases}};
    const TableLayout layout = {
        .columns = columns, .count = G_N_ELEMENTS(columns), .max_rows = MAX_DIVIDENDS, .may_be_empty = true};
    g_autoptr(Table) table = market_table_open(
        draft->spec, value, draft_pointer(draft, "assets/%u/cash_dividends", asset), layout, draft->err);

    if (!table)
        return;

    g_autoptr(GArray) payments = table_watch(table, payment_rules);
    TimeUnit unit = time_unit_of(table, TIME);
    while (table_next(table)) {
        Dividend dividend = {0};

        if (table_dated_time(table, TIME, draft->today, -MAX_YEARS, MAX_YEARS, &dividend.time) &&
            table_number_in(table, AMOUNT, 0, INFINITY, &dividend.amount) &&
            dividend_cell_is_cash(table, AMOUNT))
            add_dividend(draft->dividends[asset], dividend);
        time_unit_note_cell(&unit, table, TIME, dividend.time);
        table_apply_rules(table);
        if (dividend.time > SAME_TIME && dividend.amount > 0)
            table_apply_watches(table, payments);
    }
    time_unit_check(&unit, 0, table);
    draft->dividend_units[asset] = unit;
    if (table_finish(table))
        draft->setup->has_cash |= draft->dividends[asset]->len > 0;
}

void draft_read_dividends(Draft *draft)
{
    for (uint asset = 0; asset < draft->setup->assets; asset++) {
        const json_t *value =
            json_object_get(json_array_get(draft->asset_list.members, asset), "cash_dividends");

        draft->dividends[asset] = g_array_new(FALSE, FALSE, sizeof(Dividend));
        if (value)
            read_table(draft, value, asset);
    }
}

void draft_add_dividends(Draft *draft)
{
    for (uint asset = 0; asset < draft->setup->assets; asset++) {
        const GArray *dividends = draft->dividends[asset];

        draft->assets[asset].cash = (Span){draft->inputs->len, dividends->len};
        for (guint i = 0; i < dividends->len; i++) {
            const Dividend dividend = g_array_index(dividends, Dividend, i);

            draft_input(draft, INPUT_CASH_DIVIDEND, (int)asset, dividend.amount)->time = dividend.time;
        }
    }
}

double draft_dividends_by(const Draft *draft, const Curves *curves, uint asset, double time)
{
    double sum = 0;

    for (guint i = 0; i < draft->dividends[asset]->len; i++) {
        const Dividend dividend = g_array_index(draft->dividends[asset], Dividend, i);

        if (dividend.time <= time + SAME_TIME)
            sum += dividend.amount * exp(-basket_carry(curves, asset, dividend.time));
    }
    return sum;
}

bool draft_pays_dividend_at(const Draft *draft, uint asset, double time)
{
    for (guint i = 0; i < draft->dividends[asset]->len; i++) {
        if (fabs(g_array_index(draft->dividends[asset], Dividend, i).time - time) <= SAME_TIME)
            return true;
    }
    return false;
}
