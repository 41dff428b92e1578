#include "server/store/results.h"

#include <string.h>

#include "base/json.h"
#include "server/store/internal.h"

void db_delete_result(Db *db, int64_t job)
{
    DB_RUN(db, "DELETE FROM summaries WHERE job = ?1", INT(job));
    DB_RUN(db, "UPDATE series SET job = NULL WHERE job = ?1", INT(job));
    DB_RUN(db, "UPDATE jobs SET result_bytes = 0 WHERE number = ?1", INT(job));
    DB_RUN(db, "DELETE FROM blobs WHERE job = ?1 AND role = 'artifact'", INT(job));
}

static json_t *entry_of(Rows *row)
{
    json_t *entry = json_pack("{s:I, s:o, s:I}", "seq", (json_int_t)row_integer(row, "seq"), "time",
                              row_time(row, "time"), "attempt", (json_int_t)row_integer(row, "attempt"));
    json_auto_t *fields = row_json(row, "entry");

    json_object_update_missing(entry, fields);
    return entry;
}

json_t *store_log(Store *store, const Caller *caller, const char *id, int64_t after, int64_t limit,
                  Error *err)
{
    json_auto_t *entries = json_array();
    Db *db = store_read(store);
    const int64_t job = db_find_job(db, caller, id);
    Rows *rows = DB_QUERY(db, "SELECT * FROM log WHERE job = ?1 AND seq > ?2 ORDER BY seq LIMIT ?3", INT(job),
                          INT(after), INT(limit));

    while (db_next(db, rows)) {
        json_array_append_new(entries, entry_of(rows));
        after = row_integer(rows, "seq");
    }

    const bool done =
        DB_INTEGER(db,
                   "SELECT finished_at IS NOT NULL AND NOT EXISTS"
                   " (SELECT 1 FROM log WHERE job = ?1 AND seq > ?2) FROM jobs WHERE number = ?1",
                   INT(job), INT(after));
    if (!db_end(db, err))
        return NULL;
    return json_pack("{s:O, s:I, s:b}", "entries", entries, "next", (json_int_t)after, "done", done);
}

json_t *store_log_fields(Store *store, const Caller *caller, const char *id, Error *err)
{
    json_auto_t *names =
        json_pack("[s, s, s, s, s, s]", "seq", "time", "attempt", "stage", "iteration", "residual");
    Db *db = store_read(store);
    Rows *rows = DB_QUERY(db,
                          "SELECT key FROM log, json_each(entry) AS field WHERE job = ?1"
                          " AND key NOT IN ('seq', 'time', 'attempt', 'stage', 'iteration', 'residual')"
                          " GROUP BY key ORDER BY min(seq), min(field.id)",
                          INT(db_find_job(db, caller, id)));

    while (db_next(db, rows))
        json_array_append_new(names, json_string(row_text(rows, "key")));
    return db_end(db, err) ? json_incref(names) : NULL;
}

static int64_t find_succeeded(Db *db, const Caller *caller, const char *id)
{
    const int64_t job = db_find_job(db, caller, id);
    Rows *row = DB_QUERY(db, "SELECT state, error ->> 'detail' AS why FROM jobs WHERE number = ?1", INT(job));

    if (!db_next(db, row) || strcmp(row_text(row, "state"), "succeeded") == 0)
        return job;
    if (row_text(row, "why"))
        fail(&db->failure, ERROR_CONFLICT, "job %s has no result, since it failed: %s", id,
             row_text(row, "why"));
    else
        fail(&db->failure, ERROR_CONFLICT, "job %s has no result: it is %s", id, row_text(row, "state"));
    return job;
}

static json_t *list_series(Db *db, int64_t job)
{
    json_t *list = json_array();
    Rows *rows =
        DB_QUERY(db,
                 "SELECT name, rows, (SELECT json_group_array(value ->> 'name') FROM json_each(columns))"
                 " AS names FROM series WHERE job = ?1 ORDER BY id",
                 INT(job));

    while (db_next(db, rows))
        json_array_append_new(list, json_pack("{s:s, s:I, s:o}", "name", row_text(rows, "name"), "rows",
                                              (json_int_t)row_integer(rows, "rows"), "columns",
                                              row_json(rows, "names")));
    return list;
}

static json_t *list_artifacts(Db *db, int64_t job)
{
    json_t *list = json_array();
    Rows *rows =
        DB_QUERY(db, "SELECT name FROM blobs WHERE job = ?1 AND role = 'artifact' ORDER BY id", INT(job));

    while (db_next(db, rows))
        json_array_append_new(list, json_string(row_text(rows, "name")));
    return list;
}

json_t *store_result(Store *store, const Caller *caller, const char *id, Error *err)
{
    Db *db = store_read(store);
    const int64_t job = find_succeeded(db, caller, id);
    Rows *row = DB_QUERY(db, "SELECT summary FROM summaries WHERE job = ?1", INT(job));
    json_t *summary = db_next(db, row) ? row_json(row, "summary") : json_object();
    json_auto_t *result = json_pack("{s:o, s:o, s:o}", "summary", summary, "series", list_series(db, job),
                                    "artifacts", list_artifacts(db, job));

    return db_end(db, err) ? json_incref(result) : NULL;
}

bool store_find_artifact(Store *store, const Caller *caller, const char *id, const char *name, Blob *blob,
                         Error *err)
{
    Db *db = store_read(store);

    *blob = db_job_blob(db, find_succeeded(db, caller, id), "artifact", name);
    if (!blob->id && !db_failed(db))
        fail(&db->failure, ERROR_NOT_FOUND, "job %s has no artifact %s; its result lists those it has", id,
             name);
    return db_end(db, err);
}

bool store_find_series(Store *store, const Caller *caller, const char *id, const char *name, Series *series,
                       Error *err)
{
    Db *db = store_read(store);
    Rows *row = DB_QUERY(db, "SELECT * FROM series WHERE job = ?1 AND name = ?2",
                         INT(find_succeeded(db, caller, id)), TEXT(name));

    if (db_next(db, row))
        *series = (Series){row_integer(row, "id"), row_integer(row, "rows"), row_json(row, "columns")};
    else if (!db_failed(db))
        fail(&db->failure, ERROR_NOT_FOUND, "job %s has no series %s; its result lists those it has", id,
             name);
    return db_end(db, err);
}

bool store_read_chunk(Store *store, int64_t series, size_t column, int64_t row, Chunk *chunk, Error *err)
{
    Db *db = store_read(store);
    Rows *found = DB_QUERY(db,
                           "SELECT * FROM chunks WHERE series = ?1 AND place = ?2 AND first_row <= ?3"
                           " ORDER BY first_row DESC LIMIT 1",
                           INT(series), INT(column), INT(row));

    if (db_next(db, found) && row < row_integer(found, "first_row") + row_integer(found, "rows"))
        *chunk =
            (Chunk){row_integer(found, "first_row"), row_integer(found, "rows"), row_bytes(found, "data")};
    else if (!db_failed(db))
        fail(&db->failure, ERROR_NOT_FOUND, "the job was deleted while its series was being read");
    return db_end(db, err);
}
