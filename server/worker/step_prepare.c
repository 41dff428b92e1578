/* "prepare": from a spec's text to its resolved spec and its plan, or from a sweep's to those of its jobs. */
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "jobs/sweep.h"
#include "server/worker/steps.h"
#include "server/worker/wire.h"

typedef struct Uploads {
    Files files;
    Worker *worker;
    GHashTable *fetched; /* id to content */
} Uploads;

static bool spool(Channel *channel, FILE *file, Error *err)
{
    g_autofree void *piece = g_malloc(PIECE_BYTES);

    while (channel_unread(channel) > 0) {
        const size_t size = MIN(channel_unread(channel), PIECE_BYTES);

        if (!channel_read(channel, piece, size, err))
            return false;
        if (fwrite(piece, 1, size, file) != size || fflush(file) != 0)
            return fail(err, ERROR_DISK_FULL, "could not hold an upload in a temporary file: %s",
                        g_strerror(errno));
    }
    return true;
}

/* A large upload is mapped from a file, where it does not count against the worker's memory. */
static GBytes *receive_upload(Channel *channel, Error *err)
{
    if (channel_unread(channel) <= PIECE_BYTES)
        return channel_read_rest(channel, err);

    FILE *file = tmpfile();
    if (!file) {
        fail(err, ERROR_INTERNAL, "could not make a temporary file: %s", g_strerror(errno));
        return NULL;
    }

    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) mapped =
        spool(channel, file, err) ? g_mapped_file_new_from_fd(fileno(file), FALSE, &cause) : NULL;
    fclose(file);
    if (cause)
        fail(err, ERROR_INTERNAL, "could not map an upload: %s", cause->message);
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

static GBytes *fetch_upload(Files *files, const char *id, Error *err)
{
    Uploads *uploads = (Uploads *)files;
    GBytes *content = g_hash_table_lookup(uploads->fetched, id);

    if (!content) {
        json_auto_t *answer = worker_ask(uploads->worker, "need_file", json_pack("{s:s}", "id", id), err);

        content = answer ? receive_upload(uploads->worker->channel, err) : NULL;
        if (!content)
            return NULL;
        g_hash_table_insert(uploads->fetched, g_strdup(id), content);
    }
    return g_bytes_ref(content);
}

/* The daemon keeps the spec as text, so what it needs of it is added to `facts`. */
static void send_spec(Worker *worker, const Prepared *prepared, json_t *facts)
{
    static const char *const envelope[] = {"kind", "name", "priority", "device", "timeout_seconds"};
    g_autofree char *text = json_to_text(prepared->spec, JSON_STYLE_COMPACT);

    channel_send_bytes(worker->channel, "spec", NULL, text, strlen(text));
    for (size_t i = 0; i < G_N_ELEMENTS(envelope); i++)
        json_object_set(facts, envelope[i], json_object_get(prepared->spec, envelope[i]));
    json_object_set(facts, "tables", prepared->tables);
    json_object_set_new(facts, "fingerprint", json_string(prepared->fingerprint.hex));
    json_object_set_new(facts, "estimate", wire_from_estimate(&prepared->estimate));
}

static bool prepare_job(Uploads *uploads, json_t *spec, bool with_plan, Error *err)
{
    Worker *worker = uploads->worker;
    g_auto(Prepared) prepared = {0};

    if (!spec_prepare(spec, &uploads->files, &prepared, err))
        return false;
    send_spec(worker, &prepared, worker->reply);
    if (with_plan) {
        channel_send(worker->channel, "plan", NULL, wire_arrays_size(prepared.plan));
        wire_write_arrays(worker->channel, prepared.plan);
    }
    return true;
}

/* Each job asks for its own uploads, which is how the daemon learns those that it names. */
static bool send_point(const Prepared *prepared, const json_t *point, void *context, Error *err)
{
    Uploads *uploads = context;
    Worker *worker = uploads->worker;
    json_t *facts = json_pack("{s:O}", "point", point);

    send_spec(worker, prepared, facts);
    json_set_default(worker->reply, "kind", json_incref(json_object_get(facts, "kind")));
    json_set_default(worker->reply, "tables", json_incref(prepared->tables));
    channel_send(worker->channel, "point", facts, 0);
    g_hash_table_remove_all(uploads->fetched);
    return channel_flush(worker->channel, err) && sink_heartbeat(&worker->outlet.sink, err);
}

static bool prepare_sweep(Uploads *uploads, const json_t *sweep, uint64_t max_jobs, Error *err)
{
    json_t *reply = uploads->worker->reply;
    json_t *name = json_object_get(sweep, "name");

    json_object_set(reply, "name", name ? name : json_object_get(json_object_get(sweep, "job"), "name"));
    json_object_set_new(reply, "fingerprint", json_string(spec_fingerprint(sweep).hex));
    return sweep_prepare_each(sweep, max_jobs, &uploads->files, send_point, uploads, err);
}

static bool prepare_text(Worker *worker, GBytes *text, const json_t *request, Error *err)
{
    const unsigned nesting = (unsigned)json_get_integer(request, "nesting");
    const uint64_t max_jobs = (uint64_t)json_get_integer(request, "max_sweep_jobs");
    json_auto_t *document = spec_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), nesting, err);
    g_autoptr(GHashTable) fetched =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    Uploads uploads = {{fetch_upload}, worker, fetched};

    if (!document)
        return false;
    if (json_get_flag(request, "is_sweep"))
        return prepare_sweep(&uploads, document, max_jobs, err);
    if (is_sweep(document))
        return refuse(err, "/job",
                      "makes this a sweep's spec, which is submitted as a sweep: POST /v1/sweeps");
    return prepare_job(&uploads, document, json_get_flag(request, "with_plan"), err);
}

bool step_prepare(Worker *worker, const json_t *request, Error *err)
{
    g_autoptr(GBytes) text = channel_read_rest(worker->channel, err);

    if (!text)
        return false;

    const bool prepared = prepare_text(worker, text, request, err);
    /* A large spec is many small values, whose memory malloc() would otherwise keep. */
    if (g_bytes_get_size(text) > PIECE_BYTES / 8)
        malloc_trim(0);
    return prepared;
}
