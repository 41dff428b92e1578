/* The rows of a stored series that a reader has picked, found by scanning so that no list of them is kept. */
#pragma once

#include "server/export/cursor.h"

typedef struct Selection {
    Store *store;
    char *name;
    Series series;
    json_t *where;  /* a value for each tested column, in their order */
    GArray *tested; /* of Cursor */
} Selection;

/* `where` is NULL for every row, or JSON text: the value that each of some columns must have. The selection
 * must be cleared even if this fails. */
MUST_CHECK bool selection_open(Selection *selection, Store *store, const Caller *caller, const char *id,
                               const char *name, const char *where, Error *err);
void selection_clear(Selection *selection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, selection_clear)

/* A cursor on a column, by its place or its name. The caller rests it. */
Cursor selection_cursor(const Selection *selection, size_t place);
MUST_CHECK bool selection_find(const Selection *selection, const char *column, Cursor *cursor, Error *err);

/* Moves *row on to the first picked row that is not before it, or to the series' end. */
MUST_CHECK bool selection_seek(Selection *selection, int64_t *row, Error *err);

/* `count` picked rows, the first of which is the series' row `first`. */
typedef struct Window {
    int64_t first;
    int64_t count;
} Window;

/* At most `limit` of the picked rows, leaving out the first `offset`. */
MUST_CHECK bool selection_window(Selection *selection, int64_t offset, int64_t limit, Window *window,
                                 Error *err);
