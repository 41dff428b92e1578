/* How large the store is, and making it smaller. */
#pragma once

#include "server/store/jobs.h"

typedef struct StoreRoom {
    int64_t used_bytes;
    int64_t free_bytes; /* on its disk */
} StoreRoom;

MUST_CHECK bool store_measure(Store *store, StoreRoom *room, Error *err);

/* What retention judges the store by. It leaves out trash, unfinished uploads and the work of jobs that have
 * not ended: all that may go by itself, so nobody is to lose anything for it. */
MUST_CHECK bool store_measure_kept(Store *store, int64_t *bytes, Error *err);

/* Gives the room of what was deleted back to the disk, for a second at most. True if there is more to do;
 * false when there is not, or on an error. */
bool store_empty_trash(Store *store, Error *err);

/* About how much an owner has stored. */
typedef struct Holding {
    const char *owner; /* interned */
    int64_t bytes;
    int64_t old_bytes; /* what store_remove_oldest() could take */
} Holding;

/* Every owner's Holding. Times are in milliseconds since 1970. */
GArray *store_holdings(Store *store, int64_t before, Error *err);

typedef struct Removal {
    const char *what; /* "file", "job" or "sweep"; NULL when nothing was old enough */
    char id[sizeof(Digest)];
    int64_t bytes;
} Removal;

/* Removes one thing from before a time: the owner's oldest upload that no job names, or else its job that
 * ended first. A sweep goes whole, and only when all its jobs ended before then. NULL is any owner. */
MUST_CHECK bool store_remove_oldest(Store *store, const char *owner, int64_t before, Removal *removal,
                                    Error *err);
