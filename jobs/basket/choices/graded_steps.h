/* Steps that are even in the root of the variance so far.
 *
 * A smile is steepest at its shortest expiries, so that spacing gives the least bias for a number of steps.
 * It also gives a day of high volatility its share of them. */
#pragma once

#include "jobs/basket/choices/choices.h"

typedef struct Grading {
    GArray *ends;  /* double: the events, and the times at which a surface changes course */
    double *roots; /* at each, of the share of the variance that has passed */
} Grading;

/* For a draft that has a surface, and an event after time 0. */
Grading grading_new(const Draft *draft);
void grading_clear(Grading *grading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grading, grading_clear)

/* Gives times from 0 with at least so many steps before each of the dates, which are ends. The caller
 * unrefs them. NULL if they would be more than `most`. */
GArray *grading_cut(const Grading *grading, Times dates, const double *steps, uint most);
