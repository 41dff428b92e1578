/* How a path of prices or capital moves each period's excess saving, near a stationary equilibrium. */
#pragma once

#include "jobs/economy/stationary.h"

/* A square matrix in its LU factors. */
typedef struct Jacobian {
    unsigned size;
    double *factors;
    unsigned *pivots;
} Jacobian;

/* `history` holds, for `dates` rounded up to NEWS_TILE, the places of households who are told that the
 * unknown of the last date is higher by `nudge`; it is spoiled. With capital the unknowns start at date 1. */
MUST_CHECK bool jacobian_find(Jacobian *jacobian, const Stationary *around, const Buffer *history,
                              unsigned dates, double nudge, Error *err);

/* Replaces an excess with the change in the unknowns that would cause it. */
void jacobian_solve(const Jacobian *jacobian, double *values);

void jacobian_clear(Jacobian *jacobian);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Jacobian, jacobian_clear)

unsigned dates_in_tiles(unsigned dates);
