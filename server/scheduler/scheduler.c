/* The scheduler's lock, and its life from start to stop. */
#include "base/clock.h"
#include "server/scheduler/pool.h"

void pool_lock(Scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->lock);
}

void pool_unlock(Scheduler *scheduler)
{
    pthread_mutex_unlock(&scheduler->lock);
}

void pool_unlock_changed(Scheduler *scheduler)
{
    /* In this order, or those who wake would at once wait for the lock. */
    pthread_mutex_unlock(&scheduler->lock);
    pthread_cond_broadcast(&scheduler->changed);
}

void pool_wait(Scheduler *scheduler, double seconds)
{
    const struct timespec deadline = clock_deadline(seconds);

    pthread_cond_clockwait(&scheduler->changed, &scheduler->lock, CLOCK_MONOTONIC, &deadline);
}

void pool_doze(Scheduler *scheduler, double seconds)
{
    const struct timespec deadline = clock_deadline(seconds);

    pthread_cond_clockwait(&scheduler->stopped, &scheduler->lock, CLOCK_MONOTONIC, &deadline);
}

static bool take_up_store(Scheduler *scheduler, Error *err)
{
    g_autoptr(GArray) tickets = store_recover(scheduler->store, err);

    for (guint i = 0; tickets && i < tickets->len; i++)
        queue_add(scheduler->queue, &g_array_index(tickets, Ticket, i));
    return tickets != NULL;
}

Scheduler *scheduler_new(Store *store, const Settings *settings, Error *err)
{
    Scheduler *scheduler = g_new0(Scheduler, 1);
    scheduler->store = store;
    scheduler->settings = settings;
    scheduler->queue = queue_new(2.0 * (double)settings->turn_seconds);
    pthread_mutex_init(&scheduler->admission, NULL);
    pthread_mutex_init(&scheduler->lock, NULL);
    pthread_cond_init(&scheduler->changed, NULL);
    pthread_cond_init(&scheduler->stopped, NULL);
    if (pool_fill(scheduler, err) && take_up_store(scheduler, err))
        return scheduler;
    scheduler_free(scheduler);
    return NULL;
}

void scheduler_start(Scheduler *scheduler)
{
    scheduler->started = true;
    for (size_t i = 0; i < scheduler->slot_count; i++)
        pthread_create(&scheduler->slots[i].thread, NULL, slot_run, &scheduler->slots[i]);
}

void scheduler_free(Scheduler *scheduler)
{
    pool_lock(scheduler);
    scheduler->stopping = true;
    pthread_cond_broadcast(&scheduler->stopped);
    pool_unlock_changed(scheduler);

    for (size_t i = 0; scheduler->started && i < scheduler->slot_count; i++)
        pthread_join(scheduler->slots[i].thread, NULL);
    for (size_t i = 0; i < scheduler->slot_count; i++) {
        g_strfreev(scheduler->slots[i].command);
        g_free(scheduler->slots[i].trouble);
        json_decref(scheduler->slots[i].unfit);
    }
    queue_free(scheduler->queue);
    g_free(scheduler->slots);
    g_free(scheduler->build);
    g_free(scheduler);
}
