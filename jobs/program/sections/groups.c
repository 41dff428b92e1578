/* pselect, ptally and pgroup: a stable counting sort by the keys that the section's kernel gives. */
#include "jobs/program/sections/section.h"

enum {
    LEAST_CPU_RUN = 1024, /* keys for one work-item */
    LEAST_GPU_RUN = 4,    /* as many as one of a GPU's memory sectors holds */
    MOST_GPU_RUNS = 131072,
    SHORT_TALLY = 8192 /* keys that a CPU counts in less time than a second launch would take */
};

typedef struct KeyOrder {
    Machine *machine;
    TypeKind kind;
} KeyOrder;

static int compare_distinct(const void *a, const void *b, void *context)
{
    const KeyOrder *order = context;

    return compare_keys(order->machine, order->kind, *(const Value *)a, *(const Value *)b);
}

/* Replaces each key by its rank among the distinct keys, and gives how many those are. */
static size_t rank_keys(SectionRun *run, size_t keys)
{
    Memory *memory = &run->m->heap.memory;
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) distinct = g_array_new(FALSE, FALSE, sizeof(Value));

    for (size_t i = 0; i < run->count; i++) {
        const Value key = memory_get(memory, keys + i);
        if (g_hash_table_add(ranks, GSIZE_TO_POINTER(key.integer)))
            g_array_append_val(distinct, key);
    }
    g_array_sort_with_data(distinct, compare_distinct,
                           &(KeyOrder){run->m, slot_kind(run->m, run->section->value)});
    for (guint rank = 0; rank < distinct->len; rank++)
        g_hash_table_insert(ranks, GSIZE_TO_POINTER(g_array_index(distinct, Value, rank).integer),
                            GSIZE_TO_POINTER(rank));
    for (size_t i = 0; i < run->count; i++) {
        const void *rank = g_hash_table_lookup(ranks, GSIZE_TO_POINTER(memory_get(memory, keys + i).integer));
        memory_set(memory, keys + i, integer_value((int64_t)GPOINTER_TO_SIZE(rank)), 0);
    }
    return distinct->len;
}

/* As many as the device can run at once, unless their bins would outweigh the keys. */
static size_t runs_for(const SectionRun *run, size_t groups)
{
    const DeviceInfo *info = device_info(run->m->device);
    const size_t least_run = info->is_wide ? LEAST_GPU_RUN : LEAST_CPU_RUN;
    const size_t useful = MIN(run->count / least_run, 4 * run->count / MAX(groups, 1));

    return CLAMP(useful, 1, info->is_wide ? MOST_GPU_RUNS : info->compute_units);
}

static void launch_by_run(SectionRun *run, const char *kernel, const Grouping *grouping)
{
    Machine *m = run->m;
    const Grid grid = {grouping->runs, device_info(m->device)->team};

    LAUNCH(m->device, fixed_kernels(m), kernel, grid, arg_buffer(run->heap),
           arg_record(grouping, sizeof *grouping));
}

static void count_keys(SectionRun *run, const Grouping *grouping)
{
    Machine *m = run->m;
    const long team = device_info(m->device)->team;
    const bool by_teams = team > 1 && grouping->runs >= team;
    const Grid grid = by_teams ? (Grid){grouping->groups * team, team} : grid_for(m, grouping->groups);

    share_heap(run);
    memory_device_writes(&m->heap.memory, grouping->bins, grouping->runs * grouping->groups);
    memory_device_writes(&m->heap.memory, grouping->sizes, grouping->groups);
    launch_by_run(run, "count_keys", grouping);
    LAUNCH(m->device, fixed_kernels(m), by_teams ? "total_bins_by_teams" : "total_bins", grid,
           arg_buffer(run->heap), arg_record(grouping, sizeof *grouping));
}

/* One array of all the members, group after group. The sizes are replaced by the groups' addresses. */
static Value place_members(SectionRun *run, Grouping *grouping, TypeKind kind, size_t *sizes)
{
    Heap *heap = &run->m->heap;
    size_t total = 0;

    for (long group = 0; group < grouping->groups; group++)
        total += sizes[group] = memory_get(&heap->memory, grouping->sizes + group).integer;

    const Value members = heap_new_array(heap, kind, total);
    const size_t address = heap_vector(heap, members)->address;
    if (!members.integer || total == 0)
        return members;
    for (size_t group = 0, start = address; group < (size_t)grouping->groups; start += sizes[group++])
        memory_set(&heap->memory, grouping->sizes + group, integer_value((int64_t)start), 0);

    grouping->starts = grouping->sizes;
    share_heap(run);
    memory_device_writes(&heap->memory, address, total);
    launch_by_run(run, "place_members", grouping);
    return members;
}

/* Turns the array of sizes into the array of groups, each a slice of the members. */
static Value slice_groups(SectionRun *run, Grouping *grouping, Value tally)
{
    Heap *heap = &run->m->heap;
    g_autofree size_t *sizes = g_new0(size_t, grouping->groups + 1);

    if (run->section->kind == SECTION_SELECT)
        return place_members(run, grouping, run->section->item_kind, sizes);

    /* The collector follows the slices, which may be written, and not the array that they are cut from. */
    const Value members = place_members(run, grouping, TYPE_INTEGER, sizes);
    for (size_t group = 0, first = 0; members.integer && group < (size_t)grouping->groups;
         first += sizes[group++]) {
        const Value slice = heap_new_slice(heap, run->section->item_kind, members, first, sizes[group]);
        if (!slice.integer)
            return slice;
        memory_set(&heap->memory, grouping->sizes + group, slice, 0);
    }
    heap_vector(heap, tally)->kind = TYPE_ARRAY;
    return members.integer ? tally : members;
}

static bool compute_keys(SectionRun *run, size_t keys)
{
    if (!section_is_identity(run->section))
        return compute_values(run, (Range){0, run->count}, keys);
    memory_copy(&run->m->heap.memory, keys, run->launch.source.start, run->count);
    return true;
}

/* In one launch: by atomics in a large team, and else as a single run. */
static void count_into_sizes(SectionRun *run, const Grouping *grouping)
{
    Machine *m = run->m;

    if (!device_info(m->device)->is_wide) {
        launch_by_run(run, "count_keys", grouping);
        return;
    }
    device_zero(m->device, run->heap, grouping->bins * sizeof(Value), grouping->groups * sizeof(Value));
    LAUNCH(m->device, fixed_kernels(m), "tally_keys", grid_for(m, run->count), arg_buffer(run->heap),
           arg_record(grouping, sizeof *grouping));
}

static void expect_counts(SectionRun *run, const Grouping *grouping)
{
    share_heap(run);
    memory_device_writes(&run->m->heap.memory, grouping->bins, grouping->groups);
}

/* On a CPU, a few light keys are counted by the launch that gives them. */
static bool tally_into(SectionRun *run, const Grouping *grouping)
{
    if (!device_info(run->m->device)->is_wide && run->count > 0 && section_is_light_tally(run->section)) {
        run->launch.bins = grouping->bins;
        run->launch.groups = grouping->groups;
        expect_counts(run, grouping);
        return compute_keys(run, grouping->keys);
    }
    if (!compute_keys(run, grouping->keys))
        return false;
    expect_counts(run, grouping);
    count_into_sizes(run, grouping);
    return true;
}

/* Counts straight into the sizes. */
static Value tally_at_once(SectionRun *run, size_t keys, size_t groups)
{
    const Value tally = launch_new_result(run, TYPE_INTEGER, groups);
    const long sizes = heap_vector(&run->m->heap, tally)->address;
    const Grouping grouping = {
        .keys = (long)keys, .count = (long)run->count, .groups = (long)groups, .runs = 1, .bins = sizes};

    return tally.integer && tally_into(run, &grouping) ? tally : integer_value(0);
}

static Value sort_by_keys(SectionRun *run, size_t keys, size_t groups)
{
    Heap *heap = &run->m->heap;
    const size_t runs = runs_for(run, groups);
    const Value tally = heap_new_array(heap, TYPE_INTEGER, groups);
    const size_t bins = tally.integer ? memory_allocate(&heap->memory, runs * groups) : 0;
    Grouping grouping = {.source = run->launch.source,
                         .keys = (long)keys,
                         .count = (long)run->count,
                         .groups = (long)groups,
                         .runs = (long)runs,
                         .bins = (long)bins,
                         .sizes = heap_vector(heap, tally)->address};

    if (!bins)
        return integer_value(0);
    if (groups > 0)
        count_keys(run, &grouping);

    const Value result = run->section->kind == SECTION_TALLY ? tally : slice_groups(run, &grouping, tally);
    memory_release(&heap->memory, bins, runs * groups);
    return result;
}

/* Gives 0 after a failure, or when the heap is full. */
static Value group_by_keys(SectionRun *run, size_t keys)
{
    const SectionKind kind = run->section->kind;

    if (kind == SECTION_TALLY && (device_info(run->m->device)->is_wide || run->count <= SHORT_TALLY))
        return tally_at_once(run, keys, (size_t)run->argument);
    if (!compute_keys(run, keys))
        return integer_value(0);

    const size_t groups = kind == SECTION_SELECT     ? 1
                          : kind == SECTION_GROUP_BY ? rank_keys(run, keys)
                                                     : (size_t)run->argument;
    return run->m->err->code ? integer_value(0) : sort_by_keys(run, keys, groups);
}

bool run_grouping(SectionRun *run)
{
    Machine *m = run->m;
    const size_t keys = memory_allocate(&m->heap.memory, run->count);

    if (!keys)
        return fail_heap_full(m, run->section->site);
    m->slots[run->statement->to] = group_by_keys(run, keys);
    memory_release(&m->heap.memory, keys, run->count);
    if (m->err->code)
        return false;
    return m->slots[run->statement->to].integer != 0 || fail_heap_full(m, run->section->site);
}
