/* The data folder: one SQLite file that holds jobs, logs, results and uploads.
 *
 * Every function of this folder is one transaction, and is safe from any thread. None waits for the disk:
 * whoever reports on the store takes a mark after reading it, and waits until that is synced. */
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef struct Store Store;

/* Who asks. What belongs to another owner does not exist for them, unless they are an admin. */
typedef struct Caller {
    const char *owner;
    bool is_admin;
} Caller;

/* Makes the folder if need be, locks it against other daemons, and migrates it. A store that is not
 * `durable` is never synced to disk. */
Store *store_open(const char *folder, bool durable, Error *err);
void store_close(Store *store);

/* Deletes the folder of a closed store. */
void store_remove(const char *folder);

typedef enum News {
    NEWS_PROGRESS, /* a job has begun, or its log has grown */
    NEWS_END       /* a job or a sweep may have ended */
} News;

/* Called with the id of the job or sweep, on the thread that made the change. */
typedef void (*StoreListener)(void *context, const char *id, News news);
void store_listen(Store *store, StoreListener listener, void *context);

/* Of a durable store: a mark stands for every submission, upload, saved state, ending and deletion so far.
 * Taking one starts its sync. The listener hears of progress on STORE_SYNC_TOPIC after each sync. */
#define STORE_SYNC_TOPIC "sync"
uint64_t store_mark(Store *store);
bool store_is_synced(Store *store, uint64_t mark);

/* Fails, saying why, while the disk is full or the store's file has been removed. */
MUST_CHECK bool store_check_writable(Store *store, Error *err);

/* Copies the log into the file, where pages have checksums, without holding up a reader or writer. Then takes
 * back the disk's reserve, if that was spent. */
void store_checkpoint(Store *store);
