#include "server/store/attempts.h"

#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "server/store/internal.h"

enum {
    MAX_DAEMON_DEATHS = 10
};

void job_clear(Job *job)
{
    g_free(job->kind);
    g_free(job->plan_build);
    json_decref(job->tally.devices);
    *job = (Job){0};
}

/* Recovery */

static void fail_deadly_jobs(Db *db)
{
    Rows *rows = DB_QUERY(db, "SELECT number FROM jobs WHERE state = 'running' AND deaths >= ?1",
                          INT(MAX_DAEMON_DEATHS));

    while (db_next(db, rows))
        db_tidy_job(db, row_integer(rows, "number"), false);
    DB_RUN(db,
           "UPDATE jobs SET state = 'failed', finished_at = ?2, error = json_object('detail',"
           " 'the daemon died ' || deaths || ' times while this job ran, and the job got no further')"
           " WHERE state = 'running' AND deaths >= ?1",
           INT(MAX_DAEMON_DEATHS), INT(clock_unix_ms()));
}

static Ticket ticket_of(Rows *row)
{
    Ticket ticket = {
        .number = row_integer(row, "number"),
        .owner = g_intern_string(row_text(row, "owner")),
        .kind = g_intern_string(row_text(row, "kind")),
        .priority = (int)row_integer(row, "priority"),
        .by_admin = row_integer(row, "by_admin"),
        .in_sweep = row_text(row, "sweep") != NULL,
        .has_timeout = row_real(row, "timeout_seconds") > 0,
        .estimate = {(uint64_t)row_integer(row, "device_bytes"),
                     (uint64_t)row_integer(row, "largest_buffer_bytes"),
                     (uint64_t)row_integer(row, "first_round_shards")},
        .pin = g_intern_string(row_text(row, "pin")),
    };

    g_strlcpy(ticket.id.text, row_text(row, "id"), sizeof ticket.id.text);
    g_strlcpy(ticket.device, row_text(row, "device"), sizeof ticket.device);
    return ticket;
}

GArray *store_recover(Store *store, Error *err)
{
    g_autoptr(GArray) tickets = g_array_new(FALSE, FALSE, sizeof(Ticket));
    Db *db = store_write_to_free(store, DB_DURABLE);

    DB_RUN(db, "UPDATE jobs SET deaths = deaths + 1 WHERE state = 'running'", NO_VALUES);
    fail_deadly_jobs(db);
    DB_RUN(db, "UPDATE jobs SET state = 'queued' WHERE state = 'running'", NO_VALUES);

    Rows *rows = DB_QUERY(db, "SELECT * FROM jobs WHERE state = 'queued'", NO_VALUES);
    while (db_next(db, rows)) {
        const Ticket ticket = ticket_of(rows);
        g_array_append_val(tickets, ticket);
    }
    return db_end(db, err) ? g_steal_pointer(&tickets) : NULL;
}

/* Beginning */

static Tally tally_of(Rows *row)
{
    return (Tally){
        .progress = row_real(row, "progress"),
        .run_seconds = row_real(row, "run_seconds"),
        .kernel_seconds = row_real(row, "kernel_seconds"),
        .programs_built = (uint64_t)row_integer(row, "programs_built"),
        .buffers_allocated = (uint64_t)row_integer(row, "buffers_allocated"),
        .bytes_uploaded = (uint64_t)row_integer(row, "bytes_uploaded"),
        .shards = (uint64_t)row_integer(row, "shards"),
        .retries = (uint64_t)row_integer(row, "retries"),
        .strikes = (uint64_t)row_integer(row, "strikes"),
        .devices = row_json(row, "devices"),
    };
}

static void read_job(Db *db, Job *job)
{
    Rows *row = DB_QUERY(db, "SELECT * FROM jobs WHERE number = ?1", INT(job->number));

    if (!db_next(db, row))
        return;
    job->kind = g_strdup(row_text(row, "kind"));
    job->plan_build = g_strdup(row_text(row, "plan_build"));
    job->attempt = row_integer(row, "attempt");
    job->timeout_seconds = row_real(row, "timeout_seconds");
    job->tally = tally_of(row);
    job->plan = db_job_blob(db, job->number, "plan", NULL);
    job->checkpoint = db_job_blob(db, job->number, "checkpoint", NULL);
}

static void delete_checkpoint(Db *db, int64_t job)
{
    DB_RUN(db, "DELETE FROM blobs WHERE job = ?1 AND role = 'checkpoint'", INT(job));
}

static void stop_unless(Db *db, bool wanted)
{
    if (!wanted && !db_failed(db))
        fail(&db->failure, ERROR_STOPPED, "the job was cancelled");
}

bool store_begin(Store *store, const Ticket *ticket, const char *pin, const json_t *provenance, Job *job,
                 Error *err)
{
    g_autofree char *origin = json_to_text(provenance, JSON_STYLE_COMPACT);
    Db *db = store_write(store, DB_WRITE);

    *job = (Job){.number = ticket->number, .id = ticket->id};
    stop_unless(db,
                DB_RUN(db,
                       "UPDATE jobs SET state = 'running', attempt = attempt + 1, pin = ?2, provenance = ?3,"
                       " started_at = coalesce(started_at, ?4), shards = iif(pin IS ?2, shards, 0)"
                       " WHERE number = ?1 AND state = 'queued'",
                       INT(job->number), TEXT(pin), TEXT(origin), INT(clock_unix_ms())));
    if (ticket->pin) {
        if (strcmp(ticket->pin, pin) != 0)
            delete_checkpoint(db, job->number);
        db_delete_result(db, job->number);
    }
    read_job(db, job);
    return store_end_change(store, job->id.text, NEWS_PROGRESS, err);
}

/* Running */

static bool is_running(Db *db, const Job *job)
{
    return DB_INTEGER(db, "SELECT state = 'running' FROM jobs WHERE number = ?1", INT(job->number));
}

static Db *write_running(Store *store, const Job *job)
{
    Db *db = store_write(store, DB_WRITE);

    stop_unless(db, is_running(db, job));
    return db;
}

bool store_replace_plan(Store *store, Job *job, BlobWriter *plan, const char *build, const Estimate *estimate,
                        Error *err)
{
    Db *db = write_running(store, job);

    db_tidy_job(db, job->number, false);
    db_keep_blob(db, plan, (BlobRole){.role = "plan", .job = job->number});
    DB_RUN(db,
           "UPDATE jobs SET plan_build = ?2, device_bytes = ?3, largest_buffer_bytes = ?4,"
           " first_round_shards = ?5 WHERE number = ?1",
           INT(job->number), TEXT(build), INT(estimate->device_bytes), INT(estimate->largest_buffer_bytes),
           INT(estimate->shards));
    job->plan = db_job_blob(db, job->number, "plan", NULL);
    job->checkpoint = (Blob){0};
    return db_end(db, err);
}

static void write_tally(Db *db, const Job *job)
{
    const Tally *tally = &job->tally;
    g_autofree char *devices = json_to_text(tally->devices, JSON_STYLE_COMPACT);

    DB_RUN(db,
           "UPDATE jobs SET progress = ?2, run_seconds = ?3, kernel_seconds = ?4, programs_built = ?5,"
           " buffers_allocated = ?6, bytes_uploaded = ?7, shards = ?8, retries = ?9, strikes = ?10,"
           " devices = ?11, result_bytes = iif(state = 'running', ?12, 0) WHERE number = ?1",
           INT(job->number), REAL(tally->progress), REAL(tally->run_seconds), REAL(tally->kernel_seconds),
           INT(tally->programs_built), INT(tally->buffers_allocated), INT(tally->bytes_uploaded),
           INT(tally->shards), INT(tally->retries), INT(tally->strikes), TEXT(devices),
           INT(tally->result_bytes));
}

static void write_log(Db *db, const Job *job, const GArray *log)
{
    const int64_t last = DB_INTEGER(db, "SELECT max(seq) FROM log WHERE job = ?1", INT(job->number));

    for (guint i = 0; i < log->len; i++) {
        const LogEntry *entry = &g_array_index(log, LogEntry, i);
        DB_RUN(db, "INSERT INTO log (job, seq, time, attempt, entry) VALUES (?1, ?2, ?3, ?4, ?5)",
               INT(job->number), INT(last + 1 + i), INT(entry->time), INT(job->attempt), TEXT(entry->json));
    }
}

/* Gives the series' id, and the number of rows that it had. */
static int64_t extend_series(Db *db, const Job *job, const Chunks *chunks, int64_t *first_row)
{
    Rows *row = DB_QUERY(db, "SELECT id, rows FROM series WHERE job = ?1 AND name = ?2", INT(job->number),
                         TEXT(chunks->series));

    *first_row = 0;
    if (!db_next(db, row))
        return DB_INSERT(db, "INSERT INTO series (job, name, rows, columns) VALUES (?1, ?2, ?3, ?4)",
                         INT(job->number), TEXT(chunks->series), INT(chunks->rows), TEXT(chunks->columns));

    const int64_t id = row_integer(row, "id");
    *first_row = row_integer(row, "rows");
    DB_RUN(db, "UPDATE series SET rows = rows + ?2 WHERE id = ?1", INT(id), INT(chunks->rows));
    return id;
}

static void write_chunks(Db *db, const Job *job, const Chunks *chunks)
{
    int64_t first_row;
    const int64_t series = extend_series(db, job, chunks, &first_row);

    for (guint place = 0; chunks->rows > 0 && place < chunks->data->len; place++) {
        GBytes *data = g_ptr_array_index(chunks->data, place);
        DB_RUN(db, "INSERT INTO chunks VALUES (?1, ?2, ?3, ?4, ?5)", INT(series), INT(place), INT(first_row),
               INT(chunks->rows), BLOB(g_bytes_get_data(data, NULL), g_bytes_get_size(data)));
    }
}

static void write_result(Db *db, const Job *job, const Output *output)
{
    for (guint i = 0; i < output->chunks->len; i++)
        write_chunks(db, job, &g_array_index(output->chunks, Chunks, i));
    if (output->summary)
        DB_RUN(db, "REPLACE INTO summaries (job, summary) VALUES (?1, ?2)", INT(job->number),
               TEXT(output->summary));
}

bool store_record(Store *store, const Job *job, const Output *output, Error *err)
{
    Db *db = write_running(store, job);

    store_require_room(store, output->bytes);
    write_tally(db, job);
    write_log(db, job, output->log);
    write_result(db, job, output);
    return output->log->len > 0 ? store_end_change(store, job->id.text, NEWS_PROGRESS, err) : db_end(db, err);
}

bool store_add_artifact(Store *store, const Job *job, const char *name, BlobWriter *content, Error *err)
{
    Db *db = write_running(store, job);

    db_keep_blob(db, content, (BlobRole){.role = "artifact", .job = job->number, .name = name});
    return db_end(db, err);
}

bool store_save_checkpoint(Store *store, const Job *job, BlobWriter *checkpoint, Error *err)
{
    Db *db = store_write(store, DB_DURABLE);

    stop_unless(db, is_running(db, job));
    delete_checkpoint(db, job->number);
    db_keep_blob(db, checkpoint, (BlobRole){.role = "checkpoint", .job = job->number});
    DB_RUN(db, "UPDATE jobs SET deaths = 0 WHERE number = ?1", INT(job->number));
    return db_end(db, err);
}

/* Settling */

/* The first fault, with all of them under "errors" when there are several. */
static char *failure_text(const Error *failure)
{
    json_auto_t *whole = error_to_json(failure);
    json_t *faults = json_object_get(whole, "faults");
    json_auto_t *error = json_copy(json_array_get(faults, 0));

    if (json_array_size(faults) > 1)
        json_object_set(error, "errors", faults);
    return json_to_text(error, JSON_STYLE_COMPACT);
}

static void move_to_state(Db *db, const Job *job, const Output *output, const char *state,
                          const Error *failure)
{
    const bool succeeded = strcmp(state, "succeeded") == 0;
    const bool ends = strcmp(state, "queued") != 0;
    g_autofree char *error = ends && !succeeded ? failure_text(failure) : NULL;

    /* A job with no stored plan has no checkpoint either. */
    if (ends && (!succeeded || job->plan.id))
        db_tidy_job(db, job->number, succeeded);
    if (succeeded)
        write_result(db, job, output);
    write_log(db, job, output->log);
    DB_RUN(db, "UPDATE jobs SET state = ?2, error = ?3, finished_at = nullif(?4, 0) WHERE number = ?1",
           INT(job->number), TEXT(state), TEXT(error), INT(ends ? clock_unix_ms() : 0));
}

bool store_settle(Store *store, const Job *job, const Output *output, const char *state, const Error *failure,
                  Error *err)
{
    const bool succeeded = strcmp(state, "succeeded") == 0;
    Db *db = succeeded ? store_write(store, DB_DURABLE)
                       : store_write_to_free(store, strcmp(state, "queued") == 0 ? DB_WRITE : DB_DURABLE);

    store_require_room(store, succeeded ? output->bytes : 0);
    write_tally(db, job);
    if (is_running(db, job))
        move_to_state(db, job, output, state, failure);
    if (!store_end_job(store, job->id.text, err))
        return false;
    if (!succeeded)
        store_start_emptying_trash(store);
    return true;
}
