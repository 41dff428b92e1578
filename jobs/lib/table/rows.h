/* The rows of a file or of an inline array, behind one interface. */
#pragma once

#include "jobs/lib/table/cells.h"

typedef struct Rows Rows;

/* An inline array's first row, numbered 0, is its header: every key that any object has. */
Rows *rows_open(Spec *spec, const json_t *value, const char *pointer, Error *err);

/* A second reader of the same rows, at their start. */
Rows *rows_reopen(const Rows *rows);

/* As cells_next(), except that an inline object with no members is a row. */
const CellRow *rows_next(Rows *rows, Error *err);

bool rows_are_inline(const Rows *rows);
bool rows_are_of_sheet(const Rows *rows);

/* As cells_next_sheet(). */
const char *rows_next_sheet(const Rows *rows);

/* False for inline rows, and for a file of commas with no quotes. */
bool rows_may_have_decimal_commas(const Rows *rows);

/* A comma for inline rows. */
char rows_delimiter(const Rows *rows);

void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)
