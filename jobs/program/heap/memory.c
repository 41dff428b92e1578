#include "jobs/program/heap/memory.h"

#include <string.h>
#include <sys/mman.h>

#include "kernels/program/launch.h"

enum {
    MAX_PAGES = MAX_HEAP_CELLS / PAGE_CELLS,
    MAX_FETCH_PAGES = 2048,
    LEAST_BUFFER_CELLS = 1 << 15,
    MAX_POOLED_CELLS = 1 << 20,
    LEAST_LARGE_ROOM = 3 << 20,
    CPU_ROOM = 1 << 26
};

typedef struct Gap {
    size_t address;
    size_t cells;
} Gap;

/* Address space only: a page costs nothing until it is touched, and no block ever moves. */
static void *reserve(size_t bytes)
{
    void *space =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    return space == MAP_FAILED ? NULL : space;
}

bool memory_open(Memory *memory, Device *device, bool with_origins, Error *err)
{
    *memory = (Memory){
        .cells = reserve(MAX_HEAP_CELLS * sizeof(Value)),
        .pages = g_new0(uint8_t, MAX_PAGES),
        .top = PAGE_CELLS, /* The first page is where lanes that are not live read. */
        .gaps = g_array_new(FALSE, FALSE, sizeof(Gap)),
        .origins = with_origins ? reserve(MAX_HEAP_CELLS * sizeof(uint32_t)) : NULL,
        .page_has_origins = with_origins ? g_new0(bool, MAX_PAGES) : NULL,
        .device = device,
        .err = err,
    };
    for (int size = 0; size < SMALL_SIZES; size++)
        memory->spare[size] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (!memory->cells || (with_origins && !memory->origins))
        return fail(err, ERROR_WORKER, "the worker could not reserve address space for the program's heap");
    return true;
}

/* A large one would lie idle in the pool while this heap, or the next job's, grows through other sizes. */
static void give_up_buffer(Memory *memory)
{
    if (memory->buffer && memory->buffer_cells > MAX_POOLED_CELLS)
        device_discard(memory->device, memory->buffer);
    else
        device_release(memory->device, memory->buffer);
}

void memory_close(Memory *memory)
{
    give_up_buffer(memory);
    if (memory->cells)
        munmap(memory->cells, MAX_HEAP_CELLS * sizeof(Value));
    if (memory->origins)
        munmap(memory->origins, MAX_HEAP_CELLS * sizeof(uint32_t));
    for (int size = 0; size < SMALL_SIZES; size++)
        g_array_unref(memory->spare[size]);
    g_array_unref(memory->gaps);
    g_free(memory->page_has_origins);
    g_free(memory->pages);
}

static unsigned small_size(size_t cells)
{
    return cells > 1 ? g_bit_storage(cells - 1) : 0;
}

size_t memory_block_size(size_t cells)
{
    return cells > PAGE_CELLS / 2 ? (cells + PAGE_CELLS - 1) / PAGE_CELLS * PAGE_CELLS
                                  : (size_t)1 << small_size(cells);
}

static size_t take_pages(Memory *memory, size_t cells)
{
    for (guint i = 0; i < memory->gaps->len; i++) {
        Gap *gap = &g_array_index(memory->gaps, Gap, i);
        const size_t address = gap->address;

        if (gap->cells < cells)
            continue;
        *gap = (Gap){address + cells, gap->cells - cells};
        if (gap->cells == 0)
            g_array_remove_index(memory->gaps, i);
        return address;
    }
    if (cells > MAX_HEAP_CELLS - memory->top)
        return 0;
    memory->top += cells;
    return memory->top - cells;
}

static size_t take_small(Memory *memory, size_t cells)
{
    GArray *spare = memory->spare[small_size(cells)];

    if (spare->len == 0) {
        const size_t page = take_pages(memory, PAGE_CELLS);
        if (!page)
            return 0;
        for (uint32_t address = page + PAGE_CELLS - cells; address >= page; address -= cells)
            g_array_append_val(spare, address);
    }

    const size_t address = g_array_index(spare, uint32_t, spare->len - 1);
    g_array_set_size(spare, spare->len - 1);
    return address;
}

size_t memory_allocate(Memory *memory, size_t cells)
{
    if (cells > MAX_HEAP_CELLS)
        return 0;
    cells = memory_block_size(cells);

    const size_t address = cells < PAGE_CELLS ? take_small(memory, cells) : take_pages(memory, cells);
    memory->in_use += address ? cells : 0;
    return address;
}

static void add_gap(Memory *memory, Gap gap)
{
    GArray *gaps = memory->gaps;
    guint place = gaps->len;

    while (place > 0 && g_array_index(gaps, Gap, place - 1).address > gap.address)
        place--;
    if (place < gaps->len && g_array_index(gaps, Gap, place).address == gap.address + gap.cells) {
        gap.cells += g_array_index(gaps, Gap, place).cells;
        g_array_remove_index(gaps, place);
    }

    const Gap before = place > 0 ? g_array_index(gaps, Gap, place - 1) : (Gap){0};
    if (before.address + before.cells == gap.address) {
        gap = (Gap){before.address, before.cells + gap.cells};
        g_array_remove_index(gaps, --place);
    }
    if (gap.address + gap.cells == memory->top)
        memory->top = gap.address;
    else
        g_array_insert_val(gaps, place, gap);
}

void memory_release(Memory *memory, size_t address, size_t cells)
{
    const uint32_t small_address = address;

    cells = memory_block_size(cells);
    memory->in_use -= cells;
    for (size_t cell = address; memory->origins && cell < address + cells; cell++) {
        if (memory->page_has_origins[cell / PAGE_CELLS] && memory->origins[cell])
            memory_set_origin(memory, cell, 0);
    }
    if (cells < PAGE_CELLS) {
        g_array_append_val(memory->spare[small_size(cells)], small_address);
        return;
    }
    memset(memory->pages + address / PAGE_CELLS, PAGE_SHARED, cells / PAGE_CELLS);
    add_gap(memory, (Gap){address, cells});
}

void memory_release_outgrown(Memory *memory, size_t address, size_t cells)
{
    if (cells >= LEAST_BUFFER_CELLS)
        madvise(memory->cells + address, cells / PAGE_CELLS * PAGE_CELLS * sizeof(Value), MADV_DONTNEED);
    memory_release(memory, address, cells);
}

static size_t pages_alike(const Memory *memory, size_t first, size_t most)
{
    size_t count = 1;

    while (count < most && first + count < MAX_PAGES && memory->pages[first + count] == memory->pages[first])
        count++;
    return count;
}

static void set_pages(Memory *memory, size_t address, size_t cells, PageState state)
{
    if (cells > 0)
        memset(memory->pages + address / PAGE_CELLS, (int)state,
               (address + cells - 1) / PAGE_CELLS - address / PAGE_CELLS + 1);
}

/* That page, and those after it that are on the device too. */
static void fetch_pages(Memory *memory, size_t page, size_t most)
{
    const size_t count = pages_alike(memory, page, most);
    const size_t page_bytes = PAGE_CELLS * sizeof(Value);
    Value *cells = memory->cells + page * PAGE_CELLS;

    device_read_later(memory->device, memory->buffer, page * page_bytes, cells, count * page_bytes);
    if (!memory->await(memory->context))
        memset(cells, 0, count * page_bytes);
    memset(memory->pages + page, PAGE_SHARED, count);
}

void memory_fetch(Memory *memory, size_t page)
{
    fetch_pages(memory, page, MAX_FETCH_PAGES);
}

void memory_set_origin(Memory *memory, size_t address, uint32_t origin)
{
    memory->origins[address] = origin;
    memory->page_has_origins[address / PAGE_CELLS] = true;
    memory->origins_changed = true;
}

const Value *memory_for_reading(Memory *memory, size_t address, size_t cells)
{
    for (size_t page = address / PAGE_CELLS; cells > 0 && page * PAGE_CELLS < address + cells; page++) {
        if (memory->pages[page] == PAGE_ON_DEVICE)
            fetch_pages(memory, page, (address + cells - 1) / PAGE_CELLS + 1 - page);
    }
    return memory->cells + address;
}

Value *memory_for_changing(Memory *memory, size_t address, size_t cells)
{
    memory_for_reading(memory, address, cells);
    set_pages(memory, address, cells, PAGE_ON_HOST);
    return memory->cells + address;
}

bool memory_has_any_on_device(const Memory *memory, size_t address, size_t cells)
{
    const size_t first = address / PAGE_CELLS;

    return cells > 0 &&
           memchr(memory->pages + first, PAGE_ON_DEVICE, (address + cells - 1) / PAGE_CELLS - first + 1);
}

void memory_copy(Memory *memory, size_t to, size_t from, size_t cells)
{
    if (!memory_has_any_on_device(memory, to, cells) && !memory_has_any_on_device(memory, from, cells)) {
        for (size_t i = 0; i < cells; i++)
            memory_set(memory, to + i, memory->cells[from + i], memory_origin(memory, from + i));
        return;
    }

    Buffer *buffer = memory_share(memory);
    memory_device_writes(memory, to, cells);
    device_copy(memory->device, buffer, to * sizeof(Value), buffer, from * sizeof(Value),
                cells * sizeof(Value));
    for (size_t i = 0; memory->origins && i < cells; i++) {
        if (memory->origins[to + i] != memory->origins[from + i])
            memory_set_origin(memory, to + i, memory->origins[from + i]);
    }
}

/* The old buffer and the new exist together, so on a GPU a large heap is given less room to grow. On a CPU
 * room costs nothing until it is used. */
static size_t room_to_grow(const Memory *memory)
{
    const DeviceInfo *info = device_info(memory->device);
    const size_t least = MIN(memory->top / 2, MAX(memory->top / 8, LEAST_LARGE_ROOM));

    if (info->is_gpu || memory->top < MAX_POOLED_CELLS)
        return least;
    return MAX(least, MIN(CPU_ROOM, info->memory_bytes / 8 / sizeof(Value)));
}

static void grow_buffer(Memory *memory)
{
    const size_t most = MIN(device_info(memory->device)->max_buffer_bytes / sizeof(Value), MAX_HEAP_CELLS);
    const size_t wanted = MAX(memory->top + room_to_grow(memory), LEAST_BUFFER_CELLS);
    const size_t cells = MAX(MIN(wanted, most), memory->top + SPARE_CELLS);
    Buffer *buffer = device_buffer(memory->device, cells * sizeof(Value));

    if (memory->buffer)
        device_copy(memory->device, buffer, 0, memory->buffer, 0, memory->buffer_cells * sizeof(Value));
    give_up_buffer(memory);
    memory->buffer = buffer;
    memory->buffer_cells = cells;
}

Buffer *memory_share(Memory *memory)
{
    const size_t page_bytes = PAGE_CELLS * sizeof(Value);
    const uint8_t *end = memory->pages + memory->top / PAGE_CELLS;

    if (memory->buffer_cells < memory->top + SPARE_CELLS)
        grow_buffer(memory);
    for (uint8_t *at = memory->pages; (at = memchr(at, PAGE_ON_HOST, end - at));) {
        const size_t page = at - memory->pages;
        const size_t count = pages_alike(memory, page, end - at);

        device_write(memory->device, memory->buffer, page * page_bytes, memory->cells + page * PAGE_CELLS,
                     count * page_bytes);
        memset(at, PAGE_SHARED, count);
    }
    return memory->buffer;
}

void memory_device_writes(Memory *memory, size_t address, size_t cells)
{
    set_pages(memory, address, cells, PAGE_ON_DEVICE);
}
