#include "jobs/basket/fit/pricer.h"

#include <math.h>
#include <string.h>

#include "jobs/basket/fit/black.h"

/* Tangents go forward several coefficients at a time, which fills the processor's vectors and hides the waits
 * of the tridiagonal solve. */
enum {
    WIDTH = 8
};

typedef double Tangents __attribute__((vector_size(WIDTH * sizeof(double)), aligned(sizeof(double))));

typedef struct TimeStep {
    double length;
    uint slice;
    uint first_quote; /* of those that expire at its end */
    uint end_quote;
} TimeStep;

struct Pricer {
    Spline spline;
    const Quote *quotes;
    Strikes strikes;
    TimeStep *steps;
    uint step_count;
    uint *quote_steps;
    Stencil *stencils;  /* [quote] */
    SplineTerms *terms; /* [slice][strike] */
    double *variances;  /* [slice][strike] */
    DupireRow *rows;    /* [step][strike] */
    double *prices;     /* [step + 1][strike] */
};

static double variance_at(Spline spline, double time)
{
    const uint number = MIN(spline_slice_at(spline, time), spline.count - 1);
    const Slice before = number > 0 ? spline.slices[number - 1] : (Slice){0};
    const Slice *slice = &spline.slices[number];

    return before.variance +
           (slice->variance - before.variance) * (time - before.end) / (slice->end - before.end);
}

static void lay_steps(Pricer *pricer, uint count)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(TimeStep));
    double now = 0;

    for (uint first = 0, end = 0; first < count; first = end) {
        const double from = now;
        const double expiry = pricer->quotes[first].time;
        const uint cuts =
            dupire_step_count(variance_at(pricer->spline, from), variance_at(pricer->spline, expiry));

        for (; end < count && pricer->quotes[end].time == expiry; end++)
            pricer->quote_steps[end] = steps->len + cuts - 1;
        for (uint cut = 0; cut < cuts; cut++) {
            const double next = dupire_step_end(from, expiry, cut, cuts);
            const TimeStep step = {next - now, spline_slice_at(pricer->spline, from), first,
                                   cut + 1 == cuts ? end : first};

            g_array_append_val(steps, step);
            now = next;
        }
    }
    pricer->step_count = steps->len;
    pricer->steps = (TimeStep *)g_array_free(steps, FALSE);
}

Pricer *pricer_new(Spline spline, const Quote *quotes, uint count)
{
    Pricer *pricer = g_new0(Pricer, 1);

    pricer->spline = spline;
    pricer->quotes = quotes;
    pricer->quote_steps = g_new(uint, count);
    strikes_lay(&pricer->strikes, sqrt(variance_at(spline, quotes[0].time) / 2),
                sqrt(spline.slices[spline.count - 1].variance));
    lay_steps(pricer, count);

    const size_t n = pricer->strikes.count;
    pricer->stencils = g_new(Stencil, count);
    pricer->terms = g_new(SplineTerms, spline.count * n);
    pricer->variances = g_new(double, spline.count *n);
    pricer->rows = g_new(DupireRow, pricer->step_count * n);
    pricer->prices = g_new0(double, (pricer->step_count + 1) * n);
    for (uint quote = 0; quote < count; quote++)
        pricer->stencils[quote] = strikes_stencil(&pricer->strikes, quotes[quote].k);
    for (size_t i = 0; i < spline.count * n; i++)
        pricer->terms[i] = spline_terms(&spline.slices[i / n], pricer->strikes.k[i % n]);
    return pricer;
}

void pricer_free(Pricer *pricer)
{
    if (!pricer)
        return;
    g_free(pricer->steps);
    g_free(pricer->quote_steps);
    g_free(pricer->stencils);
    g_free(pricer->terms);
    g_free(pricer->variances);
    g_free(pricer->rows);
    g_free(pricer->prices);
    g_free(pricer);
}

void pricer_solve(Pricer *pricer, const double *coefficients)
{
    const Strikes *strikes = &pricer->strikes;
    const size_t n = strikes->count;

    for (size_t i = 0; i < pricer->spline.count * n; i++)
        pricer->variances[i] = exp(2 * spline_sum(&pricer->terms[i], coefficients));
    for (uint s = 0; s < pricer->step_count; s++) {
        const TimeStep *step = &pricer->steps[s];

        dupire_factor(strikes, &pricer->variances[step->slice * n], step->length, &pricer->rows[s * n]);
        dupire_step(strikes, &pricer->rows[s * n], &pricer->prices[s * n], &pricer->prices[(s + 1) * n]);
    }
}

static const double *prices_at_expiry(const Pricer *pricer, uint quote)
{
    return &pricer->prices[(pricer->quote_steps[quote] + 1) * pricer->strikes.count];
}

double pricer_price(const Pricer *pricer, uint quote)
{
    const Stencil *stencil = &pricer->stencils[quote];

    return stencil_sum(stencil, stencil->weights, prices_at_expiry(pricer, quote)) + stencil->intrinsic;
}

double pricer_slope(const Pricer *pricer, uint quote)
{
    const Stencil *stencil = &pricer->stencils[quote];

    return stencil_sum(stencil, stencil->slopes, prices_at_expiry(pricer, quote)) + stencil->intrinsic_slope;
}

uint pricer_reach(const Pricer *pricer, uint quote)
{
    return pricer->spline.slices[pricer->steps[pricer->quote_steps[quote]].slice].coefficients;
}

/* At one strike, up to a quote's expiry. */
static double local_deviation(const Pricer *pricer, uint quote, uint node)
{
    double variance = 0;

    for (const TimeStep *step = pricer->steps; step <= &pricer->steps[pricer->quote_steps[quote]]; step++)
        variance += step->length * pricer->variances[step->slice * pricer->strikes.count + node];
    return sqrt(variance);
}

double pricer_far_deviation(const Pricer *pricer, uint quote)
{
    const Strikes *strikes = &pricer->strikes;
    const double *prices = prices_at_expiry(pricer, quote);
    const double k = fabs(pricer->quotes[quote].k);
    const int outward = pricer->quotes[quote].k < 0 ? -1 : 1;
    double reached = 0;
    double distance = 0;
    uint node = strikes->forward;

    for (; node > 1 && node + 2 < strikes->count && fabs(strikes->k[node + outward]) < k; node += outward) {
        const double next = fabs(strikes->k[node + outward]);
        const double implied =
            distance < BLACK_REACH - 1.5 ? black_deviation(next, prices[node + outward]) : 0;

        distance =
            implied > 0 ? next / implied : distance + (next - reached) / local_deviation(pricer, quote, node);
        reached = next;
    }
    distance += (k - reached) / local_deviation(pricer, quote, node);
    return distance > 0 ? k / distance : local_deviation(pricer, quote, node);
}

/* Derivatives. A step's equation holds a coefficient only in the flow, inertia x change, at each strike. */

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
    Tangents before[MOST_STRIKES];
    Tangents after[MOST_STRIKES];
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
                sweep->volatilities[i][terms->places[t] - sweep->first] += terms->weights[t];
        }
    }
}

static double change_at(const Pricer *pricer, uint step, uint node)
{
    const double *price = &pricer->prices[step * pricer->strikes.count + node];

    return price[pricer->strikes.count] - price[0];
}

/* As dupire_step_error(), for the change that a rise in the volatility makes. */
static void step_tangents(Sweep *sweep, uint step)
{
    const Strikes *strikes = &sweep->pricer->strikes;
    const DupireRow *rows = &sweep->pricer->rows[step * strikes->count];
    const Tangents *before = sweep->before;
    Tangents *after = sweep->after;
    Tangents flows[MOST_STRIKES];

    memcpy(sweep->before, after, strikes->count * sizeof *after);
    for (uint i = 0; sweep->is_moving && i < strikes->count; i++)
        flows[i] = 2 * rows[i].inertia * change_at(sweep->pricer, step, i) * sweep->volatilities[i];

    for (uint i = 1; i + 1 < strikes->count; i++) {
        const Band right = rows[i].right;
        const Band m = strikes->weights[i];
        Tangents known = right.below * before[i - 1] + right.on * before[i] + right.above * before[i + 1];

        if (sweep->is_moving)
            known += rows[i].pivot * (m.below * flows[i - 1] + m.on * flows[i] + m.above * flows[i + 1]);
        after[i] = known - rows[i].from_below * after[i - 1];
    }
    for (uint i = strikes->count - 2; i > 0; i--)
        after[i] -= rows[i].from_above * after[i + 1];
}

/* With E and D the tangents of a log volatility and of a change, a flow's second derivative by coefficients a
 * and b is 2 inertia (E_a (change E_b - D_b) + the same with a and b swapped). */
static void add_bends(Sweep *sweep, uint step, const double *by_flow)
{
    const size_t n = sweep->pricer->strikes.count;

    for (uint i = 1; i + 1 < n; i++) {
        const double factor = 2 * by_flow[step * n + i] * sweep->pricer->rows[step * n + i].inertia;

        sweep->bends[i] += factor * (change_at(sweep->pricer, step, i) * sweep->volatilities[i] -
                                     (sweep->after[i] - sweep->before[i]));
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
                const double added = terms->weights[t] * sweep->bends[i][b];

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

    for (uint j = 0; j < STENCIL; j++)
        sum += weights[j] * around[j];
    for (uint b = 0; b < sweep->count; b++)
        row[sweep->first + b] = sum[b];
}

static void sweep_steps(Sweep *sweep, const PriceDerivatives *wanted, const double *by_flow)
{
    const Pricer *pricer = sweep->pricer;

    memset(sweep->after, 0, sizeof sweep->after);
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
    g_autofree Sweep *sweep = g_new(Sweep, 1);

    sweep->pricer = pricer;
    for (sweep->first = 0; sweep->first < size; sweep->first += WIDTH) {
        sweep->count = MIN(WIDTH, size - sweep->first);
        sweep_steps(sweep, wanted, by_flow);
    }
}
