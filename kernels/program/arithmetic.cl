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

/* A product that wrapped is at least 2^64 from the true one, which doubles are exact enough to see. */
INLINE longs strays_from(longs wrapped, doubles truth)
{
    const doubles error = to_doubles(wrapped) - truth;

    return !((error < 0x1p62) & (error > -0x1p62));
}

INLINE longs product_overflows(longs a, longs b)
{
    return strays_from(wrapping_product(a, b), to_doubles(a) * to_doubles(b));
}

APART longs large_quotient(longs a, longs b)
{
    return a / b;
}

/* No processor divides lanes of integers. Below 2^52 the quotient of doubles cuts to the same integer. */
INLINE longs floored_quotient(longs a, longs b)
{
    const longs trivial = (b == 0) | (b == -1);
    const longs divisor = trivial ? 1 : b;
    longs quotient;

    if (any_of(((a ^ (a >> 63)) >> 52) != 0))
        quotient = large_quotient(a, divisor);
    else
        quotient = to_longs(to_doubles(a) / to_doubles(divisor));

    const longs rest = a - quotient * divisor;
    return trivial ? wrapping_product(a, b) : quotient - (((rest != 0) & ((rest ^ b) < 0)) & 1);
}

INLINE longs floored_remainder(longs a, longs b)
{
    return wrapping_difference(a, wrapping_product(floored_quotient(a, b), b));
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

INLINE longs fits_integer(real x)
{
    return to_longs((x >= -REAL(0x1p63)) & (x < REAL(0x1p63)));
}

INLINE longs truncated(real x)
{
    return to_longs(real_where(fits_integer(x), x, 0));
}

INLINE longs rounded_down(real x)
{
    return truncated(x) - (to_longs(to_real(truncated(x)) > x) & 1);
}

INLINE longs rounded_up(real x)
{
    return truncated(x) + (to_longs(to_real(truncated(x)) < x) & 1);
}

INLINE longs rounded_off(real x)
{
    const real fraction = x - to_real(truncated(x));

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
