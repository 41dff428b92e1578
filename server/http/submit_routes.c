/* Routes that take a spec. The request is suspended while a host worker prepares it. */
#include <string.h>

#include "base/json.h"
#include "server/http/routes.h"

enum {
    MAX_KEY_BYTES = 255
};

typedef struct Submitting {
    Request *request;
    Preparation preparation;
    char *key;
    Error failure;
    JobId id;
    bool is_new;
} Submitting;

static void submitting_free(void *work)
{
    Submitting *submitting = work;

    preparation_clear(&submitting->preparation);
    error_clear(&submitting->failure);
    g_free(submitting->key);
    g_free(submitting);
}

/* On the preparer's thread, so that writing the job holds up no HTTP thread. */
static void on_prepared(void *context, Error *err)
{
    Submitting *submitting = context;
    Preparation *preparation = &submitting->preparation;
    Request *request = submitting->request;
    Scheduler *scheduler = request->server->service->scheduler;
    const bool is_job = preparation->purpose == PREPARE_JOB;
    const guint64 since = waits_count(request->server->waits);

    if (!err->code && preparation->purpose != PREPARE_CHECK) {
        if (scheduler_submit(scheduler, preparation, submitting->key, &submitting->id, &submitting->is_new,
                             err))
            preparation_clear(preparation);
    } else if (!err->code) {
        G_GNUC_UNUSED const bool fits = scheduler_check_fit(scheduler, preparation, err);
    }
    request_release(request);
    error_move(&submitting->failure, err);
    if (is_job && submitting->is_new && !submitting->failure.code)
        waits_take_over(request->server->waits, &request->waiter, submitting->id.text, NEWS_END, since);
    else
        MHD_resume_connection(request->connection);
}

static bool begin_preparing(Request *request, Purpose purpose, const char *key)
{
    Submitting *submitting = g_new0(Submitting, 1);

    submitting->request = request;
    submitting->key = g_strdup(key);
    submitting->preparation = (Preparation){
        .text = g_byte_array_free_to_bytes(g_steal_pointer(&request->text)),
        .caller = request->caller,
        .purpose = purpose,
    };
    request->work = submitting;
    request->free_work = submitting_free;
    MHD_suspend_connection(request->connection);
    preparer_add(request->server->service->preparer, &submitting->preparation, on_prepared, submitting);
    return true;
}

static bool submit(Request *request, Purpose purpose, Error *err)
{
    Submitting *submitting = request->work;
    const char *key = request_header(request, "Idempotency-Key");

    if (key && (!*key || strlen(key) > MAX_KEY_BYTES))
        return fail(err, ERROR_SYNTAX, "an Idempotency-Key must have 1 to %d bytes", MAX_KEY_BYTES);
    if (!submitting)
        return request_read_wait(request, err) && begin_preparing(request, purpose, key);
    if (submitting->failure.code)
        return error_move(err, &submitting->failure);

    const unsigned status = submitting->is_new ? MHD_HTTP_CREATED : MHD_HTTP_OK;
    const char *id = submitting->id.text;
    if (purpose == PREPARE_SWEEP ? !reply_sweep(request, status, id, err)
                                 : !reply_job(request, status, id, err))
        return false;
    if (request->response) {
        g_autofree char *location = g_strconcat(request->route->path, "/", id, NULL);
        reply_add_header(request, MHD_HTTP_HEADER_LOCATION, location);
    }
    return true;
}

bool post_job(Request *request, Error *err)
{
    return submit(request, PREPARE_JOB, err);
}

bool post_sweep(Request *request, Error *err)
{
    return submit(request, PREPARE_SWEEP, err);
}

bool post_validate(Request *request, Error *err)
{
    Submitting *submitting = request->work;

    if (!submitting)
        return begin_preparing(request, PREPARE_CHECK, NULL);
    if (submitting->failure.code)
        return error_move(err, &submitting->failure);

    const Preparation *preparation = &submitting->preparation;
    json_auto_t *rest = json_pack("{s:O, s:O}", "tables", json_object_get(preparation->facts, "tables"),
                                  "estimate", json_object_get(preparation->facts, "estimate"));
    return reply_with_spec(request, MHD_HTTP_OK, rest, preparation->spec);
}
