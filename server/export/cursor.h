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

/* The rows, as ascending int64_t, to plot of `count` from `first`: the first, the last, and the lowest and
 * highest of each numeric column in each of some equal stretches. They number at most `points`, unless the
 * extremes of the whole are more than that. */
GArray *cursors_thin(Cursor *cursors, size_t columns, int64_t first, int64_t count, int64_t points,
                     Error *err);
