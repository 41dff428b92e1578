#include "server/store/jobs.h"

#include <nettle/base16.h>
#include <string.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/json.h"
#include "server/store/internal.h"

int64_t db_find_job(Db *db, const Caller *caller, const char *id)
{
    const int64_t number =
        DB_INTEGER(db, "SELECT number FROM jobs WHERE id = ?1 AND (?2 IS NULL OR owner = ?2)", TEXT(id),
                   TEXT(caller_filter(caller)));

    if (!number && !db_failed(db))
        fail(&db->failure, ERROR_NOT_FOUND, "there is no job %s", id);
    return number;
}

/* Submitting */

JobId job_id_new(void)
{
    JobId id = {0};
    uint8_t random[(sizeof id.text - 1) / 2];

    if (getrandom(random, sizeof random, 0) != sizeof random)
        g_error("the system has no random numbers");
    base16_encode_update(id.text, sizeof random, random);
    return id;
}

bool db_recall_submission(Db *db, Rows *rows, const char *what, const json_t *facts, JobId *id)
{
    if (!db_next(db, rows))
        return false;
    g_strlcpy(id->text, row_text(rows, "id"), sizeof id->text);
    if (!json_text_is(facts, "fingerprint", row_text(rows, "fingerprint")))
        fail(&db->failure, ERROR_CONFLICT, "this Idempotency-Key was used for %s %s, whose spec differs",
             what, id->text);
    return true;
}

static bool find_by_key(Db *db, const Submission *submission, Ticket *ticket)
{
    Rows *rows = DB_QUERY(db, "SELECT id, fingerprint FROM jobs WHERE owner = ?1 AND idempotency_key = ?2",
                          TEXT(ticket->owner), TEXT(submission->idempotency_key));

    return db_recall_submission(db, rows, "job", submission->facts, &ticket->id);
}

static void hold_files(Db *db, int64_t job, const GArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        const int64_t held =
            DB_RUN(db, "REPLACE INTO job_files SELECT ?1, id FROM blobs WHERE id = ?2 AND role = 'file'",
                   INT(job), INT(g_array_index(files, int64_t, i)));
        if (!held && !db_failed(db))
            fail(&db->failure, ERROR_CONFLICT, "a file that the spec names has just been deleted");
    }
}

void db_insert_job(Db *db, const Submission *submission, Ticket *ticket)
{
    const json_t *facts = submission->facts;
    const Estimate *estimate = &ticket->estimate;
    g_autofree char *tables = json_to_text(json_object_get(facts, "tables"), JSON_STYLE_COMPACT);
    g_autofree char *point =
        submission->sweep ? json_to_text(json_object_get(facts, "point"), JSON_STYLE_COMPACT) : NULL;

    ticket->id = job_id_new();
    ticket->number = DB_INSERT(
        db,
        "INSERT INTO jobs (id, owner, kind, name, created_at, tables, idempotency_key, fingerprint, priority,"
        " device, timeout_seconds, device_bytes, largest_buffer_bytes, first_round_shards, plan_build, sweep,"
        " point, by_admin, spec_bytes)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19)",
        TEXT(ticket->id.text), TEXT(ticket->owner), TEXT(json_get_text(facts, "kind")),
        TEXT(json_get_text(facts, "name")), INT(clock_unix_ms()), TEXT(tables),
        TEXT(submission->idempotency_key), TEXT(json_get_text(facts, "fingerprint")), INT(ticket->priority),
        TEXT(ticket->device), REAL(json_get_number(facts, "timeout_seconds")), INT(estimate->device_bytes),
        INT(estimate->largest_buffer_bytes), INT(estimate->shards), TEXT(submission->build),
        TEXT(submission->sweep), TEXT(point), INT(ticket->by_admin), INT(strlen(submission->spec)));
    DB_RUN(db, "INSERT INTO specs (job, spec) VALUES (?1, ?2)", INT(ticket->number), TEXT(submission->spec));
    if (submission->plan)
        db_keep_blob(db, submission->plan, (BlobRole){.role = "plan", .job = ticket->number});
    hold_files(db, ticket->number, submission->files);
}

bool store_submit(Store *store, const Submission *submission, bool has_room, Ticket *ticket, bool *is_new,
                  Error *err)
{
    Db *db = store_write(store, DB_PROMISED);

    *is_new = !submission->idempotency_key || !find_by_key(db, submission, ticket);
    if (*is_new && !has_room)
        fail(&db->failure, ERROR_BUSY, "the queue is full; try again when some jobs have ended");
    else if (*is_new)
        db_insert_job(db, submission, ticket);
    return db_end(db, err);
}

/* Reading */

static json_t *stats_of(Rows *row)
{
    static const char *const counts[] = {"programs_built", "buffers_allocated", "bytes_uploaded", "shards",
                                         "retries"};
    json_t *stats = json_pack("{s:f, s:f}", "run_seconds", row_real(row, "run_seconds"), "kernel_seconds",
                              row_real(row, "kernel_seconds"));

    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        json_object_set_new(stats, counts[i], json_integer(row_integer(row, counts[i])));
    return stats;
}

json_t *row_job(Db *db G_GNUC_UNUSED, Rows *row)
{
    static const char *const times[] = {"created_at", "started_at", "finished_at"};
    static const char *const documents[] = {"devices", "provenance", "tables", "error"};
    json_t *job =
        json_pack("{s:s, s:s, s:s?, s:s, s:f, s:s, s:I, s:s?}", "id", row_text(row, "id"), "kind",
                  row_text(row, "kind"), "name", row_text(row, "name"), "state", row_text(row, "state"),
                  "progress", row_real(row, "progress"), "owner", row_text(row, "owner"), "priority",
                  (json_int_t)row_integer(row, "priority"), "sweep", row_text(row, "sweep"));

    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        json_object_set_new(job, times[i], row_time(row, times[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(documents); i++)
        json_object_set_new(job, documents[i], row_json(row, documents[i]));
    json_object_set_new(job, "stats", stats_of(row));
    return job;
}

json_t *store_job(Store *store, const Caller *caller, const char *id, Error *err)
{
    Db *db = store_read(store);
    Rows *rows = DB_QUERY(db, "SELECT * FROM jobs WHERE number = ?1", INT(db_find_job(db, caller, id)));
    json_auto_t *job = db_next(db, rows) ? row_job(db, rows) : NULL;

    return db_end(db, err) ? json_incref(job) : NULL;
}

bool job_has_ended(const json_t *job)
{
    return json_get_text(job, "finished_at") != NULL;
}

static char *spec_of(Db *db, int64_t job)
{
    Rows *rows = DB_QUERY(db, "SELECT spec FROM specs WHERE job = ?1", INT(job));

    return db_next(db, rows) ? g_strdup(row_text(rows, "spec")) : NULL;
}

char *store_spec(Store *store, const Caller *caller, const char *id, Error *err)
{
    Db *db = store_read(store);
    g_autofree char *spec = spec_of(db, db_find_job(db, caller, id));

    return db_end(db, err) ? g_steal_pointer(&spec) : NULL;
}

void whole_job_clear(WholeJob *whole)
{
    json_decref(whole->job);
    g_free(whole->spec);
    *whole = (WholeJob){0};
}

bool store_whole_job(Store *store, const Caller *caller, const char *id, bool only_if_ended, WholeJob *whole,
                     Error *err)
{
    Db *db = store_read(store);
    const int64_t number = db_find_job(db, caller, id);
    Rows *rows = DB_QUERY(db, "SELECT * FROM jobs WHERE number = ?1 AND (finished_at IS NOT NULL OR NOT ?2)",
                          INT(number), INT(only_if_ended));

    if (db_next(db, rows))
        *whole = (WholeJob){row_job(db, rows), spec_of(db, number)};
    return db_end(db, err);
}

json_t *db_count_states(Db *db, Rows *rows)
{
    json_t *counts = json_pack("{s:i, s:i, s:i, s:i, s:i}", "queued", 0, "running", 0, "succeeded", 0,
                               "failed", 0, "cancelled", 0);

    while (db_next(db, rows))
        json_object_set_new(counts, row_text(rows, "state"), json_integer(row_integer(rows, "jobs")));
    return counts;
}

json_t *store_count_jobs(Store *store, const Caller *caller, Error *err)
{
    Db *db = store_read(store);
    Rows *rows =
        caller->is_admin
            ? DB_QUERY(db, "SELECT state, count(*) AS jobs FROM jobs GROUP BY state", NO_VALUES)
            : DB_QUERY(db, "SELECT state, count(*) AS jobs FROM jobs WHERE owner = ?1 GROUP BY state",
                       TEXT(caller->owner));
    json_auto_t *counts = db_count_states(db, rows);

    return db_end(db, err) ? json_incref(counts) : NULL;
}

/* Ending */

void db_tidy_job(Db *db, int64_t job, bool keep_result)
{
    DB_RUN(db, "DELETE FROM blobs WHERE job = ?1 AND role IN ('plan', 'checkpoint')", INT(job));
    if (!keep_result)
        db_delete_result(db, job);
}

bool store_cancel(Store *store, const Caller *caller, const char *id, Error *err)
{
    Db *db = store_write_to_free(store, DB_DURABLE);
    const int64_t number = db_find_job(db, caller, id);

    if (DB_RUN(
            db,
            "UPDATE jobs SET state = 'cancelled', finished_at = ?2 WHERE number = ?1 AND finished_at IS NULL",
            INT(number), INT(clock_unix_ms())))
        db_tidy_job(db, number, false);
    return store_end_job(store, id, err);
}

bool store_delete_job(Store *store, const Caller *caller, const char *id, Error *err)
{
    Db *db = store_write_to_free(store, DB_DURABLE);
    const int64_t number = db_find_job(db, caller, id);

    if (!DB_RUN(db, "DELETE FROM jobs WHERE number = ?1 AND finished_at IS NOT NULL", INT(number)) &&
        !db_failed(db))
        fail(&db->failure, ERROR_CONFLICT, "job %s has not ended; cancel it first", id);
    return store_end_deletion(store, err);
}
