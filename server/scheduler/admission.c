/* How jobs enter the queue, and leave it when cancelled. */
#include <string.h>

#include "base/json.h"
#include "server/journal.h"
#include "server/scheduler/pool.h"
#include "server/store/sweeps.h"
#include "server/worker/wire.h"

/* When others have filled the queue, an owner may still have this share of its limit. */
static const double RESERVED_SHARE = 0.1;

/* A plan this small, of a job this near its start, stays in memory. After a restart it is made again. */
enum {
    MAX_UNSTORED_PLAN_BYTES = 64 << 10,
    MAX_UNSTORED_PLANS = 256
};

static Ticket ticket_for(const Caller *caller, const json_t *facts)
{
    Ticket ticket = {
        .owner = g_intern_string(caller->owner),
        .kind = g_intern_string(json_get_text(facts, "kind")),
        .priority = (int)json_get_integer(facts, "priority"),
        .by_admin = caller->is_admin,
        .has_timeout = json_get_number(facts, "timeout_seconds") > 0,
        .estimate = wire_to_estimate(json_object_get(facts, "estimate")),
    };

    g_strlcpy(ticket.device, json_get_text(facts, "device"), sizeof ticket.device);
    return ticket;
}

/* Whether a job could ever run */

static bool refuse_device(const Scheduler *scheduler, const Ticket *ticket, Error *err)
{
    g_autoptr(GString) ids = g_string_new(NULL);

    FOR_EACH_SLOT (slot, scheduler) {
        if (slot == slot->first)
            g_string_append_printf(ids, "%s%s", ids->len ? ", " : "", slot->info.id);
    }
    return refuse(err, "/device", "the pool has no device \"%s\"; it has %s", ticket->device, ids->str);
}

static bool refuse_size(const DeviceInfo *largest, const Estimate *estimate, Error *err)
{
    return refuse(
        err, "/params",
        "the job needs %.0f MiB of device memory, %.0f MiB of it in one buffer; the largest device, "
        "%s, has %.0f MiB and allows %.0f MiB in one",
        (double)estimate->device_bytes / 0x1p20, (double)estimate->largest_buffer_bytes / 0x1p20, largest->id,
        (double)largest->memory_bytes / 0x1p20, (double)largest->max_buffer_bytes / 0x1p20);
}

/* Until a launched slot's first worker answers, it may have any device. */
static bool may_come_to_suit(const Slot *slot, const Ticket *ticket)
{
    const char *const names[] = {"any", "gpu", "cpu", slot->info.id, NULL};

    return !slot->pin && g_strv_contains(names, ticket->device);
}

static bool find_fit(const Scheduler *scheduler, const Ticket *ticket, Error *err)
{
    Ticket tiny = *ticket;
    const DeviceInfo *largest = NULL;

    tiny.estimate = (Estimate){0};
    for (size_t i = 0; i < scheduler->slot_count; i++) {
        const DeviceInfo *info = &scheduler->slots[i].info;

        if (device_suits(info, ticket) || may_come_to_suit(&scheduler->slots[i], ticket))
            return true;
        if (device_suits(info, &tiny) && (!largest || info->memory_bytes > largest->memory_bytes))
            largest = info;
    }
    return largest ? refuse_size(largest, &ticket->estimate, err) : refuse_device(scheduler, ticket, err);
}

static bool check_fit(Scheduler *scheduler, const Ticket *ticket, Error *err)
{
    pool_lock(scheduler);
    const bool fits = find_fit(scheduler, ticket, err);
    pool_unlock(scheduler);
    return fits;
}

bool scheduler_check_fit(Scheduler *scheduler, const Preparation *preparation, Error *err)
{
    const Ticket ticket = ticket_for(&preparation->caller, preparation->facts);

    return check_fit(scheduler, &ticket, err);
}

/* Entering. The admission lock is held from has_room() to enqueue(). */

static bool has_room(Scheduler *scheduler, const char *owner, size_t jobs)
{
    const double limit = (double)scheduler->settings->max_queued_jobs;

    pool_lock(scheduler);
    const size_t in_all = queue_length(scheduler->queue) + jobs;
    const size_t own = queue_length_for(scheduler->queue, owner) + jobs;
    pool_unlock(scheduler);
    return (double)in_all <= limit || (double)own <= MAX(limit * RESERVED_SHARE, 1);
}

static void enqueue(Scheduler *scheduler, const Ticket *tickets, size_t count)
{
    pool_lock(scheduler);
    for (size_t i = 0; i < count; i++)
        queue_add(scheduler->queue, &tickets[i]);
    pool_unlock_changed(scheduler);
}

/* A job of many shards always stores its plan, since its saved states are of no use without it. */
static GBytes *plan_to_hold(Scheduler *scheduler, const Ticket *ticket, const BlobWriter *plan)
{
    pool_lock(scheduler);
    const bool starts_soon = queue_length(scheduler->queue) < MAX_UNSTORED_PLANS;
    pool_unlock(scheduler);
    return starts_soon && ticket->estimate.shards == 0 ? blob_writer_copy(plan, MAX_UNSTORED_PLAN_BYTES)
                                                       : NULL;
}

static bool submit_job(Scheduler *scheduler, const Preparation *preparation, const char *key, JobId *id,
                       bool *is_new, Error *err)
{
    Ticket ticket = ticket_for(&preparation->caller, preparation->facts);
    g_autoptr(GBytes) held = plan_to_hold(scheduler, &ticket, preparation->plan);
    const Submission job = {
        .idempotency_key = key,
        .spec = preparation->spec,
        .facts = preparation->facts,
        .build = held ? "" : preparation->build,
        .plan = held ? NULL : preparation->plan,
        .files = preparation->files,
    };

    ticket.plan = held;
    if (!check_fit(scheduler, &ticket, err) ||
        !store_submit(scheduler->store, &job, has_room(scheduler, ticket.owner, 1), &ticket, is_new, err))
        return false;
    *id = ticket.id;
    if (*is_new) {
        journal(JOURNAL_INFO, "job_queued", "{s:s, s:s, s:s}", "job", id->text, "kind",
                json_get_text(job.facts, "kind"), "owner", ticket.owner);
        enqueue(scheduler, &ticket, 1);
    }
    return true;
}

/* Ten thousand plans could fill the disk, so each is made again when its job starts. */
static bool describe_job(void *roster, size_t index, Submission *job, Error *err)
{
    const RosterEntry *entry = roster_read(roster, index, err);

    if (!entry)
        return false;
    job->spec = entry->spec;
    job->facts = entry->facts;
    job->files = entry->files;
    job->build = "";
    return true;
}

static bool write_tickets(Scheduler *scheduler, const Preparation *preparation, GArray *tickets, Error *err)
{
    for (size_t i = 0; i < roster_length(preparation->roster); i++) {
        const RosterEntry *entry = roster_read(preparation->roster, i, err);

        if (!entry)
            return false;

        Ticket ticket = ticket_for(&preparation->caller, entry->facts);
        ticket.in_sweep = true;
        if (!check_fit(scheduler, &ticket, err)) {
            error_locate(err, "pointer",
                         json_sprintf("/job%s", json_get_text(json_array_get(err->faults, 0), "pointer")));
            return false;
        }
        g_array_append_val(tickets, ticket);
    }
    return true;
}

static bool submit_sweep(Scheduler *scheduler, const Preparation *preparation, const char *key, JobId *id,
                         bool *is_new, Error *err)
{
    g_autoptr(GArray) tickets = g_array_new(FALSE, FALSE, sizeof(Ticket));
    const char *owner = g_intern_string(preparation->caller.owner);
    const SweepSubmission sweep = {owner,   key,          preparation->facts,
                                   tickets, describe_job, preparation->roster};

    if (!write_tickets(scheduler, preparation, tickets, err) ||
        !store_submit_sweep(scheduler->store, &sweep, has_room(scheduler, owner, tickets->len), id, is_new,
                            err))
        return false;
    if (*is_new) {
        journal(JOURNAL_INFO, "sweep_queued", "{s:s, s:i, s:s}", "sweep", id->text, "jobs", (int)tickets->len,
                "owner", owner);
        enqueue(scheduler, &g_array_index(tickets, Ticket, 0), tickets->len);
    }
    return true;
}

bool scheduler_submit(Scheduler *scheduler, const Preparation *preparation, const char *key, JobId *id,
                      bool *is_new, Error *err)
{
    pthread_mutex_lock(&scheduler->admission);
    const bool admitted = preparation->purpose == PREPARE_SWEEP
                              ? submit_sweep(scheduler, preparation, key, id, is_new, err)
                              : submit_job(scheduler, preparation, key, id, is_new, err);
    pthread_mutex_unlock(&scheduler->admission);
    return admitted;
}

/* Leaving. A ticket that slips past, on its way into the queue, is dropped when the store will not begin it.
 */

static void withdraw(Scheduler *scheduler, const char *id)
{
    queue_remove(scheduler->queue, id);
    FOR_EACH_SLOT (slot, scheduler) {
        if (slot->attempt && strcmp(slot->attempt->ticket.id.text, id) == 0)
            slot->attempt->cancelled = true;
    }
}

bool scheduler_cancel(Scheduler *scheduler, const Caller *caller, const char *id, Error *err)
{
    if (!store_cancel(scheduler->store, caller, id, err))
        return false;
    pool_lock(scheduler);
    withdraw(scheduler, id);
    pool_unlock_changed(scheduler);
    return true;
}

bool scheduler_cancel_sweep(Scheduler *scheduler, const Caller *caller, const char *id, Error *err)
{
    g_autoptr(GArray) jobs = store_cancel_sweep(scheduler->store, caller, id, err);

    if (!jobs)
        return false;
    pool_lock(scheduler);
    for (guint i = 0; i < jobs->len; i++)
        withdraw(scheduler, g_array_index(jobs, SweepJob, i).id.text);
    pool_unlock_changed(scheduler);
    return true;
}
