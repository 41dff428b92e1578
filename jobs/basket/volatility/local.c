#include "jobs/basket/volatility/local.h"

#include <math.h>

/* The slope at x = 0. On a knot it is the mean of the slopes on either side, as a central bump sees it. */
static double opening_slope(const Cells *cells, const Cubic *pieces)
{
    const double *knots = cells->knots;
    double sum = 0;

    for (uint piece = 0; piece + 1 < cells->knot_count; piece++) {
        const int sides =
            (knots[piece] <= 0 && knots[piece + 1] > 0) + (knots[piece] < 0 && knots[piece + 1] >= 0);
        sum += sides * cubic_slope(&pieces[piece], -knots[piece]);
    }
    return sum / 2;
}

/* A single spot gives one cell of no width. */
static void lay_knots(Cells *cells, const Label *row, uint spots, double spot)
{
    cells->knot_count = MAX(spots, 2);
    for (uint k = 0; spots > 1 && k < spots; k++)
        cells->knots[k] = log(row[k].spot / spot);
}

/* The rows about a time, and how far it is from one to the other. */
typedef struct Between {
    const Cubic *before;
    const Cubic *after;
    double blend;
} Between;

static Between rows_at(const LocalSurface *surface, double time)
{
    const double *times = surface->times;
    const size_t before = cubic_piece_at(times, surface->rows, time);
    const size_t after = MIN(before + 1, surface->rows - 1);
    const double blend = before == after ? 0 : (time - times[before]) / (times[after] - times[before]);

    return (Between){&surface->pieces[before * surface->pieces_each],
                     &surface->pieces[after * surface->pieces_each], CLAMP(blend, 0, 1)};
}

static void lay_patches(const LocalSurface *surface, const Model *model, Cells *cells)
{
    Patch patch = {.cells = surface->pieces_each};
    const Cubic *row = NULL;

    for (uint step = 0; step < model->setup->steps; step++) {
        const Between rows = rows_at(surface, model->times[step]);

        if (row != rows.before)
            patch.first_cell = cells_add(cells, rows.before, rows.after, patch.cells);
        row = rows.before;
        cells->patches[step] = patch;
        cells->moves[step] = (Move){.blend = rows.blend, .scale = 1};
    }
}

void local_surface_build(LocalSurface *surface, Cells *cells, const Model *model, const double *inputs,
                         uint asset)
{
    const Asset *shape = &model->assets[asset];
    const Label *labels = &model->labels[shape->nodes.first];
    g_autofree Traced *values = g_new(Traced, shape->nodes.count);

    surface->rows = shape->nodes.count / shape->spots;
    surface->pieces_each = MAX(shape->spots - 1, 1);
    surface->pieces = g_new(Cubic, surface->rows * surface->pieces_each);

    lay_knots(cells, labels, shape->spots, (model->setup->sticky_moneyness ? model->inputs : inputs)[asset]);
    for (uint node = 0; node < shape->nodes.count; node++)
        values[node] = chain_node(&cells->chain, inputs[shape->nodes.first + node], NULL, 0);
    for (uint row = 0; row < surface->rows; row++) {
        surface->times[row] = labels[row * shape->spots].time;
        cubic_fit(&cells->chain, cells->knots, &values[row * shape->spots], shape->spots,
                  cells->powers == CUBIC_POWERS, &surface->pieces[row * surface->pieces_each]);
    }
    cells->opening_slope = opening_slope(cells, surface->pieces);
    lay_patches(surface, model, cells);
}

double local_surface_at(const LocalSurface *surface, const Cells *cells, double time, double x)
{
    const Between rows = rows_at(surface, time);
    const double near = CLAMP(x, cells->knots[0], cells->knots[cells->knot_count - 1]);
    const size_t piece = cubic_piece_at(cells->knots, cells->knot_count, near);
    const double before = cubic_value(&rows.before[piece], near - cells->knots[piece]);
    const double after = cubic_value(&rows.after[piece], near - cells->knots[piece]);

    return MAX(before + rows.blend * (after - before), 0);
}
