/* Cells merged down a column, as pandas writes a repeated label and people write a plan's name beside its
 * rows. The value is stored in the top cell alone, and stands for every row. */
#pragma once

#include <glib.h>

/* Rows and columns count from 1. */
typedef struct Merge {
    long last_row;
    size_t start; /* of its value in the sheet's CSV, once that has been written */
    size_t length;
} Merge;

typedef struct Merges Merges;

Merges *merges_new(void);

/* A range of one row is of no interest, and is dropped. */
void merges_add(Merges *merges, long column, long first_row, long last_row);

/* The last column that has a merge, or 0. */
long merges_last_column(const Merges *merges);

/* Says that a cell's value was written to that part of the CSV. Cells must come in the sheet's order. */
void merges_note_value(Merges *merges, long column, long row, size_t start, size_t length);

/* The merge that gives the cell a value from a row above, or NULL. */
const Merge *merges_covering(const Merges *merges, long column, long row);

/* Forgets the values, for another pass. */
void merges_rewind(Merges *merges);

void merges_free(Merges *merges);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merges, merges_free)
