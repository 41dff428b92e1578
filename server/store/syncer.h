/* Brings commits to disk on a thread of its own, so that a writer never waits for the disk and one sync
 * serves every commit before it. Safe from any thread.
 *
 * A sync that fails ends the process. The kernel may have dropped the pages, so a second try would prove
 * nothing, and the next start recovers what is really there. */
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef struct Syncer Syncer;

/* `path` is SQLite's write-ahead log. `on_sync` is called after each sync, on the syncer's thread. */
Syncer *syncer_new(const char *path, void (*on_sync)(void *context), void *context, Error *err);

/* Finishes what was asked for first. */
void syncer_free(Syncer *syncer);

/* These go around a commit, one at a time. It is counted first, since a reader may see it at once. */
uint64_t syncer_count_commit(Syncer *syncer);
void syncer_end_commit(Syncer *syncer);

/* Asks that the first so many commits be synced, and does not wait. */
void syncer_ask(Syncer *syncer, uint64_t commits);

/* Sets the disk writing what the log has so far, so that the next sync is shorter. It promises nothing. */
void syncer_start_early(Syncer *syncer);

/* The number of commits counted, and of those that are on disk. */
uint64_t syncer_counted(Syncer *syncer);
uint64_t syncer_synced(Syncer *syncer);
