/* The household block: one model's households on one grid, on the device. It knows only their situations,
 * and nothing of where those come from. */
#pragma once

#include "jobs/economy/numerics/solver.h"

/* What households do at each of some dates. Each date has the shape's tables, and a situation for each. */
typedef struct Policy {
    Solver *solver;
    Shape shape;
    unsigned dates;
    Situation *situations;

    Buffer *device_situations;
    Buffer *endogenous; /* of the date last planned */
    Buffer *consumption;
    Buffer *places;
    Buffer *mpcs; /* NULL until policy_keep_mpcs() */
    Buffer *changes;
} Policy;

Policy *policy_new(Solver *solver, Shape shape, unsigned dates);
void policy_free(Policy *policy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Policy, policy_free)

/* Of one date, and of all. */
size_t shape_cells(const Shape *shape);
size_t policy_cells(const Policy *policy);

/* Sends `situations` to the device. */
void policy_write_situations(const Policy *policy);

/* Has later planning keep the marginal propensities to consume. */
void policy_keep_mpcs(Policy *policy);

typedef struct Households Households;

struct Households {
    Solver *solver;
    const Model *model;
    Discretization discretization;
    Shape shape;
    double limit; /* the grid's wealth runs from 0 to max_assets and this */
    double *grid;
    Buffer *primitives;
    Policy *policy;           /* one date, which follows itself */
    unsigned last_iterations; /* that solving it took */

    Households *coarse; /* NULL unless a coarser grid helps; see two_grid.h */
};

Households *households_new(Solver *solver, const Model *model, const Discretization *discretization);
void households_free(Households *households);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Households, households_free)

/* The model must have the same sizes as before. Tables keep their values, point by point. */
void households_change(Households *households, const Model *model, double limit);

/* The wealth at a share of the way along the points. */
double grid_wealth(const Discretization *discretization, double limit, double along);

/* The value of a row at a place on the grid. */
double row_at(const double *row, double place);

/* The points of a grid that is cheap to solve, and still tells much about one of so many. */
unsigned coarse_points(unsigned points);

/* Queues steps of the kernel plan_back, two to a date. `later` is the policy that follows the last date, and
 * `factors` may be NULL. */
MUST_CHECK bool households_step(const Households *households, const Policy *policy, const Policy *later,
                                const Buffer *factors, unsigned first_step, unsigned steps, Error *err);

/* Works back from the households' own policy through all dates of another, in its situations. */
MUST_CHECK bool households_plan_back(const Households *households, const Policy *policy, Error *err);

/* Makes the choices of a one-date policy again, in its situations, from its endogenous consumption. */
MUST_CHECK bool households_decide(const Households *households, const Policy *policy, Error *err);
