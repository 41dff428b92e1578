#include "base/ticker.h"

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>

#include "base/clock.h"

struct Ticker {
    Chore chore;
    void *context;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    bool stopping;
};

/* False once the ticker is stopping. */
static bool rest(Ticker *ticker, double seconds)
{
    const struct timespec deadline = clock_deadline(seconds);

    pthread_mutex_lock(&ticker->lock);
    if (!ticker->stopping)
        pthread_cond_clockwait(&ticker->stopped, &ticker->lock, CLOCK_MONOTONIC, &deadline);

    const bool goes_on = !ticker->stopping;
    pthread_mutex_unlock(&ticker->lock);
    return goes_on;
}

static void *tick(void *context)
{
    Ticker *ticker = context;

    while (rest(ticker, ticker->chore(ticker->context)))
        continue;
    return NULL;
}

Ticker *ticker_new(Chore chore, void *context)
{
    Ticker *ticker = g_new(Ticker, 1);

    *ticker = (Ticker){.chore = chore, .context = context};
    pthread_mutex_init(&ticker->lock, NULL);
    pthread_cond_init(&ticker->stopped, NULL);
    pthread_create(&ticker->thread, NULL, tick, ticker);
    return ticker;
}

void ticker_free(Ticker *ticker)
{
    if (!ticker)
        return;
    pthread_mutex_lock(&ticker->lock);
    ticker->stopping = true;
    pthread_cond_signal(&ticker->stopped);
    pthread_mutex_unlock(&ticker->lock);
    pthread_join(ticker->thread, NULL);
    g_free(ticker);
}
