/* Finds a table's header below any title, and matches it with the declared columns. */
#include <string.h>

#include "base/spelling.h"
#include "jobs/table/internal.h"

char *table_name_key(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *plain = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    char *key = g_utf8_casefold(plain, -1);
    char *end = key;

    for (const char *at = key; *at; at++) {
        if (!g_ascii_isspace(*at) && *at != '_' && *at != '-')
            *end++ = *at;
    }
    *end = '\0';
    return key;
}

static const char *wanted_header(const TableColumn *column)
{
    return column->header ? column->header : column->name;
}

/* Finding the header */

/* What a row near the top looks like. */
typedef struct Shape {
    size_t number;
    size_t width;
    size_t filled;
    size_t numbers;
    size_t matches; /* cells that name a declared column */
    bool remark;    /* "# Exported" or "Source:" */
} Shape;

/* A formula that failed, such as #N/A or #DIV/0!, stands where a number should. */
static bool is_spreadsheet_error(const char *cell)
{
    return cell[0] == '#' && g_regex_match_simple("^#(N/A|NV|\\S+[!?])$", cell, G_REGEX_RAW, 0);
}

/* So does what R, NumPy or MATLAB writes for a number that it lacks. */
static bool is_failed_number(const char *cell)
{
    static const char *const words[] = {"na", "n/a", "nan", "inf", "-inf"};

    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(cell, words[i]) == 0)
            return true;
    }
    return is_spreadsheet_error(cell);
}

static Shape shape_of(const CellRow *row, GHashTable *wanted)
{
    Shape shape = {.number = row->number, .width = row->width};
    const char *first = row->cells[0];

    shape.remark = (first[0] == '#' && !is_spreadsheet_error(first)) || g_str_has_suffix(first, ":");
    for (size_t i = 0; i < row->width; i++) {
        const Readings readings = number_readings(row->cells[i]);

        shape.filled += *row->cells[i] != '\0';
        shape.numbers += readings_exist(&readings) || is_failed_number(row->cells[i]);
        if (!readings_exist(&readings)) {
            g_autofree char *key = table_name_key(row->cells[i]);
            shape.matches += g_hash_table_contains(wanted, key);
        }
    }
    return shape;
}

static size_t sample_shapes(const Table *table, Shape shapes[SAMPLE_ROWS])
{
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(Rows) rows = rows_reopen(table->rows);
    g_auto(Error) met_again_later = {0};
    const CellRow *row;
    size_t count = 0;

    for (size_t i = 0; i < table->layout.count; i++)
        g_hash_table_add(wanted, table_name_key(wanted_header(&table->layout.columns[i])));
    while (count < SAMPLE_ROWS && (row = rows_next(rows, &met_again_later)))
        shapes[count++] = shape_of(row, wanted);
    return count;
}

/* The row that names the most declared columns; failing that, the first that is more than a title, or
 * a label with its value. */
static size_t pick_header(const Shape *shapes, size_t count)
{
    size_t best = 0;
    size_t widest = 0;

    for (size_t i = 0; i < count; i++) {
        if (shapes[i].matches > shapes[best].matches)
            best = i;
        widest = MAX(widest, shapes[i].remark ? 0 : shapes[i].width);
    }
    if (shapes[best].matches > 0)
        return best;
    while (best + 1 < count &&
           (shapes[best].remark || (shapes[best].filled <= 2 && shapes[best].width < widest)))
        best++;
    return best;
}

static size_t pick_first_numbers(const Shape *shapes, size_t count)
{
    size_t first = 0;

    while (first + 1 < count && (shapes[first].remark || shapes[first].numbers == 0))
        first++;
    return first;
}

/* Skipping a title must never drop data. */
static bool check_titles(Table *table, const Shape *shapes, size_t header)
{
    for (size_t i = 0; i < header; i++) {
        if (!shapes[i].remark && shapes[i].numbers > 0 && shapes[i].filled >= MAX(shapes[header].filled, 2))
            return table_refuse_at(table, shapes[i].number, TABLE_WHOLE_ROW,
                                   "looks like data, but lies above the header in row %zu",
                                   shapes[header].number);
    }
    return true;
}

/* Binding */

static void add_column(Table *table, size_t cell, const char *header, bool declared, bool required)
{
    table->columns[table->width++] = (BoundColumn){
        .cell = cell,
        .header = g_utf8_make_valid(header, -1),
        .required = required,
        .used = declared,
        .precedent = {{CONVENTION_UNKNOWN, 0}, {CONVENTION_UNKNOWN, 0}},
    };
}

/* Counts the cells that equal the name, and gives the first. */
static size_t find_cells(char *const *cells, size_t count, const char *name, size_t *first)
{
    size_t found = 0;

    for (size_t i = count; i-- > 0;) {
        if (strcmp(cells[i], name) == 0) {
            *first = i;
            found++;
        }
    }
    return found;
}

static bool is_declared(const Table *table, const char *header)
{
    for (size_t i = 0; i < table->layout.count; i++) {
        if (strcmp(wanted_header(&table->layout.columns[i]), header) == 0)
            return true;
    }
    return false;
}

/* A header that is exactly one declared name is no loose match for another, so x1 and x_1 can coexist. */
static void bind_declared(Table *table, const TableColumn *column, const CellRow *header, char *const *keys)
{
    const char *name = wanted_header(column);
    g_autofree char *key = table_name_key(name);
    size_t cell = NO_CELL;
    size_t found = find_cells(header->cells, header->width, name, &cell);

    for (size_t i = 0; i < header->width; i++) {
        if (strcmp(keys[i], key) == 0 && !is_declared(table, header->cells[i])) {
            cell = i;
            found++;
        }
    }
    add_column(table, cell, found ? header->cells[cell] : column->name, true, column->required);
    if (found > 1)
        table_refuse_at(table, header->number, table->width - 1, "appears %zu times; keep one", found);
}

static void bind_others(Table *table, const CellRow *header)
{
    g_autofree bool *taken = g_new0(bool, header->width + 1);

    for (size_t i = 0; i < table->width; i++) {
        if (table->columns[i].cell != NO_CELL)
            taken[table->columns[i].cell] = true;
    }
    for (size_t i = 0; i < header->width; i++) {
        if (!taken[i])
            add_column(table, i, header->cells[i], false, false);
    }
}

/* A slip of the hand, or the name with a unit after it: "rate (%)" cannot be taken for "rate" or ignored. */
static bool resembles(const char *header_key, const char *key)
{
    const size_t length = strlen(key);
    const bool unit =
        g_str_has_prefix(header_key, key) && header_key[length] && strchr("([%", header_key[length]);

    return unit || spelling_is_slip(header_key, key);
}

static void refuse_missing(Table *table, const char *name, const CellRow *header)
{
    enum {
        SHOWN = 12
    };
    g_autoptr(GString) found = g_string_new(NULL);

    for (size_t i = 0; i < MIN(header->width, SHOWN); i++)
        g_string_append_printf(found, "%s%.40s", i ? ", " : "", header->cells[i]);
    table_refuse_at(table, header->number, TABLE_WHOLE_ROW, "there is no column \"%s\"; the header has: %s%s",
                    name, found->str, header->width > SHOWN ? ", ..." : "");
    error_locate(table->err, "column", json_string(name));
}

static void check_absent(Table *table, const TableColumn *column, const CellRow *header, char *const *keys)
{
    const char *name = wanted_header(column);
    g_autofree char *key = table_name_key(name);

    for (size_t i = table->layout.count; i < table->width; i++) {
        if (resembles(keys[table->columns[i].cell], key)) {
            table_refuse_at(
                table, header->number, i,
                "looks like \"%s\", which is missing; correct it, or rename it to have it ignored", name);
            return;
        }
    }
    if (column->required || column->header)
        refuse_missing(table, name, header);
}

static bool bind_header(Table *table, const CellRow *header)
{
    g_auto(GStrv) keys = g_new0(char *, header->width + 1);

    for (size_t i = 0; i < header->width; i++)
        keys[i] = table_name_key(header->cells[i]);
    table->columns = g_new0(BoundColumn, table->layout.count + header->width);
    table->first_row = header->number + 1;
    table->header_cells = header->count;
    table->named_cells = header->width;

    for (size_t i = 0; i < table->layout.count; i++)
        bind_declared(table, &table->layout.columns[i], header, keys);
    bind_others(table, header);
    for (size_t i = 0; i < table->layout.count && header->width > 0; i++) {
        if (!table_has(table, i))
            check_absent(table, &table->layout.columns[i], header, keys);
    }
    return table->faults == 0;
}

static void bind_by_place(Table *table, const Shape *first)
{
    table->columns = g_new0(BoundColumn, first->width);
    table->first_row = first->number;
    table->header_cells = table->named_cells = first->width;
    for (size_t i = 0; i < first->width; i++) {
        g_autofree char *name = g_strdup_printf("%zu", i + 1);
        add_column(table, i, name, true, true);
    }
}

bool table_bind(Table *table)
{
    if (rows_are_inline(table->rows))
        return bind_header(table, rows_next(table->rows, table->err));

    Shape shapes[SAMPLE_ROWS];
    const size_t count = sample_shapes(table, shapes);
    if (count == 0) {
        g_auto(Error) cause = {0};

        rows_next(table->rows, &cause);
        return error_count(&cause) ? error_move(table->err, &cause)
                                   : refuse(table->err, table->pointer, "the %s is empty",
                                            rows_are_of_sheet(table->rows) ? "sheet" : "file");
    }

    const size_t top =
        table->layout.headerless ? pick_first_numbers(shapes, count) : pick_header(shapes, count);
    for (size_t i = 0; i < top; i++)
        rows_next(table->rows, table->err);
    if (table->layout.headerless) {
        bind_by_place(table, &shapes[top]);
        return true;
    }
    return check_titles(table, shapes, top) && bind_header(table, rows_next(table->rows, table->err));
}
