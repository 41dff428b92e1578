/* Ruby's arithmetic on lanes. Lanes that are not live hold anything, so every function takes any value. */

INLINE longs wrapping_sum(longs a, longs b)
{
    return as_longs(as_ulongs(a) + as_ulongs(b));
}

INLINE longs wrapping_difference(longs a, longs b)
{
    return as_longs(as_ulongs(a) - as_ulongs(b));
}

INLINE longs wrapping_product(longs a, longs b)
{
    return as_longs(as_ulongs(a) * as_ulongs(b));
}

INLINE longs sum_overflows(longs a, longs b)
{
    const longs sum = wrapping_sum(a, b);

    return ((a ^ sum) & (b ^ sum)) < 0;
}

INLINE longs difference_overflows(longs a, longs b)
{
    return ((a ^ b) & (a ^ wrapping_difference(a, b))) < 0;
}

/* AVX2 cannot convert between 64-bit integers and doubles. */
#if LANES >= 4 && defined(__AVX2__) && !defined(__AVX512F__) && __clang_major__ >= 14
#define ON_AVX2 1
#else
#define ON_AVX2 0
#endif

/* On AVX2 each half is put under an exponent at which it counts whole units. Only their sum is rounded. */
INLINE doubles doubles_of(longs whole)
{
#if ON_AVX2
    const doubles high = as_doubles(as_longs(as_ulongs(whole) >> 32) ^ as_long(0x1p84 + 0x1p63));
    const doubles low = as_doubles((whole & LOW_HALF) | as_long(0x1p52));

    return (high - (0x1p84 + 0x1p63 + 0x1p52)) + low;
#else
    return to_doubles(whole);
#endif
}

INLINE real real_of(longs whole)
{
#if SINGLE
    return to_real(whole);
#else
    return doubles_of(whole);
#endif
}

/* A product that wrapped is at least 2^64 from the true one, which doubles are exact enough to see. */
INLINE longs strays_from(longs wrapped, doubles truth)
{
    const doubles error = doubles_of(wrapped) - truth;

    return !((error < 0x1p62) & (error > -0x1p62));
}

APART longs large_product_overflows(longs a, longs b)
{
    return strays_from(wrapping_product(a, b), doubles_of(a) * doubles_of(b));
}

INLINE longs product_overflows(longs a, longs b)
{
    const ulongs high_halves = ((as_ulongs(a) + 0x80000000UL) | (as_ulongs(b) + 0x80000000UL)) >> 32;

    return SELDOM(any_of(as_longs(high_halves) > 0)) ? large_product_overflows(a, b) : (longs)0;
}

INLINE longs fits_integer(real x)
{
    return to_longs((x >= -REAL(0x1p63)) & (x < REAL(0x1p63)));
}

APART longs large_floor(doubles x)
{
    return to_longs((x >= -0x1p63) & (x < 0x1p63) ? floor(x) : 0);
}

/* 0 where it is no Integer. */
INLINE longs floor_of(doubles x)
{
#if ON_AVX2
    const doubles units = x + 0x1.8p52;

    if (any_of(other_than(fabs(x) < 0x1p51)))
        return large_floor(x);
    return as_longs(units) - as_long(0x1.8p52) + (units - 0x1.8p52 > x);
#else
    const longs cut = to_longs((x >= -0x1p63) & (x < 0x1p63) ? x : 0);

    return cut - ((to_doubles(cut) > x) & (x >= -0x1p63) & 1);
#endif
}

APART longs large_quotient(longs a, longs b)
{
    const longs trivial = (b == 0) | (b == -1);
    const longs divisor = trivial ? 1 : b;
    const longs quotient = a / divisor;
    const longs rest = a - quotient * divisor;

    return trivial ? wrapping_product(a, b) : quotient - (((rest != 0) & ((rest ^ b) < 0)) & 1);
}

/* No processor divides lanes of integers. Below 2^51 the quotient of doubles has the same floor. */
INLINE longs floored_quotient(longs a, longs b)
{
    if (any_of(((a ^ (a >> 63)) >> 51) != 0))
        return large_quotient(a, b);
    return floor_of(b == 0 ? 0 : doubles_of(a) / doubles_of(b));
}

APART longs far_remainder(longs a, longs b)
{
    return wrapping_difference(a, wrapping_product(floored_quotient(a, b), b));
}

/* A place that wraps round a world is seldom more than one side outside it. */
INLINE longs floored_remainder(longs a, longs b)
{
    const longs near = a < 0 ? wrapping_sum(a, b) : a < b ? a : wrapping_difference(a, b);

    /* Its sign is set unless 0 <= near < b. */
    const longs strays = near | b | ~wrapping_difference(near, b);

    return any_of(strays < 0) ? far_remainder(a, b) : near;
}

INLINE longs wrapping_power(longs base, longs exponent)
{
    longs power = 1;

    for (exponent = exponent < 0 ? 0 : exponent; any_of(exponent != 0); exponent >>= 1) {
        power = (exponent & 1) != 0 ? wrapping_product(power, base) : power;
        base = wrapping_product(base, base);
    }
    return power;
}

INLINE longs power_overflows(longs base, longs exponent)
{
    doubles square = to_doubles(base);
    doubles power = 1;

    for (longs left = exponent < 0 ? 0 : exponent; any_of(left != 0); left >>= 1) {
        power = (left & 1) != 0 ? power * square : power;
        square *= square;
    }
    return strays_from(wrapping_power(base, exponent), power);
}

INLINE longs shifted_left(longs a, longs places)
{
    return as_longs(as_ulongs(a) << as_ulongs(places < 63 ? places : 63));
}

INLINE longs shift_overflows(longs a, longs places)
{
    return ((places > 63) & (a != 0)) | (shifted_left(a, places) >> (places < 63 ? places : 63) != a);
}

INLINE longs rounded_down(real x)
{
    return floor_of(to_doubles(x));
}

INLINE longs rounded_up(real x)
{
    const longs below = rounded_down(x);

    return below + (fits_integer(x) & to_longs(real_of(below) < x) & 1);
}

INLINE longs truncated(real x)
{
    const longs size = rounded_down(fabs(x));

    return to_longs(x == -REAL(0x1p63)) ? LONG_MIN : to_longs(x < 0) ? -size : size;
}

INLINE longs rounded_off(real x)
{
    const real fraction = x - real_of(truncated(x));

    return truncated(x) + (to_longs(fraction >= REAL(0.5)) & 1) - (to_longs(fraction <= -REAL(0.5)) & 1);
}

INLINE real excess(longs whole, real x)
{
    const real near = to_real(whole);
    const real when_equal =
        real_where(fits_integer(x), to_real(wrapping_difference(whole, truncated(x))), -1);

    return choose(near == x, when_equal, near - x);
}

/* Under the exponent of 2^20 a word counts units of 2^-32, so it need not be narrowed and converted. */
INLINE real uniform_of(longs word)
{
#if SINGLE
    return word_to_uniform(to_uints(word));
#else
    return as_doubles((word & LOW_HALF) | as_long(0x1p20)) - (0x1p20 - 0x1p-33);
#endif
}

INLINE longs scaled_word(longs word, longs bound)
{
    return as_longs(as_ulongs(word & LOW_HALF) * as_ulongs(bound & LOW_HALF) >> 32);
}
