#include "jobs/basket/device/tallies.h"

#include <string.h>

#include "jobs/basket/device/figures.h"

struct Tallies {
    const Order *order;
    const Launch *launch;
    double *figures;
    double *sums; /* [BUNDLE][slot] */
    size_t first; /* the bundle's first piece */
    size_t piece; /* the one that the next tile is of */
};

Tallies *basket_tallies_new(const Order *order, const Launch *launch, double *figures)
{
    const Tallies tallies = {order, launch, figures,
                             .sums = g_new(double, (size_t)BUNDLE * launch->slots.count)};

    return g_memdup2(&tallies, sizeof tallies);
}

void basket_tallies_free(Tallies *tallies)
{
    if (!tallies)
        return;
    g_free(tallies->sums);
    g_free(tallies);
}

static void finish_bundle(Tallies *tallies)
{
    const Order *order = tallies->order;
    const Setup *setup = order->market->model->setup;
    const size_t count = tallies->piece - tallies->first;
    const size_t width = basket_figure_count(setup, order->duty.sweeps, order->duty.tangents);
    g_autofree double *figures = g_new0(double, count *width);
    Tally each[BUNDLE] = {0};

    for (size_t k = 0; k < count; k++) {
        const size_t batch = order->pieces[tallies->first + k].batch;

        each[k] =
            (Tally){tallies->sums + k * tallies->launch->slots.count,
                    order->seeds + batch * order->duty.sweeps * setup->instruments, figures + k * width};
    }
    basket_make_figures(order->market, tallies->launch, each, count);

    for (size_t k = 0; k < count; k++)
        memcpy(tallies->figures + (tallies->first + k) * order->width, each[k].figures,
               order->width * sizeof *figures);
    tallies->first = tallies->piece;
}

void basket_tallies_add(Tallies *tallies, const Tile *tile, const double *totals)
{
    const Piece *piece = &tallies->order->pieces[tallies->piece];
    const size_t slots = tallies->launch->slots.count;
    double *sums = tallies->sums + (tallies->piece - tallies->first) * slots;

    if (tile->first == piece->first) {
        memcpy(sums, totals, slots * sizeof *sums);
    } else {
        for (size_t slot = 0; slot < slots; slot++)
            sums[slot] += totals[slot];
    }
    if (tile->first + tile->count < piece->first + piece->count)
        return;

    tallies->piece++;
    if (tallies->piece - tallies->first == BUNDLE || tallies->piece == tallies->order->count)
        finish_bundle(tallies);
}
