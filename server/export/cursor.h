/* Reads one column of a stored series, holding one chunk of it at a time. */
#pragma once

#include "base/column.h"
#include "server/store/results.h"

typedef struct Cursor {
    Store *store;
    int64_t series;
    size_t place;
    const char *name;
    ColumnType type;
    Chunk chunk;
    Cell *cells;
} Cursor;

/* A text in the cell lasts until the cursor next moves. */
MUST_CHECK bool cursor_read(Cursor *cursor, int64_t row, Cell *cell, Error *err);

/* Lets go of the chunk. The cursor may be used again. */
void cursor_rest(Cursor *cursor);

bool cursor_is_numeric(const Cursor *cursor);

/* Of a numeric cell that is not missing. */
double cell_number(Cell cell);

/* An array of Cursor that rests them when it is freed. */
GArray *cursors_new(void);
