/* A table in a spec, inline or a file, read a row at a time. docs/reference/tables.md says what it accepts.
 *
 *     enum { AGE, RATE };
 *     static const TableColumn columns[] = {{.name = "age", .required = true}, {.name = "rate"}};
 *     const TableLayout layout = {.columns = columns, .count = G_N_ELEMENTS(columns), .max_rows = 131};
 *
 *     g_autoptr(Table) table = table_open(spec, value, "/params/rates", &layout, err);
 *     if (!table)
 *         return false;
 *     while (table_next(table)) {
 *         int64_t age = 0;
 *         double rate = 0.05;
 *         table_integer(table, AGE, 0, 130, &age);
 *         table_number_in(table, RATE, 0, 1, &rate);
 *     }
 *     return table_finish(table);
 *
 * Every fault goes to the Error given to table_open(), with its row and column, and reading goes on so that
 * one answer names many. A column is known by its place in the layout. The table's other columns follow the
 * declared ones, in the table's order; those that are never read are reported as ignored. */
#pragma once

#include "base/arrays.h"
#include "jobs/lib/table/reading.h"
#include "jobs/spec.h"

typedef struct TableColumn {
    const char *name;
    bool required;      /* the column must be there, with no cell blank */
    const char *header; /* the user's own name for it, which must then be there; usually NULL */
    bool has_stand_in;  /* other columns may take its place, so it is never reported as defaulted */
    bool may_share;     /* its own name is read even when the user has given it to another column */

    /* Other headers that plainly mean it, with a final NULL. They count only when its own name is not there.
     */
    const char *const *aliases;

    /* Words that only suggest it, as a regular expression in lower case. When it is absent, an unread column
     * of numbers, dates or flags whose header has one is refused. */
    const char *hint;

    const char *unit_setting; /* the field that gives its unit; usually NULL */
} TableColumn;

typedef struct UnreadRule UnreadRule; /* see unread.h */

typedef struct TableLayout {
    const TableColumn *columns; /* must outlive the table */
    size_t count;
    size_t max_rows;
    bool may_be_empty;
    bool headerless;          /* a file of numbers only; declares no columns, and gets them named 1, 2, ... */
    const char *date_order;   /* "dmy", "mdy", or NULL to let the dates settle it */
    const char *date_setting; /* the field that gives date_order, to suggest when they do not; may be NULL */
    bool judges_totals;       /* the kind does, so a last row that calls itself a total is not refused */

    /* The table is written for the job, as its plans are, so a column that is not read is likelier to be a
     * term under another name than data of no use. One of small numbers or flags is refused, and hints hold
     * for text too. Needs an `ignore_setting`. */
    bool holds_terms;
    bool has_large_terms; /* such as prices, so that a column of any numbers is refused */

    /* The user's list of headers that no check is to look at, or true for all that are unread; and its field.
     * Both may be NULL. */
    const json_t *ignored;
    const char *ignore_setting;
    bool may_ignore_ours; /* a listed header is not read even if it is a declared name or an alias */

    /* For table_apply_rules(); all may be left out. */
    const UnreadRule *rules; /* the last has no advice */
    Date today;              /* its year is 0 when there is no valuation date */
    Arrays *plan;            /* takes the warnings */
} TableLayout;

typedef struct Table Table;

/* The value is a "#/$defs/table". NULL, with faults, when its header does not fit the layout. */
Table *table_open(Spec *spec, const json_t *value, const char *pointer, const TableLayout *layout,
                  Error *err);

/* Moves to the next row. False at the end, past max_rows, or when the Error is full. */
bool table_next(Table *table);

/* Adds the table to the spec's report. False if any fault was found in it. Call once, after the last row. */
MUST_CHECK bool table_finish(Table *table);

void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Columns */

/* The declared columns and the others together. */
size_t table_width(const Table *table);

bool table_has(const Table *table, size_t column);

/* The header as the table spells it, which may be empty; for a column that is absent, its declared name. */
const char *table_header(const Table *table, size_t column);

/* Whether the header is a number, as in a matrix. Adds no fault when it is not. */
bool table_header_number(Table *table, size_t column, double *value);

/* A name as headers are compared: without case, spaces, hyphens or underscores. The caller frees it. */
char *table_name_key(const char *name);

/* The current row
 *
 * Each reader returns false after adding a fault. A blank cell, or an absent column, leaves *value as it
 * is, so set the default first. */

/* The row's number as faults give it: a spreadsheet's row for a file, from 1 for inline rows. */
size_t table_row(const Table *table);

/* The cell as it stands, "" when blank or absent; perhaps not UTF-8. Does not count as reading the column. */
const char *table_peek(const Table *table, size_t column);
bool table_has_percent_sign(const Table *table, size_t column);

/* For a cell of several values: the readers see that one of them in its place, until this is given NULL. */
void table_focus(Table *table, size_t column, const char *item);

bool table_blank(const Table *table, size_t column);

/* The cell by which the row calls itself a total, such as "Subtotal" or "East Total"; or NULL. */
const char *table_total_label(const Table *table, size_t label_column);

/* UTF-8 in composed form, valid until the next row. */
bool table_text(Table *table, size_t column, const char **value);

bool table_number(Table *table, size_t column, double *value);
bool table_number_in(Table *table, size_t column, double min, double max, double *value);
bool table_integer(Table *table, size_t column, int64_t min, int64_t max, int64_t *value);

/* true/false, yes/no, Y/N or 1/0. */
bool table_flag(Table *table, size_t column, bool *value);

/* The place of the cell among `choices`, which has a final NULL. Case does not matter. */
bool table_choice(Table *table, size_t column, const char *const *choices, int *value);

bool table_date(Table *table, size_t column, Date *value);

/* Faults of the kind's own. Both return false. */

#define TABLE_WHOLE_ROW SIZE_MAX /* as the column */

bool table_refuse(Table *table, size_t column, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* For a row that has gone by, given by its table_row(), or for none with 0. */
bool table_refuse_at(Table *table, size_t row, size_t column, const char *format, ...) G_GNUC_PRINTF(4, 5);
