/* The foreseen path from one stationary equilibrium to another, after a surprise at date 0. */
#pragma once

#include "jobs/economy/stationary.h"

typedef struct Transition {
    const Stationary *initial;
    const Stationary *final;
    const double *shocks;
    unsigned dates;
    double *unknowns; /* the price or capital at each date */
    Period *periods;  /* with their budget, assets, savings, income and starving mass */
    double *value;    /* the table of lifetime utility at date 0 */
    double residual;

    Buffer *situations;
    Buffer *history;
    Buffer *mass;
    Buffer *moved;
    Buffer *shares;
} Transition;

/* Both equilibria, which may be the same, must have their values and outlast the transition. */
Transition *transition_solve(const Stationary *initial, const Stationary *final, const double *shocks,
                             Error *err);
void transition_free(Transition *transition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transition, transition_free)
