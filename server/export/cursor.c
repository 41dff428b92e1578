#include "server/export/cursor.h"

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
    fail(err, ERROR_INTERNAL, "the stored column %s is damaged", cursor->name);
    return false;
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

bool cursor_is_numeric(const Cursor *cursor)
{
    return cursor->type == COLUMN_REAL || cursor->type == COLUMN_INTEGER;
}

double cell_number(Cell cell)
{
    return cell.type == COLUMN_REAL ? cell.real : (double)cell.integer;
}

GArray *cursors_new(void)
{
    GArray *cursors = g_array_new(FALSE, FALSE, sizeof(Cursor));

    g_array_set_clear_func(cursors, (GDestroyNotify)cursor_rest);
    return cursors;
}
