#include "jobs/basket/input/list_tables.h"

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/basket/input/dividends.h"
#include "jobs/basket/input/surface_table.h"
#include "jobs/basket/input/trade_rows.h"
#include "jobs/basket/model.h"
#include "jobs/lib/market/tenor.h"
#include "jobs/lib/table/cells.h"

enum {
    JULIAN_OF_SERIAL_0 = 693594, /* a spreadsheet's day 0 */
    DOUBTED_DAYS = 36500         /* a count this near today's serial number is more likely a date */
};

/* One cell while it is read. */
typedef struct Cell {
    Table *table;
    size_t column;
    guint32 today;
} Cell;

/* Each gives NULL after a fault. The cell is not blank. */
typedef json_t *(*CellReading)(Cell cell);

static json_t *as_text(Cell cell)
{
    const char *text = NULL;

    return table_text(cell.table, cell.column, &text) ? json_string(text) : NULL;
}

/* One of the schema's words, however it is spaced or capitalised: "Down-and-Out" is down_out. */
static json_t *as_word(Cell cell)
{
    json_auto_t *text = as_text(cell);

    if (!text)
        return NULL;

    g_autofree char *lower = g_ascii_strdown(json_string_value(text), -1);
    g_autoptr(GString) word = g_string_new(g_strdelimit(lower, " -", '_'));
    g_string_replace(word, "_and_", "_", 0);
    return json_string(word->str);
}

static json_t *as_payoff(Cell cell)
{
    json_auto_t *word = as_word(cell);

    if (g_strcmp0(json_string_value(word), "script") != 0)
        return json_incref(word);
    table_refuse(cell.table, cell.column, "a file's rows cannot be scripts; write such trades in the spec");
    return NULL;
}

static json_t *as_number(Cell cell)
{
    double number = 0;

    return table_number(cell.table, cell.column, &number) ? json_real(number) : NULL;
}

static json_t *as_volatility(Cell cell)
{
    const RateLimits limits = {.max = MAX_VOLATILITY, .max_bare = MOST_BARE_VOLATILITY};
    double volatility = 0;

    return table_rate(cell.table, cell.column, limits, &volatility) ? json_real(volatility) : NULL;
}

/* A large one keeps its % sign, as it must in a spec. */
static json_t *as_yield(Cell cell)
{
    double yield = 0;

    if (!table_rate(cell.table, cell.column, YIELD_LIMITS, &yield))
        return NULL;
    return fabs(yield) > YIELD_LIMITS.max_bare ? json_sprintf("%.15g%%", 100 * yield) : json_real(yield);
}

static json_t *as_flag(Cell cell)
{
    bool flag = false;

    return table_flag(cell.table, cell.column, &flag) ? json_boolean(flag) : NULL;
}

static json_t *as_time(Cell cell)
{
    guint32 day = NO_DAY;

    if (!table_holds_date(cell.table, cell.column))
        return isnan(number_reading(table_peek(cell.table, cell.column))) ? as_text(cell) : as_number(cell);
    if (!table_day(cell.table, cell.column, &day))
        return NULL;

    const Date date = day_date(day);
    return json_sprintf("%04d-%02d-%02d", date.year, date.month, date.day);
}

static json_t *as_list(Cell cell, CellReading read_item)
{
    g_auto(GStrv) items = g_strsplit(table_peek(cell.table, cell.column), ";", 0);
    json_auto_t *list = json_array();
    bool is_sound = true;

    for (char **item = items; is_sound && *item; item++) {
        table_focus(cell.table, cell.column, cell_trim(*item));
        if (table_blank(cell.table, cell.column))
            is_sound = !item[1] || table_refuse(cell.table, cell.column, "has a gap between two semicolons");
        else
            is_sound = json_array_append_new(list, read_item(cell)) == 0;
    }
    table_focus(cell.table, cell.column, NULL);
    return is_sound ? json_incref(list) : NULL;
}

static json_t *as_numbers(Cell cell)
{
    return as_list(cell, as_number);
}

static json_t *as_cash(Cell cell)
{
    return dividend_cell_is_cash(cell.table, cell.column) ? as_numbers(cell) : NULL;
}

static json_t *as_times(Cell cell)
{
    return as_list(cell, as_time);
}

static json_t *as_schedule(Cell cell)
{
    const char *text = table_peek(cell.table, cell.column);
    const double count = number_reading(text);
    double years;

    if (isnan(count) && tenor_parse(text, &years))
        return as_text(cell);
    if (g_ascii_isalpha(*text) && !strpbrk(text, "0123456789"))
        return as_word(cell);
    if (count != floor(count) || count > MAX_DATES)
        return as_times(cell);
    if (cell.today == NO_DAY || count < (double)cell.today - JULIAN_OF_SERIAL_0 - DOUBTED_DAYS / 10.0 ||
        count > (double)cell.today - JULIAN_OF_SERIAL_0 + DOUBTED_DAYS)
        return as_number(cell);
    table_refuse(cell.table, cell.column,
                 "%.40s could be a count or a spreadsheet's date; write a date as YYYY-MM-DD", text);
    return NULL;
}

typedef struct Field {
    TableColumn column;
    CellReading read;
} Field;

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define ALIASES(...) .aliases = WORDS(__VA_ARGS__)

static const Field asset_fields[] = {
    {{.name = "name", ALIASES("asset", "ticker", "symbol")}, as_text},
    {{.name = "spot", .required = true}, as_number},
    {{.name = "volatility", .required = true, ALIASES("vol")}, as_volatility},
    {{.name = "dividend", ALIASES("dividend_yield"), .hint = "div|dividends?|yield|q"}, as_yield},
    {{.name = "cash_dividends_time"}, as_times},
    {{.name = "cash_dividends_amount"}, as_cash},
    {.read = NULL},
};

static const Field instrument_fields[] = {
    {{.name = "name", ALIASES("trade", "trade_id", "id")}, as_text},
    {{.name = "asset", ALIASES("ticker"), .hint = "stock|share|symbol|ticker|underlier|underlying"}, as_text},
    {{.name = "underlying"}, as_word},
    {{.name = "weights", .hint = "weight"}, as_numbers},
    {{.name = "payoff", .hint = "type|call|put|cp|option|product"}, as_payoff},
    {{.name = "strike", .required = true}, as_number},
    {{.name = "maturity", .required = true, ALIASES("expiry", "maturity_date", "expiry_date")}, as_time},
    {{.name = "quantity", ALIASES("qty"), .hint = "notional|position|size|units|amount|contracts"},
     as_number},
    {{.name = "fixings", .hint = "fixing|averaging"}, as_schedule},
    {{.name = "past_fixings"}, as_numbers},
    {{.name = "smoothing"}, as_number},
    {{.name = "barrier_type", .hint = "barrier|knock"}, as_word},
    {{.name = "barrier_level"}, as_number},
    {{.name = "barrier_dates"}, as_schedule},
    {{.name = "barrier_smoothing"}, as_number},
    {{.name = "barrier_hit", .hint = "hit|touched|knocked"}, as_flag},
    {{.name = "barrier_rebate", ALIASES("rebate")}, as_number},
    {{.name = "target"}, as_number},
    {{.name = "target_weight"}, as_number},
    {.read = NULL},
};

static const Field *fields_of(const List *list)
{
    return g_str_equal(list->field, "assets") ? asset_fields : instrument_fields;
}

/* Two columns of lists are the rows of one table. */
static void pair_dividends(const List *list, json_t *row)
{
    json_auto_t *times = json_incref(json_object_get(row, "cash_dividends_time"));
    json_auto_t *amounts = json_incref(json_object_get(row, "cash_dividends_amount"));
    json_auto_t *dividends = json_array();

    json_object_del(row, "cash_dividends_time");
    json_object_del(row, "cash_dividends_amount");
    if (json_array_size(times) != json_array_size(amounts))
        table_refuse(list->table, list_table_column(list, "cash_dividends_amount"),
                     "must have one amount for each cash_dividends_time, which is %zu",
                     json_array_size(times));
    for (size_t i = 0; i < json_array_size(times); i++)
        json_array_append_new(dividends, json_pack("{s:O, s:O}", "time", json_array_get(times, i), "amount",
                                                   json_array_get(amounts, i)));
    if (json_array_size(dividends) > 0)
        json_object_set(row, "cash_dividends", dividends);
}

/* To most desks, the underlying is the asset's name. */
static void read_underlying_as_asset(const List *list, json_t *row)
{
    const char *word = json_get_text(row, "underlying");

    if (!word || g_strv_contains(WORDS("basket", "best_of", "worst_of"), word))
        return;

    json_auto_t *name =
        as_text((Cell){.table = list->table, .column = list_table_column(list, "underlying")});
    json_set_default(row, "asset", json_incref(name));
    if (json_equal(json_object_get(row, "asset"), name))
        json_object_del(row, "underlying");
}

static json_t *read_row(const List *list, guint32 today)
{
    const Field *fields = fields_of(list);
    json_t *row = json_object();

    for (size_t i = 0; fields[i].read; i++) {
        const char *blank;

        if (table_blank(list->table, i))
            table_text(list->table, i, &blank);
        else
            json_object_set_new(row, fields[i].column.name, fields[i].read((Cell){list->table, i, today}));
    }
    pair_dividends(list, row);
    read_underlying_as_asset(list, row);
    return row;
}

static const char *price_in_percent(const List *list)
{
    static const char *const prices[] = {"strike",        "past_fixings",      "smoothing",
                                         "barrier_level", "barrier_smoothing", "barrier_rebate"};

    for (size_t i = 0; i < G_N_ELEMENTS(prices); i++) {
        if (table_has_percent_sign(list->table, list_table_column(list, prices[i])))
            return prices[i];
    }
    return NULL;
}

static const UnreadRule asset_rules[] = {
    {CELLS_DIFFER, .header = CURRENCY_HEADER, .harmless = "^$",
     .advice = "every asset grows at the job's one rate, so run a job for each currency"},
    {DATE_IS_OTHER, .header = AS_OF_HEADER,
     .advice = "The spots are used as they stand, so check that they are up to date."},
    {.advice = NULL},
};

json_t *list_table_read(Spec *spec, List *list, guint32 today, Arrays *plan, Error *err)
{
    g_autofree char *pointer = g_strconcat("/params/", list->field, NULL);
    const Field *fields = fields_of(list);
    json_auto_t *rows = json_array();
    TableLayout layout = {.max_rows = fields == asset_fields ? MAX_ASSETS : MAX_INSTRUMENTS,
                          .holds_terms = true,
                          .has_large_terms = fields == instrument_fields,
                          .ignored = json_object_get(spec->params, "ignore_columns"),
                          .ignore_setting = "ignore_columns",
                          .rules = fields == asset_fields ? asset_rules : trade_rules,
                          .today = day_date(today),
                          .plan = plan};
    const size_t faults = error_count(err);

    layout.columns = list->columns = g_new(TableColumn, G_N_ELEMENTS(instrument_fields));
    for (; fields[layout.count].read; layout.count++)
        list->columns[layout.count] = fields[layout.count].column;
    list->table = table_open(spec, json_object_get(spec->params, list->field), pointer, &layout, err);
    if (!list->table)
        return NULL;
    while (table_next(list->table)) {
        const size_t row = table_row(list->table);

        g_array_append_val(list->rows, row);
        json_array_append_new(rows, read_row(list, today));
        table_apply_rules(list->table);
        if (fields == instrument_fields)
            g_ptr_array_add(list->percentages, (char *)price_in_percent(list));
    }
    if (fields == instrument_fields && error_count(err) == faults)
        trade_rows_check(list, rows, plan);
    return table_finish(list->table) ? json_incref(rows) : NULL;
}

size_t list_table_column(const List *list, const char *text)
{
    const Field *fields = fields_of(list);
    size_t found = TABLE_WHOLE_ROW;

    for (size_t i = 0; fields[i].read; i++) {
        const char *name = fields[i].column.name;

        if (g_str_has_prefix(text, name) &&
            (found == TABLE_WHOLE_ROW || strlen(name) > strlen(fields[found].column.name)))
            found = i;
    }
    if (fields == instrument_fields && g_str_equal(text, "asset") && !table_has(list->table, found))
        return list_table_column(list, "underlying");
    return found;
}
