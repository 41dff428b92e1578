#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/embedded.h"
#include "server/store/internal.h"

static const char STORE_FILE[] = "throng.db";

static bool lock_folder(Store *store, const char *folder, Error *err)
{
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return fail(err, ERROR_INTERNAL, "cannot make the data folder %s: %s", folder, g_strerror(errno));
    store->lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->lock < 0)
        return fail(err, ERROR_INTERNAL, "cannot open the data folder %s: %s", folder, g_strerror(errno));
    if (flock(store->lock, LOCK_EX | LOCK_NB) != 0)
        return fail(err, ERROR_CONFLICT, "another daemon is using the data folder %s", folder);
    return true;
}

static bool is_migration(const Embedded *file)
{
    return g_str_has_prefix(file->path, "schema/migrations/");
}

/* Comes before anything that would write to the file. */
static bool check_format(Store *store, Error *err)
{
    Db *db = db_begin(&store->writer, DB_READ);
    const int found = (int)DB_INTEGER(db, "PRAGMA user_version", NO_VALUES);
    int known = 0;

    for (const Embedded *file = embedded_files; file->path; file++)
        known += is_migration(file);
    if (found > known)
        fail(&db->failure, ERROR_CONFLICT,
             "the store has format %d, from a newer Throng; this one reads up to format %d", found, known);
    return db_end(db, err);
}

/* Migration N takes the store from version N - 1 to N. They all happen, or none does. */
static bool migrate(Store *store, Error *err)
{
    Db *db = store_write(store, DB_WRITE);
    const int64_t found = DB_INTEGER(db, "PRAGMA user_version", NO_VALUES);
    int version = 0;

    for (const Embedded *file = embedded_files; file->path; file++) {
        if (!is_migration(file) || ++version <= found)
            continue;

        g_autofree char *mark = g_strdup_printf("PRAGMA user_version = %d", version);
        db_script(db, file->text);
        db_script(db, mark);
    }

    DB_RUN(db, "DELETE FROM blobs WHERE job IS NULL AND role IS NULL", NO_VALUES);
    return db_end(db, err);
}

static void announce_sync(void *store)
{
    store_announce(store, STORE_SYNC_TOPIC, NEWS_PROGRESS);
}

static bool start_syncing(Store *store, Error *err)
{
    const char *log = sqlite3_filename_wal(sqlite3_db_filename(store->writer.handle, "main"));

    store->writer.syncer = syncer_new(log, announce_sync, store, err);
    return store->writer.syncer != NULL;
}

static bool connect_store(Store *store, const char *folder, bool durable, Error *err)
{
    g_autofree char *path = g_build_filename(folder, STORE_FILE, NULL);

    if (!db_open(&store->writer, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err) ||
        !check_format(store, err))
        return false;
    if (!durable)
        db_script(&store->writer, "PRAGMA synchronous = OFF");
    db_script(&store->writer, "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
                              "PRAGMA journal_size_limit = 67108864");
    return migrate(store, err) && (!durable || start_syncing(store, err)) &&
           db_open(&store->reader, path, SQLITE_OPEN_READWRITE, err);
}

Store *store_open(const char *folder, bool durable, Error *err)
{
    Store *store = g_new0(Store, 1);

    /* Its counts of memory take a lock at every allocation. Only the first call has an effect. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    store->lock = -1;
    pthread_mutex_init(&store->listener_lock, NULL);
    if (lock_folder(store, folder, err) && connect_store(store, folder, durable, err))
        return store;
    store_close(store);
    return NULL;
}

void store_close(Store *store)
{
    if (!store)
        return;
    db_close(&store->reader);
    db_close(&store->writer);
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

Db *store_write(Store *store, DbAccess access)
{
    return db_begin(&store->writer, access);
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

void db_release_space(Db *db)
{
    db_script(db, "PRAGMA incremental_vacuum");
}

static bool copy_store(const char *source, const char *path, Error *err)
{
    Db db;
    bool copied = db_open(&db, source, SQLITE_OPEN_READWRITE, err);

    if (copied) {
        db_script(&db, "PRAGMA synchronous = FULL");
        DB_RUN(&db, "VACUUM INTO ?1", TEXT(path));
        copied = !db_failed(&db) ||
                 fail(err, db.failure.code, "cannot write %s: %s", path, sqlite3_errmsg(db.handle));
    }
    db_close(&db);
    return copied;
}

/* The copy is made under another name, so that a file with the name asked for is always whole. */
bool store_backup(const char *folder, const char *path, Error *err)
{
    g_autofree char *source = g_build_filename(folder, STORE_FILE, NULL);
    g_autofree char *target = g_canonicalize_filename(path, NULL);
    g_autofree char *unfinished = g_strconcat(target, ".XXXXXX", NULL);

    if (!g_file_test(source, G_FILE_TEST_EXISTS))
        return fail(err, ERROR_NOT_FOUND, "%s is not a data folder: it has no %s", folder, STORE_FILE);
    if (g_file_test(target, G_FILE_TEST_EXISTS))
        return fail(err, ERROR_CONFLICT, "%s exists already; name a new file", path);

    const int file = g_mkstemp(unfinished);
    if (file < 0)
        return fail(err, ERROR_INTERNAL, "cannot write %s: %s", path, g_strerror(errno));

    bool done = copy_store(source, unfinished, err);
    if (done && (fsync(file) != 0 || g_rename(unfinished, target) != 0))
        done = fail(err, ERROR_INTERNAL, "cannot write %s: %s", path, g_strerror(errno));
    close(file);
    if (!done)
        g_remove(unfinished);
    return done;
}
