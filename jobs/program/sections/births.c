/* The objects that a section makes. Each `new` in its text has a row for each element, taken beforehand. */
#include "jobs/program/sections/section.h"

/* The program never reads a field that initialize leaves unset, but the collector follows it. */
static void clear_unset_fields(Heap *heap, const Class *class, Range rows)
{
    for (guint i = 0; i < class->fields->len; i++) {
        const Field *field = class_field_at(class, i);
        const bool is_reference = field_kind(field) == TYPE_OBJECT || is_held_in_vector(field_kind(field));

        for (size_t j = 0; field->may_be_unset && is_reference && j < rows.count; j++)
            memory_set(&heap->memory, field_address(heap, field, rows.first + j), integer_value(0), 0);
    }
}

Value prepare_births(SectionRun *run, const Class *class)
{
    Heap *heap = &run->m->heap;
    const Value first = heap_new_objects(heap, class, run->count);

    if (first.integer)
        clear_unset_fields(heap, class, (Range){object_row(first), run->count});
    else
        fail_heap_full(run->m, run->section->site);
    return first;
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
