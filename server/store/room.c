#include "server/store/room.h"

#include <sys/statvfs.h>

#include "server/store/internal.h"

bool store_measure(Store *store, StoreRoom *room, Error *err)
{
    struct statvfs disk = {0};
    Db *db = store_read(store);

    fstatvfs(store->lock, &disk);
    room->free_bytes = (int64_t)(disk.f_bavail * disk.f_frsize);
    room->used_bytes = DB_INTEGER(db,
                                  "SELECT (page_count - freelist_count) * page_size"
                                  " FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
                                  NO_VALUES);
    return db_end(db, err);
}

static void name_removal(Removal *removal, const char *what, const char *id)
{
    removal->what = what;
    g_strlcpy(removal->id, id, sizeof removal->id);
}

static void remove_file(Db *db, int64_t before, Removal *removal)
{
    Rows *rows = DB_QUERY(db,
                          "SELECT id, digest FROM blobs WHERE role = 'file' AND uploaded_at < ?1"
                          " AND NOT EXISTS (SELECT 1 FROM job_files WHERE blob = blobs.id)"
                          " ORDER BY uploaded_at",
                          INT(before));

    if (!db_next(db, rows))
        return;

    const int64_t id = row_integer(rows, "id");
    name_removal(removal, "file", row_text(rows, "digest"));
    sqlite3_reset(rows);
    DB_RUN(db, "DELETE FROM blobs WHERE id = ?1", INT(id));
}

static void remove_job(Db *db, int64_t before, Removal *removal)
{
    Rows *rows =
        DB_QUERY(db,
                 "SELECT id, sweep FROM jobs AS job WHERE finished_at < ?1"
                 " AND NOT EXISTS (SELECT 1 FROM jobs WHERE sweep = job.sweep AND finished_at IS NULL)"
                 " AND NOT EXISTS (SELECT 1 FROM jobs WHERE sweep = job.sweep AND finished_at >= ?1)"
                 " ORDER BY finished_at",
                 INT(before));

    if (!db_next(db, rows))
        return;

    const char *sweep = row_text(rows, "sweep");
    name_removal(removal, sweep ? "sweep" : "job", sweep ? sweep : row_text(rows, "id"));
    sqlite3_reset(rows);
    DB_RUN(db, "DELETE FROM jobs WHERE id = ?1 OR sweep = ?1", TEXT(removal->id));
}

bool store_remove_oldest(Store *store, int64_t before, Removal *removal, Error *err)
{
    Db *db = store_write(store, DB_WRITE);

    *removal = (Removal){0};
    remove_file(db, before, removal);
    if (!removal->what)
        remove_job(db, before, removal);
    if (removal->what)
        db_release_space(db);
    return db_end(db, err);
}
