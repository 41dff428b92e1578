/* Sweeps: jobs that were queued together, and are read as one table. A sweep goes with its last job. */
#pragma once

#include "server/store/jobs.h"

typedef struct SweepSubmission {
    const char *owner;
    const char *idempotency_key; /* may be NULL */
    const json_t *facts;         /* kind, name and fingerprint */
    GArray *tickets;             /* one for each job */

    /* Describes one of the jobs. What it gives need last only until the next call. */
    bool (*describe)(void *context, size_t index, Submission *job, Error *err);
    void *context;
} SweepSubmission;

/* As store_submit(), for all of the jobs or none. */
MUST_CHECK bool store_submit_sweep(Store *store, const SweepSubmission *sweep, bool has_room, JobId *id,
                                   bool *is_new, Error *err);

/* {"id", "kind", "name", "owner", "created_at", "size", "states", "done"} */
json_t *store_sweep(Store *store, const Caller *caller, const char *id, Error *err);

typedef struct SweepJob {
    int64_t number;
    JobId id;
    const char *state; /* interned */
} SweepJob;

/* The sweep's jobs in order, as SweepJob. */
GArray *store_sweep_jobs(Store *store, const Caller *caller, const char *id, Error *err);

/* {"point", "summary", "error"}: the last two are null unless the job was in the state that has them. */
json_t *store_sweep_row(Store *store, const SweepJob *job, Error *err);

/* Ends the sweep's unfinished jobs, and gives them as SweepJob. */
GArray *store_cancel_sweep(Store *store, const Caller *caller, const char *id, Error *err);

/* Deletes its jobs too, all of which must have ended. */
MUST_CHECK bool store_delete_sweep(Store *store, const Caller *caller, const char *id, Error *err);
