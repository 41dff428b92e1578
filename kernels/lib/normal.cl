/* Standard normal draws from uniform ones, which must lie strictly between 0 and 1. */

/* The rational functions of Wichura's algorithm AS 241 (1988): numerator, then denominator, each from its
 * highest power. */
constant real1 quantile_centre[2][8] = {
    {2509.0809287301227, 33430.57558358813, 67265.7709270087, 45921.95393154987, 13731.69376550946,
     1971.5909503065513, 133.14166789178438, 3.3871328727963665},
    {5226.495278852854, 28729.085735721943, 39307.89580009271, 21213.794301586597, 5394.196021424751,
     687.1870074920579, 42.31333070160091, 1.0},
};
constant real1 quantile_tail[2][8] = {
    {0.0007745450142783414, 0.022723844989269184, 0.2417807251774506, 1.2704582524523684, 3.6478483247632045,
     5.769497221460691, 4.630337846156546, 1.4234371107496835},
    {1.0507500716444169e-09, 0.0005475938084995345, 0.015198666563616457, 0.14810397642748008,
     0.6897673349851, 1.6763848301838038, 2.053191626637759, 1.0},
};
constant real1 quantile_far_tail[2][8] = {
    {2.0103343992922881e-07, 2.7115555687434876e-05, 0.0012426609473880784, 0.026532189526576124,
     0.29656057182850487, 1.7848265399172913, 5.463784911164114, 6.657904643501103},
    {2.0442631033899397e-15, 1.421511758316446e-07, 1.8463183175100548e-05, 0.0007868691311456133,
     0.014875361290850615, 0.1369298809227358, 0.599832206555888, 1.0},
};

INLINE real degree_seven(constant real1 *terms, real x)
{
    real sum = terms[0];

#pragma unroll
    for (int i = 1; i < 8; i++)
        sum = sum * x + terms[i];
    return sum;
}

INLINE real tail_distance(real p)
{
    return sqrt(-log_of_normal(lesser(p, 1 - p)));
}

/* The second half of inverse_normal(), given r = tail_distance(p). Lanes share one division. */
INLINE real quantile_at(real p, real r)
{
    const real q = p - REAL(0.5);
    const real central = REAL(0.180625) - q * q;
    const mask in_tail = magnitude(q) > REAL(0.425);
    real above = q * degree_seven(quantile_centre[0], central);
    real below = degree_seven(quantile_centre[1], central);

    /* Of eight lanes one is usually in a tail, and a branch that is guessed wrong costs more than it saves.
     */
    if (LANES >= 8 || any_lane(in_tail)) {
        real tail_above = degree_seven(quantile_tail[0], r - REAL(1.6));
        real tail_below = degree_seven(quantile_tail[1], r - REAL(1.6));

        if (any_lane(r > 5)) {
            tail_above = choose(r > 5, degree_seven(quantile_far_tail[0], r - 5), tail_above);
            tail_below = choose(r > 5, degree_seven(quantile_far_tail[1], r - 5), tail_below);
        }
        above = choose(in_tail, choose(q < 0, -tail_above, tail_above), above);
        below = choose(in_tail, tail_below, below);
    }
    return above / below;
}

/* The inverse of the normal distribution function, to 1e-14 in double. */
INLINE real inverse_normal(real p)
{
    return quantile_at(p, tail_distance(p));
}
