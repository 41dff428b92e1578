/* Single values as JSON and CSV text. */
#pragma once

#include <jansson.h>

#include "base/column.h"

void cell_write_json(GString *out, Cell cell);

/* Null is an empty field. */
void cell_write_csv(GString *out, Cell cell);

/* Text that a spreadsheet would run as a formula gets a leading apostrophe, which keeps it text. */
void csv_write_text(GString *out, const char *text);

/* A line of the record's members that have the names; with no record, of the names themselves. */
void csv_write_row(GString *out, const json_t *names, const json_t *record);

/* Ends the row that began at `start`. A lone blank is quoted, since readers skip an empty line. */
void csv_end_row(GString *out, size_t start);
