/* A finished job's result as files, or as one JSON document. */
#pragma once

#include <stdio.h>

#include "server/store/store.h"

typedef struct Finished {
    Store *store;
    const Caller *caller;
    const char *id;
    const json_t *result;
} Finished;

/* Makes the folder, so that a bad one is found before the job runs. */
MUST_CHECK bool output_make_folder(const char *folder, Error *err);

/* summary.json, a CSV for each series, and the artifacts. */
MUST_CHECK bool output_write_folder(const Finished *job, const char *folder, Error *err);

/* {"summary", "series": {NAME: {COLUMN: [values]}}} */
MUST_CHECK bool output_write_json(const Finished *job, FILE *out, Error *err);
