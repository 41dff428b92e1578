/* What the scheduler's files share.
 *
 * A slot is a thread and a worker on a device. A device has a few, as sharing.c explains. The slot that takes
 * a job from the queue leads its attempt: it runs the job or, for one of many shards, has a host worker
 * advance and fold. Other slots may help an attempt, a range of shards at a time. Whatever goes wrong, the
 * leader ends the attempt, and the job either ends or returns to the queue. */
#pragma once

#include "server/scheduler/queue.h"
#include "server/scheduler/recorder.h"
#include "server/scheduler/scheduler.h"

typedef enum SlotState {
    SLOT_STARTING,
    SLOT_IDLE,
    SLOT_BUSY,
    SLOT_UNHEALTHY
} SlotState;

typedef struct Attempt Attempt;

typedef struct Slot {
    Scheduler *scheduler;
    struct Slot *first; /* of its device's slots, which lie side by side */
    size_t sharers;     /* how many those are */
    char **command;     /* which starts its worker */
    bool is_launched;   /* by the operator's command, perhaps on another machine */
    pthread_t thread;

    /* Its own thread's. */
    Link *worker;
    Link *host;
    unsigned failed_starts; /* in a row */
    unsigned failed_jobs;   /* different ones that lost a worker since one last did well */
    int64_t last_failed_job;
    double worked_at; /* by clock_seconds() */

    /* Under the scheduler's lock, and written by its own thread alone. A launched slot's device is unknown,
     * and its pin NULL, until its first worker has answered. */
    DeviceInfo info;
    const char *pin;       /* interned: the model, driver and build, which together fix a result's bits */
    const char *host_name; /* interned */
    char *trouble;         /* why it has no worker */
    int64_t retry_at;      /* in milliseconds since 1970, while it pauses */
    SlotState state;
    pid_t worker_pid;
    uint64_t resident_bytes;
    uint64_t workers_lost;
    Attempt *attempt;

    /* Under the lock. In a first slot, each kind that failed its self-test here, and why. */
    json_t *unfit;
} Slot;

#define FOR_EACH_SLOT(slot, scheduler) \
    for (Slot * (slot) = (scheduler)->slots; (slot) < (scheduler)->slots + (scheduler)->slot_count; (slot)++)
#define FOR_EACH_SHARER(other, slot) \
    for (Slot * (other) = (slot)->first; (other) < (slot)->first + (slot)->first->sharers; (other)++)

/* The shards of the present round, under the scheduler's lock. */
typedef struct Shards {
    GBytes *arguments;
    uint64_t count;
    uint64_t dispatched;
    uint64_t folded;
    GHashTable *partials; /* a shard's number, to the bytes that await the fold */

    /* What the last range showed, by which the next is sized. */
    uint64_t last_count;
    double seconds_each;
    size_t bytes_each;
} Shards;

struct Attempt {
    Scheduler *scheduler;
    Slot *leader;
    Ticket ticket;
    double began_at;
    Recorder recorder;
    atomic_bool cancelled;
    atomic_bool halting; /* helpers are to leave */

    /* Under the scheduler's lock. */
    Shards shards;
    unsigned helpers;
    Error helper_failure;
};

struct Scheduler {
    Store *store;
    const Settings *settings;
    char *build;
    Slot *slots;
    size_t slot_count;
    bool started;
    atomic_bool stopping;
    pthread_mutex_t admission; /* held from counting the queue to adding to it */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_cond_t stopped;
    Queue *queue;
};

/* scheduler.c */

void pool_lock(Scheduler *scheduler);
void pool_unlock(Scheduler *scheduler);

/* Unlocks, and wakes every thread in pool_wait(). */
void pool_unlock_changed(Scheduler *scheduler);

/* With the lock held. */
void pool_wait(Scheduler *scheduler, double seconds);

/* The same, but only a stop wakes it. */
void pool_doze(Scheduler *scheduler, double seconds);

/* devices.c */

/* Makes the slots, and learns the build. */
MUST_CHECK bool pool_fill(Scheduler *scheduler, Error *err);

/* Takes on a device as a worker describes it, keeping the slot's id. With the lock held. */
void slot_adopt_device(Slot *slot, const json_t *device);

/* Whether it has a worker. With the lock held. */
bool slot_is_ready(const Slot *slot);

/* supervision.c */

/* Drops the slot's worker, pauses if it has been failing, and tries once to start another. */
void slot_replace_worker(Slot *slot);

/* Ends the workers of a slot that has had no need of them. */
void slot_dismiss_workers(Slot *slot);

/* Takes note of how a call to the slot's worker ended. */
void slot_judge_health(Slot *slot, const Ticket *ticket, const Error *outcome);

/* slot.c */

void *slot_run(void *slot);

/* Runs shards on the slot's device, whose payload is their round's arguments; or a whole job, whose payload
 * is its ticket's plan. */
MUST_CHECK bool slot_run_range(Slot *slot, Attempt *attempt, Range range, GBytes *payload, Error *err);

/* claims.c */

/* Whether the device is of the kind and size that the job asks for. */
bool device_suits(const DeviceInfo *info, const Ticket *ticket);

/* Whether it suits, and has not failed the self-test of the job's kind. */
bool slot_is_fit(const Slot *slot, const Ticket *ticket);
bool pool_has_fit_device(const Scheduler *scheduler, const Ticket *ticket);

/* If it were free, and alone on its device. */
bool slot_may_take(const Slot *slot, const Ticket *ticket);

/* Positive when `a` has the better claim. Owners whose device times are within the slack count as equal. */
int compare_priorities(const Ticket *a, const Ticket *b);
int compare_claims(const Slot *slot, const Ticket *a, const Ticket *b, double slack_seconds);

/* Age settles a tie. `b` may be NULL. */
bool outranks(const Slot *slot, const Ticket *a, const Ticket *b);

/* sharing.c */

/* Whether this slot may take work: all the device's earlier ones lead long jobs, or it may join a sweep. */
bool sharing_is_due(const Slot *slot);

/* These look at the device's other slots. */
bool sharing_is_alone(const Slot *slot);
bool sharing_has_other_workers(const Slot *slot);
bool sharing_has_room(const Slot *slot, const Ticket *ticket);

/* Whether the job may start beside those that its owner has on the device. */
bool sharing_admits_owner(const Slot *slot, const Ticket *ticket);

/* Whether a free slot should stay so for a job that has no room yet. */
bool sharing_may_drain(const Slot *slot);

/* The device's first free slot, or NULL. */
const Slot *sharing_next_free(const Slot *slot);

/* dispatch.c: who does what. All with the lock held. */

/* What a free slot should do: lead the job of a waiting ticket, help an attempt, or neither. */
typedef struct Work {
    const Ticket *ticket;
    Attempt *attempt;
} Work;

Work dispatch_choose(Slot *slot);

/* Whether the leader should give up its device to a job that no other will soon take. */
bool dispatch_should_yield(const Attempt *attempt);

/* The next shards to run, which are none when the round is all out or the fold is too far behind. */
Range dispatch_take_range(Attempt *attempt);

/* attempt.c */

/* Leads slot->attempt to its end. */
void attempt_lead(Attempt *attempt);

/* An Exchange's carry_on. */
bool attempt_carry_on(void *attempt, Error *err);

/* rounds.c */

/* Carries a job of many shards to its end, or until it must stop. *advanced says that it saved more than it
 * began with. */
MUST_CHECK bool rounds_conduct(Attempt *attempt, bool *advanced, Error *err);

/* Runs a range from dispatch_take_range(), leaving its partials for the fold. */
MUST_CHECK bool rounds_run_range(Slot *slot, Attempt *attempt, Range range, Error *err);

MUST_CHECK bool rounds_take_partial(Attempt *attempt, Link *link, const json_t *frame, Error *err);
