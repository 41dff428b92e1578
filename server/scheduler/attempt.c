/* One attempt at a job, from the queue to its end or back to the queue. */
#include <string.h>

#include "base/json.h"
#include "base/version.h"
#include "server/journal.h"
#include "server/scheduler/pool.h"
#include "server/worker/wire.h"

enum {
    MAX_STRIKES = 3
};

bool attempt_carry_on(void *context, Error *err)
{
    Attempt *attempt = context;
    const double timeout = attempt->recorder.job.timeout_seconds;
    const double limit = (double)attempt->scheduler->settings->max_run_seconds;

    if (attempt->cancelled || attempt->halting || attempt->scheduler->stopping)
        return fail(err, ERROR_STOPPED, "the attempt was stopped");
    if (timeout > 0 && recorder_seconds(&attempt->recorder) > timeout)
        return fail(err, ERROR_FAILED, "the job timed out: it ran past its timeout_seconds of %g", timeout);
    if (limit > 0 && recorder_seconds(&attempt->recorder) > limit)
        return fail(err, ERROR_FAILED,
                    "the job timed out: this daemon runs none past %g s (--max-run-seconds)", limit);
    return recorder_tick(&attempt->recorder, err);
}

/* A plan is read only by the build that wrote it, so after an upgrade it is made again from the spec. So
 * is one that was never stored. */
static bool renew_plan(Attempt *attempt, Error *err)
{
    Scheduler *scheduler = attempt->scheduler;
    Job *job = &attempt->recorder.job;
    g_auto(Preparation) preparation = {
        .caller = {attempt->ticket.owner, .is_admin = true},
        .purpose = PREPARE_JOB,
        .stopping = &scheduler->stopping,
    };

    if (attempt->ticket.plan || strcmp(job->plan_build, scheduler->build) == 0)
        return true;

    char *spec = store_spec(scheduler->store, &preparation.caller, job->id.text, err);
    if (!spec)
        return false;
    preparation.text = g_bytes_new_take(spec, strlen(spec));
    if (!preparation_run(&preparation, &attempt->leader->host, scheduler->store, scheduler->settings, err))
        return false;

    pool_lock(scheduler);
    attempt->ticket.estimate = wire_to_estimate(json_object_get(preparation.facts, "estimate"));
    pool_unlock(scheduler);
    return store_replace_plan(scheduler->store, job, preparation.plan, scheduler->build,
                              &attempt->ticket.estimate, err);
}

static bool run_job(Attempt *attempt, Error *err)
{
    Tally *tally = &attempt->recorder.job.tally;
    bool advanced = false;

    if (!renew_plan(attempt, err))
        return false;
    if (attempt->ticket.estimate.shards == 0) {
        tally->progress = 0;
        tally->shards = 1;
        return slot_run_range(attempt->leader, attempt, (Range){0, 1}, attempt->ticket.plan, err);
    }

    const bool ended = rounds_conduct(attempt, &advanced, err);
    if (advanced)
        tally->strikes = 0;
    return ended;
}

/* Whether the failure was that of the device or its other jobs, and the job may fare better. What an unfit
 * device has saved is not to be built on, so the job then starts afresh. */
static bool deserves_another_place(Attempt *attempt, const Error *failure)
{
    Ticket *ticket = &attempt->ticket;
    bool deserves = false;

    pool_lock(attempt->scheduler);
    if (failure->code == ERROR_UNFIT) {
        ticket->pin = g_intern_static_string("none");
        deserves = pool_has_fit_device(attempt->scheduler, ticket);
    } else if (failure->code == ERROR_DEVICE_FULL && !ticket->runs_alone) {
        deserves = ticket->runs_alone = sharing_has_other_workers(attempt->leader);
    }
    pool_unlock(attempt->scheduler);
    return deserves;
}

/* The state that the job moves to. May reword the failure for its owner. */
static const char *judge(Attempt *attempt, Error *failure)
{
    Tally *tally = &attempt->recorder.job.tally;

    if (!failure->code) {
        tally->progress = 1;
        return "succeeded";
    }
    if (failure->code == ERROR_STOPPED || (failure->code == ERROR_WORKER && attempt->scheduler->stopping))
        return "queued";
    if (failure->code != ERROR_WORKER)
        return deserves_another_place(attempt, failure) ? "queued" : "failed";

    g_autofree char *cause = g_strdup(error_detail(failure));
    journal(JOURNAL_WARNING, "worker_lost", "{s:s, s:s}", "job", attempt->ticket.id.text, "detail", cause);
    if (++tally->strikes < MAX_STRIKES) {
        tally->retries++;
        return "queued";
    }
    error_clear(failure);
    fail(failure, ERROR_WORKER, "the job was tried %d times and lost its worker each time; the last time, %s",
         MAX_STRIKES, cause);
    return "failed";
}

static void pause_for_store(Scheduler *scheduler, const Ticket *ticket, const Error *why)
{
    journal(JOURNAL_ERROR, "store_failed", "{s:s, s:s}", "job", ticket->id.text, "detail", error_detail(why));
    pool_lock(scheduler);
    pool_wait(scheduler, 1);
    pool_unlock(scheduler);
}

/* A result that cannot be stored fails the job. If even that cannot be stored, the device waits until it can:
 * the job must not stay "running" with nothing running it. */
static const char *settle(Attempt *attempt, const char *state, Error *failure)
{
    for (;;) {
        g_auto(Error) err = {0};

        if (recorder_settle(&attempt->recorder, state, failure, &err) || attempt->scheduler->stopping)
            return state;
        g_array_set_size(attempt->recorder.output.log, 0);
        if (strcmp(state, "succeeded") == 0) {
            state = "failed";
            error_move(failure, &err);
        } else {
            pause_for_store(attempt->scheduler, &attempt->ticket, &err);
        }
    }
}

static bool begin(Attempt *attempt, Error *err)
{
    const Slot *slot = attempt->leader;
    Store *store = attempt->scheduler->store;
    json_auto_t *provenance =
        json_pack("{s:s, s:s, s:s, s:s}", "version", THRONG_VERSION, "build", attempt->scheduler->build,
                  "device", slot->info.name, "driver", slot->info.driver);
    Job job;

    if (!store_begin(store, &attempt->ticket, slot->pin, provenance, &job, err)) {
        job_clear(&job);
        return false;
    }
    pool_lock(attempt->scheduler);
    attempt->ticket.pin = slot->pin;
    pool_unlock(attempt->scheduler);
    recorder_open(&attempt->recorder, store, &job, (uint64_t)attempt->scheduler->settings->max_result_bytes);
    journal(JOURNAL_DEBUG, "job_started", "{s:s, s:s}", "job", job.id.text, "device", slot->info.id);
    return true;
}

/* Whether the job is to wait again. */
static bool see_through(Attempt *attempt)
{
    g_auto(Error) failure = {0};

    run_job(attempt, &failure);

    const char *state = settle(attempt, judge(attempt, &failure), &failure);
    journal(JOURNAL_INFO, "job_stopped", "{s:s, s:s, s:f, s:s*}", "job", attempt->ticket.id.text, "state",
            attempt->cancelled ? "cancelled" : state, "run_seconds", attempt->recorder.job.tally.run_seconds,
            "detail", strcmp(state, "failed") == 0 ? error_detail(&failure) : NULL);
    recorder_close(&attempt->recorder);
    return strcmp(state, "queued") == 0;
}

void attempt_lead(Attempt *attempt)
{
    Scheduler *scheduler = attempt->scheduler;
    g_auto(Error) err = {0};
    const bool began = begin(attempt, &err);
    const bool waits = began ? see_through(attempt) : err.code != ERROR_STOPPED;

    if (!began && waits)
        pause_for_store(scheduler, &attempt->ticket, &err);

    pool_lock(scheduler);

    if (waits && !attempt->cancelled)
        queue_add(scheduler->queue, &attempt->ticket);

    attempt->leader->attempt = NULL;
    pool_unlock_changed(scheduler);
}
