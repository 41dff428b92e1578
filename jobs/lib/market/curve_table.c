#include "jobs/lib/market/curve_table.h"

#include "jobs/lib/market/market_table.h"
#include "jobs/lib/market/tenor.h"

enum {
    TIME,
    RATE
};

static const char *const time_aliases[] = {"tenor", "term",          "maturity",    "expiry", "years",
                                           "date",  "maturity_date", "expiry_date", NULL};
static const char *const rate_aliases[] = {"zero_rate", "spot_rate", NULL};
static const TableColumn columns[] = {{.name = "time", .required = true, .aliases = time_aliases},
                                      {.name = "rate", .required = true, .aliases = rate_aliases}};

static void insert_node(Table *table, GArray *nodes, CurveNode node)
{
    guint place = nodes->len;

    while (place > 0 && g_array_index(nodes, CurveNode, place - 1).time > node.time)
        place--;
    if (place > 0 && g_array_index(nodes, CurveNode, place - 1).time == node.time)
        table_refuse(table, TIME, "repeats the time %.15g", node.time);
    else
        g_array_insert_val(nodes, place, node);
}

/* A curve of discount factors begins near 1. */
static bool could_be_discount_factor(const Table *table)
{
    const double number = number_reading(table_peek(table, RATE));

    return number >= 0.9 && number <= 1;
}

static void read_nodes(Table *table, RateLimits limits, guint32 today, GArray *nodes)
{
    TimeUnit unit = {0};

    while (table_next(table)) {
        CurveNode node = {0};

        if (!table_rate(table, RATE, limits, &node.rate) && nodes->len == 0 &&
            could_be_discount_factor(table))
            table_refuse(table, RATE, "if these are discount factors, give -ln(factor) / time for each");
        if (today == NO_DAY ? table_time(table, TIME, MAX_YEARS, &node.time)
                            : table_dated_time(table, TIME, today, 0, MAX_YEARS, &node.time))
            insert_node(table, nodes, node);
        time_unit_note(&unit, node.time, table_time_is_count(table, TIME, node.time));
        table_apply_rules(table);
    }
    time_unit_check(&unit, table);
}

GArray *curve_read_within(Spec *spec, const json_t *value, const char *pointer, RateLimits limits, Error *err)
{
    return curve_read_dated(spec, value, pointer, limits, NO_DAY, err);
}

GArray *curve_read_dated(Spec *spec, const json_t *value, const char *pointer, RateLimits limits,
                         guint32 today, Error *err)
{
    const TableLayout layout = {
        .columns = columns, .count = G_N_ELEMENTS(columns), .max_rows = MAX_CURVE_NODES};
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(CurveNode));
    CurveNode node = {.time = 1};

    if (json_is_number(value) || json_is_string(value)) {
        if (!rate_read(value, pointer, limits, &node.rate, err))
            return NULL;
        g_array_append_val(nodes, node);
        return g_steal_pointer(&nodes);
    }

    g_autoptr(Table) table = market_table_open(spec, value, pointer, layout, err);
    if (!table)
        return NULL;
    read_nodes(table, limits, today, nodes);
    if (nodes->len > 0 && g_array_index(nodes, CurveNode, 0).time == 0 &&
        g_array_remove_index(nodes, 0)->len == 0)
        table_refuse_at(table, 0, TIME, "needs a time above 0");
    return table_finish(table) ? g_steal_pointer(&nodes) : NULL;
}
