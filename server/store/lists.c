/* A cursor is the number of a page's last row. Numbers count every owner's rows, so it is enciphered. */
#include "server/store/lists.h"

#include <nettle/aes.h>
#include <nettle/base16.h>
#include <string.h>

#include "server/store/internal.h"

typedef struct Cursor {
    int64_t number;
    int64_t zero; /* which shows that the cursor is one of this store's */
} Cursor;

typedef struct Pager {
    Db *db;
    const Listing *listing;
    const char *owner;
    uint8_t key[AES128_KEY_SIZE];
    int64_t below;
} Pager;

static json_t *write_cursor(const Pager *pager, int64_t number)
{
    Cursor cursor = {number, 0};
    char text[BASE16_ENCODE_LENGTH(sizeof cursor)];
    struct aes128_ctx cipher;

    aes128_set_encrypt_key(&cipher, pager->key);
    aes128_encrypt(&cipher, sizeof cursor, (uint8_t *)&cursor, (uint8_t *)&cursor);
    base16_encode_update(text, sizeof cursor, (uint8_t *)&cursor);
    return json_stringn(text, sizeof text);
}

static bool read_cursor(Pager *pager, const char *text)
{
    Cursor cursor = {0};
    struct base16_decode_ctx decoder;
    struct aes128_ctx cipher;
    size_t size = 0;

    base16_decode_init(&decoder);
    if (strlen(text) != BASE16_ENCODE_LENGTH(sizeof cursor) ||
        !base16_decode_update(&decoder, &size, (uint8_t *)&cursor, strlen(text), text))
        return false;
    aes128_set_decrypt_key(&cipher, pager->key);
    aes128_decrypt(&cipher, sizeof cursor, (uint8_t *)&cursor, (uint8_t *)&cursor);
    pager->below = cursor.number;
    return cursor.zero == 0;
}

/* To anyone but an admin, another owner has nothing. */
static Pager begin_page(Store *store, const Caller *caller, const Listing *listing)
{
    Pager pager = {store_read(store), listing, caller->is_admin ? listing->owner : caller->owner,
                   .below = INT64_MAX};
    Rows *row = DB_QUERY(pager.db, "SELECT cursor_key FROM secrets", NO_VALUES);
    g_autoptr(GBytes) key = db_next(pager.db, row) ? row_bytes(row, "cursor_key") : NULL;

    if (key)
        memcpy(pager.key, g_bytes_get_data(key, NULL), MIN(g_bytes_get_size(key), sizeof pager.key));
    if (key && listing->cursor && !read_cursor(&pager, listing->cursor))
        fail(&pager.db->failure, ERROR_SYNTAX,
             "cursor must be the \"next\" of an earlier page, got \"%.100s\"", listing->cursor);
    if (listing->owner && g_strcmp0(listing->owner, pager.owner) != 0)
        pager.below = 0;
    return pager;
}

/* From rows that have a number. */
static json_t *end_page(const Pager *pager, Rows *rows, const char *name,
                        json_t *(*item_of)(Db *db, Rows *row), Error *err)
{
    json_auto_t *page = json_pack("{s:[], s:n}", name, "next");
    json_t *items = json_object_get(page, name);
    int64_t last = 0;

    while (db_next(pager->db, rows)) {
        if ((int64_t)json_array_size(items) == pager->listing->limit) {
            json_object_set_new(page, "next", write_cursor(pager, last));
            break;
        }
        json_array_append_new(items, item_of(pager->db, rows));
        last = row_integer(rows, "number");
    }
    return db_end(pager->db, err) ? json_incref(page) : NULL;
}

/* A condition that may be switched off uses no index, so each one that has an index has its own text. */
static const char *jobs_statement(const Pager *pager)
{
#define IS_WANTED                                                                                  \
    " AND (?2 IS NULL OR owner = ?2) AND (?3 IS NULL OR state = ?3) AND (?4 IS NULL OR kind = ?4)" \
    " AND (?6 IS NULL OR instr(id, ?6) = 1 OR mentions(name, ?6)"                                  \
    " OR sweep IN (SELECT id FROM sweeps WHERE instr(id, ?6) = 1 OR mentions(name, ?6)))"
#define LIST_JOBS(condition)                                                      \
    "SELECT * FROM jobs AS listed WHERE " condition                               \
    " AND number < ?1 AND (?5 IS NULL OR sweep = ?5)" IS_WANTED                   \
    " AND (?7 IS NULL OR NOT EXISTS (SELECT 1 FROM jobs INDEXED BY jobs_by_sweep" \
    " WHERE sweep = listed.sweep AND number > listed.number" IS_WANTED "))"       \
    " ORDER BY number DESC"

    if (pager->listing->sweep)
        return LIST_JOBS("sweep = ?5");
    if (pager->listing->state)
        return LIST_JOBS("state = ?3");
    return pager->owner ? LIST_JOBS("owner = ?2") : LIST_JOBS("true");
}

static json_t *row_folded_job(Db *db, Rows *row)
{
    json_t *job = row_job(db, row);
    Rows *sweep = DB_QUERY(db, "SELECT * FROM sweeps WHERE id = ?1", TEXT(row_text(row, "sweep")));

    if (db_next(db, sweep))
        json_object_set_new(job, "folded", row_sweep(db, sweep));
    return job;
}

json_t *store_list_jobs(Store *store, const Caller *caller, const Listing *listing, Error *err)
{
    const Pager pager = begin_page(store, caller, listing);
    Rows *rows =
        DB_QUERY(pager.db, jobs_statement(&pager), INT(pager.below), TEXT(pager.owner), TEXT(listing->state),
                 TEXT(listing->kind), TEXT(listing->sweep), TEXT(listing->search), TEXT(listing->fold));

    return end_page(&pager, rows, "jobs", listing->fold ? row_folded_job : row_job, err);
}

json_t *store_list_sweeps(Store *store, const Caller *caller, const Listing *listing, Error *err)
{
    const Pager pager = begin_page(store, caller, listing);
    Rows *rows =
        DB_QUERY(pager.db,
                 "SELECT * FROM sweeps WHERE number < ?1 AND (?2 IS NULL OR owner = ?2) ORDER BY number DESC",
                 INT(pager.below), TEXT(pager.owner));

    return end_page(&pager, rows, "sweeps", row_sweep, err);
}

static json_t *row_file(Db *db G_GNUC_UNUSED, Rows *row)
{
    return json_pack("{s:s, s:I, s:s, s:o, s:I}", "id", row_text(row, "digest"), "bytes",
                     (json_int_t)row_integer(row, "bytes"), "owner", row_text(row, "owner"), "uploaded_at",
                     row_time(row, "uploaded_at"), "jobs", (json_int_t)row_integer(row, "jobs"));
}

json_t *store_list_files(Store *store, const Caller *caller, const Listing *listing, Error *err)
{
    const Pager pager = begin_page(store, caller, listing);
    Rows *rows = DB_QUERY(
        pager.db,
        "SELECT *, id AS number, (SELECT count(*) FROM job_files WHERE blob = id) AS jobs FROM blobs"
        " WHERE job IS NULL AND role = 'file' AND id < ?1 AND (?2 IS NULL OR owner = ?2) ORDER BY id DESC",
        INT(pager.below), TEXT(pager.owner));

    return end_page(&pager, rows, "files", row_file, err);
}
