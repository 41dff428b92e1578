#include "jobs/market/curve_table.h"

#include "jobs/market/tenor.h"

enum {
    TIME,
    RATE
};

static void insert_node(Table *table, GArray *nodes, CurveNode node)
{
    guint place = nodes->len;

    while (place > 0 && g_array_index(nodes, CurveNode, place - 1).time > node.time)
        place--;
    if (node.time == 0)
        table_refuse(table, TIME, "must be above 0");
    else if (place > 0 && g_array_index(nodes, CurveNode, place - 1).time == node.time)
        table_refuse(table, TIME, "repeats the time %.15g", node.time);
    else
        g_array_insert_val(nodes, place, node);
}

GArray *curve_read(Spec *spec, const json_t *value, const char *pointer, double min_rate, double max_rate,
                   Error *err)
{
    static const TableColumn columns[] = {{.name = "time", .required = true},
                                          {.name = "rate", .required = true}};
    const TableLayout layout = {
        .columns = columns, .count = G_N_ELEMENTS(columns), .max_rows = MAX_CURVE_NODES};
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(CurveNode));
    CurveNode node = {.time = 1, .rate = json_number_value(value)};

    if (json_is_number(value)) {
        g_array_append_val(nodes, node);
        return g_steal_pointer(&nodes);
    }

    g_autoptr(Table) table = table_open(spec, value, pointer, &layout, err);
    if (!table)
        return NULL;
    while (table_next(table)) {
        table_number_in(table, RATE, min_rate, max_rate, &node.rate);
        if (table_time(table, TIME, MAX_YEARS, &node.time))
            insert_node(table, nodes, node);
    }
    return table_finish(table) ? g_steal_pointer(&nodes) : NULL;
}
