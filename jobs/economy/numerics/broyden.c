#include "jobs/economy/numerics/broyden.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "jobs/economy/numerics/anderson.h"

enum {
    MAX_STEPS = 60,
    MAX_HALVINGS = 7
};

/* As shares of an unknown's reach. Over a shorter step than the last, slopes are mostly noise. */
static const double DIFFERENCE = 0.01;
static const double LEAST_UPDATE = 1e-6;

/* A step is evaluated this much more finely than the residuals that it is to remove. */
static const double RESOLUTION = 1e-4;

typedef struct Search {
    Broyden *at;
    const Equations *equations;
    double reach[MAX_EQUATIONS];
} Search;

static bool meets_tolerances(const Search *search)
{
    for (unsigned i = 0; i < search->equations->count; i++) {
        if (!(fabs(search->at->residuals[i]) <= search->equations->tolerances[i]))
            return false;
    }
    return true;
}

static double finest_resolution(const Equations *equations)
{
    double finest = INFINITY;

    for (unsigned i = 0; i < equations->count; i++)
        finest = fmin(finest, equations->tolerances[i] / 4);
    return finest;
}

static double next_resolution(const Search *search)
{
    return fmax(finest_resolution(search->equations),
                RESOLUTION * fmin(0.01, largest_of(search->at->residuals, search->equations->count)));
}

static bool find_slopes(Search *search, Error *err)
{
    const Equations *equations = search->equations;
    Broyden *at = search->at;

    for (unsigned k = 0; k < equations->count; k++) {
        Broyden beside = {.residuals = {NAN}};
        double step = DIFFERENCE * search->reach[k];

        /* At a bound, only one side can be tried. */
        for (int side = 0; side < 2 && isnan(largest_of(beside.residuals, equations->count)); side++) {
            step = -step;
            memcpy(beside.x, at->x, sizeof at->x);
            beside.x[k] += step;
            if (!equations->evaluate(equations->context, beside.x, next_resolution(search), beside.residuals,
                                     err))
                return false;
        }
        for (unsigned i = 0; i < equations->count; i++)
            at->slopes[i][k] = (beside.residuals[i] - at->residuals[i]) / step;
    }
    at->has_slopes = true;
    return true;
}

/* Newton's step from these residuals, in units of each unknown's reach. Gives its length, or NaN. */
static double newton_step(const Search *search, const double *residuals, double *step)
{
    const unsigned count = search->equations->count;
    double slopes[MAX_EQUATIONS][MAX_EQUATIONS];
    lapack_int pivots[MAX_EQUATIONS];

    for (unsigned i = 0; i < count; i++) {
        step[i] = -residuals[i];
        for (unsigned k = 0; k < count; k++)
            slopes[i][k] = search->at->slopes[i][k] * search->reach[k];
    }
    return LAPACKE_dgesv(LAPACK_ROW_MAJOR, (lapack_int)count, 1, slopes[0], MAX_EQUATIONS, pivots, step, 1) ==
                   0
               ? largest_of(step, count)
               : NAN;
}

static void move_to(Search *search, const Broyden *next)
{
    const unsigned count = search->equations->count;
    Broyden *at = search->at;
    double length = 0;

    for (unsigned k = 0; k < count; k++)
        length += pow((next->x[k] - at->x[k]) / search->reach[k], 2);
    for (unsigned i = 0; sqrt(length) > LEAST_UPDATE && i < count; i++) {
        double surprise = next->residuals[i] - at->residuals[i];

        for (unsigned k = 0; k < count; k++)
            surprise -= at->slopes[i][k] * (next->x[k] - at->x[k]);
        for (unsigned k = 0; k < count; k++)
            at->slopes[i][k] += surprise * (next->x[k] - at->x[k]) / (pow(search->reach[k], 2) * length);
    }
    memcpy(at->x, next->x, sizeof at->x);
    memcpy(at->residuals, next->residuals, sizeof at->residuals);
}

/* A step is taken if the one that would follow it is shorter. Unlike a norm of the residuals, that test does
 * not depend on their units. */
static bool try_step(Search *search, int halvings, bool *has_moved, Error *err)
{
    const Equations *equations = search->equations;
    double step[MAX_EQUATIONS];
    double following[MAX_EQUATIONS];
    const double length = newton_step(search, search->at->residuals, step);

    *has_moved = false;
    for (int halving = 0; halving <= halvings && isfinite(length) && !*has_moved; halving++) {
        Broyden next = *search->at;

        for (unsigned k = 0; k < equations->count; k++)
            next.x[k] += ldexp(fmin(1, 1 / length), -halving) * step[k] * search->reach[k];
        if (!equations->evaluate(equations->context, next.x, next_resolution(search), next.residuals, err))
            return false;
        *has_moved = newton_step(search, next.residuals, following) < length;
        if (*has_moved)
            move_to(search, &next);
    }
    return true;
}

/* `resolution` becomes that of the last evaluation if it was at x, and otherwise infinite. */
static bool advance(Search *search, double *resolution, bool *is_stuck, Error *err)
{
    const bool is_fresh = !search->at->has_slopes;
    bool has_moved;

    for (unsigned k = 0; k < search->equations->count; k++)
        search->reach[k] = search->equations->reach(search->equations->context, k, search->at->x[k]);
    *resolution = next_resolution(search);
    if ((is_fresh && !find_slopes(search, err)) ||
        !try_step(search, is_fresh ? MAX_HALVINGS : 0, &has_moved, err))
        return false;
    search->at->has_slopes = has_moved;
    *resolution = has_moved ? *resolution : INFINITY;
    *is_stuck = is_fresh && !has_moved;
    return true;
}

bool broyden_solve(Broyden *broyden, const Equations *equations, bool *is_solved, Error *err)
{
    Search search = {broyden, equations, {0}};
    const double finest = finest_resolution(equations);
    double resolution = fmax(finest, RESOLUTION * RESOLUTION * 100);
    bool is_stuck = false;

    if (!equations->evaluate(equations->context, broyden->x, resolution, broyden->residuals, err))
        return false;
    for (int step = 0;; step++) {
        const bool is_last = is_stuck || step == MAX_STEPS;

        /* Only residuals at the finest resolution end the solve. */
        if ((is_last || meets_tolerances(&search)) && resolution > finest &&
            !equations->evaluate(equations->context, broyden->x, finest, broyden->residuals, err))
            return false;
        *is_solved = meets_tolerances(&search);
        if (*is_solved || is_last)
            return true;
        if (!advance(&search, &resolution, &is_stuck, err))
            return false;
    }
}
