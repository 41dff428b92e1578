/* The kinds as data: their schemas and examples. Runs no kind's code, so the daemon may use it.
 * Safe from any thread. What it returns is shared, and lasts as long as the process. */
#pragma once

#include <jansson.h>

/* The envelope's schema, whose `kind` lists every kind. */
const json_t *catalog_job_schema(void);

const json_t *catalog_sweep_schema(void);

/* Each kind's name and its schema, with the definitions of schema/definitions.json added. */
const json_t *catalog_kind_schemas(void);

/* NULL when there is no such kind, or the name is NULL. */
const json_t *catalog_kind_schema(const char *kind);

/* Each example's name, "KIND/NAME", and its spec, with the files that it names written into it. */
const json_t *catalog_examples(void);

/* The same for the checks of jobs/lib/selftest/selftest.h, and for the jobs that `throng selftest --bench`
 * times, which have only "about" and "spec". */
const json_t *catalog_checks(void);
const json_t *catalog_speed_rows(void);
