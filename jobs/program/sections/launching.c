/* Launches a section's kernel, a bounded amount of work at a time. */
#include "jobs/lib/pacer.h"
#include "jobs/program/sections/section.h"

enum {
    LARGE_TEAMS_PER_UNIT = 8,
    TEAMS_THAT_FILL_A_UNIT = 4,
    LONE_ITEMS_PER_BUDGET = 2500,
    LONE_ITEMS_PER_UNIT = 128 /* PoCL hands a thread up to 64 at once, so fewer would be shared unevenly */
};

Program *fixed_kernels(Machine *m)
{
    static const char *const files[] = {"kernels/lib/sort.h", "kernels/program/launch.h",
                                        "kernels/program/reduce.cl", "kernels/program/tally.cl", NULL};

    if (!m->fixed)
        m->fixed = device_program(m->device, &(ProgramSource){files, .single = m->settings->single});
    return m->fixed;
}

Program *agent_kernels(Machine *m)
{
    static const char *const files[] = {"kernels/lib/sort.h", "kernels/program/launch.h",
                                        "kernels/program/agents.cl", NULL};

    return device_program(m->device, &(ProgramSource){files, .defines = "#define AGENTS 1", .lanes = 1});
}

Grid team_each(const Machine *m, size_t items)
{
    const unsigned team = device_info(m->device)->team;

    return (Grid){items * team, team};
}

/* On a CPU, under 65,536 work-items, past which PoCL would compile each kernel a second time. */
Grid grid_for(const Machine *m, size_t items)
{
    const DeviceInfo *info = device_info(m->device);
    const size_t per_unit = device_size(m->device, LONE_ITEMS_PER_UNIT, LARGE_TEAMS_PER_UNIT);
    const size_t teams = MIN((items + info->team - 1) / info->team, info->compute_units * per_unit);

    return (Grid){device_size(m->device, MIN(teams, 65535), teams) * info->team, info->team};
}

static void set_argument(Memory *memory, size_t address, Value value, uint32_t origin)
{
    if (memory_get(memory, address).integer != value.integer || memory_origin(memory, address) != origin)
        memory_set(memory, address, value, origin);
}

/* A carried value's cell is still where a gradient finds its origin. */
static void pass_value(SectionRun *run, size_t index, Value value, uint32_t origin)
{
    const bool is_carried = index < CARRIED_VALUES;

    if (is_carried)
        run->launch.captured[index] = value.integer;
    set_argument(&run->m->heap.memory, run->state->arguments + index, is_carried ? integer_value(0) : value,
                 origin);
}

static bool make_room_for_arguments(SectionRun *run)
{
    Memory *memory = &run->m->heap.memory;
    const Section *section = run->section;
    const size_t cells = section->captured->len + section->births->len + 2 * section->fields->len;

    run->state->arguments = memory_allocate(memory, cells);
    for (size_t i = 0; run->state->arguments && i < cells; i++)
        memory_set(memory, run->state->arguments + i, integer_value(0), 0);
    return run->state->arguments || fail_heap_full(run->m, section->site);
}

bool pass_arguments(SectionRun *run, const size_t *snapshots)
{
    Machine *m = run->m;
    const Section *section = run->section;
    size_t index = 0;

    if (!run->state->arguments && !make_room_for_arguments(run))
        return false;
    for (guint i = 0; i < section->captured->len; i++) {
        const int slot = g_array_index(section->captured, int, i);

        pass_value(run, index++, m->slots[slot], slot_origin(m, slot));
    }
    for (guint i = 0; i < section->births->len; i++) {
        const Value first = prepare_births(run, g_ptr_array_index(section->births, i));

        if (!first.integer)
            return false;
        pass_value(run, index++, first, 0);
    }
    for (guint i = 0; i < section->fields->len; i++) {
        const size_t column = field_address(&m->heap, section_field(section, i)->field, 0);
        const size_t address = run->state->arguments + index + 2 * (size_t)i;

        set_argument(&m->heap.memory, address, integer_value((int64_t)column), 0);
        set_argument(&m->heap.memory, address + 1, integer_value(snapshots ? (int64_t)snapshots[i] : 0), 0);
    }
    run->launch.arguments = (long)run->state->arguments;
    return true;
}

Value launch_new_result(SectionRun *run, size_t size)
{
    const Items items = run->section->items;

    if (run->count == 0 || section_is_identity(run->section))
        return new_array(run, items, size);

    const Value result = heap_new_unlisted_array(&run->m->heap, items, size, &run->launch.result);
    if (!result.integer)
        fail_heap_full(run->m, run->section->site);
    return result;
}

void share_heap(SectionRun *run)
{
    Machine *m = run->m;

    run->heap = memory_share(&m->heap.memory);
    run->launch.directory = (long)m->heap.directory;
    if (m->gradient)
        share_origins(m);
}

List shared_list(SectionRun *run)
{
    share_heap(run);
    return (List){run->m->device, run->heap, run->count};
}

size_t written_by_device(SectionRun *run, Value array)
{
    const Vector *vector = heap_vector(&run->m->heap, array);

    memory_device_writes(&run->m->heap.memory, vector->address, vector->size);
    return vector->address;
}

void zero_cells(const SectionRun *run, size_t address, size_t cells)
{
    if (cells > 0)
        LAUNCH(run->m->device, agent_kernels(run->m), "clear_cells", grid_of_runs(run->m->device, cells),
               arg_buffer(run->heap), arg_u64(address), arg_u32(cells));
}

/* For each that a piece counts. */
static double passes_each(const SectionRun *run)
{
    return (double)run->launch.ticks * (double)run->launch.batches;
}

/* A CPU pays for each work-item that it starts, so one should have some microseconds of work. */
static size_t items_worth_starting(const SectionRun *run, Range piece)
{
    const DeviceInfo *info = device_info(run->m->device);
    const double budgets = (double)piece.count * passes_each(run) / MAX(run->state->budget, 1);

    if (info->is_wide || budgets >= 1)
        return SIZE_MAX;
    return (size_t)(1 + budgets * LONE_ITEMS_PER_BUDGET) * info->compute_units;
}

static void launch_piece(SectionRun *run, Range piece)
{
    Machine *m = run->m;
    const size_t items = (piece.count + m->lanes - 1) / m->lanes;
    const Grid grid = run->strands.count ? (Grid){run->strands.count, device_info(m->device)->team}
                                         : grid_for(m, MIN(items, items_worth_starting(run, piece)));

    run->launch.first = (long)piece.first;
    run->launch.count = (long)piece.count;
    if (run->launch.tally)
        send_brief_tally(run);
    else
        send_launch(run, grid);
    backlog_add(m, run->state, (double)piece.count * passes_each(run));
}

/* A launch of fewer work-items than fill the device would take no less time. A brief tally is never cut. */
static size_t least_launch(const SectionRun *run)
{
    const Device *device = run->m->device;
    const DeviceInfo *info = device_info(device);
    const size_t filling = device_size(device, 1, TEAMS_THAT_FILL_A_UNIT) * info->team * info->compute_units;

    if (run->launch.tally)
        return run->count;
    return run->m->lanes * (run->strands.count ? run->strands.count / run->launch.batches : filling);
}

bool queue_elements(SectionRun *run, Range elements)
{
    Machine *m = run->m;
    Pacer pacer = {m->device, elements, .unit = least_launch(run)};

    while (pacer.left.count > 0) {
        pacer.budget = run->state->budget / passes_each(run);
        if (!pacer_is_due(&pacer))
            launch_piece(run, pacer_cut(&pacer));
        else if (!await_kernels(m))
            return false;
    }
    return true;
}

bool compute_values(SectionRun *run, Range elements, size_t address)
{
    const Source source = run->launch.source;
    const bool is_whole = elements.count == run->count && !run->strands.count;

    share_heap(run);
    expect_field_writes(run);
    memory_device_writes(&run->m->heap.memory, address, elements.count * (1 + run->section->extra_count));
    run->launch.results = (long)address - (long)elements.first;
    if (is_whole && may_be_ordered(run->section))
        follow_order(run, heap_vector(&run->m->heap, run->array)->near_order);
    elements.count = (elements.count + run->launch.batches - 1) / run->launch.batches;

    const bool is_queued = queue_elements(run, elements);
    run->launch.source = source;
    return is_queued;
}
