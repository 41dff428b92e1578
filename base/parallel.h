/* Independent pieces of work, on all of the processors. */
#pragma once

#include <stddef.h>

/* Calls `work` on each item of an array, in any order, and returns when all are done. */
void parallel_each(void *items, size_t count, size_t item_size, void (*work)(void *item));
