/* Mark and sweep. Types are static, so only the slots, fields and arrays that hold references are read. */
#include "jobs/program/heap/heap.h"

enum {
    LEAST_GROWTH = 1 << 21, /* cells between collections */
    CELLS_PER_THING = 4
};

typedef struct Reference {
    Value value;
    TypeKind kind;
} Reference;

typedef struct Marker {
    Heap *heap;
    bool *reached_rows[MAX_CLASSES + 1];
    GArray *pending;
} Marker;

static void reach(Marker *marker, Value value, TypeKind kind)
{
    if ((kind != TYPE_ARRAY && kind != TYPE_OBJECT) || value.integer == 0)
        return;

    bool *is_reached = kind == TYPE_ARRAY ? &heap_vector(marker->heap, value)->is_reached
                                          : &marker->reached_rows[object_class(value)][object_row(value)];
    if (!*is_reached)
        g_array_append_val(marker->pending, ((Reference){value, kind}));
    *is_reached = true;
}

static void scan_array(Marker *marker, Value array)
{
    const Vector *vector = heap_vector(marker->heap, array);

    reach(marker, integer_value(vector->owner), TYPE_ARRAY);
    reach(marker, integer_value(vector->order), TYPE_ARRAY);
    for (size_t i = 0; (vector->kind == TYPE_ARRAY || vector->kind == TYPE_OBJECT) && i < vector->size; i++)
        reach(marker, heap_item(marker->heap, array, i), vector->kind);
}

static void scan_object(Marker *marker, Value object)
{
    Heap *heap = marker->heap;
    const Class *class = code_class(heap->code, object_class(object));

    for (guint i = 0; i < class->fields->len; i++) {
        const Field *field = class_field_at(class, i);
        if (field_kind(field) == TYPE_ARRAY || field_kind(field) == TYPE_OBJECT)
            reach(marker, memory_get(&heap->memory, field_address(heap, field, object_row(object))),
                  field_kind(field));
    }
}

static void mark(Marker *marker, const Value *slots)
{
    const Code *code = marker->heap->code;

    for (guint slot = 0; slot < code->slots->len; slot++)
        reach(marker, slots[slot], code_slot(code, (int)slot)->kind);
    while (marker->pending->len > 0) {
        const Reference next = g_array_index(marker->pending, Reference, marker->pending->len - 1);

        g_array_set_size(marker->pending, marker->pending->len - 1);
        if (next.kind == TYPE_ARRAY)
            scan_array(marker, next.value);
        else
            scan_object(marker, next.value);
    }
}

static void sweep_vectors(Heap *heap)
{
    for (uint32_t handle = heap->vectors->len - 1; handle > 0; handle--) {
        Vector *vector = heap_vector(heap, integer_value(handle));

        if (!vector->is_reached && !vector->is_free) {
            if (vector->capacity > 0)
                memory_release(&heap->memory, vector->address, vector->capacity);
            *vector = (Vector){.is_free = true};
            g_array_append_val(heap->free_handles, handle);
        }
        vector->is_reached = false;
    }
}

static void sweep_herd(Herd *herd, const bool *reached_rows)
{
    g_array_set_size(herd->free_rows, 0);
    for (uint32_t row = herd->rows; row-- > 0;) {
        if (!reached_rows[row])
            g_array_append_val(herd->free_rows, row);
    }
}

static void collect(Heap *heap, const Value *slots)
{
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Reference));
    Marker marker = {.heap = heap, .pending = pending};
    const guint classes = heap->code->classes->len;

    for (guint id = 1; id < classes; id++)
        marker.reached_rows[id] = g_new0(bool, heap->herds[id].rows);
    mark(&marker, slots);
    sweep_vectors(heap);
    for (guint id = 1; id < classes; id++) {
        sweep_herd(&heap->herds[id], marker.reached_rows[id]);
        g_free(marker.reached_rows[id]);
    }
}

void heap_tidy(Heap *heap, const Value *slots)
{
    if (heap->memory.in_use + CELLS_PER_THING * heap->made < MAX(heap->next_due, LEAST_GROWTH))
        return;
    collect(heap, slots);

    /* The heap may double before the next time, but garbage is never what fills it. */
    const size_t live = heap->memory.in_use;
    heap->next_due = live + MAX(MIN(live, (MAX_HEAP_CELLS - live) / 4), LEAST_GROWTH);
    heap->made = 0;
}
