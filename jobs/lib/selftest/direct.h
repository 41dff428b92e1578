/* A whole job in this process, with no daemon, store or worker. */
#pragma once

#include "jobs/kind.h"

typedef struct DirectRun {
    Device *device;
    Sink *watcher;     /* gets heartbeats, and may stop the job; may be NULL */
    bool keeps_series; /* else the result has only its summary */
    DeviceStats costs; /* which each run adds to */
} DirectRun;

/* Gives {"summary", "series": {NAME: {COLUMN: [values]}}}. The spec may name no upload. */
json_t *direct_run(DirectRun *run, const json_t *spec, Error *err);
