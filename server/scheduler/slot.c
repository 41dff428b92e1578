/* A slot's thread: it keeps a worker alive, and gives it the work that dispatch chooses. */
#include "base/clock.h"
#include "base/json.h"
#include "server/scheduler/pool.h"
#include "server/worker/wire.h"

static const double IDLE_CHECK_SECONDS = 0.25;
static const double CHARGE_SECONDS = 0.1;

/* After this long without work, a later slot gives its share of the device's memory back. */
static const double SPARE_WORKER_SECONDS = 10;

/* A call in which a slot's worker runs part or all of a job. */
typedef struct Run {
    Slot *slot;
    Attempt *attempt;
    double charged_until; /* by clock_seconds() */
} Run;

/* With the lock held. */
static void charge_owner(Run *run)
{
    const double now = clock_seconds();

    queue_charge(run->slot->scheduler->queue, run->attempt->ticket.owner, now - run->charged_until);
    run->charged_until = now;
}

/* Time is charged as it passes. Charged at the end, all of a long job would count against its owner, and in
 * favour of one who had only just come. */
static bool carry_on(void *context, Error *err)
{
    Run *run = context;

    if (clock_seconds() - run->charged_until > CHARGE_SECONDS) {
        pool_lock(run->slot->scheduler);
        charge_owner(run);
        pool_unlock(run->slot->scheduler);
    }
    return attempt_carry_on(run->attempt, err);
}

static bool take_frame(void *context, Link *link, const json_t *frame, Error *err)
{
    Attempt *attempt = ((Run *)context)->attempt;

    if (json_text_is(frame, "op", "partial"))
        return rounds_take_partial(attempt, link, frame, err);
    return recorder_take_frame(&attempt->recorder, link, frame, err);
}

bool slot_run_range(Slot *slot, Attempt *attempt, Range range, GBytes *payload, Error *err)
{
    const Job *job = &attempt->recorder.job;
    Run run = {slot, attempt, clock_seconds()};
    const Exchange exchange = {take_frame, carry_on, &run, (double)slot->scheduler->settings->hang_seconds};
    json_t *fields = json_pack("{s:s, s:s, s:I, s:I, s:I}", "kind", job->kind, "plan", job->plan.digest.hex,
                               "shards", (json_int_t)attempt->shards.count, "first", (json_int_t)range.first,
                               "count", (json_int_t)range.count);

    recorder_note_device(&attempt->recorder, slot->info.id);
    const bool ran = link_call(slot->worker, "run", fields, payload, &exchange, err);
    const DeviceStats costs = wire_to_device_stats(json_object_get(link_reply(slot->worker), "stats"));

    recorder_note_costs(&attempt->recorder, &costs);
    slot_judge_health(slot, &attempt->ticket, err);
    pool_lock(slot->scheduler);
    slot->resident_bytes = costs.resident_bytes;
    slot->worked_at = clock_seconds();
    charge_owner(&run);
    pool_unlock(slot->scheduler);
    return ran;
}

/* The next two are entered with the lock held, and release it. */

static void lead(Slot *slot, const Ticket *ticket)
{
    Attempt attempt = {
        .scheduler = slot->scheduler, .leader = slot, .ticket = *ticket, .began_at = clock_seconds()};
    g_autoptr(GBytes) plan = ticket->plan ? g_bytes_ref(ticket->plan) : NULL;

    queue_remove(slot->scheduler->queue, attempt.ticket.id.text);
    slot->attempt = &attempt;
    pool_unlock(slot->scheduler);
    attempt_lead(&attempt);
}

static void help(Slot *slot, Attempt *attempt)
{
    const Range range = dispatch_take_range(attempt);
    g_auto(Error) err = {0};

    attempt->helpers++;
    slot->attempt = attempt;
    pool_unlock(slot->scheduler);

    const bool ran = rounds_run_range(slot, attempt, range, &err);

    pool_lock(slot->scheduler);
    if (!ran && !attempt->helper_failure.code)
        error_move(&attempt->helper_failure, &err);
    attempt->helpers--;

    slot->attempt = NULL;
    pool_unlock_changed(slot->scheduler);
}

/* A later slot that is not due ignores changes, so that it costs a stream of short jobs nothing. */
static void wait_for_work(Slot *slot)
{
    if (slot->scheduler->stopping)
        return;
    if (sharing_is_due(slot))
        pool_wait(slot->scheduler, IDLE_CHECK_SECONDS);
    else
        pool_doze(slot->scheduler, IDLE_CHECK_SECONDS);
}

/* The worker is checked just before each choice, so that one that died idle costs no job a try. */
static void work_or_wait(Slot *slot)
{
    Scheduler *scheduler = slot->scheduler;

    pool_lock(scheduler);
    const Work work = scheduler->stopping ? (Work){0} : dispatch_choose(slot);
    slot->state = work.ticket || work.attempt ? SLOT_BUSY : SLOT_IDLE;
    if (work.ticket) {
        lead(slot, work.ticket);
    } else if (work.attempt) {
        help(slot, work.attempt);
    } else {
        wait_for_work(slot);
        pool_unlock(scheduler);
        if (slot != slot->first && clock_seconds() - slot->worked_at > SPARE_WORKER_SECONDS)
            slot_dismiss_workers(slot);
    }
}

/* A later slot starts a worker only when there is a job for it. */
static bool needs_worker(Slot *slot)
{
    pool_lock(slot->scheduler);
    const bool is_needed = slot == slot->first || dispatch_choose(slot).ticket;
    if (!is_needed)
        wait_for_work(slot);
    pool_unlock(slot->scheduler);
    return is_needed;
}

void *slot_run(void *context)
{
    Slot *slot = context;

    while (!slot->scheduler->stopping) {
        if (link_is_sound(slot->worker))
            work_or_wait(slot);
        else if (needs_worker(slot))
            slot_replace_worker(slot);
        else if (slot->worker)
            slot_dismiss_workers(slot);
    }
    link_free(slot->worker);
    link_free(slot->host);
    return NULL;
}
