/* The heap's cells, and the lanes that a section's values live in.
 *
 * Every value but a Float is a `long`. A Boolean in lanes is a mask, and in a cell or a scalar is 0 or 1.
 * A Float is a double in its cell, whatever the precision. */

/* Ruby rounds after every operation. The library above keeps its fused multiply-adds. */
#pragma OPENCL FP_CONTRACT OFF

#define LOW_HALF 0xFFFFFFFFL
#define ALL_LANES ((longs)1 != 0)

#define as_longs WIDE(as_long)
#define as_ulongs WIDE(as_ulong)
#define as_doubles WIDE(as_double)

#if LANES == 1
#define first_lane(value) (value)
#else
#define first_lane(value) (value).s0
#endif

/* Given a comparison, and not a sign, LLVM tests a mask register in one instruction. */
INLINE bool any_of(longs flags)
{
#if LANES > 1 && __clang_major__ >= 14
    return __builtin_reduce_or(flags != 0) != 0;
#else
    return any_lane(to_mask(flags));
#endif
}

INLINE longs spread_flag(long flag)
{
    return (longs)flag != 0;
}

INLINE real real_where(longs flags, real yes, real no)
{
    return choose(to_mask(flags), yes, no);
}

INLINE real cell_to_real(longs cells)
{
    return to_real(as_doubles(cells));
}

INLINE longs real_to_cell(real value)
{
    return as_longs(to_doubles(value));
}

/* The cells at the live lanes' addresses. */
INLINE longs gather_cells(global const long *heap, longs addresses, longs live)
{
    const longs safe = live ? addresses : 0;
#if LANES > 1 && defined(__clang__)
    /* Going through an array would stall, on a wide load of narrow stores. */
    longs cells;

#pragma unroll
    for (int lane = 0; lane < LANES; lane++)
        cells[lane] = heap[safe[lane]];
    return cells;
#else
    long cells[LANES];

    store_lanes(safe, cells);
    for (int lane = 0; lane < LANES; lane++)
        cells[lane] = heap[cells[lane]];
    return load_lanes(cells);
#endif
}

/* The same, where the addresses are likely to be neighbours, which are one load. */
INLINE longs load_cells(global const long *heap, longs addresses, longs live)
{
    const longs safe = live ? addresses : 0;

    if (!any_of(safe != first_lane(safe) + to_longs(lane_numbers())))
        return load_lanes(heap + first_lane(safe));
    return gather_cells(heap, addresses, live);
}

INLINE void store_cells(global long *heap, longs addresses, longs values, longs live)
{
    const longs safe = live ? addresses : 0;
    long places[LANES];
    long cells[LANES];

    if (first_lane(safe) && !any_of(safe != first_lane(safe) + to_longs(lane_numbers()))) {
        store_lanes(values, heap + first_lane(safe));
        return;
    }
    store_lanes(safe, places);
    store_lanes(values, cells);
    for (int lane = 0; lane < LANES; lane++) {
        if (places[lane])
            heap[places[lane]] = cells[lane];
    }
}

/* Scratch is a private array of lanes, of which each element has its own lane. */

INLINE longs load_scratch(const longs *scratch, longs addresses, longs live)
{
    long cells[LANES];

    store_lanes(live ? addresses : 0, cells);
#pragma unroll
    for (int lane = 0; lane < LANES; lane++)
        cells[lane] = ((const long *)scratch)[cells[lane] * LANES + lane];
    return load_lanes(cells);
}

INLINE void store_scratch(longs *scratch, longs addresses, longs values, longs live)
{
    long places[LANES];
    long cells[LANES];

    store_lanes(live ? addresses : -1, places);
    store_lanes(values, cells);
    for (int lane = 0; lane < LANES; lane++) {
        if (places[lane] >= 0)
            ((long *)scratch)[places[lane] * LANES + lane] = cells[lane];
    }
}
