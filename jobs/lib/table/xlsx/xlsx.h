/* Excel workbooks. A sheet is turned into the CSV that holds its stored values, and is read as that. */
#pragma once

#include "base/error.h"

/* Whether the content starts as a zip archive does. */
bool xlsx_is_archive(GBytes *content);

/* The sheet of that name, in any case, or with NULL the first that is not hidden. Dates come as YYYY-MM-DD
 * and percentages with their sign. Rows may be short. NULL, with a fault at the pointer.
 *
 * With no name given, *next_sheet becomes that of the next sheet in view, if any. The caller frees it. */
GBytes *xlsx_as_csv(GBytes *content, const char *sheet, char **next_sheet, const char *pointer, Error *err);
