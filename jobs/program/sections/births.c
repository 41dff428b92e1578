/* The objects that a section makes. Each `new` in its text has a row for each element, taken beforehand. */
#include "jobs/program/sections/section.h"

/* A row that is used again may still have the place of its last Floats on the tape. */
static void forget_origins(Heap *heap, const Class *class, Value object)
{
    for (guint i = 0; heap->memory.origins && i < class->fields->len; i++) {
        const size_t address = field_address(heap, class_field_at(class, i), object_row(object));

        if (memory_origin(&heap->memory, address))
            memory_set_origin(&heap->memory, address, 0);
    }
}

/* The program never reads a field that initialize leaves unset, but the collector follows it. `objects` is
 * where the newborns are listed. */
static void clear_unset_fields(Heap *heap, const Class *class, Range objects)
{
    for (guint i = 0; i < class->fields->len; i++) {
        const Field *field = class_field_at(class, i);
        const bool is_reference = field_kind(field) == TYPE_OBJECT || is_held_in_vector(field_kind(field));

        for (size_t j = 0; field->may_be_unset && is_reference && j < objects.count; j++) {
            const size_t row = object_row(memory_get(&heap->memory, objects.first + j));

            memory_set(&heap->memory, field_address(heap, field, row), integer_value(0), 0);
        }
    }
}

bool prepare_births(SectionRun *run)
{
    Heap *heap = &run->m->heap;
    const GPtrArray *births = run->section->births;

    if (births->len == 0 || run->count == 0)
        return true;

    size_t address = borrow(run, births->len * run->count);
    run->launch.births = (long)address;
    for (guint site = 0; address && site < births->len; site++) {
        const Class *class = g_ptr_array_index(births, site);

        if (!heap_reserve(heap, class, run->count))
            return fail_heap_full(run->m, run->section->site);
        for (size_t i = 0; i < run->count; i++) {
            const Value object = heap_take_row(heap, class);

            forget_origins(heap, class, object);
            memory_set(&heap->memory, address++, object, 0);
        }
        clear_unset_fields(heap, class, (Range){address - run->count, run->count});
    }
    return address != 0;
}

void expect_field_writes(SectionRun *run)
{
    Heap *heap = &run->m->heap;

    for (guint i = 0; i < run->section->fields->len; i++) {
        const FieldUse *use = section_field(run->section, i);

        if (use->written || use->born)
            memory_device_writes(&heap->memory, field_address(heap, use->field, 0),
                                 field_span(heap, use->field));
    }
}
