/* What is deleted is first only cut loose, as trash. Its rows and then its pages go in small steps, so that
 * other writers never wait long, and a full disk needs little room for the log. */
#include "base/clock.h"
#include "server/store/internal.h"
#include "server/store/room.h"

static const double MOST_SECONDS = 1;
static const gulong BETWEEN_STEPS_MICROSECONDS = 200; /* in which others get to write */

static bool delete_some_rows(Db *db)
{
    return DB_RUN(db,
                  "DELETE FROM chunks WHERE rowid IN (SELECT chunks.rowid FROM series"
                  " CROSS JOIN chunks ON series = id WHERE job IS NULL LIMIT 128)",
                  NO_VALUES) ||
           DB_RUN(db, "DELETE FROM series WHERE id IN (SELECT id FROM series WHERE job IS NULL LIMIT 128)",
                  NO_VALUES) ||
           DB_RUN(db,
                  "DELETE FROM pieces WHERE rowid IN (SELECT pieces.rowid FROM blobs CROSS JOIN pieces ON "
                  "blob = id"
                  " WHERE job IS NULL AND role IS NULL AND bytes IS NOT NULL LIMIT 16)",
                  NO_VALUES) ||
           DB_RUN(db, "DELETE FROM blobs WHERE job IS NULL AND role IS NULL AND bytes IS NOT NULL",
                  NO_VALUES);
}

static bool give_back_some_pages(Db *db)
{
    if (!DB_INTEGER(db, "PRAGMA freelist_count", NO_VALUES))
        return false;
    db_script(db, "PRAGMA incremental_vacuum(256)");
    return true;
}

/* The file shrinks only when the log is copied into it. */
static void shrink_file(Store *store)
{
    pthread_mutex_lock(&store->writer.lock);
    reserve_spend_if_needed(&store->reserve);
    sqlite3_wal_checkpoint_v2(store->writer.handle, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    reserve_renew(&store->reserve);
    pthread_mutex_unlock(&store->writer.lock);
}

static bool has_trash(Store *store)
{
    g_auto(Error) found_by_other_reads = {0};
    Db *db = store_read(store);
    const bool has =
        DB_INTEGER(db,
                   "SELECT freelist_count > 0 OR EXISTS (SELECT 1 FROM series WHERE job IS NULL) OR EXISTS"
                   " (SELECT 1 FROM blobs WHERE job IS NULL AND role IS NULL AND bytes IS NOT NULL)"
                   " FROM pragma_freelist_count",
                   NO_VALUES);

    return db_end(db, &found_by_other_reads) && has;
}

bool store_empty_trash(Store *store, Error *err)
{
    const double deadline = clock_seconds() + MOST_SECONDS;
    bool has_more = has_trash(store);

    if (!has_more)
        return false;
    while (has_more && clock_seconds() < deadline) {
        Db *db = store_write_to_free(store, DB_WRITE);

        has_more = delete_some_rows(db) || give_back_some_pages(db);
        has_more &= db_end(db, err);
        g_usleep(has_more ? BETWEEN_STEPS_MICROSECONDS : 0);
    }
    shrink_file(store);
    return has_more;
}

void store_start_emptying_trash(Store *store)
{
    g_auto(Error) tried_again_later = {0};

    store_empty_trash(store, &tried_again_later);
}

bool store_end_deletion(Store *store, Error *err)
{
    if (!db_end(&store->writer, err))
        return false;
    store_start_emptying_trash(store);
    return true;
}
