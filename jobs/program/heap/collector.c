/* Marks as little as will do, and then sweeps the arrays and compacts the crowded herds.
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
    Marks marks;
    GArray *pending;
    size_t visits;
} Marker;

static bool leads_on(const Marker *marker, const Field *field)
{
    return is_held_in_vector(field_kind(field)) || (field->cell.type.classes & marker->traced);
}

static void choose_classes(Marker *marker, ClassSet crowded)
{
    const Code *code = marker->heap->code;
    ClassSet before;

    marker->traced = crowded;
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

static void reach_vector(Marker *marker, Value array)
{
    Vector *vector = heap_vector(marker->heap, array);

    if (array.integer && !vector->is_reached) {
        vector->is_reached = true;
        g_array_append_val(marker->pending, ((Reference){array, TYPE_ARRAY}));
    }
}

static inline void reach_object(Marker *marker, Value object)
{
    bool *rows = marker->marks.rows[object_class(object)];

    if (!rows)
        return;
    if ((marker->leading & CLASS_BIT(object_class(object))) && !rows[object_row(object)])
        g_array_append_val(marker->pending, ((Reference){object, TYPE_OBJECT}));
    rows[object_row(object)] = true;
}

static void reach(Marker *marker, Value value, TypeKind kind)
{
    marker->visits++;
    if (kind == TYPE_OBJECT)
        reach_object(marker, value);
    else if (is_held_in_vector(kind))
        reach_vector(marker, value);
}

static void scan_vector(Marker *marker, Value array)
{
    const Vector vector = *heap_vector(marker->heap, array);
    const bool has_objects = classes_among(vector.items) & marker->traced;

    reach(marker, integer_value(vector.owner), TYPE_ARRAY);
    reach(marker, integer_value(vector.order), TYPE_ARRAY);
    reach(marker, integer_value(vector.near_order), TYPE_ARRAY);
    if (!has_objects && !is_held_in_vector(vector.items.kind))
        return;

    const Value *items = memory_for_reading(&marker->heap->memory, vector.address, vector.size);
    for (size_t i = 0; i < vector.size; i++) {
        if (has_objects)
            reach_object(marker, items[i]);
        else
            reach_vector(marker, items[i]);
    }
    marker->visits += vector.size;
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

/* Gives how many references it followed. */
static size_t collect(Heap *heap, Value *slots, ClassSet crowded)
{
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Reference));
    Marker marker = {.heap = heap, .pending = pending};

    choose_classes(&marker, crowded);
    for (ClassSet rest = marker.traced; rest; rest &= rest - 1)
        marker.marks.rows[first_class(rest)] = g_new0(bool, heap->herds[first_class(rest)].rows);
    mark(&marker, slots);
    if (crowded)
        heap_compact(heap, &marker.marks, slots);
    sweep_vectors(heap);
    for (ClassSet rest = marker.traced; rest; rest &= rest - 1)
        g_free(marker.marks.rows[first_class(rest)]);
    return marker.visits;
}

/* A herd may double before the next time. */
static void collect_herds(Heap *heap, Value *slots)
{
    /* What was put off until the next wait may hold objects. */
    if (!heap->memory.await(heap->memory.context))
        return;

    const size_t visits = collect(heap, slots, heap->crowded);
    for (; heap->crowded; heap->crowded &= heap->crowded - 1) {
        Herd *herd = &heap->herds[first_class(heap->crowded)];

        herd->births_left = (int64_t)MAX(MAX(herd->rows, visits / CELLS_PER_VISIT), LEAST_BIRTHS);
    }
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

/* Fewest arrays are in use as a loop turns, so a crowded herd waits for that unless room is short. */
static bool are_herds_due(const Heap *heap, const Statement *statement)
{
    return heap->crowded && (statement->kind == DO_TURN || heap->memory.in_use > MAX_HEAP_CELLS / 16);
}

void heap_tidy(Heap *heap, Value *slots, const Statement *statement)
{
    if (!are_herds_due(heap, statement) && !are_arrays_due(heap))
        return;
    forget_last_turn(heap->code, slots, statement);
    if (are_herds_due(heap, statement))
        collect_herds(heap, slots);
    else
        heap->array_visits = collect(heap, slots, 0);

    /* The time spent here stays a small part of that spent allocating, but garbage never fills the heap. */
    const size_t allowance = CELLS_PER_VISIT * heap->array_visits + heap->vectors->len;
    const size_t live = heap->memory.in_use;

    heap->next_due = live + MAX(MIN(allowance, (MAX_HEAP_CELLS - live) / 4), LEAST_GROWTH);
    heap->made = 0;
}
