/* pclaim, and the hash table of pjoin. */
#include "jobs/lib/compiler/parts.h"
#include "jobs/program/sections/section.h"

/* Claims keep their claimants and targets alive, since another object in the same row would take over the
 * cell of one that had died. */
enum {
    TABLES,
    CLAIMANTS,
    TARGETS,
    LISTS
};

static Value copy_of_list(SectionRun *run, size_t from, ClassSet classes)
{
    const Value list = new_array(run, items_of(object_type(classes)), run->count);

    if (list.integer) {
        share_heap(run);
        device_copy(run->m->device, run->heap, written_by_device(run, list) * sizeof(Value), run->heap,
                    from * sizeof(Value), run->count * sizeof(Value));
    }
    return list;
}

static void zero_cells(const SectionRun *run, size_t address, size_t cells)
{
    device_zero(run->m->device, run->heap, address * sizeof(Value), cells * sizeof(Value));
}

bool run_claim(SectionRun *run)
{
    Heap *heap = &run->m->heap;
    const Section *section = run->section;
    const size_t bids = table_cells(heap, section->targets);
    const size_t cells = bids + table_cells(heap, section->classes);
    const size_t targets = check_elements(run) ? compute_keys(run) : 0;
    Value lists[LISTS];

    if (!targets)
        return false;
    lists[TABLES] = new_array(run, integer_items, cells);
    lists[CLAIMANTS] = copy_of_list(run, run->launch.source.start, section->classes);
    lists[TARGETS] = copy_of_list(run, targets, section->targets);
    if (!give_parts(run, (Value[CLAIMS_PARTS]){0}, CLAIMS_PARTS, lists, LISTS))
        return false;

    const size_t parts = heap_vector(heap, run->m->slots[run->statement->to])->address;
    const size_t tables = heap_vector(heap, lists[TABLES])->address;
    lay_out_table(heap, section->targets, tables, parts + PART_BIDS);
    lay_out_table(heap, section->classes, tables + bids, parts + PART_PRIZES);
    share_heap(run);
    zero_cells(run, written_by_device(run, lists[TABLES]), cells);
    LAUNCH_FOR_AGENTS(run, "place_bids", arg_u64(targets), arg_u32(run->count), arg_u64(parts + PART_BIDS));
    LAUNCH_FOR_AGENTS(run, "award_prizes", arg_u64(targets), arg_u32(run->count), arg_u64(parts + PART_BIDS),
                      arg_u64(run->launch.source.start), arg_u64(parts + PART_PRIZES));
    return true;
}

/* The table is at most half full. */
bool run_index(SectionRun *run)
{
    const size_t cells = (size_t)2 << g_bit_storage(run->count);
    const Value index = new_array(run, integer_items, run->count + cells);
    const size_t keys = heap_vector(&run->m->heap, index)->address;
    const SectionId id = id_of(run);

    if (!index.integer || !compute_values(run, (Range){0, run->count}, keys))
        return false;
    zero_cells(run, written_by_device(run, index) + run->count, cells);
    LAUNCH_FOR_AGENTS(run, "index_keys", arg_record(&id, sizeof id), arg_u64(keys), arg_u32(run->count),
                      arg_u32(cells - 1));
    run->m->slots[run->statement->to] = index;
    return true;
}
