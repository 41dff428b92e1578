/* One spec's passage through a host worker, which checks it and makes its plan. */
#pragma once

#include <stdatomic.h>

#include "server/scheduler/link.h"
#include "server/scheduler/roster.h"

typedef enum Purpose {
    PREPARE_CHECK, /* makes no plan */
    PREPARE_JOB,
    PREPARE_SWEEP, /* the text is a sweep's; makes a roster, and facts of the whole */
} Purpose;

typedef struct Preparation {
    /* Given. */
    GBytes *text;
    Caller caller;
    Purpose purpose;
    uint64_t max_file_bytes;     /* 0 for any; a larger upload sets `deferred` and fails the try */
    const atomic_bool *stopping; /* abandons the work when set */

    /* Made. */
    char *spec;    /* resolved, as JSON text */
    json_t *facts; /* kind, name, priority, device, timeout_seconds, fingerprint, tables and estimate */
    BlobWriter *plan;
    GArray *files; /* the ids of the blobs that it read */
    Roster *roster;
    char *build;
    bool deferred;
} Preparation;

/* Starts a host worker in *link if there is no sound one. */
MUST_CHECK bool preparation_run(Preparation *preparation, Link **link, Store *store, const Settings *settings,
                                Error *err);

/* Frees the text and all that was made. */
void preparation_clear(Preparation *preparation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Preparation, preparation_clear)
