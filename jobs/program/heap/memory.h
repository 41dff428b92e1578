/* One space of 8-byte cells, with the same addresses on the host and on the device.
 *
 * Each page knows which side changed it last, and is copied only when the other side needs it. So objects
 * and arrays need no translation, and what only kernels touch never reaches the host. */
#pragma once

#include "jobs/lib/compiler/operations.h"
#include "kernels/runtime/device.h"

enum {
    PAGE_CELLS = 512,
    MAX_HEAP_CELLS = 1 << 29,
    SMALL_SIZES = 9 /* the powers of two below a page */
};

typedef enum PageState {
    PAGE_SHARED, /* both sides agree, or nobody cares */
    PAGE_ON_HOST,
    PAGE_ON_DEVICE,
} PageState;

typedef struct Memory {
    Value *cells;
    uint8_t *pages;
    size_t top;    /* all from here up is free */
    size_t in_use; /* cells */
    GArray *gaps;  /* free runs of pages below the top, in order */
    GArray *spare[SMALL_SIZES];

    /* For a gradient; else NULL. Each cell's entry on the host's tape, or 0 for a constant. */
    uint32_t *origins;
    bool *page_has_origins;
    bool origins_changed;

    Device *device;
    Buffer *buffer;
    size_t buffer_cells;
    Error *err; /* where a failure of the device goes. The cells are rubbish from then on */

    /* Waits for a fetch. False means that a kernel or the device failed, and has put that in `err`. */
    bool (*await)(void *context);
    void *context;
} Memory;

MUST_CHECK bool memory_open(Memory *memory, Device *device, bool with_origins, Error *err);
void memory_close(Memory *memory);

/* How many cells a block for that many really has. */
size_t memory_block_size(size_t cells);

/* The address of a block of unknown content, or 0 when the heap is full. */
size_t memory_allocate(Memory *memory, size_t cells);

/* Takes the size that was asked for, or the block's own. */
void memory_release(Memory *memory, size_t address, size_t cells);

/* Also returns a large block's pages to the system, since the host is unlikely to write there again. */
void memory_release_outgrown(Memory *memory, size_t address, size_t cells);

void memory_fetch(Memory *memory, size_t page);

static inline bool memory_is_on_device(const Memory *memory, size_t address)
{
    return memory->pages[address / PAGE_CELLS] == PAGE_ON_DEVICE;
}

/* Whether the host would have to fetch any of these cells. */
bool memory_has_any_on_device(const Memory *memory, size_t address, size_t cells);

static inline Value memory_get(Memory *memory, size_t address)
{
    if (memory_is_on_device(memory, address))
        memory_fetch(memory, address / PAGE_CELLS);
    return memory->cells[address];
}

/* Two of these 32-bit words make a cell, the low half first. */
static inline uint32_t memory_get_word(Memory *memory, size_t word)
{
    return (uint32_t)((uint64_t)memory_get(memory, word / 2).integer >> word % 2 * 32);
}

static inline uint32_t memory_origin(const Memory *memory, size_t address)
{
    return memory->origins ? memory->origins[address] : 0;
}

void memory_set_origin(Memory *memory, size_t address, uint32_t origin);

/* Sets a cell that is not on the device, and leaves its origin. */
static inline void memory_put(const Memory *memory, size_t address, Value value)
{
    memory->pages[address / PAGE_CELLS] = PAGE_ON_HOST;
    memory->cells[address] = value;
}

static inline void memory_set(Memory *memory, size_t address, Value value, uint32_t origin)
{
    if (memory_is_on_device(memory, address))
        memory_fetch(memory, address / PAGE_CELLS);
    memory_put(memory, address, value);
    if (memory_origin(memory, address) != origin)
        memory_set_origin(memory, address, origin);
}

/* Sets the host's copy of a cell that a kernel is about to set alike, so that its page needs no transfer. */
static inline void memory_set_ahead(Memory *memory, size_t address, Value value)
{
    memory->cells[address] = value;
}

/* The host's cells, brought up to date. The second is for the host to change them too. */
const Value *memory_for_reading(Memory *memory, size_t address, size_t cells);
Value *memory_for_changing(Memory *memory, size_t address, size_t cells);

/* Between blocks that do not overlap. It is done on the device if either is there. */
void memory_copy(Memory *memory, size_t to, size_t from, size_t cells);

/* Brings the device up to date, and gives its buffer. That holds until the host next writes or allocates. */
Buffer *memory_share(Memory *memory);

/* Says that kernels will write these cells. Call it after memory_share(). */
void memory_device_writes(Memory *memory, size_t address, size_t cells);

/* columns.c */

typedef struct Columns {
    size_t address;
    size_t count;
    size_t column_step; /* cells from one to the next, and likewise for rows */
    size_t rows;
    size_t row_step;
} Columns;

/* Some of their rows, in rising order. */
typedef struct Kept {
    uint32_t *places;
    size_t count;
} Kept;

/* Moves those rows to the start. It is done on the device for a column that is there. */
void memory_keep_rows(Memory *memory, Columns columns, Kept kept);
