/* Adds an order's tiles up into its pieces, and turns each bundle of finished pieces into figures. */
#pragma once

#include "jobs/basket/device/engine.h"

typedef struct Tallies Tallies;

/* All three must outlive it. `figures` is whole once the last tile has been added. */
Tallies *basket_tallies_new(const Order *order, const Launch *launch, double *figures);
void basket_tallies_free(Tallies *tallies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tallies, basket_tallies_free)

/* Tiles must come in order. */
void basket_tallies_add(Tallies *tallies, const Tile *tile, const double *totals);
