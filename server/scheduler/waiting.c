/* What a queued job's owner is told of its wait. Nothing here shows what other owners have. */
#include "base/json.h"
#include "server/scheduler/pool.h"

/* From the furthest from starting to the nearest. */
typedef enum Obstacle {
    NO_DEVICE,
    OWN_JOB,
    NO_MEMORY,
    NO_SLOT
} Obstacle;

static const char *const OBSTACLES[] = {
    [NO_DEVICE] = "a working device that suits it",
    [OWN_JOB] = "your running job to end",
    [NO_MEMORY] = "room in a device's memory",
    [NO_SLOT] = "its turn on a device",
};

static Obstacle obstacle_on(const Slot *first, const Ticket *ticket)
{
    const Slot *free_slot = sharing_next_free(first);
    const Slot outsider = {.first = (Slot *)first, .info = first->info};

    if (!slot_is_ready(first) || !slot_may_take(first, ticket))
        return NO_DEVICE;
    if (!sharing_admits_owner(&outsider, ticket))
        return OWN_JOB;
    return free_slot && !sharing_has_room(free_slot, ticket) ? NO_MEMORY : NO_SLOT;
}

static json_t *describe_wait(const Scheduler *scheduler, const char *id)
{
    size_t place;
    const Ticket *ticket = queue_find(scheduler->queue, id, &place);
    Obstacle least = NO_DEVICE;

    if (!ticket)
        return json_null();
    FOR_EACH_SLOT (slot, scheduler) {
        const Obstacle obstacle = slot == slot->first ? obstacle_on(slot, ticket) : NO_DEVICE;

        least = MAX(least, obstacle);
    }
    return json_pack("{s:I, s:s}", "place", (json_int_t)place, "waits_for",
                     place > 1 && least != NO_DEVICE ? "your earlier jobs" : OBSTACLES[least]);
}

void scheduler_add_wait(Scheduler *scheduler, json_t *job)
{
    json_t *wait = json_null();

    if (json_text_is(job, "state", "queued")) {
        pool_lock(scheduler);
        wait = describe_wait(scheduler, json_get_text(job, "id"));
        pool_unlock(scheduler);
    }
    json_object_set_new(job, "queue", wait);
}
