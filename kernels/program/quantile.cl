/* randn: the normal quantile of a uniform p.
 *
 * With w = -ln(4 p (1 - p)), the quantile over p - 1/2 is so smooth in w that one polynomial serves all but
 * 0.05% of draws. That spares the square root, the division and the second branch of inverse_normal(), which
 * takes a quarter longer over a path. The variable is that of Giles, "Approximating the erfinv function". */

#define HALF_REACH REAL(3.5)
#define QUANTILE_TERMS 23

/* In powers of w - HALF_REACH from the highest, as tools/fit-quantile prints them. The quantile is within
 * 2e-15. */
constant real1 quantile_terms[QUANTILE_TERMS] = {
    2.9820656574349153e-20,  -2.828457685908024e-19,  -1.68900691533241e-18,   3.236560029802265e-17,
    -7.675330141662427e-17,  -1.3591032915608318e-15, 1.2898686622619547e-14,  -1.6482851158291482e-14,
    -5.770749979264283e-13,  5.0942178965763476e-12,  -5.422329606166554e-12,  -2.435925605023399e-10,
    2.106443071161419e-09,   -1.9922789465066225e-09, -1.0429057598434429e-07, 9.098545308136635e-07,
    -1.0815013702753645e-06, -4.4684774759586253e-05, 0.00044848195278841834,  -0.001361275202402057,
    -0.018998733335304465,   0.6656941086406851,      4.929467425390604,
};

INLINE ReducedLog reduce_for_quantile(real p)
{
    return reduce_for_log(4 * p * (1 - p));
}

INLINE real quantile_variable(ReducedLog reduced)
{
    return -log_of_reduced(reduced) - HALF_REACH;
}

APART real far_quantile(real p)
{
    return inverse_normal(p);
}

/* Given its quantile_variable() x. Even and odd powers are two chains, which halves the wait. Unrolled, LLVM
 * would finish one register of lanes before it began the next. */
INLINE real near_quantile(real p, real x)
{
    const real square = x * x;
    real even = quantile_terms[0];
    real odd = quantile_terms[1];

    ROLLED_ON_CPU
    for (int i = 2; i < QUANTILE_TERMS - 1; i += 2) {
        even = even * square + quantile_terms[i];
        odd = odd * square + quantile_terms[i + 1];
    }

    return (p - REAL(0.5)) * (odd * x + (even * square + quantile_terms[QUANTILE_TERMS - 1]));
}

INLINE real mended_far(real p, real x, real near)
{
    return any_lane(x > HALF_REACH) ? choose(x > HALF_REACH, far_quantile(p), near) : near;
}

APART real normal_of(real p)
{
    const real x = quantile_variable(reduce_for_quantile(p));

    return mended_far(p, x, near_quantile(p, x));
}
