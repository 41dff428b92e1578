/* How large the store is, and making it smaller. */
#pragma once

#include "server/store/jobs.h"

typedef struct StoreRoom {
    int64_t used_bytes;
    int64_t free_bytes; /* on its disk */
} StoreRoom;

MUST_CHECK bool store_measure(Store *store, StoreRoom *room, Error *err);

typedef struct Removal {
    const char *what; /* "file", "job" or "sweep"; NULL when nothing was old enough */
    char id[sizeof(Digest)];
} Removal;

/* Removes one thing from before a time, in milliseconds since 1970: the oldest upload that no job names, or
 * else the job that ended first. A sweep goes whole, and only when all its jobs ended before then. */
MUST_CHECK bool store_remove_oldest(Store *store, int64_t before, Removal *removal, Error *err);
