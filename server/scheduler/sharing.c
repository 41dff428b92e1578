/* Jobs side by side on one device. Each has a worker of its own, and the driver slices the time between them.
 *
 * A device has several slots. Its first does all the work until that runs a long job. The next then takes
 * what that job must not hold up: another owner's job, or one of higher priority. So one owner's equal jobs
 * still run in order. Rising priorities get an owner only half of the slots, rounded up.
 *
 * A sweep's small jobs are the exception. One leaves a GPU idle whenever its worker computes or its result is
 * stored, and may use only one core of a CPU. So they run together, in up to half of the slots. All of this
 * is called with the lock held. */
#include "base/clock.h"
#include "server/scheduler/pool.h"

/* Behind a job younger than this, waiting is quicker than starting another worker. */
static const double LONG_JOB_SECONDS = 0.5;

/* How long a free first slot waits for the others to end, so that a large job gets the device's memory. */
static const double DRAIN_SECONDS = 60;

/* Estimates are rough. */
static const double SHARED_MEMORY_SHARE = 0.8;

enum {
    DRIVER_BYTES = 256 << 20, /* what a GPU's driver is taken to hold for each worker */
    SMALL_JOB_BYTES = 64 << 20
};

static bool leads(const Slot *slot)
{
    return slot->attempt && slot->attempt->leader == slot;
}

/* Company makes each job take longer, so one that has a limit on its time is spared it. */
static bool runs_together(const Slot *first, const Ticket *ticket)
{
    const bool has_width = first->info.is_wide || first->info.compute_units > 1;

    return has_width && ticket->in_sweep && ticket->estimate.shards == 0 &&
           ticket->estimate.device_bytes <= SMALL_JOB_BYTES && !ticket->has_timeout &&
           first->scheduler->settings->max_run_seconds == 0;
}

static bool may_join_sweep(const Slot *slot)
{
    FOR_EACH_SHARER (other, slot) {
        if (leads(other) && runs_together(slot->first, &other->attempt->ticket))
            return 2 * (size_t)(slot - slot->first) < slot->first->sharers;
    }
    return false;
}

bool sharing_is_due(const Slot *slot)
{
    if (may_join_sweep(slot))
        return true;
    for (const Slot *earlier = slot->first; earlier < slot; earlier++) {
        if (!leads(earlier) || clock_seconds() - earlier->attempt->began_at < LONG_JOB_SECONDS)
            return false;
    }
    return true;
}

bool sharing_is_alone(const Slot *slot)
{
    FOR_EACH_SHARER (other, slot) {
        if (other != slot && other->attempt)
            return false;
    }
    return true;
}

bool sharing_has_other_workers(const Slot *slot)
{
    FOR_EACH_SHARER (other, slot) {
        if (other != slot && other->worker_pid)
            return true;
    }
    return false;
}

bool sharing_admits_owner(const Slot *slot, const Ticket *ticket)
{
    size_t held = 0;
    bool may_have_all = ticket->by_admin;

    FOR_EACH_SHARER (other, slot) {
        const Ticket *running = other != slot && other->attempt ? &other->attempt->ticket : NULL;

        if (!running || running->owner != ticket->owner)
            continue;
        if (running->priority == ticket->priority && runs_together(slot->first, running) &&
            runs_together(slot->first, ticket))
            may_have_all = false;
        else if (running->priority >= ticket->priority)
            return false;
        held++;
    }
    return may_have_all || 2 * held < slot->first->sharers;
}

bool sharing_has_room(const Slot *slot, const Ticket *ticket)
{
    double bytes = (double)ticket->estimate.device_bytes;

    if (ticket->runs_alone)
        return !sharing_has_other_workers(slot);
    FOR_EACH_SHARER (other, slot) {
        const Ticket *running = other->attempt ? &other->attempt->ticket : NULL;

        if (other == slot)
            continue;
        if (running && running->runs_alone)
            return false;
        bytes += (double)other->resident_bytes + (running ? (double)running->estimate.device_bytes : 0);
        bytes += other->worker_pid && slot->info.is_gpu ? DRIVER_BYTES : 0;
    }
    return sharing_is_alone(slot) || bytes <= SHARED_MEMORY_SHARE * (double)slot->info.memory_bytes;
}

bool sharing_may_drain(const Slot *slot)
{
    FOR_EACH_SHARER (other, slot) {
        if (other != slot && leads(other) && clock_seconds() - other->attempt->began_at > DRAIN_SECONDS)
            return false;
    }
    return slot == slot->first;
}

const Slot *sharing_next_free(const Slot *slot)
{
    FOR_EACH_SHARER (other, slot) {
        if (!other->attempt)
            return other;
    }
    return NULL;
}
