/* Two-grid cycles. The draw of incomes soon evens out a rough error in a table, while a smooth
 * one takes hundreds of steps to fade. A smooth error shows on a much coarser grid too, so it is found there,
 * where steps are cheap. Only the fine grid's own steps ever end a loop. */
#pragma once

#include "jobs/economy/households.h"

struct Coarse {
    Households *households;
    Buffer *before; /* the fine tables, before their last step */
    Buffer *target; /* where a coarse step is to lead */
};

/* The points of the grid that helps one of so many, or 0 where none would pay. */
unsigned coarse_points(unsigned points);

/* Keeps the fine tables, which are about to take one step. */
void coarse_watch(const Households *fine, const Buffer *tables);

/* After that step, fills the coarse tables `start` and `target`. */
void coarse_restrict(const Households *fine, Quantity quantity, const Buffer *tables, Buffer *start);

/* Corrects the fine tables by how far the coarse solution, `found`, lies from `target`. */
void coarse_prolong(const Households *fine, Quantity quantity, const Buffer *found, Buffer *tables);

/* Whether a cycle that took the residual from `before` to `after` earns another. */
bool coarse_is_helping(double before, double after);

enum {
    STEPS_PER_CYCLE = 11
};

/* How far the coarse grid's own residual is to fall. A cycle gains no more than this anyway. */
static const double COARSE_GAIN = 0.01;
