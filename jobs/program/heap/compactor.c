/* Slides a herd's living objects together, keeping their order.
 *
 * Births always take the next rows. So an array of survivors and then newborns walks each column from start
 * to end, where rows that were used again would scatter it, and two work-items seldom share a cache line. */
#include <string.h>

#include "jobs/program/heap/heap.h"

typedef struct Move {
    uint32_t *new_rows; /* by old row */
    Kept kept;          /* the old rows of the living */
} Move;

typedef struct Compaction {
    Heap *heap;
    ClassSet moving;
    Move moves[MAX_CLASSES + 1];
} Compaction;

static Move plan_move(const bool *is_living, size_t rows)
{
    Move move = {g_new(uint32_t, rows), {.places = g_new(uint32_t, rows + 1)}};
    uint32_t living = 0;

    for (uint32_t row = 0; row < rows; row++) {
        move.new_rows[row] = living;
        move.kept.places[living] = row;
        living += is_living[row];
    }
    move.kept.count = living;
    return move;
}

static Value moved(const Compaction *compaction, Value object)
{
    const int class = object_class(object);

    if (compaction->moving & CLASS_BIT(class))
        return object_value(class, compaction->moves[class].new_rows[object_row(object)]);
    return object;
}

static void mend_slots(const Compaction *compaction, Value *slots)
{
    const Code *code = compaction->heap->code;

    for (guint slot = 0; slot < code->slots->len; slot++) {
        if (code_slot(code, (int)slot)->kind == TYPE_OBJECT)
            slots[slot] = moved(compaction, slots[slot]);
    }
}

static void mend_items(const Compaction *compaction, const Vector *vector)
{
    Value *items = memory_for_changing(&compaction->heap->memory, vector->address, vector->size);

    for (size_t i = 0; i < vector->size; i++)
        items[i] = moved(compaction, items[i]);
}

static void mend_fields(const Compaction *compaction, const Class *class, const bool *is_living)
{
    Heap *heap = compaction->heap;

    for (guint i = 0; i < class->fields->len; i++) {
        const Field *field = class_field_at(class, i);

        if (field_kind(field) != TYPE_OBJECT || !(field->cell.type.classes & compaction->moving))
            continue;
        for (size_t row = 0; row < heap->herds[class->id].rows; row++) {
            const size_t address = field_address(heap, field, row);

            if (is_living[row])
                memory_set(&heap->memory, address, moved(compaction, memory_get(&heap->memory, address)), 0);
        }
    }
}

/* A table may lack the latest births. It is cleared past its living, since others will take those rows. */
static void slide_table(Heap *heap, const Vector *table, Kept kept)
{
    const size_t width = table_entry_bytes(table->items);
    const size_t rows = table->size * sizeof(Value) / width;
    char *entries = (char *)memory_for_changing(&heap->memory, table->address, table->size);
    size_t row = 0;

    for (; row < kept.count && kept.places[row] < rows; row++)
        memmove(entries + row * width, entries + kept.places[row] * width, width);
    memset(entries + row * width, 0, (rows - row) * width);
}

static void mend_vectors(const Compaction *compaction)
{
    Heap *heap = compaction->heap;

    for (guint handle = 1; handle < heap->vectors->len; handle++) {
        const Vector *vector = heap_vector(heap, integer_value(handle));

        if (vector->is_reached && (classes_among(vector->items) & compaction->moving))
            mend_items(compaction, vector);
        if (vector->is_reached && (CLASS_BIT(vector->table_class) & compaction->moving))
            slide_table(heap, vector, compaction->moves[vector->table_class].kept);
    }
}

static void slide_herd(Heap *heap, const Class *class, Kept kept)
{
    Herd *herd = &heap->herds[class->id];
    const Columns fields = {herd->block, class->fields->len, herd->field_step, herd->rows, herd->row_step};

    memory_keep_rows(&heap->memory, fields, kept);
    herd->rows = kept.count;
}

void heap_compact(Heap *heap, const Marks *marks, Value *slots)
{
    Compaction compaction = {.heap = heap};

    for (ClassSet rest = heap->crowded; rest; rest &= rest - 1) {
        const int id = first_class(rest);

        if (heap->herds[id].rows == 0 || !memchr(marks->rows[id], false, heap->herds[id].rows))
            continue;
        compaction.moves[id] = plan_move(marks->rows[id], heap->herds[id].rows);
        compaction.moving |= CLASS_BIT(id);
    }
    mend_slots(&compaction, slots);
    mend_vectors(&compaction);
    for (guint id = 1; id < heap->code->classes->len; id++) {
        if (marks->rows[id])
            mend_fields(&compaction, code_class(heap->code, (int)id), marks->rows[id]);
    }
    for (ClassSet rest = compaction.moving; rest; rest &= rest - 1) {
        const Move *move = &compaction.moves[first_class(rest)];

        slide_herd(heap, code_class(heap->code, first_class(rest)), move->kept);
        g_free(move->new_rows);
        g_free(move->kept.places);
    }
}
