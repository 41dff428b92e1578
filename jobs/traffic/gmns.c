/* The link.csv of the General Modeling Network Specification, or inline rows with its columns. */
#include "jobs/table/table.h"
#include "jobs/traffic/links.h"

enum {
    FROM,
    TO,
    LENGTH,
    ID,
    SPEED,
    LANES,
    DIRECTED
};

static const TableColumn columns[] = {
    [FROM] = {.name = "from_node_id", .required = true},
    [TO] = {.name = "to_node_id", .required = true},
    [LENGTH] = {.name = "length", .required = true},
    [ID] = {.name = "link_id"},
    [SPEED] = {.name = "free_speed"},
    [LANES] = {.name = "lanes"},
    [DIRECTED] = {.name = "directed"},
};

static bool read_link(Table *table, Link *link)
{
    bool is_whole = table_text(table, FROM, &link->from);

    is_whole &= table_text(table, TO, &link->to);
    is_whole &= table_number_in(table, LENGTH, 0, MAX_LINK_MEASURE, &link->length);
    is_whole &= table_text(table, ID, &link->id);
    is_whole &= table_number_in(table, SPEED, 0, MAX_LINK_MEASURE, &link->speed);
    is_whole &= table_number(table, LANES, &link->lanes);
    is_whole &= table_flag(table, DIRECTED, &link->is_directed);
    return is_whole && link->from && link->to;
}

bool gmns_read(Spec *spec, LinkTaker take, void *context, Error *err)
{
    const TableLayout layout = {.columns = columns, .count = G_N_ELEMENTS(columns), .max_rows = MAX_LINKS};
    g_autoptr(Table) table =
        table_open(spec, json_object_get(spec->params, "links"), LINKS_POINTER, &layout, err);

    if (!table)
        return false;
    while (table_next(table)) {
        Link link = {.is_directed = true};

        if (read_link(table, &link))
            take(&link, context);
    }
    return table_finish(table);
}
