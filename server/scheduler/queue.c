#include "server/scheduler/queue.h"

#include "base/clock.h"

typedef struct Line {
    GSequence *tickets;
    double waiting_since;
} Line;

struct Queue {
    GHashTable *lines;  /* an owner, to its Line */
    GHashTable *places; /* a job's number, to its GSequenceIter */
};

static void ticket_free(void *ticket)
{
    g_bytes_unref(((Ticket *)ticket)->plan);
    g_free(ticket);
}

static void line_free(void *line)
{
    g_sequence_free(((Line *)line)->tickets);
    g_free(line);
}

Queue *queue_new(void)
{
    Queue *queue = g_new(Queue, 1);

    queue->lines = g_hash_table_new_full(NULL, NULL, NULL, line_free);
    queue->places = g_hash_table_new(g_int64_hash, g_int64_equal);
    return queue;
}

void queue_free(Queue *queue)
{
    g_hash_table_unref(queue->places);
    g_hash_table_unref(queue->lines);
    g_free(queue);
}

static int most_urgent_first(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    const Ticket *left = a;
    const Ticket *right = b;

    if (left->priority != right->priority)
        return left->priority > right->priority ? -1 : 1;
    return (left->number > right->number) - (left->number < right->number);
}

void queue_add(Queue *queue, const Ticket *ticket)
{
    Line *line = g_hash_table_lookup(queue->lines, ticket->owner);
    Ticket *kept = g_memdup2(ticket, sizeof *ticket);

    if (kept->plan)
        g_bytes_ref(kept->plan);
    if (!line) {
        line = g_new(Line, 1);
        line->tickets = g_sequence_new(ticket_free);
        g_hash_table_insert(queue->lines, (char *)ticket->owner, line);
    }
    if (g_sequence_is_empty(line->tickets))
        line->waiting_since = clock_seconds();
    g_hash_table_insert(queue->places, &kept->number,
                        g_sequence_insert_sorted(line->tickets, kept, most_urgent_first, NULL));
}

void queue_remove(Queue *queue, int64_t number)
{
    GSequenceIter *place = g_hash_table_lookup(queue->places, &number);

    if (!place)
        return;
    g_hash_table_remove(queue->places, &number);
    g_sequence_remove(place);
}

size_t queue_length(const Queue *queue)
{
    return g_hash_table_size(queue->places);
}

size_t queue_length_for(const Queue *queue, const char *owner)
{
    const Line *line = g_hash_table_lookup(queue->lines, owner);

    return line ? (size_t)g_sequence_get_length(line->tickets) : 0;
}

void queue_note_served(Queue *queue, const char *owner)
{
    Line *line = g_hash_table_lookup(queue->lines, owner);

    line->waiting_since = clock_seconds();
}

double queue_waiting_since(const Queue *queue, const char *owner)
{
    const Line *line = g_hash_table_lookup(queue->lines, owner);

    return line->waiting_since;
}

void queue_offer(const Queue *queue, bool (*accept)(const Ticket *ticket, void *context), void *context)
{
    GHashTableIter lines;
    void *line;

    g_hash_table_iter_init(&lines, queue->lines);
    while (g_hash_table_iter_next(&lines, NULL, &line)) {
        GSequenceIter *place = g_sequence_get_begin_iter(((Line *)line)->tickets);

        while (!g_sequence_iter_is_end(place) && !accept(g_sequence_get(place), context))
            place = g_sequence_iter_next(place);
    }
}
