/* pclaim, and the hash table of pjoin. */
#include "jobs/lib/compiler/parts.h"
#include "jobs/program/sections/section.h"

/* Claims keep their targets and claimants alive, since another object in the same row would take over the
 * cell of one that had died. */
enum {
    TABLES,
    OBJECTS,
    LISTS
};

static void zero_cells(const SectionRun *run, size_t address, size_t cells)
{
    device_zero(run->m->device, run->heap, address * sizeof(Value), cells * sizeof(Value));
}

static void hold_contest(SectionRun *run, size_t targets, size_t parts)
{
    const Contest contest = {(long)targets, (long)run->count, (long)parts + PART_HOLDERS, run->launch.seed,
                             run->launch.pass};

    LAUNCH_FOR_AGENTS(run, "place_bids", arg_record(&contest, sizeof contest));
    LAUNCH_FOR_AGENTS(run, "award_prizes", arg_record(&contest, sizeof contest),
                      arg_u64(run->launch.source.start), arg_u64(parts + PART_PRIZES));
}

bool run_claim(SectionRun *run)
{
    Heap *heap = &run->m->heap;
    const Section *section = run->section;
    const size_t holders = table_cells(heap, section->targets);
    const size_t cells = holders + table_cells(heap, section->classes);
    Value lists[LISTS];

    if (!check_elements(run))
        return false;
    lists[TABLES] = new_array(run, integer_items, cells);
    lists[OBJECTS] =
        new_array(run, items_of(object_type(section->targets | section->classes)), 2 * run->count);
    if (!give_parts(run, (Value[CLAIMS_PARTS]){0}, CLAIMS_PARTS, lists, LISTS))
        return false;

    const size_t parts = heap_vector(heap, run->m->slots[run->statement->to])->address;
    const size_t tables = heap_vector(heap, lists[TABLES])->address;
    const size_t targets = heap_vector(heap, lists[OBJECTS])->address;
    lay_out_table(heap, section->targets, tables, parts + PART_HOLDERS);
    lay_out_table(heap, section->classes, tables + holders, parts + PART_PRIZES);
    if (!compute_values(run, (Range){0, run->count}, targets))
        return false;
    zero_cells(run, written_by_device(run, lists[TABLES]), cells);
    hold_contest(run, targets, parts);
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
