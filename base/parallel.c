/* GLib's thread pool would do, but ThreadSanitizer cannot see its locks. */
#include "base/parallel.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct Batch {
    char *items;
    size_t count;
    size_t item_size;
    void (*work)(void *item);
    atomic_size_t next;
} Batch;

static void *take_items(void *context)
{
    Batch *batch = context;

    for (size_t i = batch->next++; i < batch->count; i = batch->next++)
        batch->work(batch->items + i * batch->item_size);
    return NULL;
}

void parallel_each(void *items, size_t count, size_t item_size, void (*work)(void *item))
{
    Batch batch = {items, count, item_size, work, 0};
    const size_t wanted = count > 1 ? MIN(count, g_get_num_processors()) : 1; /* asking reads a file */
    g_autofree pthread_t *helpers = g_new(pthread_t, wanted);
    size_t started = 0;

    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, take_items, &batch) == 0)
        started++;
    take_items(&batch);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}
