/* A driver's compiler can be wrong, so a device must give known answers before its results count.
 *
 * A check is a small job with its answers, in jobs/KIND/selftest/NAME.json:
 *
 *   about     what it shows, and where its answers come from
 *   when      kernels, and defines such as "SINGLE 1" or "ASSETS > 16". The check is due after a job that
 *             used them all or, with none, before a kind's first job. So a job waits for few programs
 *             beside its own
 *   spec      the job; {"path": NAME} is a file beside it
 *   answers   for each pointer into {"summary", "series"}, [value, tolerance]
 *
 * Verdicts are kept in the user's cache folder, under the device's model, driver and shape, and this build.
 */
#pragma once

#include "jobs/lib/selftest/direct.h"

typedef struct Selftest Selftest;

/* `run` must outlast it, and is given every check. */
Selftest *selftest_new(DirectRun *run, const char *build);
void selftest_free(Selftest *selftest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selftest, selftest_free)

/* Runs a check of catalog_checks(), whatever its last verdict, and keeps the new one. A wrong answer is an
 * ERROR_UNFIT. Any other failure, such as a stop, leaves no verdict. */
MUST_CHECK bool selftest_run(Selftest *selftest, const char *name, Error *err);

/* The names of the kind's checks that have not passed and are due, by what the device's present task has
 * used. One that has failed is always due. The caller unrefs the list. */
GPtrArray *selftest_due(const Selftest *selftest, const char *kind);

/* Runs those of them that have no verdict, between two tasks. Fails if any has failed, now or before. */
MUST_CHECK bool selftest_pass(Selftest *selftest, const GPtrArray *due, Error *err);
