#include "server/scheduler/link.h"

#include <string.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/json.h"
#include "server/worker/worker.h"

enum {
    TICK_MS = 50
};
static const double GRACE_SECONDS = 1;

struct Link {
    Process process;
    Channel *channel;
    json_t *greeting;
    json_t *reply;

    /* The present call. */
    const Exchange *exchange;
    Error stop_reason;
    bool frames_lost; /* so the step has failed even if the worker finishes it */
    bool told_to_stop;
    double kill_at;
};

/* The process */

/* A pipe closes a moment before its process has exited. One that lives on has broken the protocol. */
static bool report_loss(Link *link, Error *err)
{
    const bool has_exited = process_exits_within(&link->process, GRACE_SECONDS);
    const int status = process_end(&link->process);
    const char *who = link->process.is_launcher ? "the worker's launcher" : "the worker";

    if (!has_exited && !channel_flush(link->channel, err))
        return false;
    if (!link->process.is_launcher && WIFEXITED(status) && WEXITSTATUS(status) == WORKER_OUT_OF_MEMORY)
        return fail(err, ERROR_TOO_LARGE, "the job needs more memory than --host-memory-bytes allows");
    if (WIFSIGNALED(status))
        return fail(err, ERROR_WORKER, "%s was ended by signal %d (%s)", who, WTERMSIG(status),
                    g_strsignal(WTERMSIG(status)));
    return fail(err, ERROR_WORKER, "%s exited with status %d", who, WEXITSTATUS(status));
}

void link_free(Link *link)
{
    if (!link)
        return;
    process_end(&link->process);
    channel_free(link->channel);
    json_decref(link->greeting);
    json_decref(link->reply);
    g_free(link);
}

/* An idle worker says nothing, so anything to read is the end of its pipe. */
bool link_is_sound(Link *link)
{
    return link && link->process.pid > 0 && !channel_has_input(link->channel, 0);
}

pid_t link_pid(const Link *link)
{
    return link->process.pid;
}

const json_t *link_greeting(const Link *link)
{
    return link->greeting;
}

const json_t *link_reply(const Link *link)
{
    return link->reply;
}

Channel *link_channel(Link *link)
{
    return link->channel;
}

/* Calls */

static void begin_stopping(Link *link)
{
    link->kill_at = clock_seconds() + GRACE_SECONDS;
}

static bool be_patient(void *context, Error *err)
{
    Link *link = context;
    const Exchange *exchange = link->exchange;

    if (link->stop_reason.code)
        return clock_seconds() < link->kill_at || fail(err, ERROR_WORKER, "the worker ignored a stop");
    if (channel_silence(link->channel) > exchange->silence_seconds) {
        fail(&link->stop_reason, ERROR_WORKER, "the worker hung: it was silent for %g s",
             exchange->silence_seconds);
        return fail(err, ERROR_WORKER, "the worker hung");
    }
    if (exchange->carry_on && !exchange->carry_on(exchange->context, &link->stop_reason))
        begin_stopping(link);
    return true;
}

static void pass_on(Link *link, const json_t *frame)
{
    const Exchange *exchange = link->exchange;
    g_auto(Error) err = {0};

    if (link->frames_lost || !exchange->on_frame || exchange->on_frame(exchange->context, link, frame, &err))
        return;
    link->frames_lost = true;
    if (!link->stop_reason.code && !channel_is_broken(link->channel)) {
        error_move(&link->stop_reason, &err);
        begin_stopping(link);
    }
}

/* Handles frames until the last, which it leaves in link->reply. */
static void await_reply(Link *link)
{
    g_auto(Error) broken = {0};

    while (!link->reply && channel_flush(link->channel, &broken) && be_patient(link, &broken)) {
        if (link->stop_reason.code && !link->told_to_stop) {
            channel_send(link->channel, "stop", NULL, 0);
            link->told_to_stop = true;
        } else if (channel_has_input(link->channel, TICK_MS)) {
            json_auto_t *frame = channel_receive(link->channel, &broken);

            if (json_text_is(frame, "op", "done") || json_text_is(frame, "op", "error"))
                link->reply = json_incref(frame);
            else if (frame)
                pass_on(link, frame);
        }
    }
}

static bool conclude(Link *link, Error *err)
{
    g_auto(Error) reason = link->stop_reason;
    const bool is_done = json_text_is(link->reply, "op", "done");

    link->stop_reason = (Error){0};
    if (is_done && !link->frames_lost)
        return true;
    if (!link->reply && !reason.code)
        return report_loss(link, err);
    if (!link->reply || json_get_integer(link->reply, "code") == ERROR_WORKER)
        process_end(&link->process);
    return reason.code ? error_move(err, &reason) : error_from_json(err, link->reply);
}

static void begin_call(Link *link, const Exchange *exchange)
{
    json_decref(g_steal_pointer(&link->reply));
    link->exchange = exchange;
    link->frames_lost = false;
    link->told_to_stop = false;
}

bool link_call(Link *link, const char *op, json_t *fields, GBytes *payload, const Exchange *exchange,
               Error *err)
{
    size_t size = 0;
    const void *bytes = payload ? g_bytes_get_data(payload, &size) : NULL;

    begin_call(link, exchange);
    channel_send_bytes(link->channel, op, fields, bytes, size);
    await_reply(link);
    return conclude(link, err);
}

Link *link_start(char *const *command, const Exchange *exchange, Error *err)
{
    g_autoptr(Link) link = g_new0(Link, 1);
    int to;
    int from;

    if (!process_start(&link->process, command, &to, &from, err))
        return NULL;
    link->channel = channel_new(from, to, be_patient, link);
    begin_call(link, exchange);
    await_reply(link);
    if (!conclude(link, err))
        return NULL;
    link->greeting = g_steal_pointer(&link->reply);
    return g_steal_pointer(&link);
}

Link *link_start_own(const char *option, const Exchange *exchange, Error *err)
{
    return link_start((char *[]){OWN_PROGRAM, "worker", (char *)option, NULL}, exchange, err);
}

bool link_ensure_host(Link **link, const Settings *settings, Error *err)
{
    if (link_is_sound(*link))
        return true;

    g_autofree char *option = g_strdup_printf("--host=%" G_GINT64_FORMAT, settings->host_memory_bytes);
    link_free(*link);
    *link = link_start_own(option, &(Exchange){.silence_seconds = (double)settings->hang_seconds}, err);
    return *link != NULL;
}

/* Payloads */

bool link_answer_blob(Link *link, Store *store, const Blob *blob, Error *err)
{
    channel_send(link->channel, "blob", NULL, blob->bytes);
    for (uint64_t sent = 0; sent < blob->bytes && !channel_is_broken(link->channel);) {
        g_autoptr(GBytes) piece = store_read_piece(store, blob, sent, err);

        /* Half a frame cannot be taken back. */
        if (!piece) {
            process_end(&link->process);
            return false;
        }
        channel_write(link->channel, g_bytes_get_data(piece, NULL), g_bytes_get_size(piece));
        sent += g_bytes_get_size(piece);
    }
    return true;
}

void link_answer_error(Link *link, const Error *why)
{
    channel_send(link->channel, "error", error_to_json(why), 0);
}

BlobWriter *link_read_blob(Link *link, Store *store, Error *err)
{
    g_autoptr(BlobWriter) writer = blob_writer_new(store);
    g_autofree void *piece = g_malloc(MIN(channel_unread(link->channel), PIECE_BYTES));

    while (channel_unread(link->channel) > 0) {
        const size_t size = MIN(channel_unread(link->channel), PIECE_BYTES);

        if (!channel_read(link->channel, piece, size, err) || !blob_write(writer, piece, size, err))
            return NULL;
    }
    return g_steal_pointer(&writer);
}

char *link_read_text(Link *link, Error *err)
{
    g_autoptr(GBytes) bytes = channel_read_rest(link->channel, err);

    return bytes ? g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
}
