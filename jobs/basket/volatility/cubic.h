/* Piecewise polynomials through traced values. */
#pragma once

#include <stdbool.h>

#include "jobs/basket/volatility/chain.h"

enum {
    CUBIC_POWERS = 4
};

/* The coefficients of the powers of the distance from the piece's left knot. */
typedef struct Cubic {
    Traced of_power[CUBIC_POWERS];
} Cubic;

/* Writes the pieces of the natural cubic spline, or of the broken line, through `count` values at ascending
 * knots. There are count - 1 pieces; a single value gives one, which is flat. */
void cubic_fit(Chain *chain, const double *knots, const Traced *values, size_t count, bool spline,
               Cubic *pieces);

double cubic_value(const Cubic *piece, double distance);
double cubic_slope(const Cubic *piece, double distance);

/* The piece that `place` lies in: the first or last when it is outside the knots. */
size_t cubic_piece_at(const double *knots, size_t count, double place);
