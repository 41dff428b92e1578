/* Routes that give what a job has made: its log, summary, series and artifacts. */
#include "base/json.h"
#include "server/export/tally.h"
#include "server/http/routes.h"
#include "server/store/results.h"

enum {
    MAX_LOG_PAGE = 10000,
    MAX_POINTS = 1000000
};

static const struct {
    const char *suffix;
    const char *type;
} artifact_types[] = {
    {".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
    {".csv", CSV_TYPE},
    {".json", "application/json"},
    {".txt", "text/plain; charset=utf-8"},
    {".cl", "text/plain; charset=utf-8"},
    {"", "application/octet-stream"},
};

bool get_log(Request *request, Error *err)
{
    const char *id = request_part(request, 0);
    int64_t after = 0;
    int64_t limit = INT64_MAX;
    bool as_csv;

    if (!request_integer(request, "after", 0, INT64_MAX, &after, err) ||
        !request_integer(request, "limit", 1, INT64_MAX, &limit, err) ||
        !request_wants_csv(request, &as_csv, err) || !request_read_wait(request, err))
        return false;

    const int64_t page_size = MIN(limit, MAX_LOG_PAGE);
    waits_watch(request->server->waits, &request->waiter, id, NEWS_PROGRESS);
    json_auto_t *page = store_log(request->store, &request->caller, id, after, as_csv ? 1 : page_size, err);
    if (!page)
        return false;

    const bool has_news = json_get_integer(page, "next") > after || json_get_flag(page, "done");
    if (!has_news && waits_suspend(request->server->waits, &request->waiter))
        return true;
    if (as_csv)
        return reply_table(request, true, "log",
                           log_stream(request->store, &request->caller, id, after, limit, err));
    return reply_json(request, MHD_HTTP_OK, json_incref(page));
}

bool get_result(Request *request, Error *err)
{
    return reply_json(request, MHD_HTTP_OK,
                      store_result(request->store, &request->caller, request_part(request, 0), err));
}

bool get_series(Request *request, Error *err)
{
    const char *name = request_part(request, 1);
    SeriesQuery query = {.columns = request_option(request, "columns"),
                         .where = request_option(request, "where"),
                         .limit = INT64_MAX};
    bool as_csv;

    if (!request_integer(request, "offset", 0, INT64_MAX, &query.offset, err) ||
        !request_integer(request, "limit", 0, INT64_MAX, &query.limit, err) ||
        !request_integer(request, "points", 2, MAX_POINTS, &query.points, err) ||
        !request_integer(request, "sample", 2, MAX_POINTS, &query.sample, err) ||
        !request_wants_csv(request, &as_csv, err))
        return false;

    query.format = as_csv ? SERIES_CSV : SERIES_JSON;
    Stream *stream =
        series_stream(request->store, &request->caller, request_part(request, 0), name, &query, err);
    return reply_table(request, as_csv, name, stream);
}

bool get_tally(Request *request, Error *err)
{
    TallyQuery query = {.by = request_option(request, "by"), .weight = request_option(request, "weight")};
    g_auto(Selection) selection = {0};

    return request_integer(request, "bins", 1, MAX_TALLY_VALUES, &query.bins, err) &&
           selection_open(&selection, request->store, &request->caller, request_part(request, 0),
                          request_part(request, 1), request_option(request, "where"), err) &&
           reply_json(request, MHD_HTTP_OK, tally_rows(&selection, &query, err));
}

bool get_artifact(Request *request, Error *err)
{
    const char *name = request_part(request, 1);
    size_t type = 0;
    Blob blob;

    if (!store_find_artifact(request->store, &request->caller, request_part(request, 0), name, &blob, err))
        return false;
    while (!g_str_has_suffix(name, artifact_types[type].suffix))
        type++;
    reply_stream(request, artifact_types[type].type, blob.bytes, blob_stream(request->store, &blob));
    reply_name_download(request, name, "");
    return true;
}
