/* Jobs on a test's daemon. */
#pragma once

#include "tests/support/daemon.h"

/* Queues the spec, and gives the job's id. */
const char *submit(Daemon *daemon, const json_t *spec);

/* The job, once it has ended. */
json_t *await_end(Daemon *daemon, const char *id);

/* The job, once it is running and has come further than `progress`, which may be negative. */
json_t *await_progress(Daemon *daemon, const char *id, double progress);

/* Waits for the job, which must succeed. Gives {"job", "summary", "series": {NAME: {COLUMN: [values]}},
 * "artifacts", "log": [entries]}. */
json_t *outcome_of(Daemon *daemon, const char *id);

/* Both at once. */
json_t *run_job(Daemon *daemon, const json_t *spec);

/* The summary and series alone, which are what must not vary from run to run. */
json_t *result_in(const json_t *outcome);

/* The spec must be refused with a fault at the pointer whose detail has the words. Gives that fault. */
json_t *assert_refused(Daemon *daemon, const json_t *spec, const char *pointer, const char *words);

/* The job must be accepted, and then fail with the words in its error. Gives the job. */
json_t *assert_job_fails(Daemon *daemon, const json_t *spec, const char *words);

/* Uploads the bytes, and gives {"file": ID}. */
json_t *upload(Daemon *daemon, const void *bytes, size_t size);

/* A built-in example, such as "economy/paper", with its files written into it. */
json_t *example(const char *name);

/* Runs the job on Oclgrind, as a GPU would run it, and fails the test on any race, overrun or bad call.
 * Oclgrind is an interpreter, so keep the job tiny. Gives its outcome. The test is skipped under the
 * sanitizers and THRONG_LANES. */
json_t *run_under_oclgrind(const json_t *spec);
