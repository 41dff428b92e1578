#include "jobs/basket/volatility/cells.h"

#include <math.h>

void cells_init(Cells *cells, const Setup *setup)
{
    *cells = (Cells){
        .powers = setup->powers,
        .coefficients = g_array_new(FALSE, FALSE, sizeof(Traced)),
        .moves = g_new0(Move, setup->steps),
        .patches = g_new0(Patch, setup->steps),
    };
    chain_init(&cells->chain);
}

void cells_clear(Cells *cells)
{
    chain_clear(&cells->chain);
    g_array_unref(cells->coefficients);
    g_free(cells->moves);
    g_free(cells->patches);
}

uint cells_add(Cells *cells, const Cubic *start, const Cubic *end, uint count)
{
    for (uint cell = 0; cell < count; cell++) {
        Traced changes[CUBIC_POWERS] = {0};

        for (uint power = 0; power < cells->powers; power++) {
            const Traced from = start[cell].of_power[power];
            const Traced to = end[cell].of_power[power];

            if (from.node != to.node)
                changes[power] = chain_sum(&cells->chain, TERMS({1, to}, {-1, from}));
        }
        g_array_append_vals(cells->coefficients, start[cell].of_power, cells->powers);
        g_array_append_vals(cells->coefficients, changes, cells->powers);
    }
    cells->count += count;
    return cells->count - count;
}

double cells_read(const Cells *cells, uint step, double x)
{
    const double place =
        fmin(fmax((x - cells->moves[step].origin) * cells->moves[step].scale, 0), EVEN_CELLS);
    const uint cell = MIN((uint)place, EVEN_CELLS - 1);
    const Traced *line = &g_array_index(cells->coefficients, Traced,
                                        (cells->patches[step].first_cell + cell) * 2 * cells->powers);

    return line[0].value + (place - cell) * line[1].value;
}
