#include "server/store/room.h"

#include <string.h>

#include "server/store/internal.h"
#include "server/store/sweeps.h"

/* Of a row of `jobs`. The number stands for its own row and its log. */
#define JOB_BYTES "(spec_bytes + result_bytes + 4096)"

static int64_t used_bytes(Db *db)
{
    return DB_INTEGER(db,
                      "SELECT (page_count - freelist_count) * page_size"
                      " FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
                      NO_VALUES);
}

bool store_measure(Store *store, StoreRoom *room, Error *err)
{
    Db *db = store_read(store);

    room->free_bytes = disk_free_bytes(store->lock);
    room->used_bytes = used_bytes(db);
    return db_end(db, err);
}

static int64_t unfinished_bytes(Db *db)
{
    return DB_INTEGER(db,
                      "SELECT total(result_bytes + (SELECT total(bytes) FROM blobs WHERE job = number"
                      " AND role != 'artifact')) FROM jobs WHERE state IN ('queued', 'running')",
                      NO_VALUES);
}

/* Of trash, and of blobs that are being written. */
static int64_t loose_bytes(Db *db)
{
    return DB_INTEGER(db,
                      "SELECT total(length(data)) FROM blobs CROSS JOIN pieces ON blob = id"
                      " WHERE job IS NULL AND role IS NULL",
                      NO_VALUES) +
           DB_INTEGER(
               db,
               "SELECT total(length(data)) FROM series CROSS JOIN chunks ON series = id WHERE job IS NULL",
               NO_VALUES);
}

bool store_measure_kept(Store *store, int64_t *bytes, Error *err)
{
    Db *db = store_read(store);

    *bytes = used_bytes(db) - unfinished_bytes(db) - loose_bytes(db);
    return db_end(db, err);
}

GArray *store_holdings(Store *store, int64_t before, Error *err)
{
    g_autoptr(GArray) holdings = g_array_new(FALSE, FALSE, sizeof(Holding));
    Db *db = store_read(store);
    Rows *rows =
        DB_QUERY(db,
                 "SELECT owner, sum(bytes) AS bytes, sum(iif(since < ?1, bytes, 0)) AS old_bytes FROM ("
                 " SELECT owner, " JOB_BYTES " AS bytes, finished_at AS since FROM jobs UNION ALL"
                 " SELECT owner, bytes, uploaded_at FROM blobs WHERE role = 'file') GROUP BY owner",
                 INT(before));

    while (db_next(db, rows)) {
        const Holding holding = {g_intern_string(row_text(rows, "owner")), row_integer(rows, "bytes"),
                                 row_integer(rows, "old_bytes")};
        g_array_append_val(holdings, holding);
    }
    return db_end(db, err) ? g_steal_pointer(&holdings) : NULL;
}

/* From a row with id and bytes. */
static bool name_removal(Db *db, Rows *rows, const char *what, Removal *removal)
{
    if (!db_next(db, rows))
        return false;
    *removal = (Removal){what, .bytes = row_integer(rows, "bytes")};
    g_strlcpy(removal->id, row_text(rows, "id"), sizeof removal->id);
    return true;
}

static bool remove_file(Db *db, const char *owner, int64_t before, Removal *removal)
{
    Rows *rows = DB_QUERY(
        db,
        "SELECT id AS number, digest AS id, bytes FROM blobs WHERE role = 'file' AND uploaded_at < ?1"
        " AND (?2 IS NULL OR owner = ?2) AND NOT EXISTS (SELECT 1 FROM job_files WHERE blob = blobs.id)"
        " ORDER BY uploaded_at",
        INT(before), TEXT(owner));

    if (!name_removal(db, rows, "file", removal))
        return false;

    const int64_t number = row_integer(rows, "number");
    sqlite3_reset(rows);
    db_discard_blob(db, number);
    return true;
}

/* Removes a lone job, and only names a sweep. */
static void remove_job(Db *db, const char *owner, int64_t before, Removal *removal)
{
    Rows *rows = DB_QUERY(
        db,
        "SELECT coalesce(sweep, id) AS id, sweep,"
        " coalesce((SELECT sum" JOB_BYTES " FROM jobs WHERE sweep = job.sweep), " JOB_BYTES ") AS bytes"
        " FROM jobs AS job WHERE finished_at < ?1 AND (?2 IS NULL OR owner = ?2)"
        " AND NOT EXISTS (SELECT 1 FROM jobs WHERE sweep = job.sweep AND finished_at IS NULL)"
        " AND NOT EXISTS (SELECT 1 FROM jobs WHERE sweep = job.sweep AND finished_at >= ?1)"
        " ORDER BY finished_at",
        INT(before), TEXT(owner));

    if (!name_removal(db, rows, "job", removal))
        return;
    if (row_text(rows, "sweep"))
        removal->what = "sweep";
    sqlite3_reset(rows);
    DB_RUN(db, "DELETE FROM jobs WHERE id = ?1", TEXT(removal->id));
}

bool store_remove_oldest(Store *store, const char *owner, int64_t before, Removal *removal, Error *err)
{
    static const Caller anyone = {.is_admin = true};
    Db *db = store_write_to_free(store, DB_WRITE);

    *removal = (Removal){0};
    if (!remove_file(db, owner, before, removal))
        remove_job(db, owner, before, removal);
    return db_end(db, err) &&
           (g_strcmp0(removal->what, "sweep") != 0 || store_delete_sweep(store, &anyone, removal->id, err));
}
