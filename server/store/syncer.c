#include "server/store/syncer.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "server/journal.h"

struct Syncer {
    int file;
    void (*on_sync)(void *context);
    void *context;
    pthread_t thread;
    _Atomic uint64_t counted;
    _Atomic uint64_t synced;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t written;
    uint64_t wanted;
    bool stopping;
};

static bool is_due(const Syncer *syncer)
{
    return MIN(syncer->wanted, syncer->written) > syncer->synced;
}

static void unlock_and_wake(Syncer *syncer)
{
    const bool wakes = is_due(syncer) || syncer->stopping;

    pthread_mutex_unlock(&syncer->lock);
    if (wakes)
        pthread_cond_signal(&syncer->changed);
}

/* The commits that the next sync will cover, or 0 when there will be no more. */
static uint64_t await_commits(Syncer *syncer)
{
    pthread_mutex_lock(&syncer->lock);
    while (!is_due(syncer) && !syncer->stopping)
        pthread_cond_wait(&syncer->changed, &syncer->lock);
    const uint64_t written = syncer->written;
    pthread_mutex_unlock(&syncer->lock);
    return written > syncer->synced ? written : 0;
}

static void *keep_syncing(void *context)
{
    Syncer *syncer = context;

    for (uint64_t commits = await_commits(syncer); commits; commits = await_commits(syncer)) {
        if (fdatasync(syncer->file) != 0) {
            journal(JOURNAL_ERROR, "sync_failed", "{s:s}", "detail", g_strerror(errno));
            journal_flush();
            _exit(EXIT_FAILURE);
        }
        syncer->synced = commits;
        syncer->on_sync(syncer->context);
    }
    return NULL;
}

Syncer *syncer_new(const char *path, void (*on_sync)(void *context), void *context, Error *err)
{
    const int file = open(path, O_WRONLY | O_CLOEXEC);

    if (file < 0) {
        fail(err, ERROR_INTERNAL, "cannot open %s: %s", path, g_strerror(errno));
        return NULL;
    }

    Syncer *syncer = g_new(Syncer, 1);
    *syncer = (Syncer){.file = file, .on_sync = on_sync, .context = context};
    pthread_mutex_init(&syncer->lock, NULL);
    pthread_cond_init(&syncer->changed, NULL);
    pthread_create(&syncer->thread, NULL, keep_syncing, syncer);
    return syncer;
}

void syncer_free(Syncer *syncer)
{
    pthread_mutex_lock(&syncer->lock);
    syncer->stopping = true;
    unlock_and_wake(syncer);
    pthread_join(syncer->thread, NULL);
    close(syncer->file);
    g_free(syncer);
}

uint64_t syncer_count_commit(Syncer *syncer)
{
    return ++syncer->counted;
}

void syncer_end_commit(Syncer *syncer)
{
    pthread_mutex_lock(&syncer->lock);
    syncer->written = syncer->counted;
    unlock_and_wake(syncer);
}

void syncer_ask(Syncer *syncer, uint64_t commits)
{
    pthread_mutex_lock(&syncer->lock);
    syncer->wanted = MAX(syncer->wanted, commits);
    unlock_and_wake(syncer);
}

void syncer_start_early(Syncer *syncer)
{
    sync_file_range(syncer->file, 0, 0, SYNC_FILE_RANGE_WRITE);
}

uint64_t syncer_counted(Syncer *syncer)
{
    return syncer->counted;
}

uint64_t syncer_synced(Syncer *syncer)
{
    return syncer->synced;
}
