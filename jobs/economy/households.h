/* The households of one model, on the device: their policy in each situation. */
#pragma once

#include "jobs/economy/solver.h"

typedef struct Coarse Coarse;

typedef struct Households {
    Solver *solver;
    const Model *model;
    const double *income_moves;
    Shape shape;
    unsigned tables; /* macro states times capital nodes */
    double *assets;  /* the grid */
    Situation *situation_list;
    Miss miss;      /* of the last solve */
    Coarse *coarse; /* NULL unless the grid is fine */

    Buffer *grid;
    Buffer *levels;
    Buffer *moves;
    Buffer *situations;
    Buffer *consumption; /* these three hold a table for each situation */
    Buffer *intent;
    Buffer *places;
    Buffer *changes;
    Buffer *factors; /* NULL but on a coarse grid, which they make follow its fine one */
} Households;

/* The model and the moves must outlast them. */
Households *households_new(Solver *solver, const Model *model, const double *income_moves);
void households_free(Households *households);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Households, households_free)

size_t households_table_bytes(const Households *households);

/* A table's worth of a buffer, which the caller frees. */
double *households_read(const Households *households, const Buffer *buffer, size_t table, Error *err);

/* The situation of households who expect that gross return for sure, with one macro state. */
Situation situation_foreseen(const Model *model, Budget budget, double next_return);

/* Starts the first situation's policy from consuming all that can be. */
void households_start_cold(Households *households);

/* Iterates the policy of `situation_list` from where it stands, and sets or clears `miss`. */
MUST_CHECK bool households_solve(Households *households, Error *err);

/* Leaves in `places` the savings of the solved policy under the budgets now in `situation_list`, and spoils
 * `consumption`. */
MUST_CHECK bool households_decide(Households *households, Error *err);

/* Works back from the solved policy through the dates, each with its situation, leaving a table of places for
 * each. The policy stays as it is. */
MUST_CHECK bool households_plan_back(const Households *households, const Buffer *situations, unsigned dates,
                                     Buffer *history, Error *err);
