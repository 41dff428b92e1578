#include "jobs/basket/fit/least_squares.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "jobs/basket/fit/black.h"
#include "jobs/basket/fit/derivatives.h"
#include "jobs/basket/fit/pair.h"

enum {
    MOST_ITERATIONS = 40,
    MOST_HALVINGS = 20,
    ROWS_AT_ONCE = 4
};

#define HUBER_MISS 0.005

/* Steps in the logarithm of a volatility. A safe one is taken unchecked, since rounding hides what it gains,
 * and Newton's method leaves the square of the last. */
#define LONGEST_STEP 1.5
#define SAFE_STEP 1e-4
#define LAST_STEP 1e-7

/* A solution is near once a step would take less than this share off the cost. */
#define NEAR_ENOUGH 0.05

/* A miss that costs nothing worth a further step. */
#define NEGLIGIBLE_MISS 1e-5

/* One quote at the present coefficients. Derivatives are of its cost, by its price. */
typedef struct Miss {
    double deviation; /* implied by its price; 0 if that is out of reach */
    double pull;      /* the first derivative */
    double bound;     /* the curvature of a parabola that touches the loss from above */
    double curvature; /* the second derivative */
    double by_quote;  /* the pull's derivative by the quoted volatility */
    double by_k;      /* and by the moneyness */
} Miss;

struct LeastSquares {
    const Quote *quotes;
    uint count;
    uint size;
    Pricer *pricer;
    double penalty;
    double cost;
    Miss *misses;
    double *roughness;
    double *of_prices; /* [quote][coefficient] */
    double *of_slopes;
    double *factor; /* the Hessian, and then its Cholesky factor; each row counts from the diagonal on */
    double *gradient;
};

LeastSquares *least_squares_new(Spline spline, const Quote *quotes, uint count)
{
    const size_t size = spline_coefficient_count(spline);
    const LeastSquares problem = {
        .quotes = quotes,
        .count = count,
        .size = (uint)size,
        .pricer = pricer_new(spline, quotes, count),
        .misses = g_new(Miss, count),
        .roughness = spline_roughness(spline),
        .of_prices = g_new0(double, count *size),
        .of_slopes = g_new0(double, count *size),
        .factor = g_new(double, size *size),
        .gradient = g_new(double, size),
    };

    return g_memdup2(&problem, sizeof problem);
}

void least_squares_free(LeastSquares *problem)
{
    if (!problem)
        return;
    pricer_free(problem->pricer);
    g_free(problem->misses);
    g_free(problem->roughness);
    g_free(problem->of_prices);
    g_free(problem->of_slopes);
    g_free(problem->factor);
    g_free(problem->gradient);
    g_free(problem);
}

static double dot(const double *a, const double *b, uint count)
{
    Pair sums = {0, count % 2 ? a[count - 1] * b[count - 1] : 0};

    for (uint i = 0; i + 1 < count; i += 2)
        sums += *(const Pair *)&a[i] * *(const Pair *)&b[i];
    return sums[0] + sums[1];
}

static void add_multiple(double *to, double factor, const double *added, uint count)
{
    for (uint i = 0; i < count; i++)
        to[i] += factor * added[i];
}

static const double *row_of(const LeastSquares *problem, const double *matrix, uint row)
{
    return matrix + (size_t)row * problem->size;
}

/* The loss is HUBER_MISS^2 (stretch - 1). */
static double stretch_of(double miss)
{
    return hypot(1, miss / HUBER_MISS);
}

/* Sets a quote's Miss and gives its cost. A price out of reach costs what one at the edge of reach does. */
static double weigh_quote(LeastSquares *problem, uint number)
{
    const Quote *quote = &problem->quotes[number];
    const double k = quote->k;
    const double s = black_deviation(k, pricer_price(problem->pricer, number));
    const double root = sqrt(quote->time);
    const double miss = (s > 0 ? s : fabs(k) / BLACK_REACH) / root - quote->volatility - quote->repair;
    const double stretch = stretch_of(miss);
    Miss *found = &problem->misses[number];

    *found = (Miss){.deviation = s};
    if (s > 0) {
        const double vega = black_vega(k, s);
        const double by_price = 1 / (vega * root);
        const double volga = k * k / (s * s * s) - s / 4; /* over the vega */
        const double skew = (pricer_slope(problem->pricer, number) - black_slope(k, s)) / vega;

        found->pull = quote->weight * miss / stretch * by_price;
        found->bound = quote->weight / stretch * by_price * by_price;
        found->by_quote = -quote->weight / (stretch * stretch * stretch) * by_price;
        found->curvature = -found->by_quote * by_price - found->pull * volga / vega;
        found->by_k = -found->by_quote * skew / root + found->pull * (k / (s * s) - volga * skew);
    }
    return quote->weight * miss * miss / (stretch + 1);
}

/* Sets the cost too, and the penalty's part of the gradient. */
void least_squares_price(LeastSquares *problem, const double *coefficients)
{
    pricer_solve(problem->pricer, coefficients);
    for (uint i = 0; i < problem->size; i++)
        problem->gradient[i] =
            problem->penalty * dot(row_of(problem, problem->roughness, i), coefficients, problem->size);
    problem->cost = dot(problem->gradient, coefficients, problem->size) / 2;
    for (uint quote = 0; quote < problem->count; quote++)
        problem->cost += weigh_quote(problem, quote);
}

/* Adds the outer products of some quotes' derivatives. Taking several at once spares the trips to memory. */
static void add_products(LeastSquares *problem, uint first, bool exact)
{
    const uint reach = pricer_reach(problem->pricer, MIN(first + ROWS_AT_ONCE, problem->count) - 1);
    const double *rows[ROWS_AT_ONCE];
    double weights[ROWS_AT_ONCE] = {0};

    for (uint r = 0; r < ROWS_AT_ONCE; r++) {
        rows[r] = row_of(problem, problem->of_prices, MIN(first + r, problem->count - 1));
        if (first + r < problem->count)
            weights[r] = exact ? problem->misses[first + r].curvature : problem->misses[first + r].bound;
    }
    for (uint i = 0; i < reach; i++) {
        const double a = weights[0] * rows[0][i];
        const double b = weights[1] * rows[1][i];
        const double c = weights[2] * rows[2][i];
        const double d = weights[3] * rows[3][i];
        double *sums = &problem->factor[(size_t)i * problem->size];
        uint j = i;

        for (; j + 1 < reach; j += 2)
            *(Pair *)&sums[j] += (a * *(const Pair *)&rows[0][j] + b * *(const Pair *)&rows[1][j]) +
                                 (c * *(const Pair *)&rows[2][j] + d * *(const Pair *)&rows[3][j]);
        if (j < reach)
            sums[j] += (a * rows[0][j] + b * rows[1][j]) + (c * rows[2][j] + d * rows[3][j]);
    }
}

/* Factors the Hessian, or Gauss and Newton's stand-in for it. False if it is not positive definite. */
static bool factor_hessian(LeastSquares *problem, bool exact)
{
    const size_t entries = (size_t)problem->size * problem->size;
    g_autofree double *pulls = g_new(double, problem->count);

    for (size_t i = 0; i < entries; i++)
        problem->factor[i] = problem->penalty * problem->roughness[i];
    for (uint quote = 0; quote < problem->count; quote++)
        pulls[quote] = problem->misses[quote].pull;
    pricer_differentiate(problem->pricer,
                         &(PriceDerivatives){problem->of_prices, exact ? problem->of_slopes : NULL,
                                             exact ? pulls : NULL, problem->factor});
    for (uint first = 0; first < problem->count; first += ROWS_AT_ONCE)
        add_products(problem, first, exact);

    const int size = (int)problem->size;
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', size, problem->factor, size) == 0;
}

/* Multiplies by minus the inverse of the Hessian. */
static void descend(const LeastSquares *problem, double *vector)
{
    const int size = (int)problem->size;

    for (int i = 0; i < size; i++)
        vector[i] = -vector[i];
    LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', size, 1, problem->factor, size, vector, size);
}

/* Finds the step from the coefficients last priced, and gives what it promises to take off the cost. */
static double find_step(const LeastSquares *problem, double *step)
{
    g_autofree double *gradient = g_memdup2(problem->gradient, problem->size * sizeof *step);

    for (uint quote = 0; quote < problem->count; quote++)
        add_multiple(gradient, problem->misses[quote].pull, row_of(problem, problem->of_prices, quote),
                     pricer_reach(problem->pricer, quote));
    memcpy(step, gradient, problem->size * sizeof *step);
    descend(problem, step);
    return -dot(gradient, step, problem->size) / 2;
}

static double longest_of(const double *step, uint count)
{
    double longest = 0;

    for (uint i = 0; i < count; i++)
        longest = fmax(longest, fabs(step[i]));
    return longest;
}

/* Takes as much of the step as lowers the cost. False if none of it does. */
static bool take_step(LeastSquares *problem, const double *step, double *coefficients)
{
    const double cost = problem->cost;
    g_autofree double *tried = g_new(double, problem->size);
    double share = fmin(1, LONGEST_STEP / longest_of(step, problem->size));

    for (int halving = 0; halving < MOST_HALVINGS; halving++, share /= 2) {
        memcpy(tried, coefficients, problem->size * sizeof *tried);
        add_multiple(tried, share, step, problem->size);
        least_squares_price(problem, tried);
        if (problem->cost < cost) {
            memcpy(coefficients, tried, problem->size * sizeof *tried);
            return true;
        }
    }
    least_squares_price(problem, coefficients);
    return false;
}

/* The roughness is blind to one direction, which is the level of the whole surface. */
static double deviance(const LeastSquares *problem)
{
    double sum = -(problem->size - 1.0) * log(problem->penalty);
    double quotes = 0;

    for (uint i = 0; i < problem->size; i++)
        sum += 2 * log(row_of(problem, problem->factor, i)[i]);
    for (uint quote = 0; quote < problem->count; quote++)
        quotes += fmin(problem->quotes[quote].weight, 1);
    return sum + (quotes - 1) * log(problem->cost + NEGLIGIBLE_MISS * NEGLIGIBLE_MISS);
}

double least_squares_approach(LeastSquares *problem, double penalty, double *coefficients)
{
    g_autofree double *step = g_new(double, problem->size);

    problem->penalty = penalty;
    least_squares_price(problem, coefficients);
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        if (!factor_hessian(problem, false))
            return INFINITY;

        const double promised = find_step(problem, step);
        const bool is_near = promised < NEAR_ENOUGH * problem->cost + NEGLIGIBLE_MISS * NEGLIGIBLE_MISS;
        if (!take_step(problem, step, coefficients) || is_near)
            break;
    }
    return deviance(problem);
}

void least_squares_solve(LeastSquares *problem, double penalty, double *coefficients)
{
    g_autofree double *step = g_new(double, problem->size);
    double longest = INFINITY;

    problem->penalty = penalty;
    least_squares_price(problem, coefficients);
    for (int iteration = 0; iteration < MOST_ITERATIONS && longest > LAST_STEP; iteration++) {
        if (!factor_hessian(problem, true) && !factor_hessian(problem, false))
            return;
        find_step(problem, step);
        longest = longest_of(step, problem->size);
        if (longest <= SAFE_STEP) {
            add_multiple(coefficients, 1, step, problem->size);
            least_squares_price(problem, coefficients);
        } else if (!take_step(problem, step, coefficients)) {
            return;
        }
    }
}

double least_squares_fitted(const LeastSquares *problem, uint quote)
{
    const double deviation = problem->misses[quote].deviation;
    const bool is_sharp = deviation * (BLACK_REACH - 1) > fabs(problem->quotes[quote].k);

    return (is_sharp ? deviation : pricer_far_deviation(problem->pricer, quote)) /
           sqrt(problem->quotes[quote].time);
}

void least_squares_push(const LeastSquares *problem, const double *volatilities, const double *moneyness,
                        double *coefficients)
{
    memset(coefficients, 0, problem->size * sizeof *coefficients);
    for (uint quote = 0; quote < problem->count; quote++) {
        const Miss *miss = &problem->misses[quote];
        const uint reach = pricer_reach(problem->pricer, quote);
        const double rise = volatilities ? volatilities[quote] : 0;
        const double shift = moneyness ? moneyness[quote] : 0;

        add_multiple(coefficients, miss->by_quote * rise + miss->by_k * shift,
                     row_of(problem, problem->of_prices, quote), reach);
        add_multiple(coefficients, miss->pull * shift, row_of(problem, problem->of_slopes, quote), reach);
    }
    descend(problem, coefficients);
}

void least_squares_response(const LeastSquares *problem, double *responses)
{
    g_autofree double *coefficients = g_new(double, problem->size);

    for (uint quote = 0; quote < problem->count; quote++)
        responses[quote] = 1;
    least_squares_push(problem, responses, NULL, coefficients);
    for (uint quote = 0; quote < problem->count; quote++) {
        const Quote *own = &problem->quotes[quote];
        const double deviation = problem->misses[quote].deviation;
        const double rise = dot(coefficients, row_of(problem, problem->of_prices, quote),
                                pricer_reach(problem->pricer, quote));

        responses[quote] = deviation > 0 ? rise / (black_vega(own->k, deviation) * sqrt(own->time)) : 1;
    }
}

void least_squares_pull(const LeastSquares *problem, const double *coefficients, double *volatilities,
                        double *moneyness)
{
    g_autofree double *solved = g_memdup2(coefficients, problem->size * sizeof *solved);

    descend(problem, solved);
    for (uint quote = 0; quote < problem->count; quote++) {
        const Miss *miss = &problem->misses[quote];
        const uint reach = pricer_reach(problem->pricer, quote);
        const double by_price = dot(solved, row_of(problem, problem->of_prices, quote), reach);

        volatilities[quote] = miss->by_quote * by_price;
        moneyness[quote] = miss->by_k * by_price +
                           miss->pull * dot(solved, row_of(problem, problem->of_slopes, quote), reach);
    }
}
