/* Waiting for a job or a sweep, and showing its result as the flags ask. */
#pragma once

#include <stdatomic.h>

#include "server/cli/source.h"
#include "server/cli/spec_file.h"

/* --out, --json, --csv and --columns. */
extern const GOptionEntry present_flags[];

/* Set, perhaps by a signal, to end a wait. */
extern atomic_bool interrupted;

/* Finds what is wrong with the flags, before any job runs. */
MUST_CHECK bool present_check_flags(bool is_sweep, Error *err);

/* Refuses a spec that names, by path, one of the results that --out would remove. */
MUST_CHECK bool present_check_inputs(const SpecFile *file, Error *err);

/* Whether any of the flags was given. */
bool present_is_asked_for(void);

/* Where remarks go: not to standard output when a program is to read that. */
FILE *present_aside(void);

/* Waits for its end, with a progress bar on a terminal. The earlier results under --out are removed first, so
 * that they cannot pass for those of a job that fails or is killed. */
MUST_CHECK bool await_end(Source *source, const char *id, bool is_sweep, Error *err);

/* Fails unless the job, or every job of the sweep, succeeded. A sweep's table is shown either way. */
MUST_CHECK bool present(Source *source, const char *id, bool is_sweep, Error *err);

/* Fails, saying why, unless the job succeeded. */
MUST_CHECK bool require_success(const json_t *job, Error *err);
