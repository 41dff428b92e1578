/* Mark and sweep, of as little as will do.
 *
 * Types are static, so a collection knows which classes can lead to an array, or to an object of a class that
 * is short of rows. It follows only those. The arrays of each tick are then freed without reading a single
 * agent, which would have to be fetched from the device. */
#include "jobs/program/heap/heap.h"

enum {
    LEAST_GROWTH = 1 << 17, /* cells between collections */
    CELLS_PER_VISIT = 8     /* that may be allocated for each reference that the last one followed */
};

typedef struct Reference {
    Value value;
    TypeKind kind;
} Reference;

typedef struct Marker {
    Heap *heap;
    ClassSet traced;
    ClassSet leading; /* those of them that have fields to follow */
    bool *reached_rows[MAX_CLASSES + 1];
    GArray *pending;
    size_t visits;
} Marker;

static bool leads_on(const Marker *marker, const Field *field)
{
    return is_held_in_vector(field_kind(field)) || (field->cell.type.classes & marker->traced);
}

static void choose_classes(Marker *marker)
{
    const Code *code = marker->heap->code;
    ClassSet before;

    marker->traced = marker->heap->crowded;
    do {
        before = marker->leading;
        for (guint id = 1; id < code->classes->len; id++) {
            const Class *class = code_class(code, (int)id);

            for (guint i = 0; i < class->fields->len; i++)
                marker->leading |= leads_on(marker, class_field_at(class, i)) ? CLASS_BIT(id) : 0;
        }
        marker->traced |= marker->leading;
    } while (marker->leading != before);
}

static void reach(Marker *marker, Value value, TypeKind kind)
{
    const ClassSet class = kind == TYPE_OBJECT ? CLASS_BIT(object_class(value)) : 0;

    marker->visits++;
    if (value.integer == 0 || !(is_held_in_vector(kind) || (class & marker->traced)))
        return;

    bool *is_reached = class ? &marker->reached_rows[object_class(value)][object_row(value)]
                             : &heap_vector(marker->heap, value)->is_reached;
    if (!*is_reached && (!class || (class & marker->leading)))
        g_array_append_val(marker->pending, ((Reference){value, kind}));
    *is_reached = true;
}

static void scan_vector(Marker *marker, Value array)
{
    const Vector *vector = heap_vector(marker->heap, array);
    const Items items = vector->items;
    const ClassSet classes = items.only_class ? CLASS_BIT(items.only_class) : ~NIL_CLASS;

    reach(marker, integer_value(vector->owner), TYPE_ARRAY);
    reach(marker, integer_value(vector->order), TYPE_ARRAY);
    reach(marker, integer_value(vector->near_order), TYPE_ARRAY);
    if (!is_held_in_vector(items.kind) && !(items.kind == TYPE_OBJECT && (classes & marker->traced)))
        return;
    for (size_t i = 0; i < vector->size; i++)
        reach(marker, heap_item(marker->heap, array, i), items.kind);
}

static void scan_object(Marker *marker, Value object)
{
    Heap *heap = marker->heap;
    const Class *class = code_class(heap->code, object_class(object));

    for (guint i = 0; i < class->fields->len; i++) {
        const Field *field = class_field_at(class, i);
        if (leads_on(marker, field))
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
        if (next.kind == TYPE_OBJECT)
            scan_object(marker, next.value);
        else
            scan_vector(marker, next.value);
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

/* A herd may double before the next time. */
static void sweep_herd(Herd *herd, const bool *reached_rows, size_t visits)
{
    size_t free = 0;

    while (herd->rows > 0 && !reached_rows[herd->rows - 1])
        herd->rows--;
    g_array_set_size(herd->free_rows, herd->rows);
    for (uint32_t row = herd->rows; row-- > 0;) {
        g_array_index(herd->free_rows, uint32_t, free) = row;
        free += !reached_rows[row];
    }
    g_array_set_size(herd->free_rows, free);
    herd->births_left = (int64_t)MAX(MAX(herd->rows - free, visits / CELLS_PER_VISIT), LEAST_BIRTHS);
}

static size_t collect(Heap *heap, const Value *slots)
{
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Reference));
    Marker marker = {.heap = heap, .pending = pending};

    choose_classes(&marker);
    for (ClassSet rest = marker.traced; rest; rest &= rest - 1)
        marker.reached_rows[first_class(rest)] = g_new0(bool, heap->herds[first_class(rest)].rows);
    mark(&marker, slots);
    sweep_vectors(heap);
    for (ClassSet rest = marker.traced; rest; rest &= rest - 1) {
        sweep_herd(&heap->herds[first_class(rest)], marker.reached_rows[first_class(rest)], marker.visits);
        g_free(marker.reached_rows[first_class(rest)]);
    }
    return marker.visits;
}

typedef struct Forgetting {
    const Statement *present;
    bool is_past;
    bool *is_set; /* by a statement that is written before it */
    Value *slots;
} Forgetting;

static void forget_slot(Statement *statement, void *context)
{
    Forgetting *forgetting = context;

    forgetting->is_past |= statement == forgetting->present;
    if (!forgetting->is_past)
        forgetting->is_set[statement->to] = true;
    else if (!forgetting->is_set[statement->to])
        forgetting->slots[statement->to].integer = 0;
}

/* No slot is read before it is set. So one that is first set further down holds only what a loop's last turn
 * left, such as that tick's grid, whose cells had better serve this tick's while they are in the cache. */
static void forget_last_turn(const Code *code, Value *slots, const Statement *statement)
{
    g_autofree bool *is_set = g_new0(bool, code->slots->len);

    statements_visit(code->body, forget_slot, &(Forgetting){statement, .is_set = is_set, .slots = slots});
}

void heap_tidy(Heap *heap, Value *slots, const Statement *statement)
{
    if (!heap_is_due(heap))
        return;
    forget_last_turn(heap->code, slots, statement);

    const size_t visits = collect(heap, slots);
    if (!heap->crowded)
        heap->array_visits = visits;

    /* The time spent here stays a small part of that spent allocating, but garbage never fills the heap. */
    const size_t allowance = CELLS_PER_VISIT * heap->array_visits + heap->vectors->len;
    const size_t live = heap->memory.in_use;

    heap->next_due = live + MAX(MIN(allowance, (MAX_HEAP_CELLS - live) / 4), LEAST_GROWTH);
    heap->made = 0;
    heap->crowded = 0;
}
