/* A program's arrays and objects, and the collector that frees those it can no longer reach.
 *
 * Functions that give false or 0 have found the heap full. */
#pragma once

#include "jobs/lib/compiler/emit/emit.h"
#include "jobs/program/heap/memory.h"
#include "kernels/program/launch.h"

/* An array. Its value is its handle: its place among the vectors, and in the device's directory of spans. */
typedef struct Vector {
    uint32_t address;
    uint32_t size;
    uint32_t capacity;   /* 0 when the cells are not its own */
    uint32_t owner;      /* a vector that it keeps alive, such as the one whose cells it has */
    uint32_t order;      /* its items sorted by class, when it has several, just after their positions */
    uint32_t near_order; /* the same sorted by place, once it has been made a space */
    uint32_t checked_at; /* how many broods there had been when it was checked */
    Items items;
    uint8_t table_class;      /* of a table that has an entry for each row */
    bool is_checked : 1;      /* found fit for peach, and unchanged since */
    bool is_brood : 1;        /* likewise, its objects are all of the brood `checked_at` */
    bool is_ordered : 1;      /* likewise, `order` has been worked out */
    bool is_in_row_order : 1; /* likewise, as IN_ROW_ORDER says */
    bool is_reached : 1;
    bool is_free : 1;
} Vector;

static const Items integer_items = {.kind = TYPE_INTEGER};

/* The objects of one class, in the order of their births. */
typedef struct Herd {
    size_t block;
    size_t field_step; /* cells from one field to the next, and likewise for rows */
    size_t row_step;
    size_t capacity;
    size_t rows;
    int64_t births_left; /* until its dead are to be collected */
} Herd;

enum {
    LEAST_BIRTHS = 1 << 14,
    CELLS_PER_VECTOR = sizeof(Vector) / sizeof(Value)
};

typedef struct Heap {
    Memory memory;
    const Code *code;
    bool interleaved;
    GArray *vectors;
    GArray *free_handles;
    size_t directory;
    size_t directory_capacity;
    Herd herds[MAX_CLASSES + 1];
    uint32_t broods; /* how many times a section has given an array of newborns */

    ClassSet crowded;    /* those with no births left */
    size_t made;         /* vectors since the last collection */
    size_t next_due;     /* the pressure at which to collect */
    size_t array_visits; /* of the last collection that traced no herd for its own sake */
} Heap;

/* Close it whether or not this succeeds. */
MUST_CHECK bool heap_open(Heap *heap, const Code *code, EmitOptions options, Device *device, Error *err);
void heap_close(Heap *heap);

/* Valid until the next array is made. */
static inline Vector *heap_vector(const Heap *heap, Value array)
{
    return &g_array_index(heap->vectors, Vector, array.integer);
}

/* A table by row has objects, or else 32-bit words. */
static inline size_t table_entry_bytes(Items items)
{
    return items.kind == TYPE_OBJECT ? sizeof(Value) : sizeof(uint32_t);
}

static inline ClassSet classes_among(Items items)
{
    if (items.kind != TYPE_OBJECT)
        return 0;
    return items.only_class ? CLASS_BIT(items.only_class) : ~NIL_CLASS;
}

static inline Value heap_span(const Heap *heap, Value array)
{
    return span_value(heap_vector(heap, array)->address, heap_vector(heap, array)->size);
}

/* Forgets what was known of an array that has been written. */
void heap_note_change(Heap *heap, Value array);

/* Notes that the array's items are distinct objects. */
void heap_note_checked(Heap *heap, Value array, bool is_in_row_order);

/* The same for an array of the objects that a section has just made, in their order. */
void heap_note_brood(Heap *heap, Value array);

/* Each of these passes that knowledge on to a new array, where it still holds. */
void heap_note_subset(Heap *heap, Value subset, Value whole);
void heap_note_concatenation(Heap *heap, Value both, Value left, Value right);

static inline Value heap_item(Heap *heap, Value array, size_t index)
{
    return memory_get(&heap->memory, heap_vector(heap, array)->address + index);
}

/* An array whose items are yet to be written. Its handle is 0 if there is no room. */
Value heap_new_array(Heap *heap, Items items, size_t size);

/* The same, but the device learns of it only when a kernel writes that entry of the directory. */
Value heap_new_unlisted_array(Heap *heap, Items items, size_t size, Entry *entry);

/* An array that is a run of the owner's cells. */
Value heap_new_slice(Heap *heap, Items items, Value owner, size_t first, size_t size);

/* A space or the like: a vector of those parts, which keeps those arrays alive. 0 if one of them is. */
Value heap_new_parts(Heap *heap, const Value *parts, size_t count, const Value *lists, size_t list_count);

/* Gives an array other items, and no more of them than it had. */
void heap_recast(Heap *heap, Value array, Items items, size_t size);

MUST_CHECK bool heap_push(Heap *heap, Value array, Value item, uint32_t origin);
void heap_pop(Heap *heap, Value array);

/* An object whose fields are all zero, or nil if there is no room. */
Value heap_new_object(Heap *heap, const Class *class);

/* The first of so many objects in neighbouring rows, whose fields are yet to be written; or nil. */
Value heap_new_objects(Heap *heap, const Class *class, size_t count);

static inline size_t herd_address(const Herd *herd, size_t field, size_t row)
{
    return herd->block + field * herd->field_step + row * herd->row_step;
}

static inline size_t field_address(const Heap *heap, const Field *field, size_t row)
{
    return herd_address(&heap->herds[field->owner->id], field->index, row);
}

/* How many cells lie from the field's first row to its last. */
size_t field_span(const Heap *heap, const Field *field);

/* collector.c */

static inline bool are_arrays_due(const Heap *heap)
{
    return heap->memory.in_use + CELLS_PER_VECTOR * heap->made > heap->next_due;
}

static inline bool heap_is_due(const Heap *heap)
{
    return heap->crowded || are_arrays_due(heap);
}

/* Collects, if enough has been made since the last time. `slots` are the only roots, so call it before the
 * statement has made anything. It empties those that will be set before they are next read, and may give
 * objects other rows. */
void heap_tidy(Heap *heap, Value *slots, const Statement *statement);

/* compactor.c */

/* For each class that a collection has traced, whether it reached each row; else NULL. */
typedef struct Marks {
    bool *rows[MAX_CLASSES + 1];
} Marks;

/* Closes the gaps that the dead have left in the crowded herds, and mends every reference to those that
 * move. Call it while the vectors are marked. */
void heap_compact(Heap *heap, const Marks *marks, Value *slots);
