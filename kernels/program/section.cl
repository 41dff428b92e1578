/* What every generated kernel is built from.
 *
 * A work-item runs LANES elements side by side. `live` is the mask of those that have reached the present
 * statement; where they part ways, the kernel runs both sides under masks. */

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
