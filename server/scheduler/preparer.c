#include "server/scheduler/preparer.h"

#include <pthread.h>

#include "server/journal.h"

enum {
    LIGHT_LANES = 3,
    LANES = LIGHT_LANES + 1,
    LIGHT_FILE_BYTES = 1 << 20
};

typedef struct Order {
    Preparation *preparation;
    PreparationDone done;
    void *context;
} Order;

typedef struct Orders {
    GQueue waiting;
    GQueue idle; /* lanes, the latest first: its worker has started already, and is in cache */
} Orders;

typedef struct Lane {
    Preparer *preparer;
    Orders *orders;
    Link *link;
    pthread_t thread;
    pthread_cond_t woken;
} Lane;

struct Preparer {
    Store *store;
    const Settings *settings;
    atomic_bool stopping;
    pthread_mutex_t lock;
    Orders light;
    Orders heavy;
    Lane lanes[LANES];
};

static void finish(Order *order, Error *err)
{
    order->done(order->context, err);
    g_free(order);
}

static void enqueue(Preparer *preparer, Orders *orders, Order *order)
{
    pthread_mutex_lock(&preparer->lock);
    const bool stopping = preparer->stopping;
    if (!stopping)
        g_queue_push_tail(&orders->waiting, order);

    Lane *lane = g_queue_pop_head(&orders->idle);
    pthread_mutex_unlock(&preparer->lock);
    if (lane)
        pthread_cond_signal(&lane->woken);

    if (stopping) {
        g_auto(Error) err = {0};
        fail(&err, ERROR_STOPPED, "the daemon is stopping");
        finish(order, &err);
    }
}

/* NULL once the preparer is stopping and the lane has nothing left. */
static Order *next_order(Lane *lane)
{
    Preparer *preparer = lane->preparer;

    pthread_mutex_lock(&preparer->lock);
    while (g_queue_is_empty(&lane->orders->waiting) && !preparer->stopping) {
        g_queue_push_head(&lane->orders->idle, lane);
        pthread_cond_wait(&lane->woken, &preparer->lock);
        g_queue_remove(&lane->orders->idle, lane);
    }
    Order *order = g_queue_pop_head(&lane->orders->waiting);
    pthread_mutex_unlock(&preparer->lock);
    return order;
}

static void explain_lost_worker(const Settings *settings, Error *err)
{
    g_autofree char *cause = g_strdup(error_detail(err));

    journal(JOURNAL_WARNING, "prepare_worker_lost", "{s:s}", "detail", cause);
    error_clear(err);
    fail(err, ERROR_INTERNAL,
         "the spec could not be checked: %s. It may need more than the %d MiB of "
         "--host-memory-bytes",
         cause, (int)(settings->host_memory_bytes >> 20));
}

/* A worker may be lost through no fault of the spec's, so it gets a second. */
static bool prepare(Lane *lane, Preparation *preparation, Error *err)
{
    const Preparer *preparer = lane->preparer;

    if (preparation_run(preparation, &lane->link, preparer->store, preparer->settings, err))
        return true;
    if (err->code != ERROR_WORKER)
        return false;
    error_clear(err);
    return preparation_run(preparation, &lane->link, preparer->store, preparer->settings, err);
}

static void fill_order(Lane *lane, Order *order)
{
    Preparer *preparer = lane->preparer;
    Preparation *preparation = order->preparation;
    g_auto(Error) err = {0};

    preparation->stopping = &preparer->stopping;
    preparation->max_file_bytes = lane->orders == &preparer->light ? LIGHT_FILE_BYTES : 0;
    if (preparer->stopping) {
        fail(&err, ERROR_STOPPED, "the daemon is stopping");
    } else if (!prepare(lane, preparation, &err) && preparation->deferred) {
        enqueue(preparer, &preparer->heavy, order);
        return;
    }
    if (err.code == ERROR_WORKER)
        explain_lost_worker(preparer->settings, &err);
    finish(order, &err);
}

static void *run_lane(void *context)
{
    Lane *lane = context;

    for (Order *order = next_order(lane); order; order = next_order(lane))
        fill_order(lane, order);
    link_free(lane->link);
    return NULL;
}

Preparer *preparer_new(Store *store, const Settings *settings)
{
    Preparer *preparer = g_new0(Preparer, 1);

    preparer->store = store;
    preparer->settings = settings;
    pthread_mutex_init(&preparer->lock, NULL);
    for (int i = 0; i < LANES; i++) {
        Lane *lane = &preparer->lanes[i];

        *lane = (Lane){.preparer = preparer, .orders = i < LIGHT_LANES ? &preparer->light : &preparer->heavy};
        pthread_cond_init(&lane->woken, NULL);
        pthread_create(&lane->thread, NULL, run_lane, lane);
    }
    return preparer;
}

void preparer_add(Preparer *preparer, Preparation *preparation, PreparationDone done, void *context)
{
    Order *order = g_new(Order, 1);

    *order = (Order){preparation, done, context};
    enqueue(preparer, preparation->purpose == PREPARE_SWEEP ? &preparer->heavy : &preparer->light, order);
}

void preparer_stop(Preparer *preparer)
{
    pthread_mutex_lock(&preparer->lock);
    const bool was_stopped = atomic_exchange(&preparer->stopping, true);
    for (int i = 0; i < LANES; i++)
        pthread_cond_signal(&preparer->lanes[i].woken);
    pthread_mutex_unlock(&preparer->lock);

    for (int i = 0; !was_stopped && i < LANES; i++)
        pthread_join(preparer->lanes[i].thread, NULL);
}

void preparer_free(Preparer *preparer)
{
    preparer_stop(preparer);
    g_free(preparer);
}
