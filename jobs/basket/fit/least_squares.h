/* The coefficients that best fit an asset's quotes, and how they respond when the quotes move.
 *
 * The cost is the weighted sum of the squared misses in implied volatility, plus a penalty times the spline's
 * roughness. A miss past half a point costs only in proportion to its size, as in Huber's loss, so that one
 * bad quote stands out instead of bending the fit. */
#pragma once

#include "jobs/basket/fit/spline.h"

typedef struct LeastSquares LeastSquares;

/* The slices and quotes must outlive it. The quotes' weights may change between solutions. */
LeastSquares *least_squares_new(Spline spline, const Quote *quotes, uint count);
void least_squares_free(LeastSquares *problem);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LeastSquares, least_squares_free)

/* Moves the coefficients near the least cost, by Gauss and Newton's method. Gives -2 ln(likelihood) of the
 * penalty, up to a constant, taking the misses as noise of unknown size and the roughness as a prior. */
double least_squares_approach(LeastSquares *problem, double penalty, double *coefficients);

/* Moves them from near it to the least cost itself, by Newton's method. */
void least_squares_solve(LeastSquares *problem, double penalty, double *coefficients);

/* Prices the quotes at some coefficients, as the two above do at those that they find. */
void least_squares_price(LeastSquares *problem, const double *coefficients);

/* A quote's implied volatility when it was last priced. */
double least_squares_fitted(const LeastSquares *problem, uint quote);

/* After least_squares_solve(), the solution's derivative by the implicit function theorem. The first takes
 * changes in the quotes' volatilities and moneyness, of which either may be NULL, to the change in the
 * coefficients. The second is its transpose. */
void least_squares_push(const LeastSquares *problem, const double *volatilities, const double *moneyness,
                        double *coefficients);
void least_squares_pull(const LeastSquares *problem, const double *coefficients, double *volatilities,
                        double *moneyness);

/* After least_squares_solve(), each fitted volatility's derivative when all the quotes rise together. */
void least_squares_response(const LeastSquares *problem, double *responses);
