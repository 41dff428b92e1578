/* The reverse mode of one path: its tape, and its strand's copy of the inputs' adjoints.
 *
 * `origins` has a number for each cell of the heap: that of the input which the cell holds, or 0 for a
 * constant. The adjoint of input 0 is never read. */

/* Lanes are stacked from the bottom, and what all lanes share from the top. */
typedef struct Tape {
    global long *low;
    global long *high;
    long stride;
} Tape;

/* With one lane, as on a GPU, the tapes are interleaved so that neighbouring work-items stay together. */
INLINE Tape tape_of(global long *tapes, SectionLaunch launch, long strand)
{
    global long *bottom = tapes + (LANES == 1 ? strand : strand * launch.tape_cells);
    const long stride = LANES == 1 ? launch.strands : 1;
    const Tape tape = {bottom, bottom + launch.tape_cells * stride, stride};

    return tape;
}

typedef struct Adjoints {
    global double *cells;
    long stride; /* from one input to the next */
} Adjoints;

/* They are [strand][input][lane], or with one lane [input][strand]. */
INLINE Adjoints adjoints_of(global double *all, SectionLaunch launch, long strand)
{
    const Adjoints adjoints = {all + (LANES == 1 ? strand : strand * launch.inputs * LANES),
                               LANES == 1 ? launch.strands : LANES};
    return adjoints;
}

INLINE bool has_room(const Tape *tape, long pushes)
{
    return tape->high - tape->low >= pushes * LANES * tape->stride;
}

INLINE void push_lanes(Tape *tape, longs cells)
{
    store_lanes(cells, tape->low);
    tape->low += LANES * tape->stride;
}

INLINE longs pop_lanes(Tape *tape)
{
    tape->low -= LANES * tape->stride;
    return load_lanes(tape->low);
}

INLINE void push_shared(Tape *tape, long cell)
{
    tape->high -= tape->stride;
    *tape->high = cell;
}

INLINE long pop_shared(Tape *tape)
{
    const long cell = *tape->high;

    tape->high += tape->stride;
    return cell;
}

/* A partial that nothing depends on may be infinite, or be the rubbish of a lane that was not live. And the
 * side of a `max` that was not taken gets nothing, even of the infinite slope in sqrt([x, 0.0].max). */
INLINE real chained(real adjoint, real partial)
{
    return choose((adjoint == 0) | (partial == 0), 0, adjoint * partial);
}

/* Takes the adjoint of a value that those lanes overwrote. */
INLINE real take_adjoint(real *adjoint, longs lanes)
{
    const real taken = real_where(lanes, *adjoint, 0);

    *adjoint = real_where(lanes, 0, *adjoint);
    return taken;
}

INLINE void credit_shared(Adjoints adjoints, global const int *origins, long address, real adjoint)
{
    global double *lanes = adjoints.cells + origins[address] * adjoints.stride;

    store_lanes(load_lanes(lanes) + to_doubles(adjoint), lanes);
}

APART void credit_lanes(Adjoints adjoints, global const int *origins, longs addresses, real adjoint)
{
    long places[LANES];
    real1 values[LANES];

    store_lanes(addresses, places);
    store_lanes(adjoint, values);
    for (int lane = 0; lane < LANES; lane++)
        adjoints.cells[origins[places[lane]] * adjoints.stride + lane] += values[lane];
}

/* The adjoints of scratch are kept as scratch is. A lane that was not live has the address -1. */

APART void credit_scratch(longs *adjoints, longs addresses, real adjoint)
{
    const real before = cell_to_real(load_scratch(adjoints, addresses, addresses >= 0));

    store_scratch(adjoints, addresses, real_to_cell(before + adjoint), addresses >= 0);
}

APART real take_scratch(longs *adjoints, longs addresses)
{
    const real taken = cell_to_real(load_scratch(adjoints, addresses, addresses >= 0));

    store_scratch(adjoints, addresses, 0, addresses >= 0);
    return real_where(addresses >= 0, taken, 0);
}

/* For the sections that cannot be differentiated, which must not read such a cell. */
INLINE longs depends_on_inputs(global const int *origins, longs addresses, longs live)
{
    return live & (to_longs(gather_ints(origins, to_ints(live ? addresses : 0))) != 0);
}

INLINE real power_slope(real base, real exponent)
{
    return choose(exponent == 0, 0, exponent * real_power(base, exponent - 1));
}

INLINE real power_growth(real base, real power)
{
    return choose(power == 0, 0, power * real_log(base));
}

INLINE real erf_slope(real x)
{
    return REAL(1.1283791670955126) * real_exp(-x * x);
}

/* Thresholds */

APART void keep_nearest_gaps(global long *samples, longs places, real gap)
{
    long at[LANES];
    real1 gaps[LANES];

    store_lanes(places, at);
    store_lanes(gap, gaps);
    for (int lane = 0; lane < LANES; lane++) {
        if (at[lane] >= 0 && isfinite(gaps[lane]) &&
            !(fabs(as_double(samples[at[lane]])) <= fabs(gaps[lane])))
            samples[at[lane]] = as_long((double)gaps[lane]);
    }
}

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

APART void keep_least_entries(global long *cells, longs places, longs entries)
{
    long at[LANES];
    long offered[LANES];

    store_lanes(places, at);
    store_lanes(entries, offered);
    for (int lane = 0; lane < LANES; lane++) {
        for (long held = NO_PATH; offered[lane] < held;) {
            const long found = atom_cmpxchg(cells + at[lane], held, offered[lane]);

            held = found == held ? offered[lane] : found;
        }
    }
}

/* The first look is not atomic, which Oclgrind reports. A cell only falls, so a stale one costs a needless
 * exchange and never an entry. */
INLINE void sample_side(global long *samples, real gap, longs positions, longs live)
{
    const floats distance = fabs(to_floats(gap));
    const longs places = (to_longs(gap >= 0) ? (longs)SIDE_SAMPLES : 0) + (positions & (SIDE_SAMPLES - 1));
    const longs entries = positions << 32 | to_longs(WIDE(as_uint)(distance));
    const longs is_news =
        live & to_longs(distance < INFINITY) & (entries < gather_cells(samples, places, live));

    if (any_of(is_news))
        keep_least_entries(samples, places, is_news ? entries : NO_PATH);
}

/* Gives the setting of the section's threshold of that number, and takes what samples the launch asks for. */
INLINE real1 pass_threshold(global long *heap, SectionLaunch launch, int number, real gap, longs positions,
                            longs live)
{
    if (launch.sides)
        sample_side(heap + launch.sides + 2 * number * SIDE_SAMPLES, gap, positions, live);
    if (launch.gaps) {
        const longs runs = positions >> GAP_RUN_BITS;
        const longs sampled = live & ((runs & ((1L << launch.gap_spacing) - 1)) == 0);
        const longs places =
            runs >> launch.gap_spacing << GAP_RUN_BITS | (positions & ((1 << GAP_RUN_BITS) - 1));

        if (any_of(sampled))
            keep_nearest_gaps(heap + launch.gaps + number * GAP_SAMPLES, sampled ? places : -1, gap);
    }
    return (real1)as_double(heap[launch.thresholds + number]);
}

/* above(x, level), rising as a cubic from `half_width` below the level to as far above; with 0, sharply. */
INLINE real smooth_above(real x, real level, real half_width)
{
    const real place = (x - level) / half_width;

    return choose(fabs(x - level) < half_width, REAL(0.5) + place * (REAL(0.75) - REAL(0.25) * place * place),
                  choose(x >= level, 1, 0));
}

INLINE real above_slope(real x, real level, real half_width)
{
    const real place = (x - level) / half_width;

    return choose(fabs(x - level) < half_width, REAL(0.75) * (1 - place * place) / half_width, 0);
}
