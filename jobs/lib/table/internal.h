/* What the parts of the table reader share. */
#pragma once

#include "jobs/lib/table/rows.h"
#include "jobs/lib/table/table.h"

#define NO_CELL SIZE_MAX

/* The two things that a column may write either way. */
typedef enum Notation {
    NOTATION_NUMBER,
    NOTATION_DATE,
    NOTATIONS
} Notation;

/* A convention, and the row that showed it: 0 when none did. */
typedef struct Precedent {
    Convention convention;
    size_t row;
} Precedent;

typedef struct BoundColumn {
    size_t cell; /* its place in a row, or NO_CELL */
    char *header;
    const char *item; /* stands for the cell, or is NULL */
    bool required;
    bool used;
    bool is_text;   /* has been read as text */
    bool is_listed; /* among the columns to ignore */
    bool broke_rule;
    GPtrArray *sample; /* of an undeclared column's cells, once they are asked about */
    Precedent precedent[NOTATIONS];
} BoundColumn;

struct Table {
    Spec *spec;
    Error *err;
    char *pointer;
    TableLayout layout;
    Rows *rows;
    bool is_first_sheet; /* for want of a `sheet` */
    const CellRow *row;
    size_t first_row;    /* the least number that a row of data can have */
    size_t header_cells; /* a row may fill this many cells... */
    size_t named_cells;  /* ...and must have this many */
    BoundColumn *columns;
    size_t width;
    size_t count;
    size_t faults;
    size_t totals_row;        /* the latest row, if it calls itself a total */
    bool surveyed[NOTATIONS]; /* every column's precedent has been looked for */
    GPtrArray *composed;      /* text made for the current row */
    GArray *watches;          /* each rule with a column that it applies to, once they are asked for */
};

/* Reads past any title and the header, and fills in the columns. */
MUST_CHECK bool table_bind(Table *table);

/* The table_name_key() of every header that would be read. The caller unrefs the set. */
GHashTable *table_wanted_keys(const Table *table);

MUST_CHECK bool table_bind_header(Table *table, const CellRow *header);

/* There must be room for it. */
void table_add_column(Table *table, size_t cell, const char *header, bool declared, bool required);

/* Refuses the unread columns that an absent one's hint points to, or that could hold terms. */
void table_check_unread(Table *table);

/* "PolicyCount", "policy-count" and "policy_count" all give "policy count". The caller frees it. */
char *table_words_of(const char *text);

/* The current cell's readings as a date, less any that the table's date order rules out. Adds no fault. */
Readings table_peek_date(Table *table, size_t column);

/* Of the current row. */
bool table_starts_with_total(const Table *table);
