/* pclaim, and the hash table of pjoin. */
#include "jobs/lib/compiler/parts.h"
#include "jobs/program/sections/section.h"

/* The tables by row that claims are made of, and the span of each. */
typedef struct Tables {
    Value spans[CLAIMS_PARTS];
    Value lists[CLAIMS_PARTS];
    size_t count;
} Tables;

static void add_tables(SectionRun *run, Tables *tables, int first_part, ClassSet classes, Items items)
{
    Heap *heap = &run->m->heap;

    for (ClassSet rest = classes & ~NIL_CLASS; rest; rest &= rest - 1) {
        const size_t rows = heap->herds[first_class(rest)].rows;
        const size_t cells = (rows * table_entry_bytes(items) + sizeof(Value) - 1) / sizeof(Value);
        const Value table = tables->lists[tables->count++] = new_array(run, items, cells);

        heap_vector(heap, table)->table_class = table.integer ? first_class(rest) : 0;
        tables->spans[first_part + first_class(rest)] = heap_span(heap, table);
    }
}

static void hold_contest(SectionRun *run, size_t targets)
{
    const long parts = heap_vector(&run->m->heap, run->m->slots[run->statement->to])->address;
    const Contest contest = {
        .claimants = run->launch.source.start,
        .targets = (long)targets,
        .drawn = run->section->extra_count > 0 ? (long)(targets + run->count) : 0,
        .count = (long)run->count,
        .holders = parts + PART_HOLDERS,
        .prizes = parts + PART_PRIZES,
        .seed = run->launch.seed,
        .pass = run->launch.pass,
    };

    LAUNCH_FOR_AGENTS(run, "enter_claims", arg_record(&contest, sizeof contest));
    LAUNCH_FOR_AGENTS(run, "place_bids", arg_record(&contest, sizeof contest));
}

bool run_claim(SectionRun *run)
{
    const Section *section = run->section;
    Tables tables = {0};

    if (!check_elements(run))
        return false;
    add_tables(run, &tables, PART_HOLDERS, section->targets, integer_items);
    add_tables(run, &tables, PART_PRIZES, section->classes, items_of(object_type(section->targets)));
    if (!give_parts(run, tables.spans, CLAIMS_PARTS, tables.lists, tables.count))
        return false;

    const size_t targets = compute_keys(run);
    if (!targets)
        return false;
    for (size_t i = 0; i < tables.count; i++)
        zero_cells(run, written_by_device(run, tables.lists[i]),
                   heap_vector(&run->m->heap, tables.lists[i])->size);
    hold_contest(run, targets);
    return true;
}

/* The keys leave the table at least half empty. */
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
