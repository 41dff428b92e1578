/* A CSV file or a workbook's sheet, a row at a time, as cells of text. Most kinds want table.h, which is
 * built on this.
 *
 * Takes commas, semicolons or tabs, a "sep=" line, any line ends, and UTF-8 or UTF-16 with a byte-order
 * mark. Other bytes pass through as they are, so a legacy encoding in a column that nobody reads is harmless.
 */
#pragma once

#include "jobs/spec.h"

enum {
    MAX_ROW_CELLS = 16384,
    MAX_ROW_BYTES = 16 << 20,
    SAMPLE_ROWS = 60, /* how far a delimiter or a header is looked for */
};

typedef struct CellRow {
    size_t number; /* as a spreadsheet shows it: from 1, counting blank rows */
    size_t count;
    size_t width; /* up to the last cell that is not blank */
    char **cells; /* without surrounding spaces */
} CellRow;

typedef struct CellReader CellReader;

/* The content, converted if it is UTF-16, for a reader of another format. The caller unrefs it. */
GBytes *cells_as_utf8(GBytes *content, const char *pointer, Error *err);

/* The value is a "#/$defs/file", perhaps with a `sheet`. Faults are refused at the pointer. */
CellReader *cells_open(Spec *spec, const json_t *value, const char *pointer, Error *err);

/* A second reader of the same file, at its start. */
CellReader *cells_reopen(const CellReader *reader);

/* The next row that is not blank, valid until the next call. NULL at the end, or with a fault added. */
const CellRow *cells_next(CellReader *reader, Error *err);

/* The same for a format that splits its own lines: the row has one cell, the whole line, which may be blank.
 */
const CellRow *cells_next_line(CellReader *reader, Error *err);

char cells_delimiter(const CellReader *reader);

/* Whether they are a workbook's, whose rows end at their last value. */
bool cells_are_of_sheet(const CellReader *reader);

/* When the first sheet was taken for want of a name, the name of the one after it. Otherwise NULL. */
const char *cells_next_sheet(const CellReader *reader);

/* False when no cell can have the character, because it is the delimiter and nothing is quoted. */
bool cells_may_hold(const CellReader *reader, char c);

/* Removes spaces, no-break ones too, from both ends, in place. Returns the new start. */
char *cell_trim(char *text);

/* Such as #N/A or #DIV/0!. */
bool cell_is_failed_formula(const char *cell);

void cells_free(CellReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CellReader, cells_free)
