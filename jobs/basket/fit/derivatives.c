/* A step's equation holds a coefficient only in the flow at each strike, which is its inertia times the
 * change in its price. Tangents go forward several coefficients at a time, which hides the waits of the
 * tridiagonal solve. Second derivatives need only those tangents and one adjoint. */
#include "jobs/basket/fit/derivatives.h"

#include <string.h>

#include "jobs/basket/fit/pair.h"

enum {
    PAIRS = 4,
    WIDTH = 2 * PAIRS
};

#define FOR_EACH_PAIR(p) _Pragma("GCC unroll 4") for (uint p = 0; (p) < PAIRS; (p)++)

typedef union Tangents {
    Pair pairs[PAIRS];
    double of[WIDTH];
} Tangents;

/* The adjoints of the flows, as [step][strike], which the caller frees. */
static double *flow_adjoints(const Pricer *pricer, const double *price_adjoints)
{
    const size_t n = pricer->strikes.count;
    double *by_flow = g_new0(double, pricer->step_count *n);
    double adjoints[MOST_STRIKES] = {0};

    for (uint s = pricer->step_count; s-- > 0;) {
        for (uint quote = pricer->steps[s].first_quote; quote < pricer->steps[s].end_quote; quote++) {
            const Stencil *stencil = &pricer->stencils[quote];

            for (uint j = 0; j < STENCIL; j++)
                adjoints[stencil->first + j] += price_adjoints[quote] * stencil->weights[j];
        }
        dupire_step_back(&pricer->strikes, &pricer->rows[s * n], adjoints, &by_flow[s * n]);
    }
    return by_flow;
}

/* The tangents of WIDTH neighbouring coefficients, on their way through the steps. */
typedef struct Sweep {
    const Pricer *pricer;
    uint first;
    uint count;
    bool is_moving;                      /* some of them are in the present slice's volatility */
    Tangents volatilities[MOST_STRIKES]; /* of their logarithms */
    Tangents *before;                    /* of the prices, at the two ends of the step */
    Tangents *after;
    Tangents prices[2][MOST_STRIKES];
    Tangents bends[MOST_STRIKES]; /* what the slice's steps add to the Hessian, by strike */
} Sweep;

static void enter_slice(Sweep *sweep, uint slice)
{
    const size_t n = sweep->pricer->strikes.count;

    sweep->is_moving = sweep->pricer->spline.slices[slice].first_node < sweep->first + sweep->count;
    memset(sweep->volatilities, 0, n * sizeof(Tangents));
    memset(sweep->bends, 0, n * sizeof(Tangents));
    for (size_t i = 0; sweep->is_moving && i < n; i++) {
        const SplineTerms *terms = &sweep->pricer->terms[slice * n + i];

        for (uint t = 0; t < SPLINE_TERMS; t++) {
            if (terms->places[t] - sweep->first < sweep->count)
                sweep->volatilities[i].of[terms->places[t] - sweep->first] += terms->weights[t];
        }
    }
}

static double change_at(const Pricer *pricer, uint step, uint node)
{
    const double *price = &pricer->prices[step * pricer->strikes.count + node];

    return price[pricer->strikes.count] - price[0];
}

/* Writes what a rise in the volatility adds to a step's right side, over the pivot. */
static void write_sources(Sweep *sweep, uint step)
{
    const Strikes *strikes = &sweep->pricer->strikes;
    const DupireRow *rows = &sweep->pricer->rows[step * strikes->count];
    const Tangents *moved = sweep->volatilities;
    double flows[MOST_STRIKES] = {0};

    for (uint i = 0; i < strikes->count; i++)
        flows[i] = 2 * rows[i].inertia * change_at(sweep->pricer, step, i);
    for (uint i = 1; i + 1 < strikes->count; i++) {
        const Band m = strikes->weights[i];
        const Band by = {rows[i].pivot * m.below * flows[i - 1], rows[i].pivot * m.on * flows[i],
                         rows[i].pivot * m.above * flows[i + 1]};

        FOR_EACH_PAIR (p)
            sweep->after[i].pairs[p] = by.below * moved[i - 1].pairs[p] + by.on * moved[i].pairs[p] +
                                       by.above * moved[i + 1].pairs[p];
    }
}

/* As dupire_step_error(). */
static void step_tangents(Sweep *sweep, uint step)
{
    const size_t n = sweep->pricer->strikes.count;
    const DupireRow *rows = &sweep->pricer->rows[step * n];
    Tangents *before = sweep->after;
    Tangents *after = sweep->before;
    Pair last[PAIRS] = {0};

    sweep->before = before;
    sweep->after = after;
    if (sweep->is_moving)
        write_sources(sweep, step);
    else
        memset(after, 0, n * sizeof *after);

    for (size_t i = 1; i + 1 < n; i++) {
        const DupireRow row = rows[i];

        FOR_EACH_PAIR (p) {
            const Pair known = row.right.below * before[i - 1].pairs[p] + row.right.on * before[i].pairs[p] +
                               row.right.above * before[i + 1].pairs[p] + after[i].pairs[p];
            after[i].pairs[p] = last[p] = known - row.from_below * last[p];
        }
    }
    for (size_t i = n - 3; i > 0; i--) {
        const double from_above = rows[i].from_above;

        FOR_EACH_PAIR (p)
            after[i].pairs[p] = last[p] = after[i].pairs[p] - from_above * last[p];
    }
}

/* With E and D the tangents of a log volatility and of a change, a flow's second derivative by coefficients a
 * and b is 2 inertia (E_a (change E_b - D_b) + the same with a and b swapped). */
static void add_bends(Sweep *sweep, uint step, const double *by_flow)
{
    const size_t n = sweep->pricer->strikes.count;

    for (uint i = 1; i + 1 < n; i++) {
        const double factor = 2 * by_flow[step * n + i] * sweep->pricer->rows[step * n + i].inertia;
        const double change = change_at(sweep->pricer, step, i);

        FOR_EACH_PAIR (p)
            sweep->bends[i].pairs[p] += factor * (change * sweep->volatilities[i].pairs[p] -
                                                  (sweep->after[i].pairs[p] - sweep->before[i].pairs[p]));
    }
}

static void leave_slice(const Sweep *sweep, uint slice, double *hessian)
{
    const size_t n = sweep->pricer->strikes.count;
    const uint size = spline_coefficient_count(sweep->pricer->spline);

    for (size_t i = 1; i + 1 < n; i++) {
        const SplineTerms *terms = &sweep->pricer->terms[slice * n + i];

        for (uint t = 0; t < SPLINE_TERMS; t++) {
            for (uint b = 0; b < sweep->count; b++) {
                const double added = terms->weights[t] * sweep->bends[i].of[b];

                hessian[terms->places[t] * size + sweep->first + b] += added;
                hessian[(sweep->first + b) * size + terms->places[t]] += added;
            }
        }
    }
}

static void read_tangents(const Sweep *sweep, uint quote, const double weights[STENCIL], double *derivatives)
{
    const Tangents *around = &sweep->after[sweep->pricer->stencils[quote].first];
    double *row = &derivatives[(size_t)quote * spline_coefficient_count(sweep->pricer->spline)];
    Tangents sum = {0};

    for (uint j = 0; j < STENCIL; j++) {
        FOR_EACH_PAIR (p)
            sum.pairs[p] += weights[j] * around[j].pairs[p];
    }
    for (uint b = 0; b < sweep->count; b++)
        row[sweep->first + b] = sum.of[b];
}

static void sweep_steps(Sweep *sweep, const PriceDerivatives *wanted, const double *by_flow)
{
    const Pricer *pricer = sweep->pricer;

    memset(sweep->prices, 0, sizeof sweep->prices);
    sweep->before = sweep->prices[0];
    sweep->after = sweep->prices[1];
    for (uint s = 0; s < pricer->step_count; s++) {
        const TimeStep *step = &pricer->steps[s];

        if (pricer->spline.slices[step->slice].coefficients <= sweep->first)
            continue;
        if (s == 0 || step[-1].slice != step->slice)
            enter_slice(sweep, step->slice);
        step_tangents(sweep, s);
        if (by_flow)
            add_bends(sweep, s, by_flow);
        if (by_flow && (s + 1 == pricer->step_count || step[1].slice != step->slice))
            leave_slice(sweep, step->slice, wanted->hessian);

        for (uint quote = step->first_quote; quote < step->end_quote; quote++) {
            read_tangents(sweep, quote, pricer->stencils[quote].weights, wanted->of_prices);
            if (wanted->of_slopes)
                read_tangents(sweep, quote, pricer->stencils[quote].slopes, wanted->of_slopes);
        }
    }
}

void pricer_differentiate(const Pricer *pricer, const PriceDerivatives *wanted)
{
    const uint size = spline_coefficient_count(pricer->spline);
    g_autofree double *by_flow = wanted->adjoints ? flow_adjoints(pricer, wanted->adjoints) : NULL;
    g_autofree Sweep *sweep = g_new0(Sweep, 1);

    sweep->pricer = pricer;
    for (sweep->first = 0; sweep->first < size; sweep->first += WIDTH) {
        sweep->count = MIN(WIDTH, size - sweep->first);
        sweep_steps(sweep, wanted, by_flow);
    }
}
