#include "jobs/program/edge_lines.h"

#include <math.h>
#include <string.h>

#include "jobs/lib/table/cells.h"
#include "jobs/lib/table/table.h"

bool edge_refuse(const EdgeLines *lines, size_t row, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *valid = g_utf8_make_valid(detail, -1);
    refuse(lines->err, lines->pointer, "row %zu: %s", row, valid);
    error_locate(lines->err, "row", json_integer((json_int_t)row));
    return false;
}

const char *edge_cell(const EdgeLines *lines, size_t line, size_t column)
{
    const EdgeLine *at = &g_array_index(lines->lines, EdgeLine, line);

    return column < at->count ? g_ptr_array_index(lines->cells, at->first + column) : "";
}

static bool add_line(EdgeLines *lines, size_t row, const char *const *cells, size_t count)
{
    while (count > 0 && !*cells[count - 1])
        count--;
    if (count == 0)
        return true;
    if (lines->lines->len > MAX_EDGES)
        return edge_refuse(lines, row, "a network may have at most %d edges", MAX_EDGES);
    g_array_append_val(lines->lines, ((EdgeLine){row, count, lines->cells->len}));
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(lines->cells, g_string_chunk_insert(lines->texts, cells[i]));
    return true;
}

/* The first of those characters outside quotes, or the line's end. */
static char *find_unquoted(char *text, const char *characters)
{
    bool is_quoted = false;

    for (; *text && (is_quoted || !strchr(characters, *text)); text++)
        is_quoted ^= *text == '"';
    return text;
}

static char *unquoted(char *cell)
{
    char *to = cell;

    if (*cell != '"')
        return cell;
    for (const char *from = cell + 1; *from; from++) {
        from += *from == '"';
        if (!*from)
            break;
        *to++ = *from;
    }
    *to = '\0';
    return cell_trim(cell);
}

/* In place. Between spaces, an empty cell is no cell. */
static void split(char *line, const char *delimiters, GPtrArray *cells)
{
    g_ptr_array_set_size(cells, 0);
    for (bool is_last = false; !is_last;) {
        char *end = find_unquoted(line, delimiters);

        is_last = !*end;
        *end = '\0';

        char *cell = cell_trim(line);
        if (*cell || !strchr(delimiters, ' '))
            g_ptr_array_add(cells, unquoted(cell));
        line = end + 1;
    }
}

/* An id may have a weaker delimiter in it than the line's, unless the line mixes the two, as in "a b, 0.5".
 */
static void split_line(char *line, GPtrArray *cells, GString *spare)
{
    static const char by_strength[] = "\t;, ";
    char delimiter[] = {by_strength[0], '\0'};
    const char *weaker = by_strength + 1;

    while (*weaker && !*find_unquoted(line, delimiter))
        *delimiter = *weaker++;
    if (strpbrk(line, weaker)) {
        split(g_string_assign(spare, line)->str, by_strength, cells);
        if (cells->len == 3 && !isnan(number_reading(cells->pdata[2])))
            return;
    }
    split(line, delimiter, cells);
}

static bool check_formula(const EdgeLines *lines, size_t row, const char *cell)
{
    return !cell_is_failed_formula(cell) ||
           edge_refuse(lines, row, "has the failed formula %.40s; correct it", cell);
}

/* A # that may be part of a cell, as in `Java,C#` or `a,b,#N/A`, is not taken for a comment. */
static bool cut_comment(const EdgeLines *lines, size_t row, char *line)
{
    char *mark = find_unquoted(line, "#");
    g_autofree char *word = *mark ? g_strndup(mark, strcspn(mark, " \t;,")) : NULL;

    if (!word)
        return true;
    if (!check_formula(lines, row, word))
        return false;

    const bool stands_alone = mark > line && strchr("\t;,", mark[-1]) && !word[1];
    if (mark > line + strspn(line, " \t") && mark[-1] != ' ' && !stands_alone)
        return edge_refuse(lines, row,
                           "has a # in a cell; put a space before a comment, or quotes around an id");
    *mark = '\0';
    return true;
}

/* networkx ends a line with the edge's attributes, as in {} or {'weight': 2.5}. Leaves only the weight. */
static void cut_attributes(char *line)
{
    static const char key[] = "'weight': ";
    char *brace = find_unquoted(line, "{");

    if (!(g_str_has_prefix(brace, "{}") || g_str_has_prefix(brace, "{'")) || !g_str_has_suffix(brace, "}"))
        return;

    const char *entry = strstr(brace, key);
    const char *weight = entry ? entry + strlen(key) : "";
    const size_t length = strcspn(weight, ",}");
    memmove(brace, weight, length);
    brace[length] = '\0';
}

/* Leaves only the cells. */
static bool cut_extras(const EdgeLines *lines, size_t row, char *line)
{
    if (*line == '%' && strstr(line, "%MatrixMarket"))
        return edge_refuse(
            lines, row, "begins a Matrix Market file; remove the lines down to and with that of its sizes");
    if (*line == '%')
        *line = '\0';
    cut_attributes(g_strchomp(line));
    return cut_comment(lines, row, line);
}

static void read_text(EdgeLines *lines, CellReader *reader)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_autoptr(GString) spare = g_string_new(NULL);

    for (const CellRow *row; (row = cells_next_line(reader, lines->err));) {
        if (!cut_extras(lines, row->number, row->cells[0]))
            return;
        split_line(g_strchomp(row->cells[0]), cells, spare);
        if (!add_line(lines, row->number, (const char *const *)cells->pdata, cells->len))
            return;
    }
}

static void read_sheet(EdgeLines *lines, CellReader *reader)
{
    for (const CellRow *row; (row = cells_next(reader, lines->err));) {
        if (!check_formula(lines, row->number, row->cells[0]))
            return;
        if (*row->cells[0] != '#' &&
            !add_line(lines, row->number, (const char *const *)row->cells, row->width))
            return;
    }
}

static bool read_rows(EdgeLines *lines, Spec *spec, const json_t *value)
{
    const TableColumn columns[] = {
        {.name = "source", .required = true, .aliases = (const char *const[]){"from", NULL}},
        {.name = "target", .required = true, .aliases = (const char *const[]){"to", NULL}},
        {.name = "weight", .hint = "length|distance|cost|time|strength"},
    };
    const TableLayout layout = {columns, G_N_ELEMENTS(columns), MAX_EDGES, .may_be_empty = true};
    g_autoptr(Table) table = table_open(spec, value, lines->pointer, &layout, lines->err);

    if (!table || !add_line(lines, 0, (const char *[]){"source", "target", "weight"}, 3))
        return false;
    while (table_next(table)) {
        const char *cells[] = {"", "", ""};

        for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
            table_text(table, i, &cells[i]);
        add_line(lines, table_row(table), cells, G_N_ELEMENTS(cells));
    }
    return table_finish(table);
}

bool edge_lines_read(EdgeLines *lines, Spec *spec, const json_t *value, const char *pointer, Error *err)
{
    *lines = (EdgeLines){g_array_new(FALSE, FALSE, sizeof(EdgeLine)), g_ptr_array_new(),
                         g_string_chunk_new(1 << 16), pointer, err};
    if (!spec_is_file(value))
        return read_rows(lines, spec, value);

    const size_t faults = error_count(err);
    g_autoptr(CellReader) reader = cells_open(spec, value, pointer, err);

    if (reader && cells_are_of_sheet(reader))
        read_sheet(lines, reader);
    else if (reader)
        read_text(lines, reader);
    return error_count(err) == faults;
}

void edge_lines_clear(EdgeLines *lines)
{
    g_clear_pointer(&lines->lines, g_array_unref);
    g_clear_pointer(&lines->cells, g_ptr_array_unref);
    g_clear_pointer(&lines->texts, g_string_chunk_free);
}
