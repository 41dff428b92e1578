/* The elements of peach and pclaim, which must be distinct objects, and the order in which lanes take them.
 * What is found is kept with the array until it is next written. */
#include "jobs/lib/compiler/parts.h"
#include "jobs/program/sections/section.h"

static size_t rows_among(const Heap *heap, ClassSet classes)
{
    size_t rows = 0;

    for (ClassSet rest = classes & ~NIL_CLASS; rest; rest &= rest - 1)
        rows += heap->herds[first_class(rest)].rows;
    return rows;
}

/* A page with the span of each class's stamps, and then those: a cell for each row. */
static size_t borrow_stamps(SectionRun *run)
{
    Heap *heap = &run->m->heap;
    const size_t spans = borrow(run, PAGE_CELLS + rows_among(heap, run->section->classes));
    size_t address = spans + PAGE_CELLS;

    for (int id = 0; spans && id <= MAX_CLASSES; id++) {
        const size_t rows = rows_among(heap, run->section->classes & CLASS_BIT(id));

        memory_set(&heap->memory, spans + id, span_value(address, rows), 0);
        address += rows;
    }
    return spans;
}

static bool check_on_host(SectionRun *run)
{
    Heap *heap = &run->m->heap;
    size_t starts[MAX_CLASSES + 2] = {0};

    for (int id = 0; id <= MAX_CLASSES; id++)
        starts[id + 1] = starts[id] + heap->herds[id].rows;

    g_autofree bool *seen = g_new0(bool, starts[MAX_CLASSES + 1] + 1);
    const Value *objects = memory_for_reading(&heap->memory, run->launch.source.start, run->count);
    bool is_in_row_order = true;
    for (size_t i = 0; i < run->count; i++) {
        const Value object = objects[i];
        bool *was_seen = &seen[starts[object_class(object)] + object_row(object)];

        if (!object.integer || *was_seen)
            return fail_element(
                run->m, run->section,
                &(SectionFault){object.integer ? ELEMENT_TWICE : NIL_ELEMENT, .position = (int)i});
        *was_seen = true;
        is_in_row_order &= object.integer == objects[0].integer + (int64_t)i;
    }
    heap_note_checked(heap, run->array, is_in_row_order);
    return true;
}

static bool check_on_device(SectionRun *run)
{
    static const char *const kernels[] = {"stamp_elements", "check_stamps"};
    const SectionId id = id_of(run);
    const size_t spans = borrow_stamps(run);

    if (!spans)
        return false;
    heap_note_checked(&run->m->heap, run->array, false);
    share_heap(run);
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++)
        LAUNCH_FOR_AGENTS(run, kernels[i], arg_record(&id, sizeof id), arg_u64(run->launch.source.start),
                          arg_u32(run->count), arg_u64(spans));
    give_back(run);
    return true;
}

static bool is_on_device(const SectionRun *run)
{
    return memory_has_any_on_device(&run->m->heap.memory, run->launch.source.start, run->count);
}

bool check_elements(SectionRun *run)
{
    Heap *heap = &run->m->heap;

    if (run->count == 0 || heap_vector(heap, run->array)->is_checked)
        return true;
    return is_on_device(run) ? check_on_device(run) : check_on_host(run);
}

Value new_order(SectionRun *run, Items items, size_t size)
{
    const Value both = new_array(run, integer_items, 2 * size);
    const Value order = both.integer ? heap_new_slice(&run->m->heap, items, both, size, size) : both;

    if (both.integer && !order.integer)
        fail_heap_full(run->m, run->section->site);
    return order;
}

/* Each class is padded to whole work-items, with copies of its last element. */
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

    const Value order = new_order(run, heap_vector(heap, run->array)->items, size);
    if (!order.integer)
        return order;

    Value *positions = memory_for_changing(&heap->memory, heap_vector(heap, order)->address - size, 2 * size);
    for (size_t i = 0; i < run->count; i++) {
        const Value object = heap_item(heap, run->array, i);
        size_t place = next[object_class(object)]++;

        do {
            positions[place] = integer_value((int64_t)i);
            positions[size + place] = object;
        } while (++place % lanes != 0);
    }
    return order;
}

/* Several lanes need the order. One only gains from it, and not enough to fetch the array for. */
static bool needs_class_order(const SectionRun *run)
{
    const Section *section = run->section;

    return takes_classes_apart(section, run->m->settings->emit) &&
           !items_of(object_type(section->classes)).only_class && (run->m->lanes > 1 || !is_on_device(run));
}

static bool find_class_order(SectionRun *run)
{
    Heap *heap = &run->m->heap;
    size_t counts[MAX_CLASSES + 1] = {0};
    Value order = {0};

    for (size_t i = 0; i < run->count; i++)
        counts[object_class(heap_item(heap, run->array, i))]++;
    if (counts[object_class(heap_item(heap, run->array, 0))] < run->count)
        order = order_by_class(run, counts);
    heap_vector(heap, run->array)->order = order.integer;
    heap_vector(heap, run->array)->is_ordered = true;
    return !run->m->err->code;
}

size_t follow_order(SectionRun *run, uint32_t order)
{
    const Vector *vector = heap_vector(&run->m->heap, integer_value(order));

    if (!order)
        return run->count;
    run->launch.order = (long)vector->address - vector->size;
    run->launch.source.start = vector->address;
    run->launch.is_in_row_order = false;
    return vector->size;
}

size_t arrange_elements(SectionRun *run)
{
    Heap *heap = &run->m->heap;

    if (!check_elements(run))
        return 0;
    if (!needs_class_order(run))
        return follow_order(run, run->section->searches ? heap_vector(heap, run->array)->near_order : 0);
    if (!heap_vector(heap, run->array)->is_ordered && !find_class_order(run))
        return 0;
    return follow_order(run, heap_vector(heap, run->array)->order);
}
