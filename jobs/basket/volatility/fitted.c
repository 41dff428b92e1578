#include "jobs/basket/volatility/fitted.h"

#include <math.h>

/* Each slice's share of the variance over a stretch of time. */
typedef struct Blend {
    uint first;
    uint end;
    double shares[MOST_SLICES];
} Blend;

static void blend_slices(Spline spline, double from, double to, Blend *blend)
{
    const double last = spline.slices[spline.count - 1].end;
    const double beyond = fmax(to - fmax(from, last), 0);

    blend->first = beyond > 0 ? 0 : spline_slice_at(spline, from);
    blend->end = blend->first;
    for (double start = blend->first > 0 ? spline.slices[blend->first - 1].end : 0;
         blend->end < spline.count && start < to; start = spline.slices[blend->end++].end) {
        const double end = spline.slices[blend->end].end;
        const double overlap = fmax(fmin(end, to) - fmax(start, from), 0);

        blend->shares[blend->end] = (overlap + beyond * (end - start) / last) / (to - from);
    }
}

static double slice_volatility(const FittedSurface *surface, const SplineTerms *terms, bool corrected)
{
    return exp(spline_sum(terms, surface->coefficients) +
               (corrected ? spline_sum(terms, surface->corrections) : 0));
}

double fitted_surface_at(const FittedSurface *surface, double from, double to, double k, bool corrected)
{
    Blend blend;
    double variance = 0;

    blend_slices(surface->spline, from, to, &blend);
    for (uint s = blend.first; s < blend.end; s++) {
        const SplineTerms terms = spline_terms(&surface->spline.slices[s], k);
        variance += blend.shares[s] * pow(slice_volatility(surface, &terms, corrected), 2);
    }
    return sqrt(variance);
}

/* Coefficient i is the chain's node i + 1. */
static Traced trace_volatility(const FittedSurface *surface, Chain *chain, const Blend *blend, double k)
{
    Term parts[MOST_SLICES * SPLINE_TERMS];
    size_t count = 0;
    double variance = 0;

    for (uint s = blend->first; s < blend->end; s++) {
        const SplineTerms terms = spline_terms(&surface->spline.slices[s], k);
        const double part = blend->shares[s] * pow(slice_volatility(surface, &terms, true), 2);

        variance += part;
        for (uint t = 0; t < SPLINE_TERMS; t++)
            parts[count++] = (Term){part * terms.weights[t], {.node = terms.places[t] + 1}};
    }
    for (size_t i = 0; i < count; i++)
        parts[i].weight /= sqrt(variance);
    return chain_node(chain, sqrt(variance), parts, count);
}

static double cell_width(const FittedSurface *surface, const Blend *blend)
{
    return 2 * SPLINE_REACH * surface->spline.slices[blend->end - 1].deviation / EVEN_CELLS;
}

/* The kernel joins knots with chords, which lie above a curve by a twelfth of its second difference on
 * average. So the knots' logarithms are lowered by about as much. */
static uint add_patch(const FittedSurface *surface, const Blend *blend, Cells *cells)
{
    Traced sampled[EVEN_CELLS + 1];
    Traced knots[EVEN_CELLS + 1];
    Cubic lines[EVEN_CELLS];

    for (int i = 0; i <= EVEN_CELLS; i++) {
        sampled[i] = knots[i] = trace_volatility(surface, &cells->chain, blend,
                                                 (i - EVEN_CELLS / 2.0) * cell_width(surface, blend));
    }
    for (int i = 1; i < EVEN_CELLS; i++) {
        const double own = sampled[i].value;
        const double bend = (sampled[i - 1].value + sampled[i + 1].value - 2 * own) / (12 * own);
        const double factor = exp(-bend);

        knots[i] = chain_node(&cells->chain, own * factor,
                              TERMS({-factor / 12, sampled[i - 1]}, {factor * (7.0 / 6 + bend), sampled[i]},
                                    {-factor / 12, sampled[i + 1]}));
    }
    for (int i = 0; i < EVEN_CELLS; i++)
        lines[i] = (Cubic){{knots[i], chain_sum(&cells->chain, TERMS({1, knots[i + 1]}, {-1, knots[i]}))}};
    return cells_add(cells, lines, lines, EVEN_CELLS);
}

/* A patch serves the steps that lie in one slice. A step across an expiry has one of its own. */
static void lay_patches(const FittedSurface *surface, const Model *model, const Curves *curves, uint asset,
                        Cells *cells)
{
    Patch patch = {.cells = EVEN_CELLS, .first_knot = EVEN_GRID};
    uint served = G_MAXUINT;
    double width = 0;

    for (uint step = 0; step < model->setup->steps; step++) {
        const double slack = fmin(SAME_TIME, (model->times[step + 1] - model->times[step]) / 4);
        const double from = model->times[step] + slack;
        const double to = model->times[step + 1] - slack;
        const uint slice = spline_slice_at(surface->spline, from);
        const bool is_inside = slice == spline_slice_at(surface->spline, to);

        if (!is_inside || slice != served) {
            Blend blend;

            blend_slices(surface->spline, from, to, &blend);
            patch.first_cell = add_patch(surface, &blend, cells);
            width = cell_width(surface, &blend);
        }
        served = is_inside ? slice : G_MAXUINT;
        cells->patches[step] = patch;
        cells->moves[step] =
            (Move){.origin = basket_carry(curves, asset, model->times[step]) - width * EVEN_CELLS / 2,
                   .scale = 1 / width};
    }
}

void fitted_surface_build(FittedSurface *surface, Cells *cells, const Model *model, const Curves *curves,
                          uint asset)
{
    const KeptFit kept = quotes_kept_fit(model, asset);
    const uint size = model->assets[asset].coefficients.count;

    *surface =
        (FittedSurface){kept.spline, g_new(double, size), g_new(double, TANGENTS *size), kept.corrections};
    quotes_refit(model, curves, asset, surface->coefficients, surface->tangents);
    for (uint i = 0; i < size; i++)
        chain_node(&cells->chain, surface->coefficients[i], NULL, 0);
    lay_patches(surface, model, curves, asset, cells);
}

void fitted_surface_clear(FittedSurface *surface)
{
    g_free(surface->coefficients);
    g_free(surface->tangents);
}
