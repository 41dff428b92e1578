/* A request is refused on its headers where it can be, but the refusal is held until the body has been
 * read and dropped: many clients see a broken pipe if they are answered while still sending. */
#include "server/http/intake.h"

#include <math.h>
#include <netdb.h>

#include "base/clock.h"
#include "base/json.h"
#include "server/http/routes.h"
#include "server/journal.h"

/* The most of a refused body that is read for politeness. */
enum {
    MAX_DROPPED_BYTES = 64 << 20
};
static const gulong CLOSING_POLL_MICROSECONDS = 1000;

static uint64_t body_limit(const Request *request)
{
    const Settings *settings = request->server->service->settings;

    return (uint64_t)(request->route->body == BODY_FILE ? settings->max_file_bytes
                                                        : settings->max_spec_bytes);
}

static bool check_size(const Request *request, uint64_t size, Error *err)
{
    if (size <= body_limit(request))
        return true;
    if (request->route->body == BODY_FILE)
        return fail(err, ERROR_TOO_LARGE,
                    "a file may have at most %" G_GUINT64_FORMAT " bytes (--max-file-bytes)",
                    body_limit(request));
    return fail(err, ERROR_TOO_LARGE,
                "a spec may have at most %" G_GUINT64_FORMAT
                " bytes (--max-spec-bytes); POST a large table to "
                "/v1/files, and name it as {\"file\": ID}",
                body_limit(request));
}

static uint64_t stated_size(const Request *request)
{
    const char *length = request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);

    return length ? g_ascii_strtoull(length, NULL, 10) : 0;
}

static void refuse_route(Request *request, const char *method, const char *path, const GString *allowed)
{
    g_auto(Error) err = {0};

    if (allowed->len == 0) {
        fail(&err, ERROR_NOT_FOUND, "there is no route %.200s; /v1/openapi.json lists them", path);
        reply_problem(request, 0, &err);
        return;
    }
    fail(&err, ERROR_SYNTAX, "%.200s takes %s, not %.20s", path, allowed->str, method);
    reply_problem(request, MHD_HTTP_METHOD_NOT_ALLOWED, &err);
    reply_add_header(request, MHD_HTTP_HEADER_ALLOW, allowed->str);
}

static void refuse_stranger(Request *request, const Error *why)
{
    const struct sockaddr *client =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    const socklen_t size =
        client->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);
    char address[NI_MAXHOST] = "";

    getnameinfo(client, size, address, sizeof address, NULL, 0, NI_NUMERICHOST);
    journal(JOURNAL_WARNING, "unauthorized", "{s:s, s:s, s:s}", "address", address, "route",
            request->route->path, "detail", error_detail(why));
    reply_problem(request, MHD_HTTP_UNAUTHORIZED, why);
}

/* Leaves a response only if it refuses. A health check may come under any name, so its site is not checked.
 */
static void examine_headers(Request *request, const char *method, const char *path)
{
    g_autoptr(GString) allowed = g_string_new(NULL);
    Access *access = request->server->access;
    g_auto(Error) err = {0};

    request->route = route_find(method, path, request->parts, allowed);
    if (!request->route)
        refuse_route(request, method, path, allowed);
    else if (request->route->is_public)
        return;
    else if (!access_check_site(access, request_header(request, MHD_HTTP_HEADER_HOST),
                                request_header(request, MHD_HTTP_HEADER_ORIGIN), &err))
        reply_problem(request, MHD_HTTP_FORBIDDEN, &err);
    else if (!access_identify(access, request_header(request, MHD_HTTP_HEADER_AUTHORIZATION),
                              &request->caller, &err))
        refuse_stranger(request, &err);
    else if (!request_check_options(request, &err) || !check_size(request, stated_size(request), &err))
        reply_problem(request, 0, &err);
    else if (request->route->body == BODY_SPEC)
        request->text = g_byte_array_new();
    else if (request->route->body == BODY_FILE)
        request->upload = blob_writer_new(request->store);
}

static Request *request_new(Server *server, struct MHD_Connection *connection)
{
    Request *request = g_new0(Request, 1);

    request->server = server;
    request->store = server->service->store;
    request->connection = connection;
    request->waiter.connection = connection;
    request->waiter.socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    request->arrived_at = clock_seconds();
    request->parts = g_ptr_array_new_with_free_func(g_free);
    return request;
}

static enum MHD_Result send_response(Request *request, const char *method, const char *path)
{
    const Route *route = request->route;
    const double seconds = clock_seconds() - request->arrived_at;

    metrics_count_request(request->server->metrics, route ? route->method : "", route ? route->path : "",
                          request->status, seconds);
    if (journal_wants(JOURNAL_DEBUG))
        journal(JOURNAL_DEBUG, "request", "{s:o, s:o, s:i, s:f, s:s?}", "method", json_valid_string(method),
                "path", json_valid_string(path), "status", (int)request->status, "seconds", seconds, "owner",
                request->caller.owner);
    return MHD_queue_response(request->connection, request->status, request->response);
}

/* False when the client has sent far too much, and is to be cut off. */
static bool take_body(Request *request, const char *data, size_t size)
{
    g_auto(Error) err = {0};

    request->received += size;
    if (request->response)
        return request->received <= MAX_DROPPED_BYTES;

    const uint64_t in_memory = request->upload ? MIN(request->received, PIECE_BYTES) : request->received;
    if (!check_size(request, request->received, &err) || !request_hold(request, in_memory, &err) ||
        (request->upload && !blob_write(request->upload, data, size, &err))) {
        reply_problem(request, 0, &err);
        g_clear_pointer(&request->upload, blob_writer_free);
        g_clear_pointer(&request->text, g_byte_array_unref);
        request_release(request);
        request->received = 0;
    } else if (request->text) {
        g_byte_array_append(request->text, (const uint8_t *)data, (guint)size);
    }
    return true;
}

/* Leaves a response, unless the handler waits. */
static void handle(Request *request)
{
    g_auto(Error) err = {0};

    if (!request_complete_id(request, &err) || !request->route->handle(request, &err))
        reply_problem(request, 0, &err);
    if (request->response && !request->route->is_public)
        request->mark = store_mark(request->store);
}

/* No answer tells of a change that a power cut could undo. A server that is closing suspends nothing. */
static bool waits_for_disk(Request *request)
{
    request->waiter.deadline = INFINITY;
    while (!store_is_synced(request->store, request->mark)) {
        waits_watch(request->server->waits, &request->waiter, STORE_SYNC_TOPIC, NEWS_PROGRESS);
        if (store_is_synced(request->store, request->mark))
            break;
        if (waits_suspend(request->server->waits, &request->waiter))
            return true;
        g_usleep(CLOSING_POLL_MICROSECONDS);
    }
    return false;
}

enum MHD_Result intake_request(void *server, struct MHD_Connection *connection, const char *path,
                               const char *method, const char *version G_GNUC_UNUSED, const char *data,
                               size_t *size, void **state)
{
    Request *request = *state;

    if (!request) {
        *state = request = request_new(server, connection);
        pace_expect_body(request->server->pace, connection);
        examine_headers(request, method, path);

        const bool is_unsent = request_header(request, MHD_HTTP_HEADER_EXPECT) != NULL;
        const bool refuse_now = request->response && (is_unsent || stated_size(request) > MAX_DROPPED_BYTES);
        return refuse_now ? send_response(request, method, path) : MHD_YES;
    }
    if (*size > 0) {
        const bool may_go_on = take_body(request, data, *size);

        pace_credit(request->server->pace, connection, *size);
        *size = 0;
        return may_go_on ? MHD_YES : MHD_NO;
    }
    pace_expect_nothing(request->server->pace, connection);
    if (!request->response)
        handle(request);
    return request->response && !waits_for_disk(request) ? send_response(request, method, path) : MHD_YES;
}

void intake_finished(void *server G_GNUC_UNUSED, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode why G_GNUC_UNUSED)
{
    Request *request = g_steal_pointer(state);

    if (!request)
        return;
    pace_expect_request(request->server->pace, connection);
    request_release(request);
    if (request->work)
        request->free_work(request->work);
    g_clear_pointer(&request->response, MHD_destroy_response);
    g_clear_pointer(&request->text, g_byte_array_unref);
    blob_writer_free(request->upload);
    g_ptr_array_unref(request->parts);
    g_free(request);
}
