/* Columns that nobody reads. One may hold what an absent column's default is about to stand in for.
 *
 * They are judged by a sample of their cells, which takes one more pass over the table. Call these when every
 * column that will be read has been, or is declared. */
#pragma once

#include "jobs/lib/table/table.h"

/* Whether a cell, which is neither blank nor 0, could be of some kind. */
typedef bool (*CellTest)(const char *cell, const void *context);

bool cell_is_anything(const char *cell, const void *context);

/* Whether the column is unread, has some such cells, and nine in ten of them pass. */
bool table_unread_holds(Table *table, size_t column, CellTest test, const void *context);

/* Whether the user has asked for the column to be left unread. */
bool table_ignores(const Table *table, size_t column);

typedef enum Absence {
    ABSENCE_PLAIN,   /* no unread column could be it; or it is not absent */
    ABSENCE_SETTLED, /* one could, but is ignored */
    ABSENCE_REFUSED,
} Absence;

/* Refuses each unread column whose cells could be the absent one's, naming both. */
Absence table_check_absence(Table *table, size_t absent, CellTest test, const void *context);
