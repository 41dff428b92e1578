#include "jobs/basket/volatility/surface.h"

#include <math.h>

void surface_init(Surface *surface, const Setup *setup)
{
    *surface = (Surface){
        .powers = setup->powers,
        .coefficients = g_array_new(FALSE, FALSE, sizeof(Traced)),
        .moves = g_new0(Move, setup->steps),
        .patches = g_new0(Patch, setup->steps),
    };
    chain_init(&surface->chain);
}

void surface_clear(Surface *surface)
{
    chain_clear(&surface->chain);
    g_array_unref(surface->coefficients);
    g_free(surface->moves);
    g_free(surface->patches);
}

uint surface_add_cells(Surface *surface, const Cubic *start, const Cubic *end, uint count)
{
    for (uint cell = 0; cell < count; cell++) {
        Traced changes[CUBIC_POWERS] = {0};

        for (uint power = 0; power < surface->powers; power++) {
            const Traced from = start[cell].of_power[power];
            const Traced to = end[cell].of_power[power];

            if (from.node != to.node)
                changes[power] = chain_sum(&surface->chain, TERMS({1, to}, {-1, from}));
        }
        g_array_append_vals(surface->coefficients, start[cell].of_power, surface->powers);
        g_array_append_vals(surface->coefficients, changes, surface->powers);
    }
    surface->cells += count;
    return surface->cells - count;
}

/* The slope at x = 0. On a knot it is the mean of the slopes on either side, as a central bump sees it. */
static double opening_slope(const Surface *surface, const Cubic *pieces)
{
    const double *knots = surface->knots;
    double sum = 0;

    for (uint piece = 0; piece + 1 < surface->knot_count; piece++) {
        const int sides =
            (knots[piece] <= 0 && knots[piece + 1] > 0) + (knots[piece] < 0 && knots[piece + 1] >= 0);
        sum += sides * cubic_slope(&pieces[piece], -knots[piece]);
    }
    return sum / 2;
}

/* A single spot gives one cell of no width. */
static void lay_knots(Surface *surface, const Label *row, uint spots, double spot)
{
    surface->knot_count = MAX(spots, 2);
    for (uint k = 0; spots > 1 && k < spots; k++)
        surface->knots[k] = log(row[k].spot / spot);
}

void surface_from_local(Surface *surface, const Model *model, const double *inputs, uint asset)
{
    const Asset *shape = &model->assets[asset];
    const Label *labels = &model->labels[shape->nodes.first];
    const uint rows = shape->nodes.count / shape->spots;
    const uint cells = MAX(shape->spots - 1, 1);
    g_autofree Traced *values = g_new(Traced, shape->nodes.count);
    g_autofree Cubic *pieces = g_new(Cubic, rows * cells);
    double times[MAX_AXIS] = {0};

    lay_knots(surface, labels, shape->spots, inputs[asset]);
    for (uint node = 0; node < shape->nodes.count; node++)
        values[node] = chain_node(&surface->chain, inputs[shape->nodes.first + node], NULL, 0);
    for (uint row = 0; row < rows; row++) {
        times[row] = labels[row * shape->spots].time;
        cubic_fit(&surface->chain, surface->knots, &values[row * shape->spots], shape->spots,
                  surface->powers == CUBIC_POWERS, &pieces[row * cells]);
    }
    surface->opening_slope = opening_slope(surface, pieces);

    Patch patch = {.cells = cells};
    size_t row = SIZE_MAX;
    for (uint step = 0; step < model->setup->steps; step++) {
        const double time = model->times[step];
        const size_t before = cubic_piece_at(times, rows, time);
        const size_t after = MIN(before + 1, rows - 1);
        const double blend = rows == 1 ? 0 : (time - times[before]) / (times[after] - times[before]);

        if (row != before)
            patch.first_cell =
                surface_add_cells(surface, &pieces[before * cells], &pieces[after * cells], cells);
        row = before;
        surface->patches[step] = patch;
        surface->moves[step] = (Move){.blend = CLAMP(blend, 0, 1)};
    }
}
