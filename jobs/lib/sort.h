/* Selection and stable sorting on a device, by kernels/lib/scan.cl and sort.cl. Nothing here waits.
 *
 * All lies in one buffer of 8-byte cells. A list has under 2^31 items. */
#pragma once

#include "kernels/lib/sort.h"
#include "kernels/runtime/device.h"

enum {
    MOST_RUNS = 1024
};

typedef struct List {
    Device *device;
    Buffer *cells;
    size_t count;
} List;

/* A team for each run of a list, for a kernel that does little with each item. */
Grid grid_of_runs(const Device *device, size_t count);

/* Sums the flags, each 0 or 1, of each run. Gives the number of runs, whose totals are left at `totals`. */
size_t select_count(List list, size_t flags, size_t totals);

/* After that, lists the source's items whose flag is 1. */
void select_place(List list, size_t flags, size_t totals, Source source, size_t to);

/* How many cells sort_keys() needs. */
size_t sort_room(const Device *device, size_t count);

/* Sorts keys from 0 up to but not including `limit`. Gives the address, in the room, of their entries. */
size_t sort_keys(List list, size_t keys, size_t limit, size_t room);

/* Lists the source's items in the order of those entries. */
void sort_gather(List list, size_t entries, Source source, size_t to);

/* Leaves limit + 1 numbers: where each key's entries start, and then the count. */
void sort_find_starts(List list, size_t entries, size_t limit, size_t starts);
