/* Columns that nobody reads. One may hold what an absent column's default is about to stand in for, or say
 * that a row is something that the kind does not model.
 *
 * The former are judged by a sample of their cells, which takes one more pass over the table. Do that when
 * every column that will be read has been, or is declared. The latter are judged row by row, by rules. */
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

/* Rules */

typedef enum Trigger {
    CELL_MATCHES,
    CELLS_DIFFER,
    DATE_IS_PAST,   /* or is today. With no valuation date, any date may be */
    DATE_IS_BEFORE, /* today; likewise */
    DATE_IS_FUTURE, /* likewise */
    DATE_IS_OTHER,  /* than the valuation date. This only warns */
} Trigger;

/* The patterns are regular expressions, which see a text in lower case with spaces between its words. */
struct UnreadRule {
    Trigger trigger;
    const char *header;      /* NULL for any */
    const char *cell;        /* NULL for any */
    const char *harmless;    /* cells that are passed over; may be NULL */
    const char *unless;      /* a declared column that settles any row in which it is filled; may be NULL */
    const char *beside;      /* a declared column; may be NULL */
    const char *beside_cell; /* what that must hold for the row to be judged */
    const char *label;       /* a declared column that only names the row, so is judged too; may be NULL */
    const char *advice;      /* a clause, or for a warning a sentence */
};

#define CURRENCY_HEADER "currency|ccy"
#define AS_OF_HEADER "^(as ?(of|at)( ?date)?|(valuation|val|pricing|snapshot) ?date)$"

/* Judges the current row's undeclared cells by the layout's rules. Each column is refused at most once. */
void table_apply_rules(Table *table);

/* For further rules, which hold only for some tables or rows. The caller frees the watches. */
GArray *table_watch(const Table *table, const UnreadRule *rules);
void table_apply_watches(Table *table, GArray *watches);
