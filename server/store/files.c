/* Uploads. Each owner has its own copy, so that none can learn what another has stored. */
#include "base/clock.h"
#include "server/store/internal.h"

/* An admin gets its own copy before another's. */
static Blob find_file(Db *db, const Caller *caller, const char *id)
{
    Rows *rows = DB_QUERY(db,
                          "SELECT id, bytes, digest FROM blobs WHERE role = 'file' AND digest = ?1"
                          " AND (owner = ?2 OR ?3) ORDER BY owner = ?2 DESC",
                          TEXT(id), TEXT(caller->owner), INT(caller->is_admin));

    return db_next(db, rows) ? row_blob(rows) : (Blob){0};
}

static Blob require_file(Db *db, const Caller *caller, const char *id)
{
    const Blob blob = find_file(db, caller, id);

    if (!blob.id && !db_failed(db))
        fail(&db->failure, ERROR_NOT_FOUND, "there is no file %s", id);
    return blob;
}

/* The id of the owner's copy of a file, if it has one that cannot be read whole; or else 0. */
static int64_t find_damaged_copy(Store *store, const Caller *owner, const char *id)
{
    g_auto(Error) err = {0};
    Blob copy;

    if (!store_find_file(store, owner, id, &copy, &err))
        return 0;
    for (uint64_t offset = 0; offset < copy.bytes;) {
        g_autoptr(GBytes) piece = store_read_piece(store, &copy, offset, &err);

        if (!piece)
            return copy.id;
        offset += g_bytes_get_size(piece);
    }
    return 0;
}

bool store_add_file(Store *store, const Caller *caller, BlobWriter *writer, Error *err)
{
    const Caller alone = {.owner = caller->owner};
    const Blob written = blob_seal(writer);
    const int64_t damaged = find_damaged_copy(store, &alone, written.digest.hex);
    Db *db = store_write(store, DB_DURABLE);

    if (damaged)
        db_discard_blob(db, damaged);
    if (!find_file(db, &alone, written.digest.hex).id)
        db_keep_blob(db, writer, (BlobRole){.role = "file", .owner = caller->owner});
    if (damaged)
        DB_RUN(db, "UPDATE job_files SET blob = ?2 WHERE blob = ?1", INT(damaged),
               INT(find_file(db, &alone, written.digest.hex).id));
    DB_RUN(db, "UPDATE blobs SET uploaded_at = ?3 WHERE role = 'file' AND digest = ?1 AND owner = ?2",
           TEXT(written.digest.hex), TEXT(caller->owner), INT(clock_unix_ms()));
    return db_end(db, err);
}

bool store_find_file(Store *store, const Caller *caller, const char *id, Blob *blob, Error *err)
{
    Db *db = store_read(store);

    *blob = require_file(db, caller, id);
    return db_end(db, err);
}

bool store_delete_file(Store *store, const Caller *caller, const char *id, Error *err)
{
    Db *db = store_write_to_free(store, DB_DURABLE);
    const Blob blob = require_file(db, caller, id);
    const int64_t users = DB_INTEGER(db, "SELECT count(*) FROM job_files WHERE blob = ?1", INT(blob.id));

    if (users > 0)
        fail(&db->failure, ERROR_CONFLICT, "the file is named by %d stored job%s; delete those first",
             (int)users, users == 1 ? "" : "s");
    db_discard_blob(db, blob.id);
    return store_end_deletion(store, err);
}
