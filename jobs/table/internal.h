/* What the parts of the table reader share. */
#pragma once

#include "jobs/table/rows.h"
#include "jobs/table/table.h"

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
    bool required;
    bool used;
    bool is_text; /* has been read as text */
    Precedent precedent[NOTATIONS];
} BoundColumn;

struct Table {
    Spec *spec;
    Error *err;
    char *pointer;
    TableLayout layout;
    Rows *rows;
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
};

/* Reads past any title and the header, and fills in the columns. */
MUST_CHECK bool table_bind(Table *table);
