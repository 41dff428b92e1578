/* Jobs as their owners see them: submitted, read, listed, cancelled and deleted. */
#pragma once

#include "jobs/kind.h"
#include "server/store/blobs.h"

/* A sweep's id has this form too. */
typedef struct JobId {
    char text[sizeof "0123456789abcdef0123"];
} JobId;

/* What the scheduler knows of a job that waits. */
typedef struct Ticket {
    int64_t number;
    JobId id;
    const char *owner; /* interned */
    const char *kind;  /* interned */
    int priority;
    bool by_admin;   /* then its priority counts against other owners' jobs too */
    char device[16]; /* the spec's choice */
    bool in_sweep;
    bool has_timeout;
    Estimate estimate;
    const char *pin; /* interned; NULL until it has begun */
    GBytes *plan;    /* when it was not worth storing; else NULL */
    bool runs_alone; /* it ran out of memory beside another job */
} Ticket;

/* A prepared spec. */
typedef struct Submission {
    const char *idempotency_key; /* may be NULL */
    const char *spec;
    const char *sweep;   /* its id, or NULL */
    const json_t *facts; /* kind, name, timeout_seconds, fingerprint, tables and, in a sweep, point */
    const char *build;
    BlobWriter *plan;    /* may be NULL */
    const GArray *files; /* the ids, as int64_t, of the blobs that it names */
} Submission;

/* Stores the job, and fills the ticket's number and id. If the owner has used
 * the key, gives that job instead, and *is_new is false. Only then may `has_room` be false. */
MUST_CHECK bool store_submit(Store *store, const Submission *submission, bool has_room, Ticket *ticket,
                             bool *is_new, Error *err);

/* The job as the API shows it, without its spec. */
json_t *store_job(Store *store, const Caller *caller, const char *id, Error *err);
bool job_has_ended(const json_t *job);

/* The resolved spec as JSON text, which the caller frees. */
char *store_spec(Store *store, const Caller *caller, const char *id, Error *err);

typedef struct WholeJob {
    json_t *job;
    char *spec;
} WholeJob;

void whole_job_clear(WholeJob *whole);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WholeJob, whole_job_clear)

/* The job and its spec at one moment. With `only_if_ended`, a job that has not ended leaves `whole` as it
 * was. */
MUST_CHECK bool store_whole_job(Store *store, const Caller *caller, const char *id, bool only_if_ended,
                                WholeJob *whole, Error *err);

/* Each state and the number of the caller's jobs in it. */
json_t *store_count_jobs(Store *store, const Caller *caller, Error *err);

/* Ends the job, unless it has ended. */
MUST_CHECK bool store_cancel(Store *store, const Caller *caller, const char *id, Error *err);

MUST_CHECK bool store_delete_job(Store *store, const Caller *caller, const char *id, Error *err);
