/* Routes that read, list, cancel and delete sweeps. */
#include "base/json.h"
#include "server/http/routes.h"

/* Leaves *sweep NULL when it has made the request wait. */
static bool await_sweep(Request *request, const char *id, json_t **sweep, Error *err)
{
    waits_watch(request->server->waits, &request->waiter, id, NEWS_END);
    *sweep = store_sweep(request->store, &request->caller, id, err);
    if (!*sweep)
        return false;
    if (!json_get_flag(*sweep, "done") && waits_suspend(request->server->waits, &request->waiter))
        json_decref(g_steal_pointer(sweep));
    return true;
}

bool reply_sweep(Request *request, unsigned status, const char *id, Error *err)
{
    json_auto_t *sweep = NULL;

    if (!await_sweep(request, id, &sweep, err))
        return false;
    if (!sweep)
        return true;

    g_autoptr(GArray) jobs = store_sweep_jobs(request->store, &request->caller, id, err);
    if (!jobs)
        return false;

    json_t *ids = json_array();
    for (guint i = 0; i < jobs->len; i++)
        json_array_append_new(ids, json_string(g_array_index(jobs, SweepJob, i).id.text));
    json_object_set_new(sweep, "jobs", ids);
    return reply_json(request, status, json_incref(sweep));
}

bool get_sweep(Request *request, Error *err)
{
    const char *id = request_part(request, 0);
    SweepQuery query = {.columns = request_option(request, "columns"), .limit = INT64_MAX};
    json_auto_t *sweep = NULL;

    if (!request_integer(request, "offset", 0, INT64_MAX, &query.offset, err) ||
        !request_integer(request, "limit", 0, INT64_MAX, &query.limit, err) ||
        !request_wants_csv(request, &query.as_csv, err) || !request_read_wait(request, err) ||
        !await_sweep(request, id, &sweep, err))
        return false;
    return !sweep || reply_table(request, query.as_csv, "sweep",
                                 sweep_stream(request->store, &request->caller, id, &query, err));
}

bool get_sweeps(Request *request, Error *err)
{
    Listing listing;

    return request_listing(request, &listing, err) &&
           reply_json(request, MHD_HTTP_OK,
                      store_list_sweeps(request->store, &request->caller, &listing, err));
}

bool post_sweep_cancel(Request *request, Error *err)
{
    const char *id = request_part(request, 0);

    return scheduler_cancel_sweep(request->server->service->scheduler, &request->caller, id, err) &&
           reply_sweep(request, MHD_HTTP_OK, id, err);
}

bool delete_sweep(Request *request, Error *err)
{
    return store_delete_sweep(request->store, &request->caller, request_part(request, 0), err) &&
           reply_deleted(request, "sweep");
}
