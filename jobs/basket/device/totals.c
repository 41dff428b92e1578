#include "jobs/basket/device/totals.h"

#include <string.h>

#include "jobs/basket/device/figures.h"

struct Totals {
    const Simulation *simulation;
    const Launch *launch;
    double *figures;
    double *sums; /* [BUNDLE][slot] */
    size_t first; /* the first range that has no figures yet */
    size_t range; /* the one that the next tile is of */
};

Totals *basket_totals_new(const Simulation *simulation, const Launch *launch, double *figures)
{
    const Totals totals = {simulation, launch, figures,
                           .sums = g_new(double, (size_t)BUNDLE * launch->slots.count)};

    return g_memdup2(&totals, sizeof totals);
}

void basket_totals_free(Totals *totals)
{
    if (!totals)
        return;
    g_free(totals->sums);
    g_free(totals);
}

static void finish_ranges(Totals *totals)
{
    const Simulation *simulation = totals->simulation;
    const Setup *setup = simulation->market->model->setup;
    const size_t count = totals->range - totals->first;
    const size_t width = basket_figure_count(setup, simulation->mode.sweeps, simulation->mode.tangents);
    g_autofree double *figures = g_new0(double, count *width);
    KernelSums each[BUNDLE] = {0};

    for (size_t k = 0; k < count; k++) {
        const size_t batch = simulation->ranges[totals->first + k].batch;

        each[k] = (KernelSums){totals->sums + k * totals->launch->slots.count,
                               simulation->seeds + batch * simulation->mode.sweeps * setup->instruments,
                               figures + k * width};
    }
    basket_make_figures(simulation, totals->launch, each, count);

    for (size_t k = 0; k < count; k++)
        memcpy(totals->figures + (totals->first + k) * simulation->width, each[k].figures,
               simulation->width * sizeof *figures);
    totals->first = totals->range;
}

void basket_totals_add(Totals *totals, const Tile *tile, const double *tile_sums)
{
    const PathRange *range = &totals->simulation->ranges[totals->range];
    const size_t slots = totals->launch->slots.count;
    double *sums = totals->sums + (totals->range - totals->first) * slots;

    if (tile->first == range->first) {
        memcpy(sums, tile_sums, slots * sizeof *sums);
    } else {
        for (size_t slot = 0; slot < slots; slot++)
            sums[slot] += tile_sums[slot];
    }
    if (tile->first + tile->count < range->first + range->count)
        return;

    totals->range++;
    if (totals->range - totals->first == BUNDLE || totals->range == totals->simulation->count)
        finish_ranges(totals);
}
