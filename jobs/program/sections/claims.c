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

/* A hash table that this many keys leave at least half empty. */
static size_t places_for(size_t keys)
{
    return (size_t)2 << g_bit_storage(keys);
}

static bool hold_contest(SectionRun *run, size_t targets, size_t parts)
{
    const size_t places = places_for(run->count);
    const size_t cells = places * sizeof(uint32_t) / sizeof(Value);
    const Contest contest = {(long)targets,    (long)run->count, (long)borrow(run, cells),
                             (long)places - 1, run->launch.seed, run->launch.pass};

    if (!contest.holders)
        return false;
    share_heap(run);
    zero_cells(run, contest.holders, cells);
    LAUNCH_FOR_AGENTS(run, "place_bids", arg_record(&contest, sizeof contest), arg_u64(parts + PART_TAKEN));
    LAUNCH_FOR_AGENTS(run, "award_prizes", arg_record(&contest, sizeof contest),
                      arg_u64(run->launch.source.start), arg_u64(parts + PART_PRIZES));
    return true;
}

bool run_claim(SectionRun *run)
{
    Heap *heap = &run->m->heap;
    const Section *section = run->section;
    const RowTable taken = {section->targets, ROWS_PER_CELL};
    const RowTable prizes = {section->classes, 1};
    const size_t cells = table_cells(heap, taken) + table_cells(heap, prizes);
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
    lay_out_table(heap, taken, tables, parts + PART_TAKEN);
    lay_out_table(heap, prizes, tables + table_cells(heap, taken), parts + PART_PRIZES);
    if (!compute_values(run, (Range){0, run->count}, targets))
        return false;
    zero_cells(run, written_by_device(run, lists[TABLES]), cells);
    return hold_contest(run, targets, parts);
}

bool run_index(SectionRun *run)
{
    const size_t cells = places_for(run->count);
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
