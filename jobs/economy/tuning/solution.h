/* An economy with one macro state, solved on one grid: its equilibrium, and any transition from it. */
#pragma once

#include "jobs/economy/equilibrium/transition.h"

typedef struct Solution {
    Discretization discretization;
    Stationary *initial;
    Stationary *final;      /* NULL unless a transition leads to another equilibrium */
    Transition *transition; /* NULL if there is none, or an equilibrium failed */
    double *mass;           /* at each grid point: the larger of the equilibria's */
    double asset_gini;
    double top_1_share;
    double mean_size; /* of assets, whether held or owed */
} Solution;

/* `task->near` is ignored for `near`, which may be NULL. NULL only if the device fails or the job is stopped.
 */
Solution *solution_find(const StationaryTask *task, const Solution *near, Error *err);
void solution_free(Solution *solution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Solution, solution_free)

/* The first of each, or NULL. */
const char *solution_failure(const Solution *solution);
const char *solution_miss(const Solution *solution);

/* The figures whose error decides whether a grid is fine enough. */
typedef enum Figure {
    FIGURE_INTEREST_RATE,
    FIGURE_ASSET_GINI,
    FIGURE_TOP_1_SHARE,
    FIGURE_ASSETS, /* at fixed prices: in the market `none`, or as agents hold them */
    FIGURE_CONSUMPTION_EQUIVALENT,
    FIGURE_WELFARE,
    FIGURES
} Figure;

extern const char *const FIGURE_NAMES[FIGURES];

/* Absolute errors, or their tolerances. NaN for a figure that the economy does not have. */
typedef struct FigureErrors {
    double of[FIGURES];
} FigureErrors;

FigureErrors solution_tolerances(const Solution *solution);
FigureErrors solution_differences(const Solution *solution, const Solution *other);
