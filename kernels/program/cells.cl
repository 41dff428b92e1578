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

/* PoCL links its conversions after Clang has optimised, so until then nothing would fold through one. */
#if LANES > 1 && defined(__clang__)
#undef to_longs
#undef to_doubles
#define to_longs(value) __builtin_convertvector(value, longs)
#define to_doubles(value) __builtin_convertvector(value, doubles)
#endif

#if LANES == 1
#define first_lane(value) (value)
#else
#define first_lane(value) (value).s0
#endif

/* Of a mask. Given a comparison, and not a sign, LLVM tests a mask register in one instruction. */
INLINE bool any_of(longs flags)
{
#if LANES > 1 && __clang_major__ >= 14
    return __builtin_reduce_or(flags != 0) != 0;
#else
    return any_lane(to_mask(flags));
#endif
}

INLINE bool any_in(longs lanes, longs flags)
{
    return any_of((lanes != 0) & (flags != 0));
}

INLINE longs other_than(longs flags)
{
    return flags ^ ALL_LANES;
}

INLINE long least_of(longs values, longs live)
{
    const longs counted = live ? values : LONG_MAX;
#if LANES > 1 && __clang_major__ >= 14
    return __builtin_reduce_min(counted);
#else
    long lanes[LANES];
    long least = LONG_MAX;

    store_lanes(counted, lanes);
    for (int lane = 0; lane < LANES; lane++)
        least = min(least, lanes[lane]);
    return least;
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
#if LANES == 8 && defined(__AVX512F__)
    return __builtin_ia32_gatherdiv8di((longs)0, (const void *)(size_t)heap, safe, 0xFF, 8);
#elif LANES > 1 && defined(__clang__)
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

/* Places that are likely to be neighbours, which are one load or store. */
typedef struct Rows {
    longs places;
    longs live;
    bool are_neighbours; /* and all live */
} Rows;

INLINE Rows rows_of(longs places, longs live)
{
    const longs in_line = places == first_lane(places) + to_longs(lane_numbers());

    return (Rows){places, live, !any_of(other_than(in_line & live))};
}

INLINE longs load_rows(global const long *cells, Rows rows)
{
    return rows.are_neighbours ? load_lanes(cells + first_lane(rows.places))
                               : gather_cells(cells, rows.places, rows.live);
}

INLINE longs load_cells(global const long *heap, longs addresses, longs live)
{
    return load_rows(heap, rows_of(addresses, live));
}

/* Which of the 32-bit words at those places are not 0. */
INLINE longs test_words(global const long *heap, longs places, longs live)
{
    global const int *words = (global const int *)heap;

    if (rows_of(places, live).are_neighbours)
        return to_longs(load_lanes(words + first_lane(places))) != 0;
    return (gather_cells(heap, as_longs(as_ulongs(places) >> 1), live) >> (places << 5) & LOW_HALF) != 0;
}

/* The items of an array that is in row order need not be read, which halves the waits for people[i].state. */
INLINE longs load_objects(global const long *heap, long span, longs addresses, longs live)
{
    if (span & IN_ROW_ORDER)
        return live ? heap[span >> 32] + (addresses - (span >> 32)) : 0;
    return load_cells(heap, addresses, live);
}

APART void scatter_cells(global long *cells, longs addresses, longs values, longs live)
{
    long places[LANES];
    long items[LANES];

    store_lanes(live ? addresses : -1, places);
    store_lanes(values, items);
    for (int lane = 0; lane < LANES; lane++) {
        if (places[lane] >= 0)
            cells[places[lane]] = items[lane];
    }
}

INLINE void store_rows(global long *cells, Rows rows, longs values)
{
    if (rows.are_neighbours) {
        store_lanes(values, cells + first_lane(rows.places));
        return;
    }
#if LANES > 1 && defined(__clang__)
    if (!any_of(other_than(rows.live))) {
#pragma unroll
        for (int lane = 0; lane < LANES; lane++)
            cells[rows.places[lane]] = values[lane];
        return;
    }
#endif
    scatter_cells(cells, rows.places, values, rows.live);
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
