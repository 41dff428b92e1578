/* A table's life: opening, stepping through its rows, its faults and its report. */
#include <stdarg.h>
#include <string.h>

#include "base/json.h"
#include "jobs/lib/table/internal.h"

static Table *open_bound(Spec *spec, const json_t *value, const char *pointer, const TableLayout *layout,
                         Error *err)
{
    g_autoptr(Table) table = g_new0(Table, 1);

    table->spec = spec;
    table->err = err;
    table->pointer = g_strdup(pointer);
    table->layout = *layout;
    table->composed = g_ptr_array_new_with_free_func(g_free);
    table->rows = rows_open(spec, value, pointer, err);
    table->is_first_sheet = table->rows && rows_are_of_sheet(table->rows) && !json_object_get(value, "sheet");
    return table->rows && table_bind(table) ? g_steal_pointer(&table) : NULL;
}

static bool have_same_columns(const Table *a, const Table *b)
{
    bool same = a->width == b->width;

    for (size_t i = 0; same && i < a->width; i++)
        same = table_has(a, i) == table_has(b, i) &&
               g_ascii_strcasecmp(table_header(a, i), table_header(b, i)) == 0;
    return same;
}

/* A table that goes on in the next sheet would be cut short. One for another date or sex may be the one
 * meant. */
static bool check_next_sheet(const Table *table, const json_t *value)
{
    const char *name = rows_next_sheet(table->rows);
    if (!name)
        return true;

    json_auto_t *next_value = json_deep_copy(value);
    json_object_set_new(next_value, "sheet", json_string(name));

    g_auto(Error) not_ours = {0};
    g_autoptr(Table) next = open_bound(table->spec, next_value, table->pointer, &table->layout, &not_ours);
    return !next || !have_same_columns(table, next) ||
           refuse(table->err, table->pointer,
                  "has the same columns in its first sheet and in \"%.80s\"; name one with `sheet`, or put "
                  "all the rows in one",
                  name);
}

Table *table_open(Spec *spec, const json_t *value, const char *pointer, const TableLayout *layout, Error *err)
{
    g_autoptr(Table) table = open_bound(spec, value, pointer, layout, err);

    return table && check_next_sheet(table, value) ? g_steal_pointer(&table) : NULL;
}

void table_free(Table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->width; i++) {
        g_free(table->columns[i].header);
        g_clear_pointer(&table->columns[i].sample, g_ptr_array_unref);
    }
    g_free(table->columns);
    g_ptr_array_unref(table->composed);
    g_clear_pointer(&table->watches, g_array_unref);
    rows_free(table->rows);
    g_free(table->pointer);
    g_free(table);
}

void table_add_column(Table *table, size_t cell, const char *header, bool declared, bool required)
{
    table->columns[table->width++] = (BoundColumn){
        .cell = cell,
        .header = g_utf8_make_valid(header, -1),
        .required = required,
        .used = declared,
        .precedent = {{CONVENTION_UNKNOWN, 0}, {CONVENTION_UNKNOWN, 0}},
    };
}

size_t table_width(const Table *table)
{
    return table->width;
}

bool table_has(const Table *table, size_t column)
{
    return table->columns[column].cell != NO_CELL;
}

const char *table_header(const Table *table, size_t column)
{
    return table->columns[column].header;
}

size_t table_row(const Table *table)
{
    return table->row ? table->row->number : 0;
}

/* Faults */

G_GNUC_PRINTF(4, 0)
static void add_fault(Table *table, size_t row, size_t column, const char *format, va_list values)
{
    g_autoptr(GString) detail = g_string_new(NULL);

    if (row > 0)
        g_string_append_printf(detail, "row %zu", row);
    if (column != TABLE_WHOLE_ROW)
        g_string_append_printf(detail, "%scolumn \"%.80s\"", row ? ", " : "", table_header(table, column));
    if (detail->len > 0)
        g_string_append(detail, ": ");
    g_string_append_vprintf(detail, format, values);
    if (column != TABLE_WHOLE_ROW && row > 0 && row == table_row(table) && table_starts_with_total(table))
        g_string_append(detail, " (the row looks like a total)");
    if (table->count == 0 && table->faults == 0 && table->is_first_sheet)
        g_string_append(detail, " (this is the workbook's first sheet; `sheet` names another)");

    table->faults++;
    refuse(table->err, table->pointer, "%s", detail->str);
    if (row > 0)
        error_locate(table->err, "row", json_integer((json_int_t)row));
    if (column != TABLE_WHOLE_ROW)
        error_locate(table->err, "column", json_string(table_header(table, column)));
}

bool table_refuse(Table *table, size_t column, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_fault(table, table_row(table), column, format, values);
    va_end(values);
    return false;
}

bool table_refuse_at(Table *table, size_t row, size_t column, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_fault(table, row, column, format, values);
    va_end(values);
    return false;
}

/* Rows */

/* A cell too many or too few may have shifted any of the others. In a sheet each has its own address. */
static bool check_cell_count(Table *table)
{
    const CellRow *row = table->row;
    const char *model = table->layout.headerless ? "first row" : "header";
    const bool may_shift = !rows_are_of_sheet(table->rows);

    if (may_shift && row->width > table->header_cells)
        return table_refuse(table, TABLE_WHOLE_ROW,
                            "has %zu cells, but the %s has %zu; a cell that holds \"%c\" needs quotes",
                            row->width, model, table->header_cells, rows_delimiter(table->rows));
    if (row->width > table->named_cells)
        return table_refuse(table, TABLE_WHOLE_ROW, "cell %zu has a value, but no header above it",
                            row->width);
    if (may_shift && row->count < table->named_cells)
        return table_refuse(table, TABLE_WHOLE_ROW, "has only %zu of the %zu cells that the %s has",
                            row->count, table->named_cells, model);
    return true;
}

static bool read_row(Table *table)
{
    g_auto(Error) cause = {0};

    g_ptr_array_set_size(table->composed, 0);
    table->row = rows_next(table->rows, &cause);
    if (error_count(&cause) > 0) {
        table->faults++;
        error_move(table->err, &cause);
    }
    return table->row != NULL;
}

bool table_next(Table *table)
{
    while (error_count(table->err) < MAX_FAULTS && read_row(table)) {
        if (++table->count > table->layout.max_rows)
            return table_refuse(table, TABLE_WHOLE_ROW, "the table may have at most %zu rows",
                                table->layout.max_rows);
        table->totals_row =
            !table->layout.judges_totals && table_starts_with_total(table) ? table_row(table) : 0;
        if (check_cell_count(table))
            return true;
    }
    return false;
}

static json_t *report_of(const Table *table)
{
    json_t *ignored = json_array();
    json_t *defaulted = json_array();

    for (size_t i = 0; i < table->width; i++) {
        if (!table_has(table, i) && !table->layout.columns[i].has_stand_in)
            json_array_append_new(defaulted, json_string(table_header(table, i)));
        else if (table_has(table, i) && !table->columns[i].used)
            json_array_append_new(ignored, json_string(table_header(table, i)));
    }
    return json_pack("{s:s, s:I, s:o, s:o}", "pointer", table->pointer, "rows", (json_int_t)table->count,
                     "ignored_columns", ignored, "defaulted_columns", defaulted);
}

bool table_finish(Table *table)
{
    if (error_count(table->err) >= MAX_FAULTS)
        return false;
    table_check_unread(table);
    if (table->totals_row)
        table_refuse_at(table, table->totals_row, TABLE_WHOLE_ROW, "looks like a row of totals; remove it");
    if (table->count == 0 && table->faults == 0 && !table->layout.may_be_empty)
        table_refuse_at(table, 0, TABLE_WHOLE_ROW, "has no rows");

    json_array_append_new(table->spec->tables, report_of(table));
    return table->faults == 0;
}
