/* A column of a result series, and the chunk that it is stored as.
 *
 * A chunk is a stored format. It holds a byte a row, 1 where the row has a value and 0 where it is null,
 * and then every row's value: a little-endian double or int64, a byte for a flag, or a text and its NUL. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum ColumnType {
    COLUMN_REAL,    /* double */
    COLUMN_INTEGER, /* int64_t */
    COLUMN_FLAG,    /* bool */
    COLUMN_TEXT,    /* const char *, in UTF-8; NULL is null */
} ColumnType;

typedef struct Column {
    const char *name;
    ColumnType type;
    const void *values;
    const bool *missing; /* true where a row is null; NULL when none is */
} Column;

typedef struct Cell {
    bool missing;
    ColumnType type;
    union {
        double real;
        int64_t integer;
        bool flag;
        const char *text;
    };
} Cell;

const char *column_type_name(ColumnType type);
bool column_type_parse(const char *name, ColumnType *type);

/* Appends `rows` rows from `first` to the two parts of a chunk. */
void chunk_append(GByteArray *present, GByteArray *values, const Column *column, size_t first, size_t rows);

/* Fills `rows` cells, whose texts point into the chunk. False when the bytes are not such a chunk. */
bool chunk_decode(const uint8_t *chunk, size_t size, ColumnType type, size_t rows, Cell *cells);
