#include "server/store/internal.h"

enum {
    STORED_PIECE_BYTES = 1 << 20
};

/* Whole pieces are stored as they fill, under a blob with no role. The last stays here until the blob is
 * kept, so that a small one costs no transaction of its own. */
struct BlobWriter {
    Store *store;
    Blob blob;
    struct sha256_ctx hash;
    GByteArray *piece;
    int64_t pieces;
};

BlobWriter *blob_writer_new(Store *store)
{
    BlobWriter *writer = g_new(BlobWriter, 1);

    *writer = (BlobWriter){.store = store, .piece = g_byte_array_new()};
    sha256_init(&writer->hash);
    return writer;
}

void blob_writer_free(BlobWriter *writer)
{
    if (!writer)
        return;
    if (writer->blob.id) {
        g_auto(Error) swept_at_next_start = {0};
        Db *db = store_write_to_free(writer->store, DB_WRITE);

        DB_RUN(db, "UPDATE blobs SET bytes = 0 WHERE id = ?1 AND role IS NULL", INT(writer->blob.id));
        G_GNUC_UNUSED const bool deleted = store_end_deletion(writer->store, &swept_at_next_start);
    }
    g_byte_array_unref(writer->piece);
    g_free(writer);
}

/* Gives the blob's id, which is new if this is its first piece. */
static int64_t insert_piece(Db *db, const BlobWriter *writer)
{
    store_require_room(writer->store, writer->piece->len);

    const int64_t id =
        writer->blob.id ? writer->blob.id : DB_INSERT(db, "INSERT INTO blobs DEFAULT VALUES", NO_VALUES);

    DB_RUN(db, "INSERT INTO pieces (blob, place, data) VALUES (?1, ?2, ?3)", INT(id), INT(writer->pieces),
           BLOB(writer->piece->data, writer->piece->len));
    return id;
}

static bool store_piece(BlobWriter *writer, Error *err)
{
    Db *db = store_write(writer->store, DB_WRITE);
    const int64_t id = insert_piece(db, writer);

    if (!db_end(db, err))
        return false;
    writer->blob.id = id;
    writer->pieces++;
    g_byte_array_set_size(writer->piece, 0);
    return true;
}

bool blob_write(BlobWriter *writer, const void *bytes, size_t size, Error *err)
{
    sha256_update(&writer->hash, size, bytes);
    writer->blob.bytes += size;

    for (size_t done = 0; done < size;) {
        if (writer->piece->len == STORED_PIECE_BYTES && !store_piece(writer, err))
            return false;

        const size_t taken = MIN(size - done, STORED_PIECE_BYTES - writer->piece->len);
        g_byte_array_append(writer->piece, (const uint8_t *)bytes + done, (guint)taken);
        done += taken;
    }
    return true;
}

Blob blob_seal(BlobWriter *writer)
{
    if (!writer->blob.digest.hex[0])
        writer->blob.digest = digest_finish(&writer->hash);
    return writer->blob;
}

GBytes *blob_writer_copy(const BlobWriter *writer, size_t most)
{
    return writer->blob.bytes <= most ? g_bytes_new(writer->piece->data, writer->piece->len) : NULL;
}

void db_keep_blob(Db *db, BlobWriter *writer, BlobRole role)
{
    const Blob blob = blob_seal(writer);
    const int64_t id = insert_piece(db, writer);

    DB_RUN(db,
           "UPDATE blobs SET role = ?2, owner = ?3, job = nullif(?4, 0), name = ?5, digest = ?6, bytes = ?7"
           " WHERE id = ?1",
           INT(id), TEXT(role.role), TEXT(role.owner), INT(role.job), TEXT(role.name), TEXT(blob.digest.hex),
           INT(blob.bytes));
}

void db_discard_blob(Db *db, int64_t blob)
{
    DB_RUN(db, "UPDATE blobs SET role = NULL WHERE id = ?1", INT(blob));
}

Blob row_blob(Rows *row)
{
    Blob blob = {.id = row_integer(row, "id"), .bytes = (uint64_t)row_integer(row, "bytes")};

    g_strlcpy(blob.digest.hex, row_text(row, "digest"), sizeof blob.digest.hex);
    return blob;
}

Blob db_job_blob(Db *db, int64_t job, const char *role, const char *name)
{
    Rows *rows =
        DB_QUERY(db, "SELECT id, bytes, digest FROM blobs WHERE job = ?1 AND role = ?2 AND name IS ?3",
                 INT(job), TEXT(role), TEXT(name));

    return db_next(db, rows) ? row_blob(rows) : (Blob){0};
}

GBytes *store_read_piece(Store *store, const Blob *blob, uint64_t offset, Error *err)
{
    Db *db = store_read(store);
    const int64_t row = DB_INTEGER(db, "SELECT rowid FROM pieces WHERE blob = ?1 AND place = ?2",
                                   INT(blob->id), INT(offset / STORED_PIECE_BYTES));
    g_autoptr(GBytes) piece = row ? db_read_data(db, "pieces", row) : NULL;

    if (!piece && !db_failed(db))
        fail(&db->failure, ERROR_NOT_FOUND, "the file was deleted while it was being read");
    return db_end(db, err) ? g_steal_pointer(&piece) : NULL;
}
