/* Which device does what: the highest priority, then the owner with the fewest busy devices, then the
 * owner who has waited longest, then the oldest job. An owner who has had no device for a whole turn comes
 * before them all, so that no priority can starve one.
 *
 * None of it changes a result, since a shard's bounds follow from the spec. */
#include <string.h>

#include "base/clock.h"
#include "server/scheduler/pool.h"

/* How far dispatch may run ahead of the fold. */
enum {
    WINDOW_BYTES = 128 << 20,
    WINDOW_SHARDS = 1 << 16
};

/* A range aims to last this long, which bounds the wait of a more urgent job. */
static const double RANGE_SECONDS = 0.5;
enum {
    MAX_GROWTH = 16
};

/* The share of a turn for which an overdue owner keeps the device that it gets. */
static const double SHELTERED_SHARE = 0.25;

bool device_suits(const DeviceInfo *info, const Ticket *ticket)
{
    const char *wanted = ticket->device;
    const bool is_wanted = strcmp(wanted, "any") == 0 || strcmp(wanted, info->id) == 0 ||
                           strcmp(wanted, info->is_gpu ? "gpu" : "cpu") == 0;

    return is_wanted && ticket->estimate.device_bytes <= info->memory_bytes &&
           ticket->estimate.largest_buffer_bytes <= info->max_buffer_bytes;
}

/* A job whose pin no healthy device has may start again on another. */
static bool may_take(const Slot *slot, const Ticket *ticket)
{
    const Scheduler *scheduler = slot->scheduler;

    if (!device_suits(&slot->info, ticket))
        return false;
    for (size_t i = 0; ticket->pin && ticket->pin != slot->pin && i < scheduler->slot_count; i++) {
        const Slot *other = &scheduler->slots[i];
        if (other->pin == ticket->pin && other->state != SLOT_UNHEALTHY && device_suits(&other->info, ticket))
            return false;
    }
    return true;
}

static size_t others_busy_for(const Slot *slot, const char *owner)
{
    const Scheduler *scheduler = slot->scheduler;
    size_t busy = 0;

    for (const Slot *other = scheduler->slots; other < scheduler->slots + scheduler->slot_count; other++)
        busy += other != slot && other->attempt && other->attempt->ticket.owner == owner;
    return busy;
}

static bool is_overdue(const Slot *slot, const char *owner)
{
    const Scheduler *scheduler = slot->scheduler;
    const double waited = clock_seconds() - queue_waiting_since(scheduler->queue, owner);
    const bool has_this_slot = slot->attempt && slot->attempt->ticket.owner == owner;

    return waited > (double)scheduler->settings->turn_seconds && !has_this_slot &&
           others_busy_for(slot, owner) == 0;
}

/* Positive when `a` has the better claim to the slot; 0 when only waiting parts them. */
static int compare_claims(const Slot *slot, const Ticket *a, const Ticket *b)
{
    const bool a_is_overdue = is_overdue(slot, a->owner);
    const bool b_is_overdue = is_overdue(slot, b->owner);

    if (a_is_overdue || b_is_overdue)
        return a_is_overdue - b_is_overdue;
    if (a->priority != b->priority)
        return a->priority - b->priority;
    return (int)others_busy_for(slot, b->owner) - (int)others_busy_for(slot, a->owner);
}

static bool outranks(const Slot *slot, const Ticket *a, const Ticket *b)
{
    const Queue *queue = slot->scheduler->queue;
    const int order = b ? compare_claims(slot, a, b) : 1;

    if (order != 0)
        return order > 0;

    const double lead = queue_waiting_since(queue, b->owner) - queue_waiting_since(queue, a->owner);
    return lead > 0 || (lead == 0 && a->number < b->number);
}

typedef struct Search {
    const Slot *slot;
    const Ticket *best;
} Search;

static bool consider(const Ticket *ticket, void *context)
{
    Search *search = context;

    if (!may_take(search->slot, ticket))
        return false;
    if (outranks(search->slot, ticket, search->best))
        search->best = ticket;
    return true;
}

static const Ticket *best_waiting(const Slot *slot)
{
    Search search = {slot, NULL};

    queue_offer(slot->scheduler->queue, consider, &search);
    return search.best;
}

static uint64_t shards_on_offer(const Attempt *attempt)
{
    const Shards *shards = &attempt->shards;
    const uint64_t window = CLAMP(WINDOW_BYTES / MAX(shards->bytes_each, 1), 2, WINDOW_SHARDS);
    const uint64_t end = MIN(shards->count, shards->folded + window);

    return attempt->halting || end < shards->dispatched ? 0 : end - shards->dispatched;
}

static bool may_help(const Slot *slot, const Attempt *attempt)
{
    return slot->pin == attempt->leader->pin && device_suits(&slot->info, &attempt->ticket);
}

Work dispatch_choose(Slot *slot)
{
    const Scheduler *scheduler = slot->scheduler;
    Work work = {.ticket = best_waiting(slot)};
    const Ticket *best = work.ticket;

    for (size_t i = 0; i < scheduler->slot_count; i++) {
        Attempt *attempt = scheduler->slots[i].attempt;

        if (attempt && shards_on_offer(attempt) > 0 && may_help(slot, attempt) &&
            outranks(slot, &attempt->ticket, best)) {
            work = (Work){.attempt = attempt};
            best = &attempt->ticket;
        }
    }
    return work;
}

void dispatch_begin(Attempt *attempt)
{
    const Scheduler *scheduler = attempt->scheduler;

    if (is_overdue(attempt->leader, attempt->ticket.owner))
        attempt->sheltered_until =
            clock_seconds() + SHELTERED_SHARE * (double)scheduler->settings->turn_seconds;
    queue_remove(scheduler->queue, attempt->ticket.number);
}

bool dispatch_should_yield(const Attempt *attempt)
{
    const Scheduler *scheduler = attempt->scheduler;
    const Ticket *rival = best_waiting(attempt->leader);

    if (!rival || clock_seconds() < attempt->sheltered_until ||
        compare_claims(attempt->leader, rival, &attempt->ticket) <= 0)
        return false;
    for (const Slot *other = scheduler->slots; other < scheduler->slots + scheduler->slot_count; other++) {
        const bool chooses_soon =
            other->attempt ? other->attempt->leader != other : other->state == SLOT_IDLE;
        if (chooses_soon && may_take(other, rival))
            return false;
    }
    return true;
}

/* The last shards of a round are shared out, so that the devices finish together. */
static uint64_t fair_share(const Attempt *attempt)
{
    const Scheduler *scheduler = attempt->scheduler;
    const uint64_t left = attempt->shards.count - attempt->shards.dispatched;
    uint64_t devices = 0;

    for (size_t i = 0; i < scheduler->slot_count; i++)
        devices += may_help(&scheduler->slots[i], attempt);
    devices = MAX(devices, 1);
    return (left + devices - 1) / devices;
}

Range dispatch_take_range(Attempt *attempt)
{
    Shards *shards = &attempt->shards;
    const double in_time = shards->last_count ? RANGE_SECONDS / MAX(shards->seconds_each, 1e-9) : 1;
    const uint64_t paced = CLAMP((uint64_t)in_time, 1, MAX(shards->last_count, 1) * MAX_GROWTH);
    const Range range = {shards->dispatched, MIN(paced, MIN(shards_on_offer(attempt), fair_share(attempt)))};

    shards->dispatched += range.count;
    return range;
}
