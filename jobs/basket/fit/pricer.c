#include "jobs/basket/fit/pricer.h"

#include <math.h>

#include "jobs/basket/fit/black.h"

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
