/* Filling, shuffling and sorting arrays on the host. */
#include <string.h>

#include "jobs/program/run/machine.h"

enum {
    STEPS_PER_BEAT = 1 << 16
};

typedef struct Keyed {
    Value key;
    Value item;
    uint32_t origin;
} Keyed;

typedef struct Sorting {
    Machine *machine;
    TypeKind kind;
} Sorting;

bool keep_going(Machine *m)
{
    return !m->err->code && (++m->steps % STEPS_PER_BEAT != 0 || sink_heartbeat(m->out, m->err));
}

bool run_new_array(Machine *m, const Statement *statement)
{
    const size_t size = m->slots[statement->in[0]].integer;
    const int fill = statement->in[1];

    heap_tidy(&m->heap, m->slots, statement);
    const Value array = heap_new_array(&m->heap, items_of(cell_root(statement->items)->type), size);
    if (!array.integer)
        return fail_heap_full(m, statement->site);

    const size_t address = heap_vector(&m->heap, array)->address;
    for (size_t i = 0; i < size; i++)
        memory_set(&m->heap.memory, address + i, m->slots[fill], slot_origin(m, fill));
    m->slots[statement->to] = array;
    return size < PAGE_CELLS || sink_heartbeat(m->out, m->err);
}

bool run_concatenation(Machine *m, const Statement *statement)
{
    Heap *heap = &m->heap;

    heap_tidy(heap, m->slots, statement);

    const Vector left = *heap_vector(heap, m->slots[statement->in[0]]);
    const Vector right = *heap_vector(heap, m->slots[statement->in[1]]);
    const Value both =
        heap_new_array(heap, items_of(cell_root(statement->items)->type), (size_t)left.size + right.size);
    if (!both.integer)
        return fail_heap_full(m, statement->site);
    memory_copy(&heap->memory, heap_vector(heap, both)->address, left.address, left.size);
    memory_copy(&heap->memory, heap_vector(heap, both)->address + left.size, right.address, right.size);
    heap_note_concatenation(heap, both, m->slots[statement->in[0]], m->slots[statement->in[1]]);
    m->slots[statement->to] = both;
    return sink_heartbeat(m->out, m->err);
}

void run_shuffle(Machine *m, const Statement *statement)
{
    Memory *memory = &m->heap.memory;
    const Vector *vector = heap_vector(&m->heap, m->slots[statement->in[0]]);

    for (size_t count = vector->size; count > 1 && keep_going(m); count--) {
        const size_t last = vector->address + count - 1;
        const size_t other = vector->address + ((uint64_t)draw_word(m) * count >> 32);
        const Value item = memory_get(memory, last);
        const uint32_t origin = memory_origin(memory, last);

        memory_set(memory, last, memory_get(memory, other), memory_origin(memory, other));
        memory_set(memory, other, item, origin);
    }
}

int compare_keys(Machine *m, TypeKind kind, Value a, Value b)
{
    if (!keep_going(m))
        return 0;
    if (kind == TYPE_SYMBOL)
        return strcmp(symbol_name(&m->code->symbols, a.integer), symbol_name(&m->code->symbols, b.integer));
    if (kind == TYPE_FLOAT)
        return (a.real > b.real) - (a.real < b.real);
    return (a.integer > b.integer) - (a.integer < b.integer);
}

static int compare_keyed(const void *a, const void *b, void *context)
{
    const Sorting *sorting = context;

    return compare_keys(sorting->machine, sorting->kind, ((const Keyed *)a)->key, ((const Keyed *)b)->key);
}

void run_sort(Machine *m, const Statement *statement)
{
    Memory *memory = &m->heap.memory;
    const Vector *items = heap_vector(&m->heap, m->slots[statement->in[0]]);
    const Vector *keys = heap_vector(&m->heap, m->slots[statement->in[1]]);
    g_autofree Keyed *keyed = g_new(Keyed, items->size);

    for (size_t i = 0; i < items->size; i++)
        keyed[i] = (Keyed){memory_get(memory, keys->address + i), memory_get(memory, items->address + i),
                           memory_origin(memory, items->address + i)};
    /* GLib's sort is stable. */
    g_qsort_with_data(keyed, (int)items->size, sizeof *keyed, compare_keyed, &(Sorting){m, keys->items.kind});
    for (size_t i = 0; i < items->size; i++)
        memory_set(memory, items->address + i, keyed[i].item, keyed[i].origin);
}
