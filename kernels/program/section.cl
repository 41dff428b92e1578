/* What every generated kernel is built from.
 *
 * A work-item runs LANES elements side by side. `live` is the mask of those that have reached the present
 * statement; where they part ways, the kernel runs both sides under masks.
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
INLINE void publish_result(global long *heap, SectionLaunch launch)
{
    if (launch.result.address && get_global_id(0) == 0)
        heap[launch.result.address] = launch.result.span;
}

/* The places of the launch's `run`th LANES elements in its source. */
INLINE longs places_of(SectionLaunch launch, long run)
{
    return launch.first + run * LANES + to_longs(lane_numbers());
}

/* Their positions in the section's array or range; -1 in a lane that has none. */
INLINE longs positions_of(SectionLaunch launch, longs places)
{
    return places < launch.first + launch.count ? places : -1;
}

/* The same for a source that may be sorted, by class or by place. */
INLINE longs ordered_positions(global const long *heap, SectionLaunch launch, longs places)
{
    if (!launch.order)
        return positions_of(launch, places);
    return positions_of(launch, places) >= 0 ? load_lanes(heap + launch.order + first_lane(places)) : -1;
}

INLINE longs source_items(global const long *heap, long start, bool is_range, longs places, longs live)
{
    const longs members = wrapping_sum(start, places);

    return is_range ? members : load_cells(heap, members, live);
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

INLINE bool has_failed(global const SectionFault *fault)
{
    return *(volatile global const int *)&fault->number != NO_FAULT;
}
