/* Chooses the settings that were left out of the grid and the transition, by solving until their error is
 * small.
 *
 * Each pass solves on a sketch, which is a coarse grid of the same curve, and then on the grid itself. If the
 * two differ, a grid of half the points is solved too. An error is taken to fall only in proportion to the
 * gaps between points, as it does where households move less than a gap each period; so the estimates lean
 * high. */
#pragma once

#include "jobs/economy/tuning/solution.h"

typedef struct Refinement {
    Solver *solver;
    const Model *model; /* with one macro state */
    Targets *targets;   /* may be NULL */
    Discretization given;
    Discretization chosen; /* what is to be tried first, and then what was solved */
    double least_top;      /* a max_assets below this is known to bind */
    unsigned macro_states; /* of the economy whose average this is; with several, it has no welfare */

    Solution *solution;
    Solution *sketch; /* on the same curve */
    FigureErrors errors;
} Refinement;

/* May be run again, after `chosen` has changed. Fails if there is no equilibrium, if a stop is missed and
 * that is not allowed, or if a grid that was left out cannot be made fine enough. */
MUST_CHECK bool refinement_run(Refinement *refinement, Error *err);
void refinement_clear(Refinement *refinement);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Refinement, refinement_clear)

/* Widens `chosen` past a top that binds. False if the top was given, or is as wide as it can be. */
bool refinement_widen(Refinement *refinement);

/* Whether welfare settled. With next to nothing to live on at the limit, it may not. */
bool refinement_knows_welfare(const Refinement *refinement);

/* Adds `grid_error` to `accuracy`, and to the summary what was chosen and any warnings. Where given settings
 * may have spoiled the answer, it solves again without them to say by how much. */
MUST_CHECK bool refinement_report(Refinement *refinement, json_t *summary, json_t *accuracy, Error *err);
