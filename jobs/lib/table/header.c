/* Finds a table's header below any title. */
#include <string.h>

#include "jobs/lib/table/internal.h"

/* What a row near the top looks like. */
typedef struct Shape {
    size_t number;
    size_t width;
    size_t filled;
    size_t numbers;
    size_t matches; /* cells that name a declared column */
    bool remark;    /* "# Exported" or "Source:" */
} Shape;

/* What a spreadsheet, R, NumPy or MATLAB writes for a number that it lacks. */
static bool is_failed_number(const char *cell)
{
    static const char *const words[] = {"na", "n/a", "nan", "inf", "-inf"};

    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(cell, words[i]) == 0)
            return true;
    }
    return cell_is_failed_formula(cell);
}

static Shape shape_of(const CellRow *row, GHashTable *wanted)
{
    Shape shape = {.number = row->number, .width = row->width};
    const char *first = row->cells[0];

    shape.remark = (first[0] == '#' && !cell_is_failed_formula(first)) || g_str_has_suffix(first, ":");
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
    g_autoptr(GHashTable) wanted = table_wanted_keys(table);
    g_autoptr(Rows) rows = rows_reopen(table->rows);
    g_auto(Error) met_again_later = {0};
    const CellRow *row;
    size_t count = 0;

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

static void bind_by_place(Table *table, const Shape *first)
{
    table->columns = g_new0(BoundColumn, first->width);
    table->first_row = first->number;
    table->header_cells = table->named_cells = first->width;
    for (size_t i = 0; i < first->width; i++) {
        g_autofree char *name = g_strdup_printf("%zu", i + 1);
        table_add_column(table, i, name, true, true);
    }
}

bool table_bind(Table *table)
{
    if (rows_are_inline(table->rows))
        return table_bind_header(table, rows_next(table->rows, table->err));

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
    return check_titles(table, shapes, top) && table_bind_header(table, rows_next(table->rows, table->err));
}
