/* Which jobs a slot may take, and which has the best claim: the higher priority, then the owner with the
 * fewest busy slots, then the owner who has used the least device time, then the oldest job. All of this is
 * called with the lock held. */
#include <string.h>

#include "server/scheduler/pool.h"

bool device_suits(const DeviceInfo *info, const Ticket *ticket)
{
    const char *wanted = ticket->device;
    const bool is_wanted = strcmp(wanted, "any") == 0 || strcmp(wanted, info->id) == 0 ||
                           strcmp(wanted, info->is_gpu ? "gpu" : "cpu") == 0;

    return is_wanted && ticket->estimate.device_bytes <= info->memory_bytes &&
           ticket->estimate.largest_buffer_bytes <= info->max_buffer_bytes;
}

bool slot_is_fit(const Slot *slot, const Ticket *ticket)
{
    return device_suits(&slot->info, ticket) && !json_object_get(slot->first->unfit, ticket->kind);
}

bool pool_has_fit_device(const Scheduler *scheduler, const Ticket *ticket)
{
    FOR_EACH_SLOT (slot, scheduler) {
        if (slot_is_fit(slot, ticket))
            return true;
    }
    return false;
}

/* A job whose pin no healthy device has may start again on another. One that no device is fit for goes to an
 * unfit one, which fails it and says why. */
bool slot_may_take(const Slot *slot, const Ticket *ticket)
{
    if (!slot_is_fit(slot, ticket))
        return device_suits(&slot->info, ticket) && !pool_has_fit_device(slot->scheduler, ticket);
    if (!ticket->pin || ticket->pin == slot->pin)
        return true;
    FOR_EACH_SLOT (other, slot->scheduler) {
        if (other->pin == ticket->pin && other->first->state != SLOT_UNHEALTHY && slot_is_fit(other, ticket))
            return false;
    }
    return true;
}

/* A priority orders its owner's jobs. Only an admin's counts against other owners'. */
int compare_priorities(const Ticket *a, const Ticket *b)
{
    if (a->owner == b->owner)
        return a->priority - b->priority;
    return (a->by_admin ? a->priority : 0) - (b->by_admin ? b->priority : 0);
}

static int others_busy_for(const Slot *slot, const char *owner)
{
    int busy = 0;

    FOR_EACH_SLOT (other, slot->scheduler)
        busy += other != slot && other->attempt && other->attempt->ticket.owner == owner;
    return busy;
}

int compare_claims(const Slot *slot, const Ticket *a, const Ticket *b, double slack_seconds)
{
    const Queue *queue = slot->scheduler->queue;
    const int by_priority = compare_priorities(a, b);

    if (by_priority != 0 || a->owner == b->owner)
        return by_priority;

    const int by_slots = others_busy_for(slot, b->owner) - others_busy_for(slot, a->owner);
    const double lead = queue_used_seconds(queue, b->owner) - queue_used_seconds(queue, a->owner);
    return by_slots != 0 ? by_slots : (lead > slack_seconds) - (lead < -slack_seconds);
}

bool outranks(const Slot *slot, const Ticket *a, const Ticket *b)
{
    const int order = b ? compare_claims(slot, a, b, 0) : 1;

    return order > 0 || (order == 0 && a->number < b->number);
}
