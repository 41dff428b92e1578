/* Room on the disk. SQLite must write in order to delete, so a file holds some room back, and gives it up
 * only to deletions and to the endings of jobs. Call these with the writer's lock held. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define RESERVE_FILE "throng.reserve"

typedef struct Reserve {
    int file;     /* -1 for a store that keeps none */
    bool is_held; /* false since the disk was last found full; nothing else is written until it is held again
                   */
} Reserve;

/* A disk that is full already is no failure. */
MUST_CHECK bool reserve_open(Reserve *reserve, const char *folder, Error *err);
void reserve_close(Reserve *reserve);

/* Whether the reserve is held, after taking it back if there is now room for it and a little more. */
bool reserve_renew(Reserve *reserve);

/* Gives the room to the disk, if that is full or nearly so. */
void reserve_spend_if_needed(Reserve *reserve);

/* What the disk of an open file or folder has left. */
int64_t disk_free_bytes(int file);
