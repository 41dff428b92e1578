/* Making a request's response. */
#include <string.h>

#include "base/json.h"
#include "server/http/request.h"
#include "server/journal.h"

static const unsigned status_of[] = {
    [ERROR_SYNTAX] = 400,      [ERROR_INVALID] = 422, [ERROR_NOT_FOUND] = 404, [ERROR_CONFLICT] = 409,
    [ERROR_TOO_LARGE] = 413,   [ERROR_BUSY] = 429,    [ERROR_DISK_FULL] = 507, [ERROR_UNAVAILABLE] = 503,
    [ERROR_FAILED] = 422,      [ERROR_WORKER] = 500,  [ERROR_STOPPED] = 503,   [ERROR_INTERNAL] = 500,
    [ERROR_DEVICE_FULL] = 422, [ERROR_UNFIT] = 500,
};

void reply_add_header(Request *request, const char *name, const char *value)
{
    MHD_add_response_header(request->response, name, value);
}

void reply_name_download(Request *request, const char *name, const char *suffix)
{
    g_autofree char *plain = g_strcanon(g_strdup(name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-", '_');
    g_autofree char *disposition = g_strdup_printf("attachment; filename=\"%s%s\"", plain, suffix);

    reply_add_header(request, MHD_HTTP_HEADER_CONTENT_DISPOSITION, disposition);
}

static bool reply(Request *request, unsigned status, const char *type, struct MHD_Response *response)
{
    request->status = status;
    request->response = response;
    if (type)
        reply_add_header(request, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    reply_add_header(request, "X-Content-Type-Options", "nosniff");
    reply_add_header(request, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    return true;
}

bool reply_empty(Request *request, unsigned status)
{
    return reply(request, status, NULL, MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT));
}

bool reply_deleted(Request *request, const char *what)
{
    journal(JOURNAL_INFO, "deleted", "{s:s, s:o}", what, request_part(request, 0), "by",
            json_valid_string(request->caller.owner));
    return reply_empty(request, MHD_HTTP_NO_CONTENT);
}

bool reply_text(Request *request, unsigned status, const char *type, GString *text)
{
    const size_t size = text->len;

    return reply(
        request, status, type,
        MHD_create_response_from_buffer_with_free_callback(size, g_string_free(text, FALSE), g_free));
}

static GString *text_of(json_t *value)
{
    GString *text = g_string_new(NULL);

    json_write(text, value, JSON_STYLE_COMPACT);
    json_decref(value);
    return g_string_append_c(text, '\n');
}

bool reply_json(Request *request, unsigned status, json_t *value)
{
    return value && reply_text(request, status, "application/json", text_of(value));
}

/* Problems */

static char *detail_of(const Error *err)
{
    g_autofree char *first = fault_text(json_array_get(err->faults, 0));
    const size_t others = error_count(err) - 1;

    return others ? g_strdup_printf("%s (and %zu more, under \"errors\")", first, others)
                  : g_steal_pointer(&first);
}

bool reply_problem(Request *request, unsigned status, const Error *err)
{
    json_auto_t *whole = error_to_json(err);
    g_autofree char *detail = detail_of(err);

    if (!status)
        status = status_of[err->code];
    if (status == MHD_HTTP_INTERNAL_SERVER_ERROR || status == MHD_HTTP_INSUFFICIENT_STORAGE)
        journal(JOURNAL_ERROR, "request_failed", "{s:i, s:s}", "status", (int)status, "detail", detail);

    json_t *problem = json_pack("{s:s, s:i, s:s, s:O}", "title", MHD_get_reason_phrase_for(status), "status",
                                (int)status, "detail", detail, "errors", json_object_get(whole, "faults"));
    reply_text(request, status, "application/problem+json", text_of(problem));
    if (status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE)
        reply_add_header(request, MHD_HTTP_HEADER_RETRY_AFTER, "1");
    if (status == MHD_HTTP_UNAUTHORIZED)
        reply_add_header(request, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    return true;
}

/* Streams */

typedef struct Outflow {
    Stream *stream;
    GString *held;
    size_t sent;
} Outflow;

/* A failure half way drops the connection, which a client cannot mistake for a whole answer. */
static ssize_t pour(void *context, uint64_t position G_GNUC_UNUSED, char *buffer, size_t room)
{
    Outflow *outflow = context;
    g_auto(Error) err = {0};

    if (outflow->sent == outflow->held->len) {
        outflow->sent = 0;
        if (!outflow->stream->next(outflow->stream, g_string_truncate(outflow->held, 0), &err)) {
            journal(JOURNAL_ERROR, "download_failed", "{s:s}", "detail", error_detail(&err));
            return MHD_CONTENT_READER_END_WITH_ERROR;
        }
        if (outflow->held->len == 0)
            return MHD_CONTENT_READER_END_OF_STREAM;
    }

    const size_t size = MIN(room, outflow->held->len - outflow->sent);
    memcpy(buffer, outflow->held->str + outflow->sent, size);
    outflow->sent += size;
    return (ssize_t)size;
}

static void outflow_free(void *context)
{
    Outflow *outflow = context;

    stream_free(outflow->stream);
    g_string_free(outflow->held, TRUE);
    g_free(outflow);
}

bool reply_stream(Request *request, const char *type, uint64_t size, Stream *stream)
{
    if (!stream)
        return false;

    Outflow *outflow = g_new(Outflow, 1);
    *outflow = (Outflow){stream, g_string_new(NULL), 0};
    return reply(request, MHD_HTTP_OK, type,
                 MHD_create_response_from_callback(size, STREAM_STEP_BYTES, pour, outflow, outflow_free));
}

bool reply_table(Request *request, bool as_csv, const char *name, Stream *stream)
{
    if (!reply_stream(request, as_csv ? CSV_TYPE : "application/json", MHD_SIZE_UNKNOWN, stream))
        return false;
    if (as_csv)
        reply_name_download(request, name, ".csv");
    return true;
}
