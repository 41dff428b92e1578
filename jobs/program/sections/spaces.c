/* pspace and pgrid: the elements sorted by cell, as jobs/lib/compiler/parts.h describes. */
#include <math.h>

#include "jobs/lib/compiler/parts.h"
#include "jobs/program/sections/section.h"

enum {
    BUCKETS_PER_MEMBER = 8,
    SPARSE_CELLS_PER_MEMBER = 4
};

/* The arrays that a grid keeps. Its index is any strips and then the spans. */
enum {
    MEMBERS,
    INDEX,
    GRID_LISTS
};

static Value setting(const SectionRun *run, int index)
{
    return run->m->slots[run->section->settings[index]];
}

static long folded_count(const Binning *cells, int axis)
{
    return MIN(cells->count[axis], cells->mask[axis] + 1);
}

static Binning cells_of(const SectionRun *run)
{
    const long least_mask = (1 << LEAST_FOLD_BITS) - 1;
    Binning cells;

    for (int axis = 0; axis < 2; axis++) {
        const double side = setting(run, axis).real;
        const double fitting = side / setting(run, 2).real * (axis == 0 ? COLUMNS_PER_REACH : 1);

        cells.count[axis] = (long)CLAMP(fitting, 1, 1 << MOST_CELL_BITS);
        cells.mask[axis] = (1L << g_bit_storage(cells.count[axis])) - 1;
        cells.per_unit[axis] = (double)cells.count[axis] / side;
    }
    while (folded_count(&cells, 0) * folded_count(&cells, 1) > BUCKETS_PER_MEMBER * (long)run->count &&
           MAX(cells.mask[0], cells.mask[1]) > least_mask)
        cells.mask[cells.mask[1] > cells.mask[0]] /= 2;
    cells.row_buckets = folded_count(&cells, 0);
    return cells;
}

static void describe_space(const SectionRun *run, const Binning *cells, Value parts[SPACE_PARTS])
{
    const bool single = run->m->settings->single;
    const double reach = setting(run, 2).real;
    const bool is_torus = setting(run, 3).integer;

    for (int axis = 0; axis < 2; axis++) {
        const double side = setting(run, axis).real;

        parts[PART_COLUMNS + axis].integer = cells->count[axis];
        parts[PART_COLUMN_MASK + axis].integer = cells->mask[axis];
        parts[PART_WIDTH + axis].real = side;
        parts[PART_LAST_X + axis].real = single ? nextafterf((float)side, 0) : nextafter(side, 0);
        parts[PART_COLUMNS_PER_UNIT + axis] = real_value(cells->per_unit[axis], single);
        parts[PART_IS_TIGHT].integer |= is_torus && 2.001 * reach >= side;
    }
    parts[PART_IS_TORUS].integer = is_torus;
    parts[PART_ROW_BUCKETS].integer = cells->row_buckets;
    parts[PART_REACH].real = reach;
}

/* A section that searches takes the array's elements in this order, so that its lanes are close together. */
static Value near_order(SectionRun *run, size_t entries)
{
    Heap *heap = &run->m->heap;
    const Value members = new_order(run, run->section->items, run->count);

    if (!members.integer)
        return members;

    const List list = shared_list(run);
    const size_t positions = written_by_device(run, integer_value(heap_vector(heap, members)->owner));
    sort_gather(list, entries, (Source){.is_range = true}, positions);
    sort_gather(list, entries, run->launch.source, positions + run->count);
    if (!run->section->over_range)
        heap_vector(heap, run->array)->near_order = members.integer;
    return members;
}

bool give_parts(SectionRun *run, const Value *parts, size_t count, const Value *lists, size_t list_count)
{
    Machine *m = run->m;

    if (m->err->code)
        return false;
    m->slots[run->statement->to] = heap_new_parts(&m->heap, parts, count, lists, list_count);
    return m->slots[run->statement->to].integer != 0 || fail_heap_full(m, run->section->site);
}

bool run_space(SectionRun *run)
{
    Heap *heap = &run->m->heap;
    const Binning cells = cells_of(run);
    const size_t xs = compute_keys(run);
    const size_t keys = xs ? borrow(run, run->count) : 0;
    Value parts[SPACE_PARTS] = {0};

    if (!keys)
        return false;
    share_heap(run);
    LAUNCH_FOR_AGENTS(run, "bucket_points", arg_u64(xs), arg_u32(run->count),
                      arg_record(&cells, sizeof cells), arg_u64(keys));
    const size_t buckets = cells.row_buckets * folded_count(&cells, 1);
    const size_t entries = sort_elements(run, keys, buckets);
    if (!entries)
        return false;

    const Value starts = group_starts(run, entries, buckets);
    const Value members = near_order(run, entries);
    const Items reals = {.kind = TYPE_FLOAT};
    Value lists[PART_YS - PART_STARTS + 1] = {starts, members,
                                              integer_value(heap_vector(heap, members)->owner)};

    for (int axis = 0; axis < 2; axis++)
        lists[PART_XS - PART_STARTS + axis] =
            in_sorted_order(run, entries, (Source){.start = (long)(xs + axis * run->count)}, reals);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        parts[PART_STARTS + i].integer = heap_vector(heap, lists[i])->address;
    describe_space(run, &cells, parts);
    return give_parts(run, parts, SPACE_PARTS, lists, G_N_ELEMENTS(lists));
}

static bool index_cells(SectionRun *run, size_t entries, Value parts[GRID_PARTS], Value lists[GRID_LISTS])
{
    const size_t cells = (size_t)(parts[PART_COLUMNS].integer * parts[PART_ROWS].integer);
    const size_t strips = cells > SPARSE_CELLS_PER_MEMBER * run->count ? cells / STRIP_CELLS + 1 : 0;
    GridLists grid = {.entries = (long)entries, .count = (long)run->count};

    lists[MEMBERS] = in_sorted_order(run, entries, run->launch.source, run->section->items);
    lists[INDEX] = new_array(run, integer_items, strips ? strips + run->count : cells);
    if (run->m->err->code)
        return false;
    share_heap(run);

    const size_t index = written_by_device(run, lists[INDEX]);
    grid.members = heap_vector(&run->m->heap, lists[MEMBERS])->address;
    grid.strips = parts[PART_STRIPS].integer = strips ? (long)index : 0;
    grid.spans = parts[PART_SPANS].integer = (long)(index + strips);
    zero_cells(run, index, strips ? strips : cells);
    LAUNCH_FOR_AGENTS(run, "index_cells", arg_record(&grid, sizeof grid));
    return true;
}

bool run_grid(SectionRun *run)
{
    Value parts[GRID_PARTS] = {
        [PART_COLUMNS] = setting(run, 0), [PART_ROWS] = setting(run, 1), [PART_IS_TORUS] = setting(run, 3)};
    const size_t keys = compute_keys(run);
    const size_t entries =
        keys ? sort_elements(run, keys, setting(run, 0).integer * setting(run, 1).integer) : 0;
    Value lists[GRID_LISTS];

    return entries && index_cells(run, entries, parts, lists) &&
           give_parts(run, parts, GRID_PARTS, lists, GRID_LISTS);
}
