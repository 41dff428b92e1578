#include "server/export/cursor.h"

#include <math.h>

void cursor_rest(Cursor *cursor)
{
    g_bytes_unref(cursor->chunk.data);
    cursor->chunk = (Chunk){0};
    g_clear_pointer(&cursor->cells, g_free);
}

static bool load(Cursor *cursor, int64_t row, Error *err)
{
    Chunk *chunk = &cursor->chunk;

    cursor_rest(cursor);
    if (!store_read_chunk(cursor->store, cursor->series, cursor->place, row, chunk, err))
        return false;
    cursor->cells = g_new(Cell, (size_t)chunk->rows);
    if (row < chunk->first_row + chunk->rows &&
        chunk_decode(g_bytes_get_data(chunk->data, NULL), g_bytes_get_size(chunk->data), cursor->type,
                     (size_t)chunk->rows, cursor->cells))
        return true;
    cursor_rest(cursor);
    return fail(err, ERROR_INTERNAL, "the stored column %s is damaged", cursor->name);
}

bool cursor_read(Cursor *cursor, int64_t row, Cell *cell, Error *err)
{
    const Chunk *chunk = &cursor->chunk;
    const bool is_loaded = cursor->cells && row >= chunk->first_row && row < chunk->first_row + chunk->rows;

    if (!is_loaded && !load(cursor, row, err))
        return false;
    *cell = cursor->cells[row - chunk->first_row];
    return true;
}

static bool is_numeric(const Cursor *cursor)
{
    return cursor->type == COLUMN_REAL || cursor->type == COLUMN_INTEGER;
}

static bool add_extremes(GArray *kept, Cursor *cursor, int64_t from, int64_t to, Error *err)
{
    int64_t rows[2] = {from, from};
    double lowest = INFINITY;
    double highest = -INFINITY;

    for (int64_t row = from; row < to; row++) {
        Cell cell;

        if (!cursor_read(cursor, row, &cell, err))
            return false;

        const double value = cell.type == COLUMN_REAL ? cell.real : (double)cell.integer;
        if (!cell.missing && value < lowest) {
            lowest = value;
            rows[0] = row;
        }
        if (!cell.missing && value > highest) {
            highest = value;
            rows[1] = row;
        }
    }
    g_array_append_vals(kept, rows, 2);
    return true;
}

static int ascending(const void *a, const void *b)
{
    const int64_t left = *(const int64_t *)a;
    const int64_t right = *(const int64_t *)b;

    return (left > right) - (left < right);
}

static void sort_without_repeats(GArray *rows)
{
    int64_t *values = (int64_t *)rows->data;
    guint length = 0;

    g_array_sort(rows, ascending);
    for (guint i = 0; i < rows->len; i++) {
        if (length == 0 || values[i] != values[length - 1])
            values[length++] = values[i];
    }
    g_array_set_size(rows, length);
}

GArray *cursors_thin(Cursor *cursors, size_t columns, int64_t first, int64_t count, int64_t points,
                     Error *err)
{
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(int64_t));
    const int64_t ends[] = {first, first + count - 1};
    int64_t numeric = 0;

    for (size_t i = 0; i < columns; i++)
        numeric += is_numeric(&cursors[i]);

    const int64_t stretches = MAX((points - 2) / MAX(2 * numeric, 1), 1);
    g_array_append_vals(kept, ends, 2);
    for (int64_t stretch = 0; stretch < stretches; stretch++) {
        const int64_t from = first + count * stretch / stretches;
        const int64_t to = first + count * (stretch + 1) / stretches;

        if (numeric == 0)
            g_array_append_val(kept, from);
        for (size_t i = 0; i < columns; i++) {
            if (is_numeric(&cursors[i]) && !add_extremes(kept, &cursors[i], from, to, err))
                return NULL;
        }
    }
    sort_without_repeats(kept);
    return g_steal_pointer(&kept);
}
