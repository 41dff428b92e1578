/* The tickets of waiting jobs: for each owner, by priority and then by age. The caller locks it. */
#pragma once

#include "server/store/jobs.h"

typedef struct Queue Queue;

/* `head_start` is that little, in seconds: see queue_charge(). */
Queue *queue_new(double head_start);
void queue_free(Queue *queue);

/* Keeps a copy, and a reference to its plan. */
void queue_add(Queue *queue, const Ticket *ticket);

/* Does nothing when the job is not waiting. */
void queue_remove(Queue *queue, const char *id);

size_t queue_length(const Queue *queue);
size_t queue_length_for(const Queue *queue, const char *owner);

/* The waiting ticket and its place among its owner's, from 1; or NULL. */
const Ticket *queue_find(const Queue *queue, const char *id, size_t *place);

/* The device time that an owner has used. One who comes back after a pause counts as only a little behind the
 * others, so that idleness earns no claim. Both are for owners who have had a ticket here. */
void queue_charge(Queue *queue, const char *owner, double seconds);
double queue_used_seconds(const Queue *queue, const char *owner);

/* Offers each owner's tickets, most urgent first, until `accept` takes one of that owner's. */
void queue_offer(const Queue *queue, bool (*accept)(const Ticket *ticket, void *context), void *context);
