/* The pool of devices and the queue of jobs for it. Safe from any thread. */
#pragma once

#include "server/scheduler/preparer.h"
#include "server/store/jobs.h"

typedef struct Scheduler Scheduler;

/* This machine's "devices" as a worker describes them, and "notes" on any that are left out. Fails, saying
 * what to install, on none. */
json_t *scheduler_find_devices(Error *err);

/* Finds the devices and takes up the store's unfinished jobs. None runs until scheduler_start(). */
Scheduler *scheduler_new(Store *store, const Settings *settings, Error *err);
void scheduler_start(Scheduler *scheduler);

/* Returns running jobs to the queue, saving what can be saved, and ends the workers. */
void scheduler_free(Scheduler *scheduler);

/* Refuses a prepared spec that no device of the pool could run. */
MUST_CHECK bool scheduler_check_fit(Scheduler *scheduler, const Preparation *preparation, Error *err);

/* Stores and queues a prepared job or sweep. With a key that the owner has used, gives what that made
 * instead, and *is_new is false. The key may be NULL. */
MUST_CHECK bool scheduler_submit(Scheduler *scheduler, const Preparation *preparation, const char *key,
                                 JobId *id, bool *is_new, Error *err);

/* Ends the job at once; its devices follow. */
MUST_CHECK bool scheduler_cancel(Scheduler *scheduler, const Caller *caller, const char *id, Error *err);
MUST_CHECK bool scheduler_cancel_sweep(Scheduler *scheduler, const Caller *caller, const char *id,
                                       Error *err);

/* Adds "queue" to a job as the API shows it: null, or its "place" and what it "waits_for". */
void scheduler_add_wait(Scheduler *scheduler, json_t *job);

/* The devices as the API shows them. Another owner's job is not named. */
json_t *scheduler_devices(Scheduler *scheduler, const Caller *caller);

/* Whether some device has a worker. */
bool scheduler_is_ready(Scheduler *scheduler);
