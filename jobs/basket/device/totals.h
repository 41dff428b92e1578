/* Adds the totals of tiles up by range of paths, and turns those of finished ranges into figures. */
#pragma once

#include "jobs/basket/device/simulation.h"

typedef struct Totals Totals;

/* All three must outlive it. `figures` is whole once the last tile has been added. */
Totals *basket_totals_new(const Simulation *simulation, const Launch *launch, double *figures);
void basket_totals_free(Totals *totals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Totals, basket_totals_free)

/* Tiles must come in order. */
void basket_totals_add(Totals *totals, const Tile *tile, const double *tile_sums);
