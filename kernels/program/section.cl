/* What every generated kernel is built from.
 *
 * A work-item runs LANES elements side by side. `live` is the mask of those that have reached the present
 * statement; where they part ways, the kernel runs both sides under masks.
 *
 * A section is a function APART, which its kernel only calls: PoCL generates a kernel's code three times
 * over, and a function's once. It would inline one that asked for its work-item's id, so it is given its
 * Share. */

/* The runs of LANES elements that are one work-item's. */
typedef struct Share {
    uint first;
    uint end;
    uint step;
} Share;

/* A strand takes the same runs however the launches are cut, so that its sums are always in one order. */
INLINE Share share_of(SectionLaunch launch)
{
    const uint runs = (launch.count + LANES - 1) / LANES;
    const uint team = get_group_id(0);

    if (launch.strands)
        return (Share){get_global_id(0), get_global_id(0) < launch.strands ? runs : 0, launch.strands};
    return (Share){team_start(runs, team) + team_member(), team_start(runs, team + 1), TEAM};
}

/* The positions of the launch's `run`th LANES elements in the source; -1 in a lane that has none. */
INLINE longs positions_of(global const long *heap, SectionLaunch launch, long run)
{
    const long first = launch.first + run * LANES;
    const longs places = first + to_longs(lane_numbers());

    if (launch.order)
        return load_lanes(heap + launch.order + first);
    return places < launch.first + launch.count ? places : -1;
}

INLINE longs source_items(global const long *heap, Source source, longs positions, longs live)
{
    const longs places = wrapping_sum(source.start, positions);

    return source.is_range ? places : load_cells(heap, places, live);
}

/* The first work-item to get here reports its first bad lane. The others see that, and end early. */
APART __attribute__((cold)) void report(global SectionFault *fault, int number, longs bad, longs positions,
                                        long tick, longs first, longs second)
{
    const longs vectors[4] = {bad, positions, first, second};
    const long *cells = (const long *)vectors;
    int lane = 0;

    while (!cells[lane])
        lane++;
    if (atomic_cmpxchg(&fault->number, NO_FAULT, number) != NO_FAULT)
        return;
    fault->position = (int)cells[LANES + lane];
    fault->tick = tick;
    fault->shown[0] = cells[2 * LANES + lane];
    fault->shown[1] = cells[3 * LANES + lane];
}

#define STOP(check, bad, first, second)                            \
    {                                                              \
        report(fault, check, bad, positions, tick, first, second); \
        return;                                                    \
    }

INLINE bool has_failed(global const SectionFault *fault)
{
    return *(volatile global const int *)&fault->number != NO_FAULT;
}
