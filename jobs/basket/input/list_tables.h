/* A file of assets or of instruments, as the rows that a spec could have had. */
#pragma once

#include "jobs/basket/input/lists.h"

/* Opens the list's table, and notes its rows. Gives an array of objects, with a field for each cell that is
 * not blank and dates as YYYY-MM-DD; or NULL, with faults. */
json_t *list_table_read(Spec *spec, List *list, guint32 today, Arrays *plan, Error *err);

/* The column whose name is the longest that begins the text, or TABLE_WHOLE_ROW. With no column `asset`, that
 * field comes from `underlying`. */
size_t list_table_column(const List *list, const char *text);
