#include "server/store/sweeps.h"

#include "base/clock.h"
#include "base/json.h"
#include "server/store/internal.h"

static void require_sweep(Db *db, const Caller *caller, const char *id)
{
    if (!DB_INTEGER(db, "SELECT 1 FROM sweeps WHERE id = ?1 AND (?2 IS NULL OR owner = ?2)", TEXT(id),
                    TEXT(caller_filter(caller))) &&
        !db_failed(db))
        fail(&db->failure, ERROR_NOT_FOUND, "there is no sweep %s", id);
}

static bool is_done(Db *db, const char *id)
{
    return !DB_INTEGER(db, "SELECT 1 FROM jobs WHERE sweep = ?1 AND state IN ('queued', 'running') LIMIT 1",
                       TEXT(id));
}

bool store_end_job(Store *store, const char *id, Error *err)
{
    Db *db = &store->writer;
    Rows *row = DB_QUERY(db, "SELECT sweep FROM jobs WHERE id = ?1", TEXT(id));
    g_autofree char *sweep = db_next(db, row) ? g_strdup(row_text(row, "sweep")) : NULL;
    const bool ends_sweep = sweep && is_done(db, sweep);

    if (!store_end_change(store, id, NEWS_END, err))
        return false;
    if (ends_sweep)
        store_announce(store, sweep, NEWS_END);
    return true;
}

/* Submitting */

static bool find_by_key(Db *db, const SweepSubmission *sweep, JobId *id)
{
    Rows *rows = DB_QUERY(db, "SELECT id, fingerprint FROM sweeps WHERE owner = ?1 AND idempotency_key = ?2",
                          TEXT(sweep->owner), TEXT(sweep->idempotency_key));

    return db_recall_submission(db, rows, "sweep", sweep->facts, id);
}

static void insert_sweep(Db *db, const SweepSubmission *sweep, const JobId *id)
{
    DB_RUN(db,
           "INSERT INTO sweeps (id, owner, kind, name, created_at, idempotency_key, fingerprint)"
           " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
           TEXT(id->text), TEXT(sweep->owner), TEXT(json_get_text(sweep->facts, "kind")),
           TEXT(json_get_text(sweep->facts, "name")), INT(clock_unix_ms()), TEXT(sweep->idempotency_key),
           TEXT(json_get_text(sweep->facts, "fingerprint")));

    for (guint i = 0; i < sweep->tickets->len && !db_failed(db); i++) {
        Submission job = {.sweep = id->text};

        if (sweep->describe(sweep->context, i, &job, &db->failure))
            db_insert_job(db, &job, &g_array_index(sweep->tickets, Ticket, i));
    }
}

bool store_submit_sweep(Store *store, const SweepSubmission *sweep, bool has_room, JobId *id, bool *is_new,
                        Error *err)
{
    Db *db = store_write(store, DB_DURABLE);

    *is_new = !sweep->idempotency_key || !find_by_key(db, sweep, id);
    if (*is_new && !has_room) {
        fail(&db->failure, ERROR_BUSY, "the queue has no room for %u jobs; try again when some have ended",
             sweep->tickets->len);
    } else if (*is_new) {
        *id = job_id_new();
        insert_sweep(db, sweep, id);
    }
    return db_end(db, err);
}

/* Reading */

json_t *row_sweep(Db *db, Rows *row)
{
    const char *id = row_text(row, "id");
    json_t *states = db_count_states(
        db,
        DB_QUERY(db, "SELECT state, count(*) AS jobs FROM jobs WHERE sweep = ?1 GROUP BY state", TEXT(id)));
    json_int_t size = 0;
    const char *state;
    json_t *count;

    json_object_foreach (states, state, count)
        size += json_integer_value(count);
    return json_pack("{s:s, s:s, s:s?, s:s, s:o, s:I, s:o, s:b}", "id", id, "kind", row_text(row, "kind"),
                     "name", row_text(row, "name"), "owner", row_text(row, "owner"), "created_at",
                     row_time(row, "created_at"), "size", size, "states", states, "done", is_done(db, id));
}

json_t *store_sweep(Store *store, const Caller *caller, const char *id, Error *err)
{
    Db *db = store_read(store);

    require_sweep(db, caller, id);

    Rows *row = DB_QUERY(db, "SELECT * FROM sweeps WHERE id = ?1", TEXT(id));
    json_auto_t *sweep = db_next(db, row) ? row_sweep(db, row) : NULL;
    return db_end(db, err) ? json_incref(sweep) : NULL;
}

static GArray *jobs_in(Db *db, Rows *rows)
{
    GArray *jobs = g_array_new(FALSE, FALSE, sizeof(SweepJob));

    while (db_next(db, rows)) {
        SweepJob job = {row_integer(rows, "number"), .state = g_intern_string(row_text(rows, "state"))};

        g_strlcpy(job.id.text, row_text(rows, "id"), sizeof job.id.text);
        g_array_append_val(jobs, job);
    }
    return jobs;
}

GArray *store_sweep_jobs(Store *store, const Caller *caller, const char *id, Error *err)
{
    Db *db = store_read(store);

    require_sweep(db, caller, id);

    g_autoptr(GArray) jobs = jobs_in(
        db, DB_QUERY(db, "SELECT number, id, state FROM jobs WHERE sweep = ?1 ORDER BY number", TEXT(id)));
    return db_end(db, err) ? g_steal_pointer(&jobs) : NULL;
}

json_t *store_sweep_row(Store *store, const SweepJob *job, Error *err)
{
    Db *db = store_read(store);
    Rows *row = DB_QUERY(db,
                         "SELECT point, iif(?2 = 'succeeded', summary, NULL) AS summary,"
                         " iif(?2 = 'failed', error -> 'detail', NULL) AS error"
                         " FROM jobs LEFT JOIN summaries ON job = number WHERE number = ?1",
                         INT(job->number), TEXT(job->state));
    json_auto_t *parts = NULL;

    if (db_next(db, row))
        parts = json_pack("{s:o, s:o, s:o}", "point", row_json(row, "point"), "summary",
                          row_json(row, "summary"), "error", row_json(row, "error"));
    else if (!db_failed(db))
        fail(&db->failure, ERROR_CONFLICT, "job %s was deleted while its sweep was being read", job->id.text);
    return db_end(db, err) ? json_incref(parts) : NULL;
}

/* Ending */

GArray *store_cancel_sweep(Store *store, const Caller *caller, const char *id, Error *err)
{
    Db *db = store_write_to_free(store, DB_DURABLE);

    require_sweep(db, caller, id);

    g_autoptr(GArray) jobs = jobs_in(db, DB_QUERY(db,
                                                  "UPDATE jobs SET state = 'cancelled', finished_at = ?2"
                                                  " WHERE sweep = ?1 AND finished_at IS NULL"
                                                  " RETURNING number, id, state",
                                                  TEXT(id), INT(clock_unix_ms())));
    for (guint i = 0; i < jobs->len; i++)
        db_tidy_job(db, g_array_index(jobs, SweepJob, i).number, false);
    if (!store_end_change(store, id, NEWS_END, err))
        return NULL;
    for (guint i = 0; i < jobs->len; i++)
        store_announce(store, g_array_index(jobs, SweepJob, i).id.text, NEWS_END);
    return g_steal_pointer(&jobs);
}

/* A few jobs go in each transaction, so that a full disk has room for its log. */
bool store_delete_sweep(Store *store, const Caller *caller, const char *id, Error *err)
{
    Db *db = store_write_to_free(store, DB_DURABLE);

    require_sweep(db, caller, id);
    if (!is_done(db, id))
        fail(&db->failure, ERROR_CONFLICT, "sweep %s has not ended; cancel it first", id);
    while (DB_RUN(db, "DELETE FROM jobs WHERE number IN (SELECT number FROM jobs WHERE sweep = ?1 LIMIT 64)",
                  TEXT(id))) {
        if (!db_end(db, err))
            return false;
        db = store_write_to_free(store, DB_DURABLE);
    }
    return store_end_deletion(store, err);
}
