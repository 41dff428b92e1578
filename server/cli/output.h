/* A job's result as files, or as one JSON document. folder.h says what a save replaces. */
#pragma once

#include "server/cli/source.h"

typedef struct Finished {
    Source *source;
    const char *id;
    const json_t *result;
} Finished;

#define SUMMARY_FILE "summary.json"
#define SWEEP_FILE "sweep.csv"

/* summary.json, a CSV for each series, and the artifacts. */
MUST_CHECK bool output_save_job(const Finished *job, const char *folder, Error *err);

/* {"summary", "series": {NAME: {COLUMN: [values]}}} */
MUST_CHECK bool output_write_json(const Finished *job, FILE *out, Error *err);

/* sweep.csv, and for each job of the table that succeeded, a folder named by its row's number from 1. */
MUST_CHECK bool output_save_sweep(Source *source, const json_t *table, const SweepQuery *query,
                                  const char *folder, Error *err);
