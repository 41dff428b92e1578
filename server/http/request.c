/* Reading a request's path, headers and options. */
#include "server/http/request.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "server/store/ids.h"

enum {
    DEFAULT_PAGE = 100,
    MAX_PAGE = 1000
};

const char *request_part(const Request *request, guint index)
{
    return g_ptr_array_index(request->parts, index);
}

bool request_complete_id(Request *request, Error *err)
{
    const char *path = request->route->path;

    if (!g_str_has_prefix(path, "/v1/jobs/{id}") && !g_str_has_prefix(path, "/v1/sweeps/{id}"))
        return true;

    char *id = store_complete_id(request->store, &request->caller, request_part(request, 0), err);
    if (!id)
        return false;
    g_free(request->parts->pdata[0]);
    request->parts->pdata[0] = id;
    return true;
}

const char *request_header(const Request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *request_option(const Request *request, const char *name)
{
    const char *value = NULL;

    if (!MHD_lookup_connection_value_n(request->connection, MHD_GET_ARGUMENT_KIND, name, strlen(name), &value,
                                       NULL))
        return NULL;
    return value ? value : "";
}

typedef struct OptionCheck {
    const char *const *known;
    const char *stranger;
} OptionCheck;

static enum MHD_Result check_option(void *context, enum MHD_ValueKind kind G_GNUC_UNUSED, const char *name,
                                    const char *value G_GNUC_UNUSED)
{
    OptionCheck *check = context;

    if (*name && !g_strv_contains(check->known, name))
        check->stranger = name;
    return MHD_YES;
}

bool request_check_options(const Request *request, Error *err)
{
    const char *options = request->route->options;
    g_auto(GStrv) known = g_strsplit(options ? options : "", " ", 0);
    OptionCheck check = {(const char *const *)known, NULL};

    if (!request->route->is_public)
        MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, check_option, &check);
    if (!check.stranger)
        return true;

    g_autofree char *list = g_strjoinv(", ", known);
    return fail(err, ERROR_SYNTAX, "this route has no option \"%.100s\"; it takes %s", check.stranger,
                options ? list : "none");
}

bool request_integer(const Request *request, const char *name, int64_t least, int64_t most, int64_t *value,
                     Error *err)
{
    const char *text = request_option(request, name);

    if (!text || g_ascii_string_to_signed(text, 10, least, most, value, NULL))
        return true;
    if (most == INT64_MAX)
        return fail(err, ERROR_SYNTAX, "%s must be a whole number of at least %d, got \"%.100s\"", name,
                    (int)least, text);
    return fail(err, ERROR_SYNTAX, "%s must be a whole number from %d to %d, got \"%.100s\"", name,
                (int)least, (int)most, text);
}

bool request_listing(const Request *request, Listing *listing, Error *err)
{
    *listing = (Listing){
        .owner = request_option(request, "owner"),
        .cursor = request_option(request, "cursor"),
        .limit = DEFAULT_PAGE,
        .state = request_option(request, "state"),
        .kind = request_option(request, "kind"),
        .sweep = request_option(request, "sweep"),
        .search = request_option(request, "search"),
        .fold = request_option(request, "fold"),
    };
    return request_integer(request, "limit", 1, MAX_PAGE, &listing->limit, err);
}

bool request_wants_csv(const Request *request, bool *wants_csv, Error *err)
{
    const char *format = request_option(request, "format");
    const char *accepted = request_header(request, MHD_HTTP_HEADER_ACCEPT);

    if (format && strcmp(format, "csv") != 0 && strcmp(format, "json") != 0)
        return fail(err, ERROR_SYNTAX, "format must be json or csv, got \"%.100s\"", format);
    *wants_csv = format ? strcmp(format, "csv") == 0 : accepted && strstr(accepted, "text/csv");
    return true;
}

/* A wait past the limit is cut to it: the client asks again either way. */
bool request_read_wait(Request *request, Error *err)
{
    const char *text = request_option(request, "wait");
    char *end = NULL;

    if (!text || request->waiter.deadline > 0)
        return true;

    const double seconds = g_ascii_strtod(text, &end);
    if (end == text || *end || !isfinite(seconds) || seconds < 0)
        return fail(err, ERROR_SYNTAX, "wait must be a number of seconds, 0 or more, got \"%.100s\"", text);
    request->waiter.deadline =
        clock_seconds() + MIN(seconds, (double)request->server->service->settings->max_wait_seconds);
    return true;
}

bool request_hold(Request *request, uint64_t bytes, Error *err)
{
    return bodies_hold(request->server->bodies, request->caller.owner, &request->held_bytes, bytes, err);
}

void request_release(Request *request)
{
    G_GNUC_UNUSED const bool nothing_fits = request->held_bytes == 0 || request_hold(request, 0, NULL);
}
