/* Two-grid cycles. The draw of incomes soon evens out a rough error in a table, while a smooth
 * one takes hundreds of steps to fade. A smooth error shows on a much coarser grid too, so it is found there,
 * where steps are cheap. That grid may have a coarser helper in turn. Only the fine grid's own steps ever end
 * a loop. */
#pragma once

#include "jobs/economy/household/households.h"

typedef struct TwoGrid {
    const Households *fine;
    Quantity quantity;
    Buffer *before; /* the fine tables, before their last step */
    Buffer *target; /* where a coarse step is to lead */
} TwoGrid;

/* The households must have a coarse grid. */
TwoGrid two_grid_open(const Households *fine, Quantity quantity);
void two_grid_close(TwoGrid *cycle);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TwoGrid, two_grid_close)

/* Keeps the fine tables, which are about to take one step. */
void two_grid_watch(const TwoGrid *cycle, const Buffer *tables);

/* After that step, fills the coarse tables `start` and `target`. */
void two_grid_restrict(const TwoGrid *cycle, const Buffer *tables, Buffer *start);

/* Corrects the fine tables by how far the coarse solution, `found`, lies from `target`. */
void two_grid_prolong(const TwoGrid *cycle, const Buffer *found, Buffer *tables);

/* Whether a cycle that took the residual from `before` to `after` earns another. */
bool two_grid_is_helping(double before, double after);

enum {
    STEPS_PER_CYCLE = 8
};

/* How far the coarse grid's own residual is to fall. A cycle gains no more than this anyway. */
static const double COARSE_GAIN = 0.01;
