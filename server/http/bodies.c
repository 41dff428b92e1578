#include "server/http/bodies.h"

#include <pthread.h>

enum {
    POOL_BYTES = 32 << 20,
    SMALL_BODY_BYTES = 16 << 10 /* which is always let in */
};

struct Bodies {
    uint64_t pool_bytes;
    uint64_t share_bytes; /* what each owner may hold even when others have filled the pool */
    pthread_mutex_t lock;
    uint64_t held_bytes;
    GHashTable *by_owner;
};

Bodies *bodies_new(uint64_t max_spec_bytes)
{
    Bodies *bodies = g_new(Bodies, 1);

    *bodies = (Bodies){.pool_bytes = MAX(POOL_BYTES, 2 * max_spec_bytes),
                       .share_bytes = MAX(POOL_BYTES / 8, max_spec_bytes),
                       .by_owner = g_hash_table_new(NULL, NULL)};
    pthread_mutex_init(&bodies->lock, NULL);
    return bodies;
}

void bodies_free(Bodies *bodies)
{
    g_hash_table_unref(bodies->by_owner);
    g_free(bodies);
}

bool bodies_hold(Bodies *bodies, const char *owner, uint64_t *held, uint64_t bytes, Error *err)
{
    pthread_mutex_lock(&bodies->lock);
    const uint64_t own = GPOINTER_TO_SIZE(g_hash_table_lookup(bodies->by_owner, owner)) - *held + bytes;
    const uint64_t in_all = bodies->held_bytes += bytes - *held;
    g_hash_table_insert(bodies->by_owner, (char *)owner, GSIZE_TO_POINTER(own));
    pthread_mutex_unlock(&bodies->lock);

    *held = bytes;
    return bytes <= SMALL_BODY_BYTES || in_all <= bodies->pool_bytes || own <= bodies->share_bytes ||
           fail(err, ERROR_UNAVAILABLE,
                "too many of your large requests are arriving at once; try again shortly");
}
