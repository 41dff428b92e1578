/* Lanes: one kernel text for a GPU, where a work-item is one path, and a CPU, where it is a vector of them.
 *
 * The runtime defines LANES (1, 2, 4, 8 or 16) and SINGLE (whether reals are floats).
 *
 *   real1, mask1    one real, and an integer as wide
 *   real, mask      LANES of them
 *   ints, uints, longs, ulongs, floats, doubles    LANES of each
 *
 * A comparison of vectors gives -1 where one of scalars gives 1. So treat a mask only through choose(),
 * any_lane(), all_lanes(), ones_where(), &, | and !. Branch only on what all lanes share. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

/* PoCL leaves calls in place unless told, and a call in a hot loop spills every vector register. */
#define INLINE static inline __attribute__((always_inline))

/* For what is long or rare. One copy builds faster than many, but a GPU's calls need a stack. */
#if ON_GPU
#define APART INLINE
#else
#define APART static __attribute__((noinline))
#endif

/* Hints, for a driver that compiles straight to a CPU's code. */
#if ON_GPU || !(defined(__x86_64__) || defined(__aarch64__))
#define SELDOM(condition) (condition)
#define PREFETCH(address)
#else
#define SELDOM(condition) __builtin_expect(!!(condition), 0)
#define PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address))
#endif

#define JOIN_NOW(name, lanes) name##lanes
#define JOIN(name, lanes) JOIN_NOW(name, lanes)

/* load_lanes() and store_lanes() move neighbouring elements of any type, at any alignment. */
#if LANES == 1
#define WIDE(name) name
#define load_lanes(address) (*(address))
#define store_lanes(value, address) (*(address) = (value))
#elif ON_GPU || !defined(__clang__)
#define WIDE(name) JOIN(name, LANES)
#define load_lanes(address) WIDE(vload)(0, address)
#define store_lanes(value, address) WIDE(vstore)(value, 0, address)
#else
/* PoCL's vload and vstore move a vector in pieces. */
#define WIDE(name) JOIN(name, LANES)
#define load_lanes(address)                                            \
    ({                                                                 \
        __typeof__(WIDE(vload)(0, address)) loaded_lanes;              \
        __builtin_memcpy(&loaded_lanes, address, sizeof loaded_lanes); \
        loaded_lanes;                                                  \
    })
#define store_lanes(value, address)                                       \
    ({                                                                    \
        const __typeof__(WIDE(vload)(0, address)) stored_lanes = (value); \
        __builtin_memcpy(address, &stored_lanes, sizeof stored_lanes);    \
    })
#endif

typedef WIDE(int) ints;
typedef WIDE(uint) uints;
typedef WIDE(long) longs;
typedef WIDE(ulong) ulongs;
typedef WIDE(float) floats;
typedef WIDE(double) doubles;

/* Conversions by value. Reals are cut towards zero. */
#define to_ints WIDE(convert_int)
#define to_uints WIDE(convert_uint)
#define to_longs WIDE(convert_long)
#define to_ulongs WIDE(convert_ulong)
#define to_floats WIDE(convert_float)
#define to_doubles WIDE(convert_double)

#if SINGLE
typedef float real1;
typedef int mask1;
typedef floats real;
typedef ints mask;
#define to_real to_floats
#define to_mask to_ints
#define bits_as_real WIDE(as_float)
#define real_as_bits WIDE(as_int)
#else
typedef double real1;
typedef long mask1;
typedef doubles real;
typedef longs mask;
#define to_real to_doubles
#define to_mask to_longs
#define bits_as_real WIDE(as_double)
#define real_as_bits WIDE(as_long)
#endif

/* A constant in the program's precision: a bare 0.5 would be a double. */
#define REAL(constant) ((real1)(constant))

/* 0, 1, ... LANES - 1. */
INLINE uints lane_numbers(void)
{
    const uint numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_lanes(numbers);
}

/* Masks. One from comparing 32-bit integers goes through to_mask() before it chooses between doubles. */

INLINE real choose(mask condition, real yes, real no)
{
    return condition ? yes : no;
}

INLINE mask choose_bits(mask condition, mask yes, mask no)
{
    return condition ? yes : no;
}

/* 1 in the lanes where the condition holds and 0 elsewhere, for counting. */
INLINE mask ones_where(mask condition)
{
    return condition & 1;
}

INLINE bool any_lane(mask condition)
{
#if LANES == 1
    return condition != 0;
#elif __clang_major__ >= 14
    /* PoCL's any() branches on each lane. */
    return __builtin_reduce_or(condition) < 0;
#else
    return any(condition);
#endif
}

INLINE bool all_lanes(mask condition)
{
    return !any_lane(!condition);
}

/* One instruction each, where fmin() and fmax() spend more on NaN. These give `b` if either is NaN. */

INLINE real lesser(real a, real b)
{
    return a < b ? a : b;
}

INLINE real greater(real a, real b)
{
    return a > b ? a : b;
}

INLINE real bounded(real value, real low, real high)
{
    return lesser(high, greater(low, value));
}

/* Memory */

/* table[index], lane by lane. */
INLINE real gather(global const real1 *table, ints index)
{
    int places[LANES];
    real1 values[LANES];

    store_lanes(index, places);
#pragma unroll
    for (int lane = 0; lane < LANES; lane++)
        values[lane] = table[places[lane]];
    return load_lanes(values);
}

INLINE ints gather_ints(global const int *table, ints index)
{
    int values[LANES];

    store_lanes(index, values);
#pragma unroll
    for (int lane = 0; lane < LANES; lane++)
        values[lane] = table[values[lane]];
    return load_lanes(values);
}

INLINE real1 lane_of(real value, int lane)
{
    real1 values[LANES];

    store_lanes(value, values);
    return values[lane];
}

/* The sum of the lanes, by pairs of neighbours: (0 + 1) + (2 + 3), and so on. Carried on by team_sum(),
 * this tree is the same at every width. */
INLINE real1 lanes_sum(real value)
{
    real1 values[LANES];

    store_lanes(value, values);
#pragma unroll
    for (int stride = 1; stride < LANES; stride *= 2) {
#pragma unroll
        for (int lane = 0; lane < LANES; lane += 2 * stride)
            values[lane] += values[lane + stride];
    }
    return values[0];
}

INLINE real1 lanes_max(real value)
{
    real1 values[LANES];

    store_lanes(value, values);
#pragma unroll
    for (int lane = 1; lane < LANES; lane++)
        values[0] = values[lane] > values[0] ? values[lane] : values[0];
    return values[0];
}
