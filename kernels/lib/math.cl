/* Elementary functions of lanes, good to a few units in the last place.
 *
 * A GPU's own are fast. A CPU driver's are calls, so there these are inline polynomials: near-minimax fits
 * on the reduced range, in Horner's form. */

#if SINGLE
#define FRACTION_BITS 23
#define EXPONENT_BIAS 127
#define LEAST_NORMAL FLT_MIN
#define EXP_REACH REAL(105)
#define LN2_HIGH REAL(0.693359375)
#define LN2_LOW REAL(-2.1219444005469057e-4)
#else
#define FRACTION_BITS 52
#define EXPONENT_BIAS 1023
#define LEAST_NORMAL DBL_MIN
#define EXP_REACH REAL(750)
#define LN2_HIGH REAL(6.93147180369123816490e-01)
#define LN2_LOW REAL(1.90821492927058770002e-10)
#endif

/* Adding this rounds a number to an integer, and leaves that integer in the sum's low bits. */
#define ROUNDER ((real1)(3L << (FRACTION_BITS - 1)))
#define FRACTION_MASK (((mask1)1 << FRACTION_BITS) - 1)
#define LOG2_E REAL(1.4426950408889634)
#define SQRT_HALF REAL(0.7071067811865476)

INLINE real magnitude(real x)
{
    return greater(-x, x);
}

/* The first half of log_of_normal(), for a caller that takes several numbers through each half in turn. */
typedef struct ReducedLog {
    real doublings;
    real rest;
} ReducedLog;

#if ON_GPU

#define real_exp exp
#define real_log log

INLINE ReducedLog reduce_for_log(real x)
{
    return (ReducedLog){0, x};
}

INLINE real log_of_reduced(ReducedLog x)
{
    return log(x.rest);
}

INLINE void sincos_turns(real turns, real *sine, real *cosine)
{
    *sine = sinpi(2 * turns);
    *cosine = cospi(2 * turns);
}

#else

/* (e^r - 1 - r) / r^2, for |r| <= ln(2) / 2. */
INLINE real exp_remainder(real r)
{
#if SINGLE
    real sum = 0.0013926183587713494F * r + 0.008363179052722578F;
    sum = sum * r + 0.041666554617204574F;
    sum = sum * r + 0.16666576989698775F;
    return sum * r + 0.5F;
#else
    real sum = 2.510038549551032e-08 * r + 2.7620088445409746e-07;
    sum = sum * r + 2.7557268459997064e-06;
    sum = sum * r + 2.4801521295954376e-05;
    sum = sum * r + 0.00019841269863053618;
    sum = sum * r + 0.0013888888917213717;
    sum = sum * r + 0.008333333333330062;
    sum = sum * r + 0.04166666666662413;
    sum = sum * r + 0.16666666666666669;
    return sum * r + 0.5000000000000001;
#endif
}

INLINE real power_of_two(mask exponent)
{
    return bits_as_real((exponent + EXPONENT_BIAS) << FRACTION_BITS);
}

INLINE real real_exp(real x)
{
    const real near = bounded(x, -EXP_REACH, EXP_REACH);
    const real rounded = near * LOG2_E + ROUNDER;
    const real doublings = rounded - ROUNDER;
    const real r = (near - doublings * LN2_HIGH) - doublings * LN2_LOW;
    const real small = (exp_remainder(r) * r + 1) * r + 1;

    /* Scaling in two halves overflows and underflows as it should. */
    const mask exponent = real_as_bits(rounded) - real_as_bits((real)ROUNDER);
    return small * power_of_two(exponent >> 1) * power_of_two(exponent - (exponent >> 1));
}

/* (atanh(s) / s - 1) / z, for z = s^2 and |s| <= 3 - 2 sqrt(2). */
INLINE real atanh_remainder(real z)
{
#if SINGLE
    return (0.1479002652159422F * z + 0.19994389141081403F) * z + 0.33333342522578013F;
#else
    real sum = 0.07308292712444311 * z + 0.07665855309105386;
    sum = sum * z + 0.09091444727837474;
    sum = sum * z + 0.11111105565129939;
    sum = sum * z + 0.14285714313001635;
    sum = sum * z + 0.19999999999949722;
    return sum * z + 0.3333333333333335;
#endif
}

/* The exponent keeps its bias and is masked, since AVX2 has no shift of 64 bits that extends a sign. */
INLINE ReducedLog reduce_for_log(real x)
{
    const mask shifted = real_as_bits(x) + (real_as_bits((real)1) - real_as_bits((real)SQRT_HALF));
    const mask exponent = (shifted >> FRACTION_BITS) & (4 * EXPONENT_BIAS + 3);
    const real fraction = bits_as_real((shifted & FRACTION_MASK) + real_as_bits((real)SQRT_HALF));
    const real doublings = bits_as_real(exponent | real_as_bits((real)ROUNDER)) - (ROUNDER + EXPONENT_BIAS);

    return (ReducedLog){doublings, (fraction - 1) / (fraction + 1)};
}

INLINE real log_of_reduced(ReducedLog x)
{
    const real s = x.rest;
    const real twice = s + s;
    const real z = s * s;

    return x.doublings * LN2_HIGH + (twice + (twice * z * atanh_remainder(z) + x.doublings * LN2_LOW));
}

INLINE real real_log(real x)
{
    const mask tiny = x < LEAST_NORMAL;
    const real usual = log_of_reduced(reduce_for_log(choose(tiny, x * REAL(0x1p64), x))) -
                       choose(tiny, (real)REAL(44.3614195558365), (real)0);
    const real outside = choose(x == 0, (real)-INFINITY, choose(x > 0, x, (real)NAN));

    return choose((x > 0) & (x < INFINITY), usual, outside);
}

/* sin(2 pi r) / r, for z = r^2 and |r| <= 1/4. */
INLINE real sine_ratio(real z)
{
#if SINGLE
    real sum = 39.7598270853191F * z - 76.58117264427872F;
    sum = sum * z + 81.60247636892518F;
    sum = sum * z - 41.34168061334652F;
    return sum * z + 6.283185280154407F;
#else
    real sum = -0.6925067010720717 * z + 3.817365633469135;
    sum = sum * z - 15.09450614073429;
    sum = sum * z + 42.05868995395094;
    sum = sum * z - 76.70585968962867;
    sum = sum * z + 81.60524927557977;
    sum = sum * z - 41.341702240398284;
    return sum * z + 6.283185307179585;
#endif
}

/* (cos(2 pi r) - 1) / z, likewise. */
INLINE real cosine_remainder(real z)
{
#if SINGLE
    real sum = -25.21816227351394F * z + 60.179038290533356F;
    sum = sum * z - 85.45535748485729F;
    sum = sum * z + 64.939382634935F;
    return sum * z - 19.73920878794794F;
#else
    real sum = 0.2730491551892733 * z - 1.7134856385866277;
    sum = sum * z + 7.903488624557531;
    sum = sum * z - 26.4262553864964;
    sum = sum * z + 60.24464134967237;
    sum = sum * z - 85.45681720652034;
    sum = sum * z + 64.93939402266777;
    return sum * z - 19.739208802178716;
#endif
}

/* The sine and cosine of 2 pi turns, for |turns| below 2^20. Taking out half turns changes only their signs.
 * Quarter turns would save a term of each, and cost more than that to swap the two. */
INLINE void sincos_turns(real turns, real *sine, real *cosine)
{
    const real rounded = turns + ROUNDER / 2;
    const mask sign = real_as_bits(rounded) << (8 * sizeof(real1) - 1);
    const real r = turns - (rounded - ROUNDER / 2);
    const real z = r * r;

    *sine = bits_as_real(real_as_bits(r) ^ sign) * sine_ratio(z);
    *cosine = bits_as_real(real_as_bits(z * cosine_remainder(z) + 1) ^ sign);
}

#endif

/* ln x, for x positive, finite and not subnormal. */
INLINE real log_of_normal(real x)
{
    return log_of_reduced(reduce_for_log(x));
}

/* For a base that log_of_normal() takes. The error grows with |exponent ln base|. */
INLINE real real_pow(real base, real exponent)
{
    return real_exp(exponent * log_of_normal(base));
}
