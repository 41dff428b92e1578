/* Routes that read, list, cancel and delete jobs. */
#include <string.h>

#include "base/json.h"
#include "jobs/catalog.h"
#include "server/http/routes.h"
#include "server/store/ids.h"

enum {
    MAX_SEARCH_BYTES = 800 /* the longest name, in any script */
};

/* A spec is passed on as the text it is stored as: parsed, a large one would take a hundred times the room.
 */
bool reply_with_spec(Request *request, unsigned status, const json_t *object, const char *spec)
{
    GString *text = g_string_new(NULL);

    json_write(text, object, JSON_STYLE_COMPACT);
    g_string_append_printf(g_string_truncate(text, text->len - 1), ",\"spec\":%s}\n", spec);
    return reply_text(request, status, "application/json", text);
}

bool reply_job(Request *request, unsigned status, const char *id, Error *err)
{
    g_auto(WholeJob) whole = {0};

    if (request->waiter.deadline > 0) {
        waits_watch(request->server->waits, &request->waiter, id, NEWS_END);
        if (!store_whole_job(request->store, &request->caller, id, true, &whole, err))
            return false;
        if (!whole.job && waits_suspend(request->server->waits, &request->waiter))
            return true;
    }
    if (!whole.job && !store_whole_job(request->store, &request->caller, id, false, &whole, err))
        return false;
    scheduler_add_wait(request->server->service->scheduler, whole.job);
    return reply_with_spec(request, status, whole.job, whole.spec);
}

bool get_job(Request *request, Error *err)
{
    return request_read_wait(request, err) && reply_job(request, MHD_HTTP_OK, request_part(request, 0), err);
}

static bool check_filter(const Listing *filter, Error *err)
{
    static const char *const states[] = {"queued", "running", "succeeded", "failed", "cancelled", NULL};

    if (filter->state && !g_strv_contains(states, filter->state))
        return fail(err, ERROR_SYNTAX,
                    "state must be queued, running, succeeded, failed or cancelled, got \"%.100s\"",
                    filter->state);
    if (filter->kind && !catalog_kind_schema(filter->kind))
        return fail(err, ERROR_SYNTAX, "there is no kind \"%.100s\"; /v1/kinds lists them", filter->kind);
    if (filter->fold && !g_str_equal(filter->fold, "sweeps"))
        return fail(err, ERROR_SYNTAX, "fold must be sweeps, got \"%.100s\"", filter->fold);
    if (filter->search && strlen(filter->search) > MAX_SEARCH_BYTES)
        return fail(err, ERROR_SYNTAX, "search may have at most %d bytes", MAX_SEARCH_BYTES);
    return true;
}

bool get_jobs(Request *request, Error *err)
{
    Listing listing;
    g_autofree char *sweep = NULL;

    if (!request_listing(request, &listing, err) || !check_filter(&listing, err))
        return false;
    if (listing.sweep) {
        listing.sweep = sweep = store_complete_id(request->store, &request->caller, listing.sweep, err);
        if (!sweep)
            return false;
    }

    json_t *page = store_list_jobs(request->store, &request->caller, &listing, err);
    const json_t *jobs = json_object_get(page, "jobs");

    for (size_t i = 0; i < json_array_size(jobs); i++)
        scheduler_add_wait(request->server->service->scheduler, json_array_get(jobs, i));
    return reply_json(request, MHD_HTTP_OK, page);
}

bool post_cancel(Request *request, Error *err)
{
    const char *id = request_part(request, 0);

    return scheduler_cancel(request->server->service->scheduler, &request->caller, id, err) &&
           reply_job(request, MHD_HTTP_OK, id, err);
}

bool delete_job(Request *request, Error *err)
{
    return store_delete_job(request->store, &request->caller, request_part(request, 0), err) &&
           reply_deleted(request, "job");
}
