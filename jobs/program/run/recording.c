/* record(). */
#include <math.h>

#include "jobs/lib/remarks.h"
#include "jobs/program/run/machine.h"

enum {
    MAX_SERIES_ROWS = 10000000,
    ROWS_AT_ONCE = 4096
};

/* How many rows a call of record appends: the size of its arrays, or one. */
static bool count_rows(Machine *m, const Statement *statement, size_t *rows)
{
    const Record *record = statement->record;
    const char *first = NULL;

    *rows = 1;
    for (size_t i = 0; i < record->series->count; i++) {
        if (slot_kind(m, record->slots[i]) != TYPE_ARRAY)
            continue;

        const size_t size = heap_vector(&m->heap, m->slots[record->slots[i]])->size;
        if (first && size != *rows)
            return fail_at(
                m, statement->site,
                "the column %s has %zu values, and %s has %zu; arrays in one record must be of equal size",
                first, *rows, record->series->columns[i], size);
        first = record->series->columns[i];
        *rows = size;
    }
    return true;
}

/* A column that is only ever given nil is one of numbers. */
static ColumnType column_type(Type type)
{
    const TypeKind kind = type.kind == TYPE_OPTIONAL ? type.present : type.kind;

    return kind == TYPE_FLOAT || is_nil(type) ? COLUMN_REAL
           : kind == TYPE_FLAG                ? COLUMN_FLAG
           : kind == TYPE_SYMBOL              ? COLUMN_TEXT
                                              : COLUMN_INTEGER;
}

static size_t rows_so_far(const Machine *m, const Series *series)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(m->series_rows, series));
}

/* Once for each column, however many of its values are so. `row` counts from the call's first. */
static void warn_not_finite(Machine *m, const Statement *statement, size_t index, size_t row, double value)
{
    const Series *series = statement->record->series;

    if (!g_hash_table_add(m->warned_columns, &series->cells[index]))
        return;
    summary_warn(
        m->summary,
        "The column `%s` of `%s` is blank where its value is not finite, first in row %zu, where line %d "
        "gave it %s. Record nil where a blank is meant.",
        series->columns[index], series->name, rows_so_far(m, series) + row + 1, statement->site.place.line,
        isnan(value) ? "NaN"
        : value > 0  ? "Infinity"
                     : "-Infinity");
}

/* Gives a column of those rows. `cells` has 8 bytes for each, which is enough for any type. */
static Column fill_column(Machine *m, const Statement *statement, size_t index, Range rows, void *cells,
                          bool *blanks)
{
    const Series *series = statement->record->series;
    const int slot = statement->record->slots[index];
    const bool is_array = slot_kind(m, slot) == TYPE_ARRAY;
    const TypeKind kind = is_array ? heap_vector(&m->heap, m->slots[slot])->items.kind : slot_kind(m, slot);
    const bool is_optional = series->cells[index].type.kind == TYPE_OPTIONAL;
    const ColumnType type = column_type(series->cells[index].type);

    for (size_t i = 0; i < rows.count; i++) {
        Value value = is_array ? heap_item(&m->heap, m->slots[slot], rows.first + i) : m->slots[slot];

        if (kind == TYPE_INTEGER && type == COLUMN_REAL)
            value.real = (double)value.integer;
        blanks[i] = kind == TYPE_OBJECT || (is_optional && value.integer == BLANK);
        if (!blanks[i] && type == COLUMN_REAL && !isfinite(value.real)) {
            blanks[i] = true;
            warn_not_finite(m, statement, index, rows.first + i, value.real);
        }
        if (type == COLUMN_FLAG)
            ((bool *)cells)[i] = value.integer;
        else if (type == COLUMN_TEXT)
            ((const char **)cells)[i] = blanks[i] ? NULL : symbol_name(&m->code->symbols, value.integer);
        else
            ((Value *)cells)[i] = value;
    }
    return (Column){series->columns[index], type, cells, blanks};
}

static bool record_rows(Machine *m, const Statement *statement, Range rows)
{
    const Series *series = statement->record->series;
    g_autofree Column *columns = g_new(Column, series->count);
    g_autofree Value *cells = g_new(Value, series->count * rows.count + 1);
    g_autofree bool *blanks = g_new(bool, series->count *rows.count + 1);

    for (size_t i = 0; i < series->count; i++)
        columns[i] = fill_column(m, statement, i, rows, cells + i * rows.count, blanks + i * rows.count);
    return sink_series(m->out, series->name, columns, series->count, rows.count, m->err);
}

bool run_record(Machine *m, const Statement *statement)
{
    const Series *series = statement->record->series;
    size_t rows;

    if (!count_rows(m, statement, &rows))
        return false;

    const size_t total = rows_so_far(m, series) + rows;
    if (total > MAX_SERIES_ROWS)
        return fail_at(m, statement->site, "the series %s would have more than %d rows; record less often",
                       series->name, MAX_SERIES_ROWS);

    /* Even no rows declare the series. */
    for (size_t first = 0; first == 0 || first < rows; first += ROWS_AT_ONCE) {
        if (!record_rows(m, statement, (Range){first, MIN(rows - first, ROWS_AT_ONCE)}))
            return false;
    }
    g_hash_table_insert(m->series_rows, (Series *)series, GSIZE_TO_POINTER(total));
    return true;
}
