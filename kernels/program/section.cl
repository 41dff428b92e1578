/* What every generated kernel is built from.
 *
 * A work-item runs LANES elements side by side. `live` is the mask of those that have reached the present
 * statement; where they part ways, the kernel runs both sides under masks. */

/* A section is a function, which its kernel only calls. PoCL generates a kernel's code three times over, once
 * for each way to start it, and a function's once. It would inline one that asked for its work-item's id. */
#if ON_GPU
#define SECTION INLINE
#else
#define SECTION static __attribute__((noinline))
#endif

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

/* A fault on its way to the kernel's one cold exit. */
typedef struct Trouble {
    int number;
    longs lanes;
    longs shown[2];
} Trouble;

#define STOP(check, bad, first, second)                   \
    {                                                     \
        trouble = (Trouble){check, bad, {first, second}}; \
        goto failed;                                      \
    }

/* The first work-item to get here reports its first bad lane. The others see that, and end early. */
__attribute__((noinline)) static void report_fault(global SectionFault *fault, int number, const long *cells,
                                                   long tick)
{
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

INLINE void report(global SectionFault *fault, Trouble trouble, longs positions, long tick)
{
    const longs cells[4] = {trouble.lanes, positions, trouble.shown[0], trouble.shown[1]};

    report_fault(fault, trouble.number, (const long *)cells, tick);
}

INLINE bool has_failed(global const SectionFault *fault)
{
    return *(volatile global const int *)&fault->number != NO_FAULT;
}
