/* Finding a job or a sweep by the start of its id. */
#pragma once

#include "server/store/jobs.h"

/* The whole id of the one job or sweep of the caller's that begins with the prefix; the prefix itself when
 * there is none. NULL when there are several. The caller frees it. */
char *store_complete_id(Store *store, const Caller *caller, const char *prefix, Error *err);
