/* The tickets of waiting jobs: for each owner, by priority and then by age. The caller locks it. */
#pragma once

#include "server/store/jobs.h"

typedef struct Queue Queue;

Queue *queue_new(void);
void queue_free(Queue *queue);

/* Keeps a copy, and a reference to its plan. */
void queue_add(Queue *queue, const Ticket *ticket);

/* Does nothing when the job is not waiting. */
void queue_remove(Queue *queue, int64_t number);

size_t queue_length(const Queue *queue);
size_t queue_length_for(const Queue *queue, const char *owner);

/* An owner has waited since a device last left its work, or since it had no job waiting, whichever is
 * later. Both are for owners who have had a ticket here. */
void queue_note_served(Queue *queue, const char *owner);
double queue_waiting_since(const Queue *queue, const char *owner);

/* Offers each owner's tickets, most urgent first, until `accept` takes one of that owner's. */
void queue_offer(const Queue *queue, bool (*accept)(const Ticket *ticket, void *context), void *context);
