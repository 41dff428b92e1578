#include "server/scheduler/queue.h"

#include <math.h>

typedef struct Line {
    GSequence *tickets;
    double used_seconds;
} Line;

struct Queue {
    GHashTable *lines;  /* an owner, to its Line */
    GHashTable *places; /* a job's id, to its GSequenceIter */
    double head_start;
    double least_used; /* by any owner who has work; it never falls */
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

Queue *queue_new(double head_start)
{
    Queue *queue = g_new0(Queue, 1);

    queue->lines = g_hash_table_new_full(NULL, NULL, NULL, line_free);
    queue->places = g_hash_table_new(g_str_hash, g_str_equal);
    queue->head_start = head_start;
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
        line = g_new0(Line, 1);
        line->tickets = g_sequence_new(ticket_free);
        g_hash_table_insert(queue->lines, (char *)ticket->owner, line);
    }
    if (g_sequence_is_empty(line->tickets))
        line->used_seconds = fmax(line->used_seconds, queue->least_used - queue->head_start);
    g_hash_table_insert(queue->places, kept->id.text,
                        g_sequence_insert_sorted(line->tickets, kept, most_urgent_first, NULL));
}

void queue_remove(Queue *queue, const char *id)
{
    GSequenceIter *place = g_hash_table_lookup(queue->places, id);

    if (!place)
        return;
    g_hash_table_remove(queue->places, id);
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

const Ticket *queue_find(const Queue *queue, const char *id, size_t *place)
{
    GSequenceIter *found = g_hash_table_lookup(queue->places, id);

    *place = found ? (size_t)g_sequence_iter_get_position(found) + 1 : 0;
    return found ? g_sequence_get(found) : NULL;
}

void queue_charge(Queue *queue, const char *owner, double seconds)
{
    Line *line = g_hash_table_lookup(queue->lines, owner);
    double least = line->used_seconds += seconds;
    GHashTableIter lines;

    g_hash_table_iter_init(&lines, queue->lines);
    while (g_hash_table_iter_next(&lines, NULL, (void **)&line)) {
        if (!g_sequence_is_empty(line->tickets))
            least = fmin(least, line->used_seconds);
    }
    queue->least_used = fmax(queue->least_used, least);
}

double queue_used_seconds(const Queue *queue, const char *owner)
{
    const Line *line = g_hash_table_lookup(queue->lines, owner);

    return line->used_seconds;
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
