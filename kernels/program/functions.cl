/* Math, ** and % on lanes of Floats. kernels/lib has exp and log.
 *
 * The driver's functions are called a lane at a time. PoCL 3.1's pow() and fmod() of a double8 give wrong
 * values in some lanes when others hold zero, so none of its wide forms is trusted. The common cases are
 * inline, and which way a lane's value is found never depends on its neighbours. */

/* The body of a function that gives the expression for each lane's x, of a, and y, of b. */
#define LANE_BY_LANE(a, b, expression)         \
    real1 xs[LANES], ys[LANES];                \
    store_lanes(a, xs);                        \
    store_lanes(b, ys);                        \
    for (int lane = 0; lane < LANES; lane++) { \
        const real1 x = xs[lane];              \
        const real1 y = ys[lane];              \
        xs[lane] = expression;                 \
    }                                          \
    return load_lanes(xs)

APART real real_tanh(real a)
{
    LANE_BY_LANE(a, a, tanh(x));
}

APART real real_tan(real a)
{
    LANE_BY_LANE(a, a, tan(x));
}

APART real real_asin(real a)
{
    LANE_BY_LANE(a, a, asin(x));
}

APART real real_acos(real a)
{
    LANE_BY_LANE(a, a, acos(x));
}

/* Exact for a power of the base, as Ruby's are, so that its floor counts digits. */
APART real real_log2(real a)
{
    LANE_BY_LANE(a, a, x == ldexp((real1)1, ilogb(x)) && x > 0 && isfinite(x) ? ilogb(x) : log2(x));
}

INLINE real1 decimal_log(real1 x)
{
    const real1 whole = rint(log10(x));
    real1 power = 1;

    for (int i = 0; i < min(fabs(whole), REAL(22)); i++)
        power *= 10;
    return fabs(whole) <= 22 && x == (whole < 0 ? 1 / power : power) ? whole : log10(x);
}

APART real real_log10(real a)
{
    LANE_BY_LANE(a, a, decimal_log(x));
}

APART real driver_hypot(real a, real b)
{
    LANE_BY_LANE(a, b, hypot(x, y));
}

/* The plain formula, unless a square would overflow or vanish. */
INLINE real real_hypot(real a, real b)
{
    const real plain = sqrt(a * a + b * b);
    const mask is_far = !((plain < REAL(1e15)) & ((plain > REAL(1e-15)) | ((a == 0) & (b == 0))));

    return any_lane(is_far) ? choose(is_far, driver_hypot(a, b), plain) : plain;
}

APART real real_atan2(real a, real b)
{
    LANE_BY_LANE(a, b, atan2(x, y));
}

APART real real_erf(real a)
{
    LANE_BY_LANE(a, a, erf(x));
}

APART real real_erfc(real a)
{
    LANE_BY_LANE(a, a, erfc(x));
}

APART real real_power(real a, real b)
{
    LANE_BY_LANE(a, b, pow(x, y));
}

APART real driver_remainder(real a, real b)
{
    LANE_BY_LANE(a, b, fmod(x, y));
}

APART real driver_wave(real a, real is_cosine)
{
    LANE_BY_LANE(a, is_cosine, y != 0 ? cos(x) : sin(x));
}

/* Within twice the divisor, as when a position wraps round a world, one subtraction is exact. */
INLINE real real_modulo(real a, real b)
{
    const real size = fabs(b);
    const mask is_far = !(fabs(a) < 2 * size) & (b != 0);
    real rest = choose(fabs(a) < size, a, choose(a < 0, -(-a - size), a - size));

    if (any_lane(is_far))
        rest = choose(is_far, driver_remainder(a, b), rest);
    return choose((rest != 0) & ((rest < 0) != (b < 0)), rest + b, rest);
}

/* The sine, or with `quarter` 1 the cosine. Pi / 2 is taken off in three parts, each product being exact. */
APART real wave(real x, int quarter)
{
#if ON_GPU || SINGLE
    return driver_wave(x, quarter);
#else
    const real rounded = x * M_2_PI + ROUNDER;
    const real count = rounded - ROUNDER;
    const real rest = x - count * 1.57079632673412561417 - count * 6.07710050630396597660e-11 -
                      count * 2.02226624879595063154e-21;
    const real turns = rest * (M_1_PI / 2);
    const mask quarters = real_as_bits(rounded) + quarter;
    const real near = choose((quarters & 1) != 0, turns * turns * cosine_remainder(turns * turns) + 1,
                             turns * sine_ratio(turns * turns));
    const real value = choose((quarters & 2) != 0, -near, near);
    const mask is_far = !(fabs(x) < 1e6);

    return any_lane(is_far) ? choose(is_far, driver_wave(x, quarter), value) : value;
#endif
}

INLINE real real_sin(real x)
{
    return wave(x, 0);
}

INLINE real real_cos(real x)
{
    return wave(x, 1);
}

INLINE longs power_not_real(real base, real exponent)
{
    const longs has_fraction = fits_integer(exponent) & to_longs(to_real(truncated(exponent)) != exponent);

    return to_longs(base < 0) & (has_fraction | to_longs(exponent != exponent));
}
