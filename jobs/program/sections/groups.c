/* pselect, ptally and pgroup, by the keys that the section's kernel gives. */
#include "jobs/program/sections/section.h"

enum {
    MAX_BRIEF_TALLY = 8192 /* elements and groups together */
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

size_t compute_keys(SectionRun *run)
{
    const size_t keys = borrow(run, run->count * (1 + run->section->extra_count));

    if (!keys)
        return 0;
    if (!section_is_identity(run->section))
        return compute_values(run, (Range){0, run->count}, keys) ? keys : 0;
    memory_copy(&run->m->heap.memory, keys, run->launch.source.start, run->count);
    return keys;
}

/* The host needs the size of the result, so it reads the totals of the runs. */
bool run_selection(SectionRun *run)
{
    Machine *m = run->m;
    const size_t flags = compute_keys(run);
    const size_t totals = flags ? borrow(run, MOST_RUNS) : 0;
    int64_t counts[MOST_RUNS];
    size_t size = 0;

    if (!totals)
        return false;

    const size_t runs = select_count(shared_list(run), flags, totals);
    device_read_later(m->device, run->heap, totals * sizeof(Value), counts, runs * sizeof(Value));
    if (!await_kernels(m))
        return false;
    for (size_t i = 0; i < runs; i++)
        size += counts[i];

    const Value chosen = new_array(run, run->section->items, size);
    if (!chosen.integer)
        return false;
    select_place(shared_list(run), flags, totals, run->launch.source, written_by_device(run, chosen));

    heap_note_subset(&m->heap, chosen, run->array);
    m->slots[run->statement->to] = chosen;
    return true;
}

static void tally_keys(SectionRun *run, size_t keys, Value tally)
{
    Machine *m = run->m;
    const Grid grid = grid_of_runs(m->device, run->count);

    share_heap(run);

    const size_t bins = written_by_device(run, tally);
    device_zero(m->device, run->heap, bins * sizeof(Value), run->argument * sizeof(Value));
    LAUNCH(m->device, fixed_kernels(m), "tally_keys", grid, arg_buffer(run->heap), arg_u64(keys),
           arg_u32(run->count), arg_u32(run->argument), arg_u64(bins));
}

/* Whether one work-item had better do it all, since a second launch would take as long. */
static bool is_brief(const SectionRun *run)
{
    return run->count > 0 && run->count + run->argument <= MAX_BRIEF_TALLY &&
           !device_info(run->m->device)->is_wide && !section_is_identity(run->section) &&
           !run->section->has_loops && !run->m->gradient;
}

bool run_tally(SectionRun *run)
{
    const Value tally = launch_new_result(run, (size_t)run->argument);

    if (tally.integer && is_brief(run))
        run->launch.tally = heap_span(&run->m->heap, tally).integer;

    const size_t keys = tally.integer ? compute_keys(run) : 0;
    if (!keys)
        return false;
    if (run->launch.tally)
        written_by_device(run, tally);
    else
        tally_keys(run, keys, tally);
    run->m->slots[run->statement->to] = tally;
    return true;
}

size_t sort_elements(SectionRun *run, size_t keys, size_t groups)
{
    const size_t room = borrow(run, sort_room(run->m->device, run->count));

    return room ? sort_keys(shared_list(run), keys, groups, room) : 0;
}

Value group_starts(SectionRun *run, size_t entries, size_t groups)
{
    const Value starts = new_array(run, integer_items, groups + 1);

    if (starts.integer) {
        const List list = shared_list(run);

        sort_find_starts(list, entries, groups, written_by_device(run, starts));
    }
    return starts;
}

Value in_sorted_order(SectionRun *run, size_t entries, Source source, Items items)
{
    const Value array = new_array(run, items, run->count);

    if (array.integer) {
        const List list = shared_list(run);

        sort_gather(list, entries, source, written_by_device(run, array));
    }
    return array;
}

/* Turns the starts into the array of groups, each a slice of the members. */
static bool slice_groups(SectionRun *run, Value starts, Value members, size_t groups)
{
    Heap *heap = &run->m->heap;

    for (size_t group = 0; group < groups && !run->m->err->code; group++) {
        const int64_t first = heap_item(heap, starts, group).integer;
        const int64_t end = heap_item(heap, starts, group + 1).integer;
        const Value slice = heap_new_slice(heap, run->section->items, members, first, end - first);

        if (!slice.integer)
            return fail_heap_full(run->m, run->section->site);
        memory_set(&heap->memory, heap_vector(heap, starts)->address + group, slice, 0);
    }
    heap_recast(heap, starts, (Items){.kind = TYPE_ARRAY}, groups);
    run->m->slots[run->statement->to] = starts;
    return !run->m->err->code;
}

bool run_grouping(SectionRun *run)
{
    const size_t keys = compute_keys(run);

    if (!keys)
        return false;

    const size_t groups =
        run->section->kind == SECTION_GROUP_BY ? rank_keys(run, keys) : (size_t)run->argument;
    const size_t entries = run->m->err->code ? 0 : sort_elements(run, keys, groups);
    const Value starts = entries ? group_starts(run, entries, groups) : integer_value(0);
    if (!starts.integer)
        return false;

    /* The collector follows the slices, which may be written, and not the array that they are cut from. */
    const Value members = in_sorted_order(run, entries, run->launch.source, integer_items);
    return members.integer && slice_groups(run, starts, members, groups);
}
