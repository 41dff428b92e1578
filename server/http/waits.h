/* Long polls. A request that waits is suspended, and holds no thread. Safe from any thread.
 *
 * So that no change is missed: watch the topic, then read the store, and only then wait. */
#pragma once

#include <glib.h>
#include <microhttpd.h>

#include "server/store/store.h"

typedef struct Waits Waits;

typedef struct Waiter {
    struct MHD_Connection *connection;
    int socket;
    double deadline; /* by clock_seconds(); 0 for a request that is not to wait */
    guint bucket;
    guint64 since; /* announcements after this many are news to it */
} Waiter;

Waits *waits_new(void);
void waits_free(Waits *waits);

/* One who watches for progress hears of the end too. */
void waits_watch(Waits *waits, Waiter *waiter, const char *topic, News news);

/* From a handler: suspends the connection until the topic changes, or perhaps another, or the deadline
 * passes. A client that hangs up brings the deadline forward. False, without suspending, when it has passed
 * already. */
bool waits_suspend(Waits *waits, Waiter *waiter);

/* The number of announcements so far. */
guint64 waits_count(Waits *waits);

/* For a connection that is suspended already, and a topic that was made after waits_count() gave `since`: the
 * store need not be read first. Resumes it when waits_suspend() would have, or at once if that would fail. */
void waits_take_over(Waits *waits, Waiter *waiter, const char *topic, News news, guint64 since);

/* A StoreListener. */
void waits_announce(void *waits, const char *topic, News news);

/* Ends every wait, and lets no more begin. */
void waits_close(Waits *waits);
