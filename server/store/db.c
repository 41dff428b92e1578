#include "server/store/db.h"

#include <errno.h>
#include <string.h>

#include "base/clock.h"
#include "server/store/frames.h"

enum {
    BUSY_TIMEOUT_MS = 30000
};

bool db_failed(const Db *db)
{
    return db->failure.code != ERROR_NONE;
}

/* Reads errno itself, since sqlite3_system_errno() is not set by a COMMIT that fails. */
static bool is_out_of_room(int status)
{
    return status == SQLITE_FULL ||
           (status == SQLITE_IOERR && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG));
}

bool db_fail_for_room(Db *db)
{
    return fail(&db->failure, ERROR_DISK_FULL,
                "the disk of the data folder is full; make room, or delete old jobs and files");
}

static bool check(Db *db, int status)
{
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE || db_failed(db))
        return !db_failed(db);
    if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB ||
        sqlite3_extended_errcode(db->handle) == SQLITE_IOERR_DATA)
        return fail(&db->failure, ERROR_INTERNAL,
                    "the store is damaged on its disk; `throng verify` says what is lost, and `throng "
                    "restore` puts a backup in its place");
    if (!is_out_of_room(status))
        return fail(&db->failure, ERROR_INTERNAL, "the store failed: %s", sqlite3_errmsg(db->handle));
    db->met_full_disk = true;
    return db_fail_for_room(db);
}

static void statement_free(void *statement)
{
    sqlite3_finalize(statement);
}

static char *without_case(sqlite3_value *value)
{
    const char *text = (const char *)sqlite3_value_text(value);
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);

    return g_utf8_normalize(folded, -1, G_NORMALIZE_DEFAULT_COMPOSE);
}

/* SQL's mentions(TEXT, WORDS). LIKE knows the case of ASCII letters only. */
static void mentions(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    g_autofree char *text = without_case(arguments[0]);
    g_autofree char *words = without_case(arguments[1]);

    sqlite3_result_int(context, strstr(text, words) != NULL);
}

bool db_open(Db *db, const char *path, const char *vfs, Error *err)
{
    *db = (Db){.statements = g_hash_table_new_full(NULL, NULL, NULL, statement_free)};
    pthread_mutex_init(&db->lock, NULL);

    if (sqlite3_open_v2(path, &db->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, vfs) != SQLITE_OK)
        return fail(err, ERROR_INTERNAL, "cannot open %s: %s", path, sqlite3_errmsg(db->handle));
    sqlite3_busy_timeout(db->handle, BUSY_TIMEOUT_MS);
    /* Or else a statement that a partial index might serve is compiled again for each set of values. */
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_QPSG, 1, NULL);
    sqlite3_create_function(db->handle, "mentions", 2, SQLITE_UTF8, NULL, mentions, NULL, NULL);
    db_script(db, "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF");
    if (db_failed(db))
        return fail(err, db->failure.code, "cannot open %s: %s", path, error_detail(&db->failure));
    return true;
}

void db_close(Db *db)
{
    g_clear_pointer(&db->syncer, syncer_free);
    g_clear_pointer(&db->statements, g_hash_table_unref);
    g_clear_pointer(&db->handle, sqlite3_close);
    error_clear(&db->failure);
}

void db_script(Db *db, const char *sql)
{
    if (!db_failed(db))
        check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

Db *db_begin(Db *db, DbAccess access)
{
    pthread_mutex_lock(&db->lock);
    db->access = access;
    /* A reader that turned writer would fail at once if another had written, whatever the timeout. */
    DB_RUN(db, access == DB_READ ? "BEGIN" : "BEGIN IMMEDIATE", NO_VALUES);
    return db;
}

static void commit(Db *db)
{
    const bool is_counted = db->syncer && db->access >= DB_PROMISED && !db_failed(db);
    const uint64_t number = is_counted ? syncer_count_commit(db->syncer) : 0;

    frames_begin_commit();
    DB_RUN(db, "COMMIT", NO_VALUES);
    frames_end_commit();
    if (is_counted)
        syncer_end_commit(db->syncer);
    if (is_counted && db->access == DB_DURABLE)
        syncer_ask(db->syncer, number);
}

bool db_end(Db *db, Error *err)
{
    for (Rows *rows = sqlite3_next_stmt(db->handle, NULL); rows; rows = sqlite3_next_stmt(db->handle, rows)) {
        if (sqlite3_stmt_busy(rows))
            sqlite3_reset(rows);
    }
    commit(db);

    const bool failed = db_failed(db);
    if (failed) {
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
        error_move(err, &db->failure);
    }
    pthread_mutex_unlock(&db->lock);
    return !failed;
}

static int bind_value(Rows *rows, int place, const Value *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(rows, place, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(rows, place, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(rows, place, value->bytes, -1, SQLITE_STATIC);
    default:
        return sqlite3_bind_blob64(rows, place, value->size ? value->bytes : "", value->size, SQLITE_STATIC);
    }
}

Rows *db_query(Db *db, const char *sql, const Value *values)
{
    Rows *rows = g_hash_table_lookup(db->statements, sql);

    if (db_failed(db))
        return NULL;
    if (!rows) {
        if (!check(db, sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &rows, NULL)))
            return NULL;
        g_hash_table_insert(db->statements, (char *)sql, rows);
    }
    sqlite3_reset(rows);
    for (int i = 0; values[i].type; i++)
        check(db, bind_value(rows, i + 1, &values[i]));
    return rows;
}

bool db_next(Db *db, Rows *rows)
{
    if (db_failed(db))
        return false;

    const int status = sqlite3_step(rows);
    check(db, status);
    return status == SQLITE_ROW;
}

int64_t db_run(Db *db, const char *sql, const Value *values)
{
    Rows *rows = db_query(db, sql, values);

    while (db_next(db, rows))
        continue;
    return db_failed(db) ? 0 : sqlite3_changes64(db->handle);
}

int64_t db_insert(Db *db, const char *sql, const Value *values)
{
    return db_run(db, sql, values) ? sqlite3_last_insert_rowid(db->handle) : 0;
}

int64_t db_integer(Db *db, const char *sql, const Value *values)
{
    Rows *rows = db_query(db, sql, values);
    int64_t value = 0;

    while (db_next(db, rows))
        value = sqlite3_column_int64(rows, 0);
    return value;
}

GBytes *db_read_data(Db *db, const char *table, int64_t rowid)
{
    sqlite3_blob *blob = NULL;

    if (db_failed(db) ||
        !check(db, sqlite3_blob_open(db->handle, "main", table, "data", rowid, false, &blob)))
        return NULL;

    const int size = sqlite3_blob_bytes(blob);
    g_autofree void *data = g_malloc((size_t)size + 1);
    const bool is_read = check(db, sqlite3_blob_read(blob, data, size, 0));
    sqlite3_blob_close(blob);
    return is_read ? g_bytes_new_take(g_steal_pointer(&data), (size_t)size) : NULL;
}

static int place_of(Rows *row, const char *name)
{
    const int count = sqlite3_column_count(row);

    for (int place = 0; place < count; place++) {
        if (strcmp(sqlite3_column_name(row, place), name) == 0)
            return place;
    }
    g_error("no column %s in: %s", name, sqlite3_sql(row));
}

int64_t row_integer(Rows *row, const char *name)
{
    return sqlite3_column_int64(row, place_of(row, name));
}

double row_real(Rows *row, const char *name)
{
    return sqlite3_column_double(row, place_of(row, name));
}

const char *row_text(Rows *row, const char *name)
{
    return (const char *)sqlite3_column_text(row, place_of(row, name));
}

GBytes *row_bytes(Rows *row, const char *name)
{
    const int place = place_of(row, name);
    const void *bytes = sqlite3_column_blob(row, place);

    return g_bytes_new(bytes, (size_t)sqlite3_column_bytes(row, place));
}

json_t *row_json(Rows *row, const char *name)
{
    const char *text = row_text(row, name);
    return text ? json_loads(text, JSON_DECODE_ANY, NULL) : json_null();
}

json_t *row_time(Rows *row, const char *name)
{
    const int64_t unix_ms = row_integer(row, name);
    return unix_ms ? json_string(clock_format(unix_ms).text) : json_null();
}
