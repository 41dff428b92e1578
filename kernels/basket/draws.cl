/* Independent Brownian increments, from Philox or from Sobol points and a Brownian bridge. */

/* Steps are drawn in groups that use all four words of each Philox call. */
#define DRAWN_STEPS (ASSETS % 4 == 0 ? 1 : ASSETS % 2 == 0 ? 2 : 4)
#define DRAWN_CALLS (DRAWN_STEPS * ASSETS / 4)

/* Antithetic neighbours share a point, and the second takes its negative. */
INLINE uints point_numbers(const Paths *paths)
{
    return (paths->first + lane_numbers()) >> paths->launch.antithetic;
}

INLINE real point_signs(const Paths *paths)
{
    return 1 - 2 * to_real((paths->first + lane_numbers()) & paths->launch.antithetic);
}

/* Philox, the logarithm and the sine are each one long chain. A CPU takes all the calls through one before
 * the next, since it can overlap the turns of a loop only if they are short. */
#define STAGED_CALLS (LANES > 1 ? DRAWN_CALLS : 1)

/* Box and Muller's method: each pair of uniforms gives a radius and an angle, and so two normals. */
INLINE void draw_calls(const Paths *paths, uint first_call, real *draws)
{
    const uints points = point_numbers(paths);

#pragma nounroll
    for (uint call = 0; call < STAGED_CALLS; call++) {
        const Words words =
            philox(points, first_call + call, paths->batch, (uint)STREAM_NORMALS, paths->seed);

#pragma unroll
        for (uint i = 0; i < 4; i++)
            draws[4 * call + i] = word_to_uniform(words.word[i]);
    }
#pragma nounroll
    for (uint i = 0; i < 4 * STAGED_CALLS; i += 2)
        draws[i] = -2 * log_of_normal(draws[i]);
#pragma nounroll
    for (uint i = 0; i < 4 * STAGED_CALLS; i += 2) {
        const real radius = sqrt(draws[i]);
        real sine;
        real cosine;

        sincos_turns(draws[i + 1], &sine, &cosine);
        draws[i] = radius * cosine;
        draws[i + 1] = radius * sine;
    }
}

INLINE void draw_normals(const Paths *paths, uint group, real *normals)
{
    for (uint call = 0; call < DRAWN_CALLS; call += STAGED_CALLS)
        draw_calls(paths, group * DRAWN_CALLS + call, &normals[4 * call]);
}

/* A coordinate is linear in the bits of the point's Gray code. Lanes differ only in the low bits, so the
 * rest is worked out once. */
INLINE uints sobol_words(const Paths *paths, uint dimension)
{
    global const uint *directions = TABLE(paths, uint, TABLE_DIRECTIONS) + dimension * SOBOL_BITS;
    const uint first = paths->first >> paths->launch.antithetic;
    const uints offsets = lane_numbers() >> paths->launch.antithetic;
    const uint dimensions = min(paths->launch.steps * ASSETS, (uint)SOBOL_DIMENSIONS);
    uint shared = TABLE(paths, uint, TABLE_SHIFTS)[paths->batch * dimensions + dimension];

    for (uint code = first ^ (first >> 1); code != 0; code &= code - 1)
        shared ^= directions[31 - clz(code & -code)];

    uints words = shared;
#pragma unroll
    for (uint bit = 0; (1 << bit) < LANES; bit++)
        words ^= directions[bit] & -(((offsets ^ (offsets >> 1)) >> bit) & 1);
    return words;
}

INLINE real bridge_normal(const Paths *paths, uint dimension)
{
    const uints words = dimension < SOBOL_DIMENSIONS ? sobol_words(paths, dimension)
                                                     : philox(point_numbers(paths), dimension, paths->batch,
                                                              (uint)STREAM_PAST_SOBOL, paths->seed)
                                                           .word[0];

    return inverse_normal(word_to_uniform(words));
}

INLINE void build_bridge(const Paths *paths)
{
    for (uint asset = 0; asset < ASSETS; asset++)
        AT(OWN(paths, brownian), asset) = 0;

    for (uint number = 0; number < paths->launch.steps; number++) {
        const BridgePoint point = TABLE(paths, BridgePoint, TABLE_BRIDGE)[number];
        const BridgeBlend blend = TABLE(paths, BridgeBlend, TABLE_BRIDGE_BLENDS)[number];

#pragma nounroll
        for (uint asset = 0; asset < ASSETS; asset++) {
            AT(OWN(paths, brownian), point.middle * ASSETS + asset) =
                blend.left * AT(OWN(paths, brownian), point.left * ASSETS + asset) +
                blend.right * AT(OWN(paths, brownian), point.right * ASSETS + asset) +
                blend.deviation * bridge_normal(paths, number * ASSETS + asset);
        }
    }
}

/* A step's independent increments are `scale` times these, one for each asset. */
typedef struct Increments {
    const real *of_asset;
    real scale;
} Increments;

/* Steps must be taken in order, with the same `normals`. */
INLINE Increments draw_increments(const Paths *paths, uint step, real *normals)
{
    if (paths->launch.sobol) {
        global const real *before = &AT(OWN(paths, brownian), step * ASSETS);

        for (uint asset = 0; asset < ASSETS; asset++)
            normals[asset] = AT(before, ASSETS + asset) - AT(before, asset);
        return (Increments){normals, point_signs(paths)};
    }

    if (step % DRAWN_STEPS == 0)
        draw_normals(paths, step / DRAWN_STEPS, normals);
    return (Increments){&normals[step % DRAWN_STEPS * ASSETS],
                        point_signs(paths) * TABLE(paths, StepLength, TABLE_LENGTHS)[step].root};
}
