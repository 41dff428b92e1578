#include "jobs/program/edges.h"

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/lib/table/reading.h"
#include "jobs/program/edge_lines.h"

enum {
    FROM,
    TO,
    WEIGHT,
    ROLES
};

enum {
    MOST_TITLES = 10,
    LEAST_TIME_STAMP = 100000000
};

typedef struct Reader {
    EdgeLines lines;
    size_t first; /* line of edges */
    size_t width; /* that no line may pass */
    size_t columns[ROLES];
    size_t type; /* Gephi's column, or SIZE_MAX */
    Convention decimal_mark;
    size_t edges; /* one each way for a line that is undirected */
    bool has_integers;
    GHashTable *numbers; /* of the nodes, from 1, by id */
    GPtrArray *ids;
} Reader;

char *edges_array_name(const char *network, const char *array)
{
    return g_strdup_printf("network %s %s", network, array);
}

static bool plan_has(const Arrays *plan, const char *network, const char *array)
{
    g_autofree char *name = edges_array_name(network, array);

    return arrays_find(plan, name) != NULL;
}

TypeKind edges_id_kind(const Arrays *plan, const char *name)
{
    return plan_has(plan, name, "symbols") ? TYPE_SYMBOL : TYPE_INTEGER;
}

static const EdgeLine *line_at(const Reader *reader, size_t line)
{
    return &g_array_index(reader->lines.lines, EdgeLine, line);
}

static const char *cell_of(const Reader *reader, size_t line, int role)
{
    return edge_cell(&reader->lines, line, reader->columns[role]);
}

/* pandas may write 12 as 12.0, and numpy as 1.200000000000000000e+01. */
static bool read_integer(const char *id, int64_t *integer)
{
    char *end;

    if (!g_str_has_suffix(id, ".0") && !strstr(id, "e+"))
        return g_ascii_string_to_signed(id, 10, INT64_MIN, INT64_MAX, integer, NULL);

    const double real = g_ascii_strtod(id, &end);
    if (*end || real != trunc(real) || fabs(real) >= 0x1p53)
        return false;
    *integer = (int64_t)real;
    return true;
}

static bool is_integer(const char *id)
{
    int64_t integer;

    return read_integer(id, &integer);
}

static bool has_word_above_numbers(const Reader *reader, size_t column)
{
    const EdgeLines *lines = &reader->lines;
    size_t numbers = 0;

    if (!isnan(number_reading(edge_cell(lines, 0, column))))
        return false;
    for (size_t line = 1; line < lines->lines->len; line++) {
        const char *cell = edge_cell(lines, line, column);

        if (*cell && isnan(number_reading(cell)))
            return false;
        numbers += *cell != '\0';
    }
    return numbers > 0;
}

/* The column whose header is one of those names, or else SIZE_MAX. */
static size_t column_named(const Reader *reader, size_t line, const char *names)
{
    for (size_t column = 0; column < line_at(reader, line)->count; column++) {
        g_autofree char *header = g_ascii_strdown(edge_cell(&reader->lines, line, column), -1);

        if (*header && is_one_of(header, names))
            return column;
    }
    return SIZE_MAX;
}

static bool names_both_ends(const Reader *reader, size_t line)
{
    return column_named(reader, line, "source from") != SIZE_MAX &&
           column_named(reader, line, "target to") != SIZE_MAX;
}

static bool could_be_edge(const Reader *reader, size_t line)
{
    return line_at(reader, line)->count == 2 || !isnan(number_reading(cell_of(reader, line, WEIGHT)));
}

/* They are the lines above a header that names both ends. */
static bool drop_titles(Reader *reader)
{
    size_t header = 0;
    const size_t end = MIN(reader->lines.lines->len, MOST_TITLES);

    while (header < end && !names_both_ends(reader, header))
        header++;
    if (header == end)
        return true;
    for (size_t line = 0; line < header; line++) {
        if (could_be_edge(reader, line))
            return edge_refuse(
                &reader->lines, line_at(reader, line)->row,
                "may be an edge, and has a header below it; begin a title with #, or put the header first");
    }
    g_array_remove_range(reader->lines.lines, 0, (guint)header);
    return true;
}

/* pandas and R do, in a first column that has no name. */
static bool numbers_its_rows(const Reader *reader)
{
    const EdgeLines *lines = &reader->lines;

    if (*edge_cell(lines, 0, 0) || line_at(reader, 0)->count < ROLES)
        return false;
    for (size_t line = 1; line < lines->lines->len; line++) {
        if (!is_integer(edge_cell(lines, line, 0)) || !*edge_cell(lines, line, 2))
            return false;
    }
    return true;
}

static bool recurs(const Reader *reader, const char *id)
{
    for (size_t line = 1; line < reader->lines.lines->len; line++) {
        if (g_str_equal(id, cell_of(reader, line, FROM)) || g_str_equal(id, cell_of(reader, line, TO)))
            return true;
    }
    return false;
}

/* pandas heads a table that has no names with 0,1. */
static bool numbers_its_columns(const Reader *reader)
{
    return g_str_equal(cell_of(reader, 0, FROM), "0") && g_str_equal(cell_of(reader, 0, TO), "1") &&
           !is_integer(cell_of(reader, 1, FROM));
}

static bool begins_with_words(const Reader *reader)
{
    return !*cell_of(reader, 0, WEIGHT) && isnan(number_reading(cell_of(reader, 0, FROM))) &&
           isnan(number_reading(cell_of(reader, 0, TO)));
}

/* Above ids that are words, a header such as `lender,borrower` looks like an edge that meets no other. */
static bool check_first_edge(const Reader *reader)
{
    const char *from = cell_of(reader, 0, FROM);
    const char *to = cell_of(reader, 0, TO);

    if (reader->lines.lines->len == 1 || !(begins_with_words(reader) || numbers_its_columns(reader)) ||
        recurs(reader, from) || recurs(reader, to))
        return true;
    return edge_refuse(&reader->lines, line_at(reader, 0)->row,
                       "may be a header or an edge, since %.40s and %.40s are on no other line; if a header, "
                       "replace it by source,target, and else put that above it",
                       from, to);
}

static bool read_other_header(Reader *reader)
{
    const size_t skipped = numbers_its_rows(reader);

    if (line_at(reader, 0)->count == ROLES && column_named(reader, 0, "id index edge edge_id row") == 0 &&
        column_named(reader, 0, "weight") != WEIGHT)
        return edge_refuse(
            &reader->lines, line_at(reader, 0)->row,
            "has a first column that may number the edges; name the two ends source and target, "
            "and remove it if it does");
    for (size_t role = 0; role < ROLES; role++)
        reader->columns[role] = role + skipped;
    reader->width = CLAMP(line_at(reader, 0)->count, WEIGHT, ROLES + skipped);
    return true;
}

/* Columns are taken in order, unless a header names both ends. */
static bool read_header(Reader *reader)
{
    const size_t named[] = {column_named(reader, 0, "source from"), column_named(reader, 0, "target to"),
                            column_named(reader, 0, "weight")};
    const size_t count = line_at(reader, 0)->count;
    const bool names_ends = names_both_ends(reader, 0);

    reader->first = named[FROM] == 0 || names_ends || numbers_its_rows(reader);
    for (size_t column = 0; column < count && !reader->first; column++)
        reader->first = has_word_above_numbers(reader, column);
    if (!names_ends)
        return reader->first ? read_other_header(reader) : check_first_edge(reader);

    const bool has_spare = count == ROLES && *edge_cell(&reader->lines, 0, ROLES - named[FROM] - named[TO]);
    memcpy(reader->columns, named, sizeof named);
    reader->width = count;
    if (named[WEIGHT] == SIZE_MAX && has_spare)
        reader->columns[WEIGHT] = ROLES - named[FROM] - named[TO];
    return named[WEIGHT] != SIZE_MAX || count <= ROLES ||
           edge_refuse(&reader->lines, line_at(reader, 0)->row,
                       "has %zu columns and none is called weight; name it so, or keep only the two ids",
                       count);
}

/* A `time` may be how long an edge takes, unless it counts the seconds since 1970. */
static bool is_time_stamp(const Reader *reader, size_t column)
{
    return column ==
               column_named(reader, 0,
                            "timestamp time_stamp ts unixts unixtime unix_time epoch date datetime year") ||
           (column == column_named(reader, 0, "time t") && reader->lines.lines->len > 1 &&
            number_reading(edge_cell(&reader->lines, 1, column)) >= LEAST_TIME_STAMP);
}

/* A third column is the weight, unless its header says that it is something else. */
static void settle_other_columns(Reader *reader)
{
    reader->type = reader->first ? column_named(reader, 0, "type") : SIZE_MAX;
    if (reader->first &&
        (reader->columns[WEIGHT] == reader->type || is_time_stamp(reader, reader->columns[WEIGHT])))
        reader->columns[WEIGHT] = SIZE_MAX;
}

static bool leads_both_ways(const Reader *reader, size_t line)
{
    return g_ascii_strcasecmp(edge_cell(&reader->lines, line, reader->type), "undirected") == 0;
}

static void survey(Reader *reader)
{
    for (size_t line = reader->first; line < reader->lines.lines->len; line++) {
        const Readings weight = number_readings(cell_of(reader, line, WEIGHT));

        reader->edges += 1 + leads_both_ways(reader, line);
        reader->has_integers &=
            is_integer(cell_of(reader, line, FROM)) && is_integer(cell_of(reader, line, TO));
        if (reader->decimal_mark == CONVENTION_UNKNOWN)
            reader->decimal_mark = readings_evidence(&weight);
    }
}

static bool read_weight(const Reader *reader, size_t line, double *weight)
{
    const char *cell = cell_of(reader, line, WEIGHT);
    const Readings readings = number_readings(cell);
    const bool is_settled = reader->decimal_mark != CONVENTION_UNKNOWN;
    const Convention mark = is_settled ? reader->decimal_mark : DECIMAL_POINT;
    const size_t row = line_at(reader, line)->row;

    *weight = *cell ? readings.value[mark] : 1;
    if (*cell && (!readings.valid[mark] || *weight < 0))
        return edge_refuse(&reader->lines, row,
                           "the weight \"%.40s\" is not a number from 0 up; remove a column that is no "
                           "weight, and put quotes around an id with a space in it",
                           cell);
    if (!is_settled && readings_differ(&readings) && strchr(cell, ','))
        return edge_refuse(&reader->lines, row,
                           "the weight \"%.40s\" may be %g or %g; write it with a decimal point and no comma",
                           cell, readings.value[DECIMAL_POINT], readings.value[DECIMAL_COMMA]);
    return true;
}

static bool read_node(Reader *reader, size_t line, int role, uint32_t *node)
{
    const char *cell = cell_of(reader, line, role);
    const size_t row = line_at(reader, line)->row;
    int64_t integer;
    g_autofree char *id = reader->has_integers && read_integer(cell, &integer)
                              ? g_strdup_printf("%" G_GINT64_FORMAT, integer)
                              : g_utf8_normalize(cell, -1, G_NORMALIZE_NFC);

    if (!id)
        return edge_refuse(&reader->lines, row, "an id is not UTF-8 text; save the file as UTF-8");
    if (!*id || (strpbrk(id, " ,") && !id[strspn(id, "0123456789 ,.")]))
        return edge_refuse(&reader->lines, row,
                           "is not two ids and perhaps a weight; put one kind of mark between them");
    *node = GPOINTER_TO_UINT(g_hash_table_lookup(reader->numbers, id));
    if (!*node) {
        *node = reader->ids->len + 1;
        g_hash_table_insert(reader->numbers, id, GUINT_TO_POINTER(*node));
        g_ptr_array_add(reader->ids, g_steal_pointer(&id));
    }
    --*node;
    return true;
}

static bool read_edge(Reader *reader, size_t line, Edge *edge)
{
    const EdgeLine *at = line_at(reader, line);

    if (at->count > reader->width)
        return edge_refuse(
            &reader->lines, at->row,
            "has %zu cells, where %zu are expected; keep two ids and perhaps a weight, or name the "
            "columns source, target and weight",
            at->count, reader->width);
    return read_node(reader, line, FROM, &edge->from) && read_node(reader, line, TO, &edge->to) &&
           read_weight(reader, line, &edge->weight);
}

static void write_ids(const Reader *reader, const char *network, Arrays *plan)
{
    g_autofree char *name = edges_array_name(network, reader->has_integers ? "integers" : "symbols");
    const char *const *ids = (const char *const *)reader->ids->pdata;

    if (!reader->has_integers) {
        arrays_add_texts(plan, name, ids, reader->ids->len);
        return;
    }

    int64_t *integers = ARRAYS_ADD(plan, name, int64_t, reader->ids->len);
    for (guint i = 0; i < reader->ids->len; i++)
        integers[i] = g_ascii_strtoll(ids[i], NULL, 10);
}

static bool read_edges(Reader *reader, const char *network, Arrays *plan)
{
    if (!drop_titles(reader))
        return false;

    const size_t lines = reader->lines.lines->len;
    g_autofree char *name = edges_array_name(network, "edges");

    if (lines > 0 && !read_header(reader))
        return false;
    if (lines <= reader->first)
        return refuse(reader->lines.err, reader->lines.pointer,
                      "has no edges; give a line with two ids for each");
    settle_other_columns(reader);
    survey(reader);

    Edge *edges = ARRAYS_ADD(plan, name, Edge, reader->edges);
    for (size_t line = reader->first; line < lines; line++) {
        Edge *edge = edges++;

        if (!read_edge(reader, line, edge))
            return false;
        if (leads_both_ways(reader, line))
            *edges++ = (Edge){edge->to, edge->from, edge->weight};
    }
    write_ids(reader, network, plan);
    return true;
}

bool edges_read(Spec *spec, const char *name, Place place, Arrays *plan, Error *err)
{
    g_autofree char *pointer = json_pointer_to("/params/tables", name);
    const json_t *value = json_object_get(json_object_get(spec->params, "tables"), name);
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    Reader reader = {.width = ROLES,
                     .columns = {FROM, TO, WEIGHT},
                     .decimal_mark = CONVENTION_UNKNOWN,
                     .has_integers = true,
                     .numbers = numbers,
                     .ids = ids};

    if (plan_has(plan, name, "edges"))
        return true;
    if (!value)
        return refuse(err, pointer, "is missing; line %d of the source reads it", place.line);

    const bool is_read =
        edge_lines_read(&reader.lines, spec, value, pointer, err) && read_edges(&reader, name, plan);
    edge_lines_clear(&reader.lines);
    return is_read;
}
