/* A work-item's view of the job. The program is built for
 *
 *   ASSETS   the number of assets
 *   POWERS   the coefficients of a volatility cell: 2 or 4, or 0 when no asset has a surface
 *   WIDTH    the work-items of a team
 *   CASH, BRIDGES, REBATES, SCRIPTS    whether the book has cash dividends, continuous barriers, and so on
 */

/* The items of a team interleave their memory, so that neighbours touch neighbouring addresses. */
#define AT(array, index) (array)[(size_t)(index)*WIDTH]

#define TABLE(paths, Type, name) ((global const Type *)((paths)->tables + (paths)->launch.tables[name]))

/* A part of the item's own memory. A pointer to each would take a GPU's registers. */
#define OWN(paths, part) (&AT((paths)->own, (paths)->launch.scratch.part))

/* Reading a surface again costs a CPU more than a longer tape does. On a GPU the tape is the dear part. */
#define TAPES_READINGS (POWERS && LANES > 1)

/* A CPU takes all the assets through one part of a step before the next, since one long loop would wait on
 * its own results. A GPU hides its waits behind other items, and is spared the arrays between the parts. */
#define STAGED_ASSETS (LANES > 1 ? ASSETS : 1)

/* Unrolled, the loops over pairs of assets keep their vectors in registers. A loop over a row of a lower
 * triangle unrolls only if its end is a constant. */
#if ASSETS <= 16
#define UNROLL_ASSETS _Pragma("unroll")
#define ROW_END(row) ASSETS
#else
#define UNROLL_ASSETS
#define ROW_END(row) ((row) + 1)
#endif

/* For a loop that is written out many times over. */
#if ASSETS <= 4 && LANES > 1
#define UNROLL_FEW_ASSETS _Pragma("unroll")
#else
#define UNROLL_FEW_ASSETS _Pragma("nounroll")
#endif

#if SINGLE
#define SHORT_VECTOR(width) JOIN(float, width)
#define real1_as_bits as_int
#else
#define SHORT_VECTOR(width) JOIN(double, width)
#define real1_as_bits as_long
#endif

/* Four lanes, which fit one register on any CPU. */
#if LANES > 1
#define QUAD 4
typedef SHORT_VECTOR(4) Quad;
#else
#define QUAD 1
typedef real1 Quad;
#endif

typedef union Quads {
    real whole;
    Quad of[LANES / QUAD];
} Quads;

/* Adds to a sum whose lanes are added up in the end. Stores are dear, so all go to its first four. */
INLINE void add_folded(global real *sum, real value)
{
#if LANES == 16
    *(global Quad *)sum += (value.lo + value.hi).lo + (value.lo + value.hi).hi;
#elif LANES == 8
    *(global Quad *)sum += value.lo + value.hi;
#else
    *sum += value;
#endif
}

/* Marks addresses that a GPU reads again at each use, in a book with scripts. It otherwise keeps them, and
 * all that follow from them, in registers through every script, and fewer teams fit a compute unit. */
#if ON_GPU && SCRIPTS
#define REREAD volatile
#else
#define REREAD
#endif

/* The LANES paths that a work-item has in hand. */
typedef struct Paths {
    Launch launch;
    global const char *tables;
    ulong seed;
    uint batch;
    uint first;              /* the index in its batch of lane 0's path */
    real counts;             /* 1, or 0 in lanes past the tile's end */
    global real *REREAD own; /* laid out as Scratch */
    global real *tape;
    global real1 *REREAD cell_sums;
    global doubles *REREAD script_sums;
    global long *script_tapes;
    global void *fault;
} Paths;

/* Where an asset's step lies in an array [step][asset]. */
INLINE size_t move_index(uint step, uint asset)
{
    return (size_t)step * ASSETS + asset;
}

INLINE global const Move *move_at(const Paths *paths, uint step, uint asset)
{
    return &TABLE(paths, Move, TABLE_MOVES)[move_index(step, asset)];
}

INLINE global real *taped_mark(const Paths *paths, uint step, uint asset)
{
    return &AT(paths->tape, 2 * move_index(step, asset));
}

INLINE global real *taped_shock(const Paths *paths, uint step, uint asset)
{
    return &AT(taped_mark(paths, step, asset), 1);
}

INLINE real only_where(mask condition, real value)
{
    return choose(condition, value, (real)0);
}

INLINE uint bridge_index(const Paths *paths, uint step, uint asset)
{
    return paths->launch.events * ASSETS + (asset * paths->launch.steps + step) * BRIDGE_VALUES;
}

INLINE Cash cash_at(const Paths *paths, uint end, uint asset)
{
    return CASH ? TABLE(paths, Cash, TABLE_CASH)[move_index(end, asset)] : (Cash){0};
}

INLINE global real *cash_sum(const Paths *paths, global real *sums, uint end, uint asset, uint part)
{
    return &AT(sums, paths->launch.slots.cash + move_index(end, asset) * CASH_PARTS + part);
}

/* Some of a vector's lanes, in order. */
typedef struct LaneList {
    uint count;
    uint numbers[LANES];
} LaneList;

INLINE LaneList lanes_where(mask condition)
{
    LaneList list = {0};
    mask1 holds[LANES];

    store_lanes(condition, holds);
    for (uint lane = 0; lane < LANES; lane++) {
        list.numbers[list.count] = lane;
        list.count += holds[lane] != 0;
    }
    return list;
}
