#include "server/scheduler/preparation.h"

#include "base/clock.h"
#include "base/json.h"

typedef struct Passage {
    Preparation *preparation;
    Store *store;
    double seconds;
    double deadline;
} Passage;

static bool answer_file(Passage *passage, Link *link, const char *id, Error *err)
{
    Preparation *preparation = passage->preparation;
    g_auto(Error) why = {0};
    Blob blob;

    if (store_find_file(passage->store, &preparation->caller, id, &blob, &why)) {
        if (!preparation->max_file_bytes || blob.bytes <= preparation->max_file_bytes) {
            g_array_append_val(preparation->files, blob.id);
            return link_answer_blob(link, passage->store, &blob, err);
        }
        preparation->deferred = true;
        fail(&why, ERROR_STOPPED, "the file is left to another worker");
    }
    link_answer_error(link, &why);
    return true;
}

static bool take_point(Preparation *preparation, const json_t *frame, Error *err)
{
    const RosterEntry entry = {(json_t *)frame, preparation->spec, preparation->files};
    const bool added = roster_add(preparation->roster, &entry, err);

    g_clear_pointer(&preparation->spec, g_free);
    g_array_set_size(preparation->files, 0);
    return added;
}

static bool take_frame(void *context, Link *link, const json_t *frame, Error *err)
{
    Passage *passage = context;
    Preparation *preparation = passage->preparation;

    if (json_text_is(frame, "op", "need_file"))
        return answer_file(passage, link, json_get_text(frame, "id"), err);
    if (json_text_is(frame, "op", "spec")) {
        preparation->spec = link_read_text(link, err);
        return preparation->spec != NULL;
    }
    if (json_text_is(frame, "op", "point"))
        return take_point(preparation, frame, err);
    if (!json_text_is(frame, "op", "plan"))
        return true;
    preparation->plan = link_read_blob(link, passage->store, err);
    return preparation->plan != NULL;
}

static bool carry_on(void *context, Error *err)
{
    const Passage *passage = context;

    if (*passage->preparation->stopping)
        return fail(err, ERROR_STOPPED, "the daemon is stopping");
    if (clock_seconds() > passage->deadline)
        return fail(err, ERROR_INVALID, "checking the spec took more than %g s (--prepare-seconds)",
                    passage->seconds);
    return true;
}

static void forget_made(Preparation *preparation)
{
    g_clear_pointer(&preparation->spec, g_free);
    g_clear_pointer(&preparation->plan, blob_writer_free);
    g_clear_pointer(&preparation->files, g_array_unref);
    g_clear_pointer(&preparation->roster, roster_free);
    g_clear_pointer(&preparation->build, g_free);
    json_decref(g_steal_pointer(&preparation->facts));
    preparation->deferred = false;
}

bool preparation_run(Preparation *preparation, Link **link, Store *store, const Settings *settings,
                     Error *err)
{
    const bool is_sweep = preparation->purpose == PREPARE_SWEEP;
    const double seconds = (double)settings->prepare_seconds;
    Passage passage = {preparation, store, seconds, clock_seconds() + seconds};
    const Exchange exchange = {take_frame, carry_on, &passage, .silence_seconds = 2 * seconds};

    forget_made(preparation);
    preparation->files = g_array_new(FALSE, FALSE, sizeof(int64_t));
    preparation->roster = is_sweep ? roster_new(err) : NULL;
    if ((is_sweep && !preparation->roster) || !link_ensure_host(link, settings, err))
        return false;

    json_t *fields =
        json_pack("{s:I, s:b, s:b, s:I}", "nesting", (json_int_t)settings->max_nesting, "with_plan",
                  preparation->purpose == PREPARE_JOB, "is_sweep", is_sweep, "max_sweep_jobs",
                  (json_int_t)MIN(settings->max_sweep_jobs, settings->max_queued_jobs));
    if (!link_call(*link, "prepare", fields, preparation->text, &exchange, err))
        return false;
    preparation->facts = json_deep_copy(link_reply(*link));
    preparation->build = g_strdup(json_get_text(link_greeting(*link), "build"));
    return true;
}

void preparation_clear(Preparation *preparation)
{
    forget_made(preparation);
    g_clear_pointer(&preparation->text, g_bytes_unref);
}
