/* Which slot does what. None of it changes a result, since a shard's bounds follow from the spec. */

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

/* Whether another device will choose before long, and may choose this job. */
static bool another_device_takes(const Slot *slot, const Ticket *ticket)
{
    FOR_EACH_SLOT (other, slot->scheduler) {
        if (other != other->first || other == slot->first || !slot_may_take(other, ticket) ||
            !sharing_admits_owner(other, ticket) || !sharing_has_room(other, ticket))
            continue;
        if (other->attempt
                ? other->attempt->leader != other && outranks(other, ticket, &other->attempt->ticket)
                : other->state == SLOT_IDLE)
            return true;
    }
    return false;
}

/* A job of many shards loses nothing by leaving, so it gives a higher priority the whole device. */
static bool a_leader_yields_to(const Slot *slot, const Ticket *ticket)
{
    FOR_EACH_SHARER (other, slot) {
        const Ticket *running = other->attempt ? &other->attempt->ticket : NULL;

        if (running && running->estimate.shards > 0 && compare_priorities(ticket, running) > 0)
            return true;
    }
    return false;
}

typedef struct Search {
    const Slot *slot;
    const Ticket *best;
    const Ticket *too_large; /* the best of those that the device's other jobs leave no room for */
} Search;

/* An owner's later tickets would not be admitted either, so that ends the search among them. */
static bool consider(const Ticket *ticket, void *context)
{
    Search *search = context;
    const Slot *slot = search->slot;

    if (!sharing_admits_owner(slot, ticket))
        return true;
    if (!slot_may_take(slot, ticket))
        return false;

    const Ticket **best = sharing_has_room(slot, ticket) ? &search->best : &search->too_large;
    if (outranks(slot, ticket, *best))
        *best = ticket;
    return true;
}

static const Ticket *best_waiting(const Slot *slot)
{
    Search search = {.slot = slot};

    queue_offer(slot->scheduler->queue, consider, &search);
    if (search.too_large && sharing_may_drain(slot) && outranks(slot, search.too_large, search.best))
        return NULL;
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
    return slot == slot->first && slot->pin == attempt->leader->pin && slot_is_fit(slot, &attempt->ticket) &&
           sharing_is_alone(slot);
}

/* A later slot is the last resort, since it halves the speed of the jobs beside it. */
static Work choose_beside(const Slot *slot)
{
    const Ticket *best = sharing_is_due(slot) ? best_waiting(slot) : NULL;

    return (Work){
        .ticket = best && !another_device_takes(slot, best) && !a_leader_yields_to(slot, best) ? best : NULL};
}

Work dispatch_choose(Slot *slot)
{
    if (slot != slot->first)
        return choose_beside(slot);

    Work work = {.ticket = best_waiting(slot)};
    const Ticket *best = work.ticket;
    FOR_EACH_SLOT (other, slot->scheduler) {
        Attempt *attempt = other->attempt;

        if (attempt && shards_on_offer(attempt) > 0 && may_help(slot, attempt) &&
            outranks(slot, &attempt->ticket, best)) {
            work = (Work){.attempt = attempt};
            best = &attempt->ticket;
        }
    }
    return work;
}

static bool may_run_beside(const Slot *leader, const Ticket *ticket)
{
    const Slot *spare = sharing_next_free(leader);

    return spare && spare->state != SLOT_UNHEALTHY && sharing_admits_owner(spare, ticket) &&
           sharing_has_room(spare, ticket);
}

bool dispatch_should_yield(const Attempt *attempt)
{
    const Slot *leader = attempt->leader;
    const Ticket *rival = best_waiting(leader);
    const double turn = (double)attempt->scheduler->settings->turn_seconds;

    if (!rival || compare_claims(leader, rival, &attempt->ticket, turn) <= 0 ||
        another_device_takes(leader, rival))
        return false;
    return compare_priorities(rival, &attempt->ticket) > 0 || !may_run_beside(leader, rival);
}

/* The last shards of a round are shared out, so that the devices finish together. */
static uint64_t fair_share(const Attempt *attempt)
{
    const uint64_t left = attempt->shards.count - attempt->shards.dispatched;
    uint64_t devices = 1;

    FOR_EACH_SLOT (slot, attempt->scheduler)
        devices += slot != attempt->leader && may_help(slot, attempt);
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
