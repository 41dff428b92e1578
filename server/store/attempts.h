/* Jobs as the scheduler runs them. An attempt lasts from store_begin() to store_settle().
 *
 * Between those, a write fails with ERROR_STOPPED if the job was cancelled meanwhile. */
#pragma once

#include "server/store/jobs.h"

/* Sums over all of a job's attempts. */
typedef struct Tally {
    double progress;
    double run_seconds;
    double kernel_seconds;
    uint64_t programs_built;
    uint64_t buffers_allocated;
    uint64_t bytes_uploaded;
    uint64_t shards;
    uint64_t retries;
    uint64_t strikes;
    uint64_t result_bytes; /* of this attempt alone */
    json_t *devices;
} Tally;

typedef struct Job {
    int64_t number;
    JobId id;
    char *kind;
    char *plan_build;
    int64_t attempt;
    double timeout_seconds; /* 0 for none */
    Blob plan;
    Blob checkpoint; /* id 0 when there is none */
    Tally tally;
} Job;

void job_clear(Job *job);

typedef struct LogEntry {
    int64_t time;
    char *json;
} LogEntry;

/* Rows of a series: for each column, a chunk. */
typedef struct Chunks {
    char *series;
    char *columns; /* JSON: [{"name", "type"}]; may be NULL after the first of a series */
    int64_t rows;
    GPtrArray *data; /* of GBytes */
} Chunks;

/* What an attempt has made since it last wrote. */
typedef struct Output {
    GArray *log;    /* of LogEntry */
    GArray *chunks; /* of Chunks */
    char *summary;  /* JSON, or NULL */
    size_t bytes;
} Output;

/* Returns the jobs that a dead daemon left running to the queue, and gives a Ticket for all that wait. */
GArray *store_recover(Store *store, Error *err);

/* Moves a queued job to running. What it saved under another pin is dropped. Clear `job` afterwards. */
MUST_CHECK bool store_begin(Store *store, const Ticket *ticket, const char *pin, const json_t *provenance,
                            Job *job, Error *err);

/* Swaps in a plan made by another build. */
MUST_CHECK bool store_replace_plan(Store *store, Job *job, BlobWriter *plan, const char *build,
                                   const Estimate *estimate, Error *err);

/* Writes the output and the job's tally. */
MUST_CHECK bool store_record(Store *store, const Job *job, const Output *output, Error *err);

MUST_CHECK bool store_add_artifact(Store *store, const Job *job, const char *name, BlobWriter *content,
                                   Error *err);
MUST_CHECK bool store_save_checkpoint(Store *store, const Job *job, BlobWriter *checkpoint, Error *err);

/* Writes the last output and moves the job to "succeeded", "failed" (with the failure) or back to
 * "queued". A cancelled job keeps its state. */
MUST_CHECK bool store_settle(Store *store, const Job *job, const Output *output, const char *state,
                             const Error *failure, Error *err);
