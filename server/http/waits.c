#include "server/http/waits.h"

#include <math.h>
#include <poll.h>
#include <pthread.h>

#include "base/clock.h"

enum {
    BUCKETS = 1024
};
static const double HANG_UP_CHECK_SECONDS = 0.5;

/* Topics share buckets by hash. A waiter woken for another's topic just looks again. */
typedef struct Bucket {
    guint64 latest; /* the number of its last announcement */
    GSList *waiters;
} Bucket;

struct Waits {
    pthread_mutex_t lock;
    pthread_cond_t sooner;
    pthread_t timer;
    bool is_closed;
    double next_deadline;
    guint64 announcements;
    Bucket buckets[BUCKETS];
};

/* Resumes the bucket's waiters whose deadline is by `time`, and gives the earliest deadline of the rest. */
static double resume_due(Bucket *bucket, double time)
{
    double earliest = INFINITY;

    for (GSList **place = &bucket->waiters; *place;) {
        const Waiter *waiter = (*place)->data;

        if (waiter->deadline <= time) {
            *place = g_slist_delete_link(*place, *place);
            MHD_resume_connection(waiter->connection);
        } else {
            earliest = MIN(earliest, waiter->deadline);
            place = &(*place)->next;
        }
    }
    return earliest;
}

static void resume_all_due(Waits *waits, double time)
{
    waits->next_deadline = INFINITY;
    for (int i = 0; i < BUCKETS; i++)
        waits->next_deadline = fmin(waits->next_deadline, resume_due(&waits->buckets[i], time));
}

/* The library does not look at a suspended connection. */
static void end_abandoned(Waits *waits, double time)
{
    for (int i = 0; i < BUCKETS; i++) {
        for (const GSList *link = waits->buckets[i].waiters; link; link = link->next) {
            Waiter *waiter = link->data;

            if (poll(&(struct pollfd){waiter->socket, .events = POLLRDHUP}, 1, 0) > 0)
                waiter->deadline = time;
        }
    }
}

static void *keep_time(void *context)
{
    Waits *waits = context;
    double next_check = 0;

    pthread_mutex_lock(&waits->lock);
    while (!waits->is_closed) {
        const double now = clock_seconds();

        if (now >= next_check) {
            end_abandoned(waits, now);
            next_check = now + HANG_UP_CHECK_SECONDS;
        }
        resume_all_due(waits, now);
        waits->next_deadline = fmin(waits->next_deadline, next_check);

        const struct timespec until = clock_deadline(waits->next_deadline - now);
        pthread_cond_clockwait(&waits->sooner, &waits->lock, CLOCK_MONOTONIC, &until);
    }
    resume_all_due(waits, INFINITY);
    pthread_mutex_unlock(&waits->lock);
    return NULL;
}

Waits *waits_new(void)
{
    Waits *waits = g_new0(Waits, 1);

    pthread_mutex_init(&waits->lock, NULL);
    pthread_cond_init(&waits->sooner, NULL);
    pthread_create(&waits->timer, NULL, keep_time, waits);
    return waits;
}

void waits_close(Waits *waits)
{
    pthread_mutex_lock(&waits->lock);
    const bool was_closed = waits->is_closed;
    waits->is_closed = true;
    pthread_cond_signal(&waits->sooner);
    pthread_mutex_unlock(&waits->lock);
    if (!was_closed)
        pthread_join(waits->timer, NULL);
}

void waits_free(Waits *waits)
{
    waits_close(waits);
    g_free(waits);
}

static guint bucket_for(const char *topic, News news)
{
    return (2 * g_str_hash(topic) + news) % BUCKETS;
}

guint64 waits_count(Waits *waits)
{
    pthread_mutex_lock(&waits->lock);
    const guint64 count = waits->announcements;
    pthread_mutex_unlock(&waits->lock);
    return count;
}

void waits_watch(Waits *waits, Waiter *waiter, const char *topic, News news)
{
    waiter->bucket = bucket_for(topic, news);
    waiter->since = waits_count(waits);
}

static void enlist(Waits *waits, Waiter *waiter)
{
    Bucket *bucket = &waits->buckets[waiter->bucket];

    if (bucket->latest > waiter->since) {
        MHD_resume_connection(waiter->connection);
        return;
    }
    bucket->waiters = g_slist_prepend(bucket->waiters, waiter);
    if (waiter->deadline < waits->next_deadline) {
        waits->next_deadline = waiter->deadline;
        pthread_cond_signal(&waits->sooner);
    }
}

static bool may_wait(const Waits *waits, const Waiter *waiter)
{
    return !waits->is_closed && clock_seconds() < waiter->deadline;
}

bool waits_suspend(Waits *waits, Waiter *waiter)
{
    pthread_mutex_lock(&waits->lock);
    const bool suspends = may_wait(waits, waiter);
    if (suspends) {
        MHD_suspend_connection(waiter->connection);
        enlist(waits, waiter);
    }
    pthread_mutex_unlock(&waits->lock);
    return suspends;
}

void waits_take_over(Waits *waits, Waiter *waiter, const char *topic, News news, guint64 since)
{
    waiter->bucket = bucket_for(topic, news);
    waiter->since = since;
    pthread_mutex_lock(&waits->lock);
    if (may_wait(waits, waiter))
        enlist(waits, waiter);
    else
        MHD_resume_connection(waiter->connection);
    pthread_mutex_unlock(&waits->lock);
}

static void wake(Waits *waits, Bucket *bucket)
{
    bucket->latest = ++waits->announcements;
    resume_due(bucket, INFINITY);
}

void waits_announce(void *context, const char *topic, News news)
{
    Waits *waits = context;

    pthread_mutex_lock(&waits->lock);
    wake(waits, &waits->buckets[bucket_for(topic, NEWS_PROGRESS)]);
    if (news == NEWS_END)
        wake(waits, &waits->buckets[bucket_for(topic, NEWS_END)]);
    pthread_mutex_unlock(&waits->lock);
}
