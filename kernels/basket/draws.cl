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

INLINE void draw_normals(const Paths *paths, uint group, real *normals)
{
    const uints points = point_numbers(paths);

    for (uint call = 0; call < DRAWN_CALLS; call++) {
        const Words words =
            philox(points, group * DRAWN_CALLS + call, paths->batch, (uint)STREAM_NORMALS, paths->seed);
        normals_from_words(words, &normals[4 * call]);
    }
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
        AT(paths->brownian, asset) = 0;

    for (uint number = 0; number < paths->launch.steps; number++) {
        const BridgePoint point = TABLE(paths, BridgePoint, TABLE_BRIDGE)[number];
        const BridgeBlend blend = TABLE(paths, BridgeBlend, TABLE_BRIDGE_BLENDS)[number];

#pragma nounroll
        for (uint asset = 0; asset < ASSETS; asset++) {
            AT(paths->brownian, point.middle * ASSETS + asset) =
                blend.left * AT(paths->brownian, point.left * ASSETS + asset) +
                blend.right * AT(paths->brownian, point.right * ASSETS + asset) +
                blend.deviation * bridge_normal(paths, number * ASSETS + asset);
        }
    }
}

/* Steps must be taken in order, with the same `normals`. */
INLINE void draw_increments(const Paths *paths, uint step, real *normals, real *increments)
{
    const real signs = point_signs(paths);

    if (paths->launch.sobol) {
        global const real *before = &AT(paths->brownian, step * ASSETS);

        UNROLL_ASSETS
        for (uint asset = 0; asset < ASSETS; asset++)
            increments[asset] = signs * (AT(before, ASSETS + asset) - AT(before, asset));
        return;
    }

    const real deviations = signs * TABLE(paths, StepLength, TABLE_LENGTHS)[step].root;
    if (step % DRAWN_STEPS == 0)
        draw_normals(paths, step / DRAWN_STEPS, normals);
    UNROLL_ASSETS
    for (uint asset = 0; asset < ASSETS; asset++)
        increments[asset] = deviations * normals[step % DRAWN_STEPS * ASSETS + asset];
}
