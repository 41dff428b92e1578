/* peach: ticks over objects that each update themselves. */
#include "jobs/program/sections/section.h"

/* Counts the elements of each class, and fails on nil or on an object that comes twice. */
static bool check_elements(SectionRun *run, size_t counts[MAX_CLASSES + 1])
{
    Heap *heap = &run->m->heap;
    size_t starts[MAX_CLASSES + 2] = {0};

    for (int id = 0; id <= MAX_CLASSES; id++)
        starts[id + 1] = starts[id] + heap->herds[id].rows;

    g_autofree bool *seen = g_new0(bool, starts[MAX_CLASSES + 1] + 1);
    for (size_t i = 0; i < run->count; i++) {
        const Value object = heap_item(heap, run->array, i);
        bool *was_seen = &seen[starts[object_class(object)] + object_row(object)];

        if (!object.integer)
            return fail_at(run->m, run->section->site, "element %zu of peach is nil; select the others first",
                           i);
        if (*was_seen)
            return fail_at(run->m, run->section->site,
                           "element %zu of peach is a duplicate: the same object occurs twice, and would "
                           "race with itself",
                           i);
        *was_seen = true;
        counts[object_class(object)]++;
    }
    return true;
}

/* The positions sorted by class, each class padded with -1 to whole work-items, and then the elements
 * likewise. */
static Value order_by_class(SectionRun *run, const size_t counts[MAX_CLASSES + 1])
{
    Heap *heap = &run->m->heap;
    const size_t lanes = run->m->lanes;
    size_t next[MAX_CLASSES + 1];
    size_t size = 0;

    for (int id = 0; id <= MAX_CLASSES; id++) {
        next[id] = size;
        size += (counts[id] + lanes - 1) / lanes * lanes;
    }

    const Value order = heap_new_array(heap, integer_items, 2 * size);
    const size_t address = heap_vector(heap, order)->address;
    for (size_t i = 0; order.integer && i < 2 * size; i++)
        memory_set(&heap->memory, address + i, integer_value(-1), 0);
    for (size_t i = 0; order.integer && i < run->count; i++) {
        const Value object = heap_item(heap, run->array, i);
        const size_t place = next[object_class(object)]++;

        memory_set(&heap->memory, address + place, integer_value((int64_t)i), 0);
        memory_set(&heap->memory, address + size + place, object, 0);
    }
    return order;
}

/* The check and the order are kept with the array until it is next written. */
static bool arrange_elements(SectionRun *run)
{
    Heap *heap = &run->m->heap;
    size_t counts[MAX_CLASSES + 1] = {0};
    Value order = {0};

    if (heap_vector(heap, run->array)->is_checked)
        return true;
    if (!check_elements(run, counts))
        return false;
    if (run->m->settings->emit.reordered &&
        counts[object_class(heap_item(heap, run->array, 0))] < run->count) {
        order = order_by_class(run, counts);
        if (!order.integer)
            return fail_heap_full(run->m, run->section->site);
    }
    heap_vector(heap, run->array)->order = order.integer;
    heap_vector(heap, run->array)->is_checked = true;
    return true;
}

static void take_snapshots(SectionRun *run, const size_t *snapshots)
{
    const Heap *heap = &run->m->heap;

    for (guint i = 0; i < run->section->fields->len; i++) {
        const Field *field = section_field(run->section, i)->field;
        if (snapshots[i])
            device_copy(run->m->device, run->heap, snapshots[i] * sizeof(Value), run->heap,
                        field_address(heap, field, 0) * sizeof(Value),
                        field_span(heap, field) * sizeof(Value));
    }
}

/* Where a launch runs many ticks, the loops over ticks and elements are inverted. */
static bool run_ticks(SectionRun *run, const size_t *snapshots)
{
    Heap *heap = &run->m->heap;
    const Vector *order = heap_vector(heap, integer_value(heap_vector(heap, run->array)->order));
    const size_t places = order->size ? order->size / 2 : run->count;
    const bool may_fuse = run->m->settings->fuse && ticks_may_fuse(run->section);

    share_heap(run);
    for (guint i = 0; i < run->section->fields->len; i++) {
        const FieldUse *use = section_field(run->section, i);
        if (use->written)
            memory_device_writes(&heap->memory, field_address(heap, use->field, 0),
                                 field_span(heap, use->field));
    }

    run->launch.order = order->address;
    if (order->size)
        run->launch.source.start = (long)(order->address + places);
    for (SectionLaunch *launch = &run->launch; launch->tick < run->argument; launch->tick += launch->ticks) {
        const double affordable = may_fuse ? MAX(run->state->budget / (double)places, 1) : 1;

        launch->ticks = affordable < (double)(run->argument - launch->tick) ? (long)affordable
                                                                            : run->argument - launch->tick;
        take_snapshots(run, snapshots);
        if (!queue_elements(run, (Range){0, places}))
            return false;
    }
    return true;
}

bool run_each(SectionRun *run)
{
    Heap *heap = &run->m->heap;
    const Section *section = run->section;
    g_autofree size_t *snapshots = g_new0(size_t, section->fields->len + 1);

    if (run->count == 0)
        return true;
    if (!arrange_elements(run))
        return false;
    for (guint i = 0; i < section->fields->len; i++) {
        const FieldUse *use = section_field(section, i);
        if (needs_snapshot(use) &&
            !(snapshots[i] = memory_allocate(&heap->memory, field_span(heap, use->field))))
            return fail_heap_full(run->m, section->site);
    }
    if (!pass_arguments(run, snapshots) || !run_ticks(run, snapshots))
        return false;
    for (guint i = 0; i < section->fields->len; i++) {
        if (snapshots[i])
            memory_release(&heap->memory, snapshots[i], field_span(heap, section_field(section, i)->field));
    }
    return true;
}
