/* Keeping a worker on a slot: starting it, pausing longer after each failure, and judging its health. */
#include <math.h>

#include "base/clock.h"
#include "base/json.h"
#include "server/journal.h"
#include "server/scheduler/pool.h"

enum {
    FAILURES_TO_UNHEALTHY = 3
};
static const double FIRST_PAUSE_SECONDS = 0.2;
static const double LONGEST_PAUSE_SECONDS = 60;

static bool is_unhealthy(const Slot *slot)
{
    return MAX(slot->failed_jobs, slot->failed_starts) >= FAILURES_TO_UNHEALTHY;
}

/* A launcher always gets a pause, so that one whose workers die at birth cannot flood the cluster. */
static double pause_before_start(const Slot *slot)
{
    if (slot->failed_jobs >= FAILURES_TO_UNHEALTHY)
        return LONGEST_PAUSE_SECONDS;
    if (slot->failed_starts > 0)
        return fmin(FIRST_PAUSE_SECONDS * exp2(slot->failed_starts - 1), LONGEST_PAUSE_SECONDS);
    return slot->is_launched && slot->workers_lost > 0 ? FIRST_PAUSE_SECONDS : 0;
}

static void note_trouble(Slot *slot, const char *detail)
{
    pool_lock(slot->scheduler);
    g_free(slot->trouble);
    slot->trouble = g_utf8_make_valid(detail, -1);
    pool_unlock(slot->scheduler);
}

static void drop_worker(Slot *slot)
{
    Scheduler *scheduler = slot->scheduler;

    pool_lock(scheduler);
    if (slot->worker && !slot->trouble)
        slot->trouble = g_strdup("the worker ended while it had no work");
    slot->workers_lost += slot->worker != NULL;
    slot->state = is_unhealthy(slot) ? SLOT_UNHEALTHY : SLOT_STARTING;
    slot->worker_pid = 0;
    slot->resident_bytes = 0;
    pool_unlock_changed(scheduler);
    g_clear_pointer(&slot->worker, link_free);
    if (is_unhealthy(slot))
        journal(JOURNAL_ERROR, "device_unhealthy", "{s:s}", "device", slot->info.id);
}

void slot_dismiss_workers(Slot *slot)
{
    g_clear_pointer(&slot->worker, link_free);
    g_clear_pointer(&slot->host, link_free);
    pool_lock(slot->scheduler);
    slot->state = SLOT_STARTING;
    slot->worker_pid = 0;
    slot->resident_bytes = 0;
    pool_unlock_changed(slot->scheduler);
}

static void rest(Slot *slot, double seconds)
{
    Scheduler *scheduler = slot->scheduler;
    const double deadline = clock_seconds() + seconds;

    pool_lock(scheduler);
    slot->retry_at = clock_unix_ms() + (int64_t)(1000 * seconds);
    while (!scheduler->stopping && clock_seconds() < deadline)
        pool_wait(scheduler, deadline - clock_seconds());
    slot->retry_at = 0;
    pool_unlock(scheduler);
}

typedef struct Launch {
    const Scheduler *scheduler;
    double seconds;
    double deadline;
} Launch;

static bool keep_waiting(void *context, Error *err)
{
    const Launch *launch = context;

    if (launch->scheduler->stopping)
        return fail(err, ERROR_STOPPED, "the daemon is stopping");
    return clock_seconds() < launch->deadline ||
           fail(err, ERROR_WORKER, "no worker answered within %g s", launch->seconds);
}

static Link *start_worker(const Slot *slot, Error *err)
{
    const Scheduler *scheduler = slot->scheduler;
    const Settings *settings = scheduler->settings;
    const double seconds = (double)(slot->is_launched ? settings->launch_seconds : settings->hang_seconds);
    Launch launch = {scheduler, seconds, clock_seconds() + seconds};
    g_autoptr(Link) link = link_start(slot->command, &(Exchange){NULL, keep_waiting, &launch, INFINITY}, err);
    const json_t *greeting = link ? link_greeting(link) : NULL;

    if (link && !json_text_is(greeting, "build", scheduler->build))
        fail(err, ERROR_WORKER, "the worker is another build of Throng; give it the daemon's own program");
    else if (link && !json_object_get(greeting, "device"))
        fail(err, ERROR_WORKER, "the worker has no device; start it as `throng worker [--device ID]`");
    return err->code ? NULL : g_steal_pointer(&link);
}

static void welcome_worker(Slot *slot)
{
    const json_t *greeting = link_greeting(slot->worker);

    slot->failed_starts = 0;
    slot->worked_at = clock_seconds();
    pool_lock(slot->scheduler);
    slot_adopt_device(slot, json_object_get(greeting, "device"));
    if (slot->is_launched)
        json_object_clear(slot->unfit); /* It may be on another machine now. */
    slot->host_name = g_intern_string(json_get_text(greeting, "host"));
    slot->state = SLOT_IDLE;
    slot->worker_pid = link_pid(slot->worker);
    g_clear_pointer(&slot->trouble, g_free);
    pool_unlock_changed(slot->scheduler);
    journal(JOURNAL_INFO, "device_ready", "{s:s, s:s?, s:i}", "device", slot->info.id, "host",
            slot->host_name, "worker_pid", link_pid(slot->worker));
}

void slot_replace_worker(Slot *slot)
{
    g_auto(Error) err = {0};

    drop_worker(slot);
    rest(slot, pause_before_start(slot));
    slot->worker = slot->scheduler->stopping ? NULL : start_worker(slot, &err);
    if (slot->worker) {
        welcome_worker(slot);
    } else if (!slot->scheduler->stopping) {
        journal(JOURNAL_WARNING, "device_not_started", "{s:s, s:s}", "device", slot->info.id, "detail",
                error_detail(&err));
        note_trouble(slot, error_detail(&err));
        slot->failed_starts++;
    }
}

static void note_unfit(Slot *slot, const char *kind, const char *why)
{
    journal(JOURNAL_ERROR, "device_unfit", "{s:s, s:s, s:s}", "device", slot->info.id, "kind", kind, "detail",
            why);
    pool_lock(slot->scheduler);
    json_object_set_new(slot->first->unfit, kind, json_valid_string(why));
    pool_unlock(slot->scheduler);
}

/* One job that keeps killing workers is that job's fault, so it counts against the device once. */
void slot_judge_health(Slot *slot, const Ticket *ticket, const Error *outcome)
{
    if (!outcome->code) {
        slot->failed_jobs = 0;
        return;
    }
    if (outcome->code == ERROR_UNFIT)
        note_unfit(slot, ticket->kind, error_detail(outcome));
    if (outcome->code == ERROR_WORKER) {
        slot->failed_jobs += slot->last_failed_job != ticket->number;
        slot->last_failed_job = ticket->number;
    }
    /* The error may quote the job, which is not every owner's to see. */
    if (!link_is_sound(slot->worker))
        note_trouble(slot, "the worker was lost during a job");
}
