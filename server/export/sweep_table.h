/* A sweep as a table: a row for each job, with its id, varied values, state, error and summary, whose nested
 * fields become dotted names. If any row has warnings, they are one column, whatever else is picked.
 *
 * Only the columns' names are held; rows are read as they are asked for. */
#pragma once

#include "server/store/sweeps.h"

typedef struct SweepQuery {
    bool as_csv;
    const char *columns; /* the summary's fields to keep, between commas; NULL for all */
    int64_t offset;
    int64_t limit;
} SweepQuery;

typedef struct SweepTable {
    Store *store;
    GArray *jobs;    /* of SweepJob, in the states that they had when the table was opened */
    GStrv picked;    /* NULL for all */
    json_t *columns; /* their names */
} SweepTable;

/* Clear the table afterwards, whether or not this succeeds. */
MUST_CHECK bool sweep_table_open(SweepTable *table, Store *store, const Caller *caller, const char *id,
                                 const SweepQuery *query, Error *err);
void sweep_table_clear(SweepTable *table);

/* A row's cells by the names of their columns. It may lack some. */
json_t *sweep_table_row(const SweepTable *table, size_t row, Error *err);
