#include "jobs/program/heap/heap.h"

enum {
    LEAST_CAPACITY = 4,
    MAX_ROWS = 1 << 28
};

bool heap_open(Heap *heap, const Code *code, EmitOptions options, Device *device, Error *err)
{
    *heap = (Heap){
        .code = code,
        .interleaved = options.interleaved,
        .vectors = g_array_new(FALSE, TRUE, sizeof(Vector)),
        .free_handles = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
    };
    /* Handle 0 is an empty array, which slots and fields hold until they are set. */
    g_array_set_size(heap->vectors, 1);
    for (guint id = 0; id < code->classes->len; id++)
        heap->herds[id].births_left = LEAST_BIRTHS;
    return memory_open(&heap->memory, device, options.gradient, err);
}

void heap_close(Heap *heap)
{
    g_array_unref(heap->free_handles);
    g_array_unref(heap->vectors);
    memory_close(&heap->memory);
}

static uint32_t pop(GArray *numbers)
{
    const uint32_t last = g_array_index(numbers, uint32_t, numbers->len - 1);

    g_array_set_size(numbers, numbers->len - 1);
    return last;
}

static bool grow_directory(Heap *heap)
{
    const size_t capacity = MAX(2 * heap->directory_capacity, PAGE_CELLS);
    const size_t directory = memory_allocate(&heap->memory, capacity);

    if (!directory)
        return false;
    memory_set(&heap->memory, directory, span_value(0, 0), 0);
    memory_copy(&heap->memory, directory, heap->directory, heap->directory_capacity);
    if (heap->directory)
        memory_release(&heap->memory, heap->directory, heap->directory_capacity);
    heap->directory = directory;
    heap->directory_capacity = capacity;
    return true;
}

/* Gives the array, which may be the 0 of a full heap. */
static Value publish(Heap *heap, Value array)
{
    const int64_t order = heap_vector(heap, array)->is_in_row_order ? IN_ROW_ORDER : 0;

    if (array.integer)
        memory_set(&heap->memory, heap->directory + array.integer,
                   integer_value(heap_span(heap, array).integer | order), 0);
    return array;
}

static void forget_findings(Vector *vector)
{
    vector->is_checked = vector->is_brood = vector->is_ordered = vector->is_in_row_order = false;
    vector->near_order = 0;
}

void heap_note_change(Heap *heap, Value array)
{
    const bool was_in_row_order = heap_vector(heap, array)->is_in_row_order;

    forget_findings(heap_vector(heap, array));
    if (was_in_row_order)
        publish(heap, array);
}

void heap_note_checked(Heap *heap, Value array, bool is_in_row_order)
{
    Vector *vector = heap_vector(heap, array);

    vector->is_checked = true;
    vector->checked_at = heap->broods;
    vector->is_in_row_order = is_in_row_order;
    if (is_in_row_order)
        publish(heap, array);
}

void heap_note_brood(Heap *heap, Value array)
{
    heap->broods += heap->broods < UINT32_MAX;
    heap_note_checked(heap, array, true);
    heap_vector(heap, array)->is_brood = true;
}

void heap_note_subset(Heap *heap, Value subset, Value whole)
{
    const Vector *known = heap_vector(heap, whole);
    Vector *vector = heap_vector(heap, subset);

    vector->is_checked = known->is_checked;
    vector->is_brood = known->is_brood;
    vector->checked_at = known->checked_at;
}

static bool is_born_after(const Vector *young, const Vector *old)
{
    return young->is_brood && old->is_checked && old->checked_at < young->checked_at;
}

void heap_note_concatenation(Heap *heap, Value both, Value left, Value right)
{
    const Vector *first = heap_vector(heap, left);
    const Vector *second = heap_vector(heap, right);

    if (first->size == 0 || second->size == 0)
        heap_note_subset(heap, both, first->size == 0 ? right : left);
    else if (is_born_after(second, first) || is_born_after(first, second))
        heap_note_checked(heap, both, false);
}

static Value add_vector(Heap *heap, Vector vector)
{
    const bool reuses = heap->free_handles->len > 0;
    const Value array = integer_value(reuses ? pop(heap->free_handles) : heap->vectors->len);

    /* A vector's own bytes count towards the heap's limit too. */
    const size_t overhead = (size_t)array.integer * CELLS_PER_VECTOR;
    if (!reuses && (heap->memory.in_use + overhead > MAX_HEAP_CELLS ||
                    ((size_t)array.integer >= heap->directory_capacity && !grow_directory(heap))))
        return integer_value(0);
    if (!reuses)
        g_array_set_size(heap->vectors, heap->vectors->len + 1);
    *heap_vector(heap, array) = vector;
    heap->made++;
    return array;
}

static Value add_array(Heap *heap, Items items, size_t size)
{
    const size_t address = size > 0 ? memory_allocate(&heap->memory, size) : 0;

    if (size > 0 && !address)
        return integer_value(0);
    return add_vector(heap, (Vector){.address = address,
                                     .size = size,
                                     .capacity = size > 0 ? memory_block_size(size) : 0,
                                     .items = items});
}

Value heap_new_array(Heap *heap, Items items, size_t size)
{
    return publish(heap, add_array(heap, items, size));
}

Value heap_new_unlisted_array(Heap *heap, Items items, size_t size, Entry *entry)
{
    const Value array = add_array(heap, items, size);

    if (array.integer) {
        *entry = (Entry){(long)heap->directory + array.integer, heap_span(heap, array).integer};
        memory_set_ahead(&heap->memory, entry->address, heap_span(heap, array));
    }
    return array;
}

Value heap_new_slice(Heap *heap, Items items, Value owner, size_t first, size_t size)
{
    const size_t address = heap_vector(heap, owner)->address + first;
    const Vector slice = {.address = address, .size = size, .owner = owner.integer, .items = items};

    return publish(heap, add_vector(heap, slice));
}

static Value array_from(Heap *heap, Items items, const Value *values, size_t count)
{
    const Value array = heap_new_array(heap, items, count);

    for (size_t i = 0; array.integer && i < count; i++)
        memory_set(&heap->memory, heap_vector(heap, array)->address + i, values[i], 0);
    return array;
}

Value heap_new_parts(Heap *heap, const Value *parts, size_t count, const Value *lists, size_t list_count)
{
    for (size_t i = 0; i < list_count; i++) {
        if (!lists[i].integer)
            return lists[i];
    }

    const Value kept = array_from(heap, (Items){.kind = TYPE_ARRAY}, lists, list_count);
    const Value whole = kept.integer ? array_from(heap, integer_items, parts, count) : kept;
    if (whole.integer)
        heap_vector(heap, whole)->owner = kept.integer;
    return whole;
}

void heap_recast(Heap *heap, Value array, Items items, size_t size)
{
    heap_vector(heap, array)->items = items;
    heap_vector(heap, array)->size = size;
    publish(heap, array);
}

static bool grow_vector(Heap *heap, Vector *vector)
{
    const size_t capacity = memory_block_size(MAX(vector->size + vector->size / 2 + 1, LEAST_CAPACITY));
    const size_t address = memory_allocate(&heap->memory, capacity);

    if (!address)
        return false;
    memory_copy(&heap->memory, address, vector->address, vector->size);
    if (vector->capacity > 0)
        memory_release_outgrown(&heap->memory, vector->address, vector->capacity);
    *vector =
        (Vector){.address = address, .size = vector->size, .capacity = capacity, .items = vector->items};
    return true;
}

bool heap_push(Heap *heap, Value array, Value item, uint32_t origin)
{
    Vector *vector = heap_vector(heap, array);

    if (vector->size >= vector->capacity && !grow_vector(heap, vector))
        return false;
    memory_set(&heap->memory, vector->address + vector->size++, item, origin);
    forget_findings(vector);
    publish(heap, array);
    return true;
}

void heap_pop(Heap *heap, Value array)
{
    heap_vector(heap, array)->size--;
    forget_findings(heap_vector(heap, array));
    publish(heap, array);
}

static bool grow_herd(Heap *heap, Herd *herd, size_t fields, size_t rows)
{
    const size_t capacity = MAX(MAX(2 * herd->capacity, LEAST_CAPACITY), rows);
    const size_t block = memory_allocate(&heap->memory, capacity * fields);

    if (!block || capacity > MAX_ROWS)
        return false;
    if (heap->interleaved)
        memory_copy(&heap->memory, block, herd->block, herd->rows * fields);
    for (size_t field = 0; field < fields && !heap->interleaved; field++)
        memory_copy(&heap->memory, block + field * capacity, herd->block + field * herd->capacity,
                    herd->rows);
    if (herd->block)
        memory_release_outgrown(&heap->memory, herd->block, herd->capacity * fields);
    herd->block = block;
    herd->capacity = capacity;
    herd->field_step = heap->interleaved ? 1 : capacity;
    herd->row_step = heap->interleaved ? fields : 1;
    return true;
}

Value heap_new_objects(Heap *heap, const Class *class, size_t count)
{
    Herd *herd = &heap->herds[class->id];
    const size_t first = herd->rows;

    herd->births_left -= (int64_t)count;
    heap->crowded |= herd->births_left < 0 ? CLASS_BIT(class->id) : 0;
    if (first + count > herd->capacity && !grow_herd(heap, herd, class->fields->len, first + count))
        return integer_value(0);
    herd->rows += count;
    return object_value(class->id, first);
}

Value heap_new_object(Heap *heap, const Class *class)
{
    const Value object = heap_new_objects(heap, class, 1);

    for (guint i = 0; object.integer && i < class->fields->len; i++)
        memory_set(&heap->memory, field_address(heap, class_field_at(class, i), object_row(object)),
                   integer_value(0), 0);
    return object;
}

size_t field_span(const Heap *heap, const Field *field)
{
    const Herd *herd = &heap->herds[field->owner->id];

    return herd->rows > 0 ? (herd->rows - 1) * herd->row_step + 1 : 0;
}
