/* How jobs enter the queue, and leave it when cancelled. */
#include "base/json.h"
#include "server/journal.h"
#include "server/scheduler/pool.h"
#include "server/worker/wire.h"

static Ticket ticket_for(const Preparation *preparation)
{
    Ticket ticket = {
        .owner = g_intern_string(preparation->caller.owner),
        .priority = (int)json_get_integer(preparation->facts, "priority"),
        .estimate = wire_to_estimate(json_object_get(preparation->facts, "estimate")),
    };

    g_strlcpy(ticket.device, json_get_text(preparation->facts, "device"), sizeof ticket.device);
    return ticket;
}

static bool refuse_device(const Scheduler *scheduler, const Ticket *ticket, Error *err)
{
    g_autoptr(GString) ids = g_string_new(NULL);

    for (size_t i = 0; i < scheduler->slot_count; i++)
        g_string_append_printf(ids, "%s%s", i ? ", " : "", scheduler->slots[i].info.id);
    return refuse(err, "/device", "the pool has no device \"%s\"; it has %s", ticket->device, ids->str);
}

bool scheduler_check_fit(Scheduler *scheduler, const Preparation *preparation, Error *err)
{
    const Ticket ticket = ticket_for(preparation);
    Ticket tiny = ticket;
    const DeviceInfo *largest = NULL;

    tiny.estimate = (Estimate){0};
    for (size_t i = 0; i < scheduler->slot_count; i++) {
        const DeviceInfo *info = &scheduler->slots[i].info;

        if (device_suits(info, &ticket))
            return true;
        if (device_suits(info, &tiny) && (!largest || info->memory_bytes > largest->memory_bytes))
            largest = info;
    }
    if (!largest)
        return refuse_device(scheduler, &ticket, err);
    return refuse(
        err, "/params",
        "the job needs %.0f MiB of device memory, %.0f MiB of it in one buffer; the largest device, %s, "
        "has %.0f MiB and allows %.0f MiB in one",
        (double)ticket.estimate.device_bytes / 0x1p20, (double)ticket.estimate.largest_buffer_bytes / 0x1p20,
        largest->id, (double)largest->memory_bytes / 0x1p20, (double)largest->max_buffer_bytes / 0x1p20);
}

static bool admit(Scheduler *scheduler, const Submission *submission, Ticket *ticket, bool *is_new,
                  Error *err)
{
    pool_lock(scheduler);
    const bool has_room = queue_length(scheduler->queue) < (size_t)scheduler->settings->max_queued_jobs;
    pool_unlock(scheduler);

    if (!store_submit(scheduler->store, submission, has_room, ticket, is_new, err))
        return false;
    if (*is_new) {
        journal(JOURNAL_INFO, "job_queued", "{s:s, s:s, s:s}", "job", ticket->id.text, "kind",
                json_get_text(submission->facts, "kind"), "owner", ticket->owner);
        pool_lock(scheduler);
        queue_add(scheduler->queue, ticket);
        pool_unlock_changed(scheduler);
    }
    return true;
}

bool scheduler_submit(Scheduler *scheduler, const Preparation *preparation, const char *key, JobId *id,
                      bool *is_new, Error *err)
{
    Ticket ticket = ticket_for(preparation);
    const Submission submission = {
        .idempotency_key = key,
        .spec = preparation->spec,
        .facts = preparation->facts,
        .build = preparation->build,
        .plan = preparation->plan,
        .files = preparation->files,
    };

    if (!scheduler_check_fit(scheduler, preparation, err))
        return false;
    pthread_mutex_lock(&scheduler->admission);
    const bool admitted = admit(scheduler, &submission, &ticket, is_new, err);
    pthread_mutex_unlock(&scheduler->admission);
    *id = ticket.id;
    return admitted;
}

/* A ticket that slips past this, on its way into the queue, is dropped when the store will not begin it. */
bool scheduler_cancel(Scheduler *scheduler, const Caller *caller, const char *id, Error *err)
{
    int64_t number;

    if (!store_cancel(scheduler->store, caller, id, &number, err))
        return false;

    pool_lock(scheduler);
    queue_remove(scheduler->queue, number);
    for (size_t i = 0; i < scheduler->slot_count; i++) {
        Attempt *attempt = scheduler->slots[i].attempt;
        if (attempt && attempt->ticket.number == number)
            attempt->cancelled = true;
    }
    pool_unlock_changed(scheduler);
    return true;
}
