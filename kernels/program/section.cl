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

/* The random words of each lane's element in one pass. */
typedef struct Draws {
    Words words;
    longs taken;
} Draws;

/* A call of Philox gives four words, and is made only when a live lane needs its first. */
INLINE longs draw_word(Draws *draws, longs positions, long pass, long seed, longs live)
{
    const longs place = draws->taken & 3;

    if (any_of(live & (place == 0)))
        draws->words =
            philox(to_uints(draws->taken >> 2), to_uints(positions), (uint)pass, (uint)(pass >> 32), seed);
    draws->taken += live & 1;

    const longs low = place == 0 ? to_longs(draws->words.word[0]) : to_longs(draws->words.word[1]);
    const longs high = place == 2 ? to_longs(draws->words.word[2]) : to_longs(draws->words.word[3]);
    return place < 2 ? low : high;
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
