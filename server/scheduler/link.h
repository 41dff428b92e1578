/* The daemon's hold on one worker process. One thread uses a link at a time.
 *
 * A worker that dies, falls silent, ignores a stop or reports a device's error leaves its link unsound,
 * and the call fails with ERROR_WORKER unless it was stopping for another reason. */
#pragma once

#include "server/scheduler/process.h"
#include "server/settings.h"
#include "server/store/blobs.h"
#include "server/worker/channel.h"

typedef struct Link Link;

/* The caller's part in a call. When either function fails, the worker is told to stop, and the call fails
 * with that error. */
typedef struct Exchange {
    /* Gets each frame before the last. May be NULL. */
    bool (*on_frame)(void *context, Link *link, const json_t *frame, Error *err);
    /* Asked about twenty times a second. May be NULL. */
    bool (*carry_on)(void *context, Error *err);
    void *context;
    double silence_seconds; /* after which the worker counts as hung */
} Exchange;

/* Starts a command that runs a worker, and waits for its greeting. */
Link *link_start(char *const *command, const Exchange *exchange, Error *err);

/* The same for this program's `worker OPTION`. */
Link *link_start_own(const char *option, const Exchange *exchange, Error *err);

/* Leaves a sound link as it is, and replaces any other, or NULL, with a new host worker. */
MUST_CHECK bool link_ensure_host(Link **link, const Settings *settings, Error *err);

/* Kills the worker. */
void link_free(Link *link);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Link, link_free)

/* False for NULL too. Between calls only. */
bool link_is_sound(Link *link);

pid_t link_pid(const Link *link);
const json_t *link_greeting(const Link *link);
Channel *link_channel(Link *link);

/* Has the worker take a step. Takes `fields`; the payload may be NULL. */
MUST_CHECK bool link_call(Link *link, const char *op, json_t *fields, GBytes *payload,
                          const Exchange *exchange, Error *err);

/* The last frame of the last call, even one that failed; NULL if it never came. */
const json_t *link_reply(const Link *link);

/* For on_frame: answers the worker's question with a blob, or with an error. */
MUST_CHECK bool link_answer_blob(Link *link, Store *store, const Blob *blob, Error *err);
void link_answer_error(Link *link, const Error *why);

/* For on_frame: the frame's payload, as a blob yet to be kept, or as text that the caller frees. */
BlobWriter *link_read_blob(Link *link, Store *store, Error *err);
char *link_read_text(Link *link, Error *err);
