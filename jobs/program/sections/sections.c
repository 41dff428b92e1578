/* Begins a parallel section, and hands it to what carries out its kind. */
#include "jobs/program/sections/section.h"

/* Whole pages, since the host would have to fetch a small block's neighbours before it could write them. */
size_t borrow(SectionRun *run, size_t cells)
{
    const Range block = {memory_allocate(&run->m->heap.memory, MAX(cells, PAGE_CELLS)),
                         MAX(cells, PAGE_CELLS)};

    if (block.first)
        run->borrowed[run->borrowed_count++] = block;
    else
        fail_heap_full(run->m, run->section->site);
    return block.first;
}

void give_back(SectionRun *run)
{
    const Range block = run->borrowed[--run->borrowed_count];

    memory_release(&run->m->heap.memory, block.first, block.count);
}

Value new_array(SectionRun *run, Items items, size_t size)
{
    const Value array = heap_new_array(&run->m->heap, items, size);

    if (!array.integer)
        fail_heap_full(run->m, run->section->site);
    return array;
}

static bool find_source(SectionRun *run)
{
    Machine *m = run->m;
    const int64_t first = m->slots[run->statement->in[0]].integer;
    const int64_t last = m->slots[run->statement->in[1]].integer;

    if (!run->section->over_range) {
        run->array = integer_value(first);
        run->launch.source.start = heap_vector(&m->heap, run->array)->address;
        run->launch.is_in_row_order = heap_vector(&m->heap, run->array)->is_in_row_order;
        run->count = heap_vector(&m->heap, run->array)->size;
        return true;
    }
    if (last >= first && (uint64_t)last - (uint64_t)first >= INT32_MAX)
        return fail_at(m, run->section->site, "%s may have at most %d elements; split it up",
                       run->section->name, INT32_MAX);
    run->launch.source = (Source){.is_range = true, .start = first};
    run->count = last >= first ? last - first + 1 : 0;
    return true;
}

/* The kernel watches what it loads itself. This is for what the host hands it. */
static bool is_given_taped_float(const SectionRun *run)
{
    const Machine *m = run->m;
    const GArray *captured = run->section->captured;

    for (guint i = 0; i < captured->len; i++) {
        if (slot_origin(m, g_array_index(captured, int, i)))
            return true;
    }
    for (size_t i = 0; !run->launch.source.is_range && i < run->count; i++) {
        if (memory_origin(&m->heap.memory, run->launch.source.start + i))
            return true;
    }
    return false;
}

static bool run_map(SectionRun *run)
{
    Machine *m = run->m;
    const Value results = launch_new_result(run, run->count);

    if (!results.integer)
        return false;
    m->slots[run->statement->to] = results;
    if (run->count == 0)
        return true;
    if (!compute_values(run, (Range){0, run->count}, heap_vector(&m->heap, results)->address))
        return false;
    if (run->section->given_birth >= 0)
        heap_note_brood(&m->heap, results);
    return true;
}

static bool run_kind(SectionRun *run)
{
    if (run->section->kind == SECTION_EACH)
        return run_each(run);
    if (!pass_arguments(run, NULL))
        return false;

    switch (run->section->kind) {
    case SECTION_MAP:
        return run_map(run);
    case SECTION_MEAN:
        return run_mean(run);
    case SECTION_REDUCE:
        return run_custom_reduction(run);
    case SECTION_SPACE:
        return run_space(run);
    case SECTION_GRID:
        return run_grid(run);
    case SECTION_CLAIM:
        return run_claim(run);
    case SECTION_INDEX:
        return run_index(run);
    case SECTION_SELECT:
        return run_selection(run);
    case SECTION_TALLY:
        return run_tally(run);
    case SECTION_GROUP:
    case SECTION_GROUP_BY:
        return run_grouping(run);
    default:
        return run_reduction(run);
    }
}

/* A block of pmap, pnew or pmean takes a pass only if one of its elements drew, so that watching a run never
 * changes it. */
static bool count_passes(const SectionRun *run)
{
    Machine *m = run->m;

    if (run->section->kind == SECTION_EACH)
        m->passes += MAX(run->argument, 0);
    else if (run->section->kind == SECTION_CLAIM)
        m->passes++;
    else if (run->count > 0)
        m->passes += run->section->passes;
    if (run->count == 0 || !run->section->may_draw)
        return true;
    if (!await_kernels(m))
        return false;
    m->passes += m->drawn_pass == m->passes + 1;
    return true;
}

bool run_section(Machine *m, const Statement *statement)
{
    const Section *section = statement->section;
    SectionRun run = {
        .m = m,
        .statement = statement,
        .section = section,
        .state = &m->sections[section->index],
        .argument = m->slots[statement->in[2]].integer,
        .launch = {.section = section->index,
                   .serial = ++m->sections_run,
                   .batches = 1,
                   .seed = (long)m->settings->seed,
                   .pass = (long)(m->passes + 1),
                   .ticks = 1,
                   .max_turns = m->settings->max_turns},
    };

    heap_tidy(&m->heap, m->slots, statement);
    if (!find_source(&run))
        return false;
    run.launch.elements = (long)run.count;
    if (m->gradient && section->kind != SECTION_MEAN && run.count > 0 && is_given_taped_float(&run)) {
        g_autofree char *text = undifferentiable_text(section);
        return fail_at(m, section->site, "%s", text);
    }

    const bool has_run = run_kind(&run) && count_passes(&run);
    while (run.borrowed_count > 0)
        give_back(&run);
    return has_run;
}
