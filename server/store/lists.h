/* Lists of jobs, sweeps and uploads, newest first, a page at a time. Each is {NAME: [items], "next"}. */
#pragma once

#include "server/store/store.h"

typedef struct Listing {
    const char *owner;  /* NULL for all that the caller may see */
    const char *cursor; /* the "next" of the page before, or NULL */
    int64_t limit;

    /* Of jobs; NULL for any. */
    const char *state;
    const char *kind;
    const char *sweep;
    const char *search; /* part of its name or its sweep's, in any case; or the start of either's id */

    /* Unless NULL, a sweep's jobs give way to the newest of them, which has the sweep as "folded". */
    const char *fold;
} Listing;

json_t *store_list_jobs(Store *store, const Caller *caller, const Listing *listing, Error *err);
json_t *store_list_sweeps(Store *store, const Caller *caller, const Listing *listing, Error *err);
json_t *store_list_files(Store *store, const Caller *caller, const Listing *listing, Error *err);
