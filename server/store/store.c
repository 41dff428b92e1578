#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "server/store/format.h"
#include "server/store/internal.h"
#include "server/store/pages.h"

enum {
    SHORT_LOG_BYTES = 4000 << 10,
    LONG_LOG_BYTES = 64 << 20,
    AMPLE_ROOM_BYTES = 1 << 30,
    SMALL_WRITE_BYTES = 256 << 10,
    HEADROOM_BYTES = 8 << 20 /* what a larger write leaves free */
};

int store_lock_folder(const char *folder, Error *err)
{
    const int lock =
        g_mkdir_with_parents(folder, 0700) == 0 ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

    if (lock < 0) {
        fail(err, ERROR_INTERNAL, "cannot make the data folder %s: %s", folder, g_strerror(errno));
    } else if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
        fail(err, ERROR_CONFLICT, "another daemon is using the data folder %s", folder);
        close(lock);
        return -1;
    }
    return lock;
}

/* Blobs that were being written when a daemon died. */
static bool discard_unfinished(Store *store, Error *err)
{
    Db *db = store_write_to_free(store, DB_WRITE);

    DB_RUN(db, "UPDATE blobs SET bytes = 0 WHERE job IS NULL AND role IS NULL", NO_VALUES);
    return store_end_deletion(store, err);
}

static void announce_sync(void *store)
{
    store_announce(store, STORE_SYNC_TOPIC, NEWS_PROGRESS);
}

/* Called after each commit. Copying the log into the file writes and syncs a result a second time, so that is
 * left to store_checkpoint() while the log is of a modest size and the disk has ample room for the copy.
 *
 * Small commits are another matter. They repeat the same few pages, which are soon copied. The log then
 * starts over, and a sync of what is overwritten is quicker than that of a file that has grown. */
static int tend_log(void *context, sqlite3 *handle, const char *name, int pages)
{
    Store *store = context;
    const int64_t bytes = (int64_t)pages * PAGE_BYTES;

    if (bytes <= store->log.bytes)
        store->log = (LogSize){0};

    const int64_t added = bytes - store->log.bytes;
    store->log.bytes = bytes;
    store->log.in_small_commits += added < SMALL_WRITE_BYTES ? added : 0;
    if (bytes < SHORT_LOG_BYTES)
        return SQLITE_OK;
    if (store->log.in_small_commits >= SHORT_LOG_BYTES || bytes >= LONG_LOG_BYTES ||
        disk_free_bytes(store->lock) <= AMPLE_ROOM_BYTES)
        sqlite3_wal_checkpoint(handle, name);
    else if (added >= SMALL_WRITE_BYTES)
        syncer_start_early(store->writer.syncer);
    return SQLITE_OK;
}

static bool start_syncing(Store *store, Error *err)
{
    const char *log = sqlite3_filename_wal(sqlite3_db_filename(store->writer.handle, "main"));

    store->writer.syncer = syncer_new(log, announce_sync, store, err);
    if (store->writer.syncer)
        sqlite3_wal_hook(store->writer.handle, tend_log, store);
    return store->writer.syncer != NULL;
}

static bool connect_store(Store *store, const char *folder, bool durable, Error *err)
{
    g_autofree char *path = g_build_filename(folder, STORE_FILE, NULL);

    if (durable && !reserve_open(&store->reserve, folder, err))
        return false;
    reserve_spend_if_needed(&store->reserve);
    if (!format_prepare(folder, durable, err) || !db_open(&store->writer, path, pages_vfs(), err) ||
        !format_migrate(&store->writer, err))
        return false;
    if (!durable)
        db_script(&store->writer, "PRAGMA synchronous = OFF");
    db_script(&store->writer, "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608");
    /* A transaction that outgrows the cache writes some pages twice, and reads its part of the log back. */
    db_script(&store->writer, "PRAGMA cache_size = -8192");
    return db_open(&store->reader, path, pages_vfs(), err) && discard_unfinished(store, err) &&
           (!durable || (start_syncing(store, err) && db_open(&store->checkpointer, path, pages_vfs(), err)));
}

Store *store_open(const char *folder, bool durable, Error *err)
{
    Store *store = g_new0(Store, 1);

    /* Its counts of memory take a lock at every allocation. Only the first call has an effect. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    store->reserve.file = -1;
    store->lock = store_lock_folder(folder, err);
    pthread_mutex_init(&store->listener_lock, NULL);
    if (store->lock >= 0 && connect_store(store, folder, durable, err))
        return store;
    store_close(store);
    return NULL;
}

void store_close(Store *store)
{
    if (!store)
        return;
    db_close(&store->checkpointer);
    db_close(&store->reader);
    db_close(&store->writer);
    reserve_close(&store->reserve);
    if (store->lock >= 0)
        close(store->lock);
    g_free(store);
}

void store_remove(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, STORE_FILE, NULL);

    g_remove(path);
    g_rmdir(folder);
}

void store_listen(Store *store, StoreListener listener, void *context)
{
    pthread_mutex_lock(&store->listener_lock);
    store->listener = listener;
    store->listener_context = context;
    pthread_mutex_unlock(&store->listener_lock);
}

uint64_t store_mark(Store *store)
{
    const uint64_t mark = syncer_counted(store->writer.syncer);

    syncer_ask(store->writer.syncer, mark);
    return mark;
}

bool store_is_synced(Store *store, uint64_t mark)
{
    return syncer_synced(store->writer.syncer) >= mark;
}

Db *store_read(Store *store)
{
    return db_begin(&store->reader, DB_READ);
}

/* With the writer's lock held. */
static void note_full_disk(Store *store)
{
    if (store->writer.met_full_disk)
        store->reserve.is_held = false;
    store->writer.met_full_disk = false;
}

static void require_file(Db *db)
{
    int has_moved = false;

    sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    if (has_moved)
        fail(&db->failure, ERROR_UNAVAILABLE,
             "the daemon's %s has been removed or replaced, so nothing can be stored; restart the daemon",
             STORE_FILE);
}

Db *store_write(Store *store, DbAccess access)
{
    Db *db = db_begin(&store->writer, access);

    note_full_disk(store);
    if (access >= DB_PROMISED)
        require_file(db);
    if (!db_failed(db) && !reserve_renew(&store->reserve))
        db_fail_for_room(db);
    return db;
}

Db *store_write_to_free(Store *store, DbAccess access)
{
    Db *db = db_begin(&store->writer, access);

    note_full_disk(store);
    reserve_spend_if_needed(&store->reserve);
    return db;
}

void store_require_room(Store *store, size_t bytes)
{
    if (bytes > SMALL_WRITE_BYTES && !db_failed(&store->writer) &&
        disk_free_bytes(store->lock) < HEADROOM_BYTES + (int64_t)bytes)
        db_fail_for_room(&store->writer);
}

bool store_check_writable(Store *store, Error *err)
{
    Db *db = store_write(store, DB_WRITE);

    require_file(db);
    if (!db_failed(db) && disk_free_bytes(store->lock) < SMALL_WRITE_BYTES)
        db_fail_for_room(db);
    return db_end(db, err);
}

void store_checkpoint(Store *store)
{
    db_script(&store->checkpointer, "PRAGMA wal_checkpoint(PASSIVE)");
    error_clear(&store->checkpointer.failure);

    pthread_mutex_lock(&store->writer.lock);
    note_full_disk(store);
    reserve_renew(&store->reserve);
    pthread_mutex_unlock(&store->writer.lock);
}

void store_announce(Store *store, const char *id, News news)
{
    pthread_mutex_lock(&store->listener_lock);
    if (store->listener)
        store->listener(store->listener_context, id, news);
    pthread_mutex_unlock(&store->listener_lock);
}

bool store_end_change(Store *store, const char *id, News news, Error *err)
{
    if (!db_end(&store->writer, err))
        return false;
    store_announce(store, id, news);
    return true;
}

const char *caller_filter(const Caller *caller)
{
    return caller->is_admin ? NULL : caller->owner;
}
