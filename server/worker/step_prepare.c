/* "prepare": from a spec's text to its resolved spec and its plan. */
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "jobs/prepare.h"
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

/* The daemon keeps the spec as text, so what it needs of it comes in the reply. */
static void send_prepared(Worker *worker, const Prepared *prepared, bool with_plan)
{
    static const char *const envelope[] = {"kind", "name", "priority", "device", "timeout_seconds"};
    g_autofree char *text = json_to_text(prepared->spec, JSON_STYLE_COMPACT);

    channel_send_bytes(worker->channel, "spec", NULL, text, strlen(text));
    if (with_plan) {
        channel_send(worker->channel, "plan", NULL, wire_arrays_size(prepared->plan));
        wire_write_arrays(worker->channel, prepared->plan);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(envelope); i++)
        json_object_set(worker->reply, envelope[i], json_object_get(prepared->spec, envelope[i]));
    json_object_set(worker->reply, "tables", prepared->tables);
    json_object_set_new(worker->reply, "fingerprint", json_string(prepared->fingerprint.hex));
    json_object_set_new(worker->reply, "estimate", wire_from_estimate(&prepared->estimate));
}

static bool prepare_text(Worker *worker, GBytes *text, const json_t *request, Error *err)
{
    const unsigned nesting = (unsigned)json_get_integer(request, "nesting");
    json_auto_t *spec = spec_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), nesting, err);
    g_autoptr(GHashTable) fetched =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    Uploads uploads = {{fetch_upload}, worker, fetched};
    g_auto(Prepared) prepared = {0};

    if (!spec || !spec_prepare(spec, &uploads.files, &prepared, err))
        return false;
    send_prepared(worker, &prepared, json_get_flag(request, "with_plan"));
    return true;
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
