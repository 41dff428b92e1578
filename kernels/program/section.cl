/* What every generated kernel is built from.
 *
 * A work-item runs LANES elements side by side. `live` is the mask of those that have reached the present
 * statement; where they part ways, the kernel runs both sides under masks. Lanes that the source is too short
 * to fill are copies of another, which do and store what it does, so all lanes are live at the start.
 *
 * A section is a function of its own, which its kernel only calls: PoCL generates a kernel's code three times
 * over, and a function's once. It would inline one that asked for its work-item's id, so it is given its
 * Share. */

/* The runs of LANES elements that are one work-item's. */
typedef struct Share {
    uint first;
    uint end;
    uint step;
    uint strand;
} Share;

INLINE uint strands_per_batch(SectionLaunch launch)
{
    return (uint)launch.strands / (uint)launch.batches;
}

/* Narrows a launch of all the batches to the work-item's own. */
INLINE SectionLaunch own_batch(SectionLaunch launch)
{
    if (launch.batches > 1) {
        const long batch = (uint)get_global_id(0) / strands_per_batch(launch);
        const long end = launch.elements * (batch + 1) / launch.batches;

        launch.first += launch.elements * batch / launch.batches;
        launch.count = clamp(end - launch.first, 0L, launch.count);
    }
    return launch;
}

/* A strand takes the same runs however the launches are cut, so that its sums are always in one order. */
INLINE Share share_of(SectionLaunch launch)
{
    const uint runs = (launch.count + LANES - 1) / LANES;
    const uint team = get_group_id(0);
    const uint strand = get_global_id(0);

    if (launch.strands)
        return (Share){strand % strands_per_batch(launch), strand < launch.strands ? runs : 0,
                       strands_per_batch(launch), strand};
    return (Share){team_start(runs, team) + team_member(), team_start(runs, team + 1), TEAM, 0};
}

/* No section reads its own result, so the other work-items do not miss it. */
INLINE void publish_result(global long *heap, SectionLaunch launch, bool is_its_turn)
{
    if (launch.result.address && is_its_turn)
        heap[launch.result.address] = launch.result.span;
}

/* The place in the source of the first of the launch's `run`th LANES elements. */
INLINE long first_place(SectionLaunch launch, long run)
{
    return launch.first + run * LANES;
}

INLINE bool is_full_run(SectionLaunch launch, long place)
{
    return place + LANES <= launch.first + launch.count;
}

/* Where a team is one work-item, the source is sorted by class. */
INLINE bool may_have_class(global const long *heap, SectionLaunch launch, Share share, long class)
{
    global const long *items = heap + launch.source.start;

    return TEAM > 1 || (share.first < share.end && items[first_place(launch, share.first)] >> 32 <= class &&
                        items[first_place(launch, share.end - 1)] >> 32 >= class);
}

INLINE longs places_from(long place)
{
    return place + to_longs(lane_numbers());
}

/* The lanes that are not copies. */
INLINE longs present_lanes(SectionLaunch launch, long place)
{
    return places_from(place) < launch.first + launch.count;
}

INLINE longs with_copies(SectionLaunch launch, long place, longs values)
{
    if (SELDOM(!is_full_run(launch, place)))
        return present_lanes(launch, place) ? values : first_lane(values);
    return values;
}

/* Their positions in the section's array or range. A source may be sorted, by class or by place. */
INLINE longs positions_of(global const long *heap, SectionLaunch launch, long place, bool may_be_ordered)
{
    const bool is_ordered = may_be_ordered && launch.order;

    return with_copies(launch, place,
                       is_ordered ? load_lanes(heap + launch.order + place) : places_from(place));
}

/* The heap has cells to spare, so the last run may read past the source's end. */
INLINE longs source_items(global const long *heap, SectionLaunch launch, bool is_range, long place)
{
    const long start = launch.source.start;

    if (is_range || launch.is_in_row_order)
        return with_copies(launch, place, wrapping_sum(is_range ? start : heap[start], places_from(place)));
    return with_copies(launch, place, load_lanes(heap + start + place));
}

/* One side of each of preduce's pairs. */
INLINE longs paired_items(global const long *heap, Source source, int side, longs positions)
{
    const longs members = wrapping_sum(source.start + side, 2 * positions);

    return source.is_range ? members : gather_cells(heap, members, ALL_LANES);
}

INLINE Rows result_rows(SectionLaunch launch, long place, longs positions, bool may_be_ordered)
{
    return (Rows){launch.results + positions, ALL_LANES,
                  is_full_run(launch, place) && !(may_be_ordered && launch.order)};
}

/* True for one of a launch's work-items, which then sees what all have written. Only for a CPU, whose cores
 * share their memory. */
INLINE bool is_last_to_finish(global SectionFault *fault)
{
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_inc(&fault->items_finished) + 1 < get_global_size(0))
        return false;
    fault->items_finished = 0;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    return true;
}

INLINE Share all_of(SectionLaunch launch)
{
    return (Share){0, (launch.count + LANES - 1) / LANES, 1, 0};
}

/* After a fault the values are rubbish. */
INLINE void tally_values(global long *heap, SectionLaunch launch)
{
    global long *bins = heap + (launch.tally >> 32);
    const ulong groups = launch.tally & SIZE_BITS;

    for (ulong group = 0; group < groups; group++)
        bins[group] = 0;
    for (long i = 0; i < launch.elements; i++) {
        const ulong key = heap[launch.results + i];

        if (key < groups)
            bins[key]++;
    }
}

/* The first work-item to get here reports its first bad lane. The others see that, and end early. */
static __attribute__((noinline, cold)) void report(global SectionFault *fault, long section, long serial,
                                                   int number, longs bad, longs positions, long tick,
                                                   longs first, longs second)
{
    const longs vectors[4] = {bad, positions, first, second};
    const long *cells = (const long *)vectors;
    int lane = 0;

    while (lane < LANES - 1 && !cells[lane])
        lane++;
    if (atomic_cmpxchg(&fault->number, NO_FAULT, number) != NO_FAULT)
        return;
    fault->position = (int)cells[LANES + lane];
    fault->section = section;
    fault->serial = serial;
    fault->tick = tick;
    fault->shown[0] = cells[2 * LANES + lane];
    fault->shown[1] = cells[3 * LANES + lane];
}

/* Not `return`: beside it, Clang 14 sends other gotos that leave the same scope to the wrong place. */
#define STOP(check, bad, first, second)                                                           \
    {                                                                                             \
        report(fault, launch.section, launch.serial, check, bad, positions, tick, first, second); \
        goto stopped;                                                                             \
    }

/* An element's loop turns are those of its work-item, less those that it sat out. */
typedef struct Turns {
    long all;
    longs missed;
} Turns;

/* Counts a turn of the live lanes. Gives whether the work-item has had more than the most. */
INLINE bool turns_may_run_out(Turns *turns, longs live, long most)
{
    turns->missed += other_than(live) & 1;
    return ++turns->all > most;
}

INLINE bool has_failed(global const SectionFault *fault)
{
    return *(volatile global const int *)&fault->number != NO_FAULT;
}

/* A work-item scouts this many runs ahead, for as long as more scouts are of use than not. */
enum {
    SCOUTS_LEAD = 8,
    FIRST_SCOUTS = 2,
    CACHED_CELLS = 1 << 16
};

/* Gives whether that was of use, because the places lie far apart. */
INLINE bool fetch_ahead(global const long *cells, longs places, longs live)
{
    const longs wanted = live ? places : first_lane(places);
    long each[LANES];

    store_lanes(wanted, each);
#pragma unroll
    for (int lane = 0; lane < LANES; lane++)
        PREFETCH(cells + each[lane]);
    return any_of((wanted > each[0] + CACHED_CELLS) | (wanted < each[0] - CACHED_CELLS));
}
