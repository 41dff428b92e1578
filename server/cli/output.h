/* A job's result as files, or as one JSON document. */
#pragma once

#include "server/cli/source.h"

typedef struct Finished {
    Source *source;
    const char *id;
    const json_t *result;
} Finished;

MUST_CHECK bool output_make_folder(const char *folder, Error *err);

/* summary.json, a CSV for each series, and the artifacts. */
MUST_CHECK bool output_write_folder(const Finished *job, const char *folder, Error *err);

/* {"summary", "series": {NAME: {COLUMN: [values]}}} */
MUST_CHECK bool output_write_json(const Finished *job, FILE *out, Error *err);

/* sweep.csv, and for each job of the table that succeeded, a folder named by its row's number from 1. */
MUST_CHECK bool output_write_sweep(Source *source, const json_t *table, const SweepQuery *query,
                                   const char *folder, Error *err);
