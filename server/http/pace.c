#include "server/http/pace.h"

#include <glib.h>
#include <math.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/ticker.h"

static const double LEAST_BYTES_PER_SECOND = 1024;
static const double CHECK_SECONDS = 1;

typedef struct Sender {
    int socket;
    double deadline;
} Sender;

struct Pace {
    double seconds;
    Ticker *ticker;
    pthread_mutex_t lock;
    GHashTable *senders; /* by their connections */
};

/* The socket stays the library's to close, which it does when it sees the end of input. */
static void cut_off_if_late(void *connection G_GNUC_UNUSED, void *value, void *now)
{
    const Sender *sender = value;

    if (sender->deadline < *(double *)now)
        shutdown(sender->socket, SHUT_RDWR);
}

static double cut_off_laggards(void *context)
{
    Pace *pace = context;
    double now = clock_seconds();

    pthread_mutex_lock(&pace->lock);
    g_hash_table_foreach(pace->senders, cut_off_if_late, &now);
    pthread_mutex_unlock(&pace->lock);
    return CHECK_SECONDS;
}

Pace *pace_new(double seconds)
{
    Pace *pace = g_new(Pace, 1);

    *pace = (Pace){.seconds = seconds, .senders = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    pthread_mutex_init(&pace->lock, NULL);
    pace->ticker = ticker_new(cut_off_laggards, pace);
    return pace;
}

void pace_free(Pace *pace)
{
    ticker_free(pace->ticker);
    g_hash_table_unref(pace->senders);
    g_free(pace);
}

void pace_note_connection(void *context, struct MHD_Connection *connection, void **state G_GNUC_UNUSED,
                          enum MHD_ConnectionNotificationCode event)
{
    Pace *pace = context;

    pthread_mutex_lock(&pace->lock);
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        const Sender sender = {
            .socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
            .deadline = clock_seconds() + 2 * pace->seconds,
        };
        g_hash_table_insert(pace->senders, connection, g_memdup2(&sender, sizeof sender));
    } else {
        g_hash_table_remove(pace->senders, connection);
    }
    pthread_mutex_unlock(&pace->lock);
}

/* Puts the deadline off by `credit`, but to no more than `most` seconds from now. */
static void move_deadline(Pace *pace, struct MHD_Connection *connection, double credit, double most)
{
    pthread_mutex_lock(&pace->lock);
    Sender *sender = g_hash_table_lookup(pace->senders, connection);
    if (sender)
        sender->deadline = fmin(sender->deadline + credit, clock_seconds() + most);
    pthread_mutex_unlock(&pace->lock);
}

/* A connection that is kept alive may lie idle for one period before its next request begins. */
void pace_expect_request(Pace *pace, struct MHD_Connection *connection)
{
    move_deadline(pace, connection, INFINITY, 2 * pace->seconds);
}

void pace_expect_body(Pace *pace, struct MHD_Connection *connection)
{
    move_deadline(pace, connection, INFINITY, pace->seconds);
}

void pace_expect_nothing(Pace *pace, struct MHD_Connection *connection)
{
    move_deadline(pace, connection, INFINITY, INFINITY);
}

void pace_credit(Pace *pace, struct MHD_Connection *connection, size_t bytes)
{
    move_deadline(pace, connection, (double)bytes / LEAST_BYTES_PER_SECOND, pace->seconds);
}
