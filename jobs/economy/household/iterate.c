#include "jobs/economy/household/iterate.h"

#include <math.h>
#include <string.h>

#include "jobs/economy/household/two_grid.h"

enum {
    FIRST_BATCH = 16,
    MAX_COARSE_ITERATIONS = 2000
};

static const double FIRST_PROPENSITY = 0.1;

void households_start_cold(Households *households)
{
    const Shape *shape = &households->shape;
    const Model *model = households->model;
    g_autofree double *consumption = g_new(double, shape_cells(shape));

    for (size_t cell = 0; cell < shape_cells(shape); cell++) {
        const Situation *situation = &households->policy->situations[cell / shape->cells];
        const double level =
            model->levels[situation->macro_state * shape->incomes + cell % shape->cells / shape->stride];
        const double wealth = households->grid[cell % shape->stride];
        const double at_limit =
            budget_cash(situation->budget, 0, level) + budget_pay(situation->budget, level);

        consumption[cell] = fmax(at_limit, LEAST_CONSUMPTION) + FIRST_PROPENSITY * wealth;
    }
    device_write(households->solver->device, households->policy->consumption, 0, consumption,
                 shape_cells(shape) * sizeof(double));
}

/* Those under which a step that took consumption to `reached` would take it to `wanted`. */
static void find_factors(const Households *households, const Buffer *wanted, const Buffer *reached,
                         Buffer *factors)
{
    Solver *solver = households->solver;
    const size_t cells = shape_cells(&households->shape);

    LAUNCH(solver->device, solver->program, "divide_cells", solver_grid_for(solver, cells),
           arg_u32((uint32_t)cells), arg_buffer(wanted), arg_buffer(reached), arg_buffer(factors));
}

/* `change` may be NULL. */
static bool iterate(const Households *self, const Buffer *factors, unsigned count, double *change, Error *err)
{
    const Grid grid = solver_grid_for(self->solver, shape_cells(&self->shape));

    return households_step(self, self->policy, self->policy, factors, 0, 2 * count, err) &&
           (!change || solver_read_shares(self->solver, self->policy->changes, 0, grid, true, change, err));
}

/* Sets the factors under which the coarse grid's next iteration does what the fine grid's does under its own.
 */
static bool align_coarse(const TwoGrid *cycle, const Buffer *fine_factors, Buffer *factors, Error *err)
{
    const Households *fine = cycle->fine;
    const Households *coarse = fine->coarse;

    two_grid_watch(cycle, fine->policy->consumption);
    if (!iterate(fine, fine_factors, 1, NULL, err))
        return false;
    two_grid_restrict(cycle, fine->policy->consumption, coarse->policy->consumption);
    if (!iterate(coarse, NULL, 1, NULL, err))
        return false;
    find_factors(coarse, cycle->target, coarse->policy->consumption, factors);
    device_copy(fine->solver->device, coarse->policy->consumption, 0, cycle->target, 0,
                shape_cells(&coarse->shape) * sizeof(double));
    return true;
}

static bool correct_on_coarse(const Households *fine, const Buffer *fine_factors, double fine_change,
                              Error *err);

/* Iterates a coarse grid, with the help of a coarser if it has one, until `change` has fallen enough. */
static bool settle_coarse(const Households *coarse, const Buffer *factors, double *change, Error *err)
{
    const double goal = COARSE_GAIN * *change;
    Pace pace = {.batch = FIRST_BATCH, .acceptable = *change};

    for (double before = INFINITY; coarse->coarse && two_grid_is_helping(before, *change);) {
        before = *change;
        if (!correct_on_coarse(coarse, factors, before, err) ||
            !iterate(coarse, factors, STEPS_PER_CYCLE, change, err))
            return false;
        if (*change <= goal)
            return true;
    }
    do {
        if (!iterate(coarse, factors, pace.batch, change, err))
            return false;
    } while (pace_on(&pace, *change, goal, MAX_COARSE_ITERATIONS));
    return true;
}

static bool correct_on_coarse(const Households *fine, const Buffer *fine_factors, double fine_change,
                              Error *err)
{
    Device *device = fine->solver->device;
    const Policy *coarse = fine->coarse->policy;
    g_auto(TwoGrid) cycle = two_grid_open(fine, CONSUMPTION_TABLE);
    Buffer *factors = device_buffer(device, policy_cells(coarse) * sizeof(double));
    double change = fine_change;
    const bool has_run = align_coarse(&cycle, fine_factors, factors, err) &&
                         settle_coarse(fine->coarse, factors, &change, err);

    if (has_run && change < fine_change)
        two_grid_prolong(&cycle, coarse->consumption, fine->policy->consumption);
    device_release(device, factors);
    return has_run;
}

/* Runs the pace's batch. `goes_on` says whether the loop needs another. */
static bool run_batch(const Households *self, Pace *pace, double tolerance, bool *goes_on, Error *err)
{
    double change;

    if (!iterate(self, NULL, pace->batch, &change, err))
        return false;
    sink_log(self->solver->out, "policy", pace->done + pace->batch, change, NULL);
    *goes_on = pace_on(pace, change, tolerance, self->model->stops.max_iterations);
    return true;
}

static bool run_cycles(const Households *self, Pace *pace, double tolerance, bool *goes_on, Error *err)
{
    for (const Households *coarse = self->coarse; coarse; coarse = coarse->coarse) {
        memcpy(coarse->policy->situations, self->policy->situations, self->shape.tables * sizeof(Situation));
        policy_write_situations(coarse->policy);
    }
    for (double before = INFINITY;; before = pace->residual) {
        pace->batch = MIN(pace->batch, STEPS_PER_CYCLE);
        if (!run_batch(self, pace, tolerance, goes_on, err))
            return false;
        if (!*goes_on || !two_grid_is_helping(before, pace->residual))
            return true;
        if (!correct_on_coarse(self, NULL, pace->residual, err))
            return false;
    }
}

/* Where the host would otherwise wait after every few short steps, the last solve tells how many to queue. */
static unsigned first_batch(const Households *self)
{
    const bool is_launch_bound = solver_is_launch_bound(self->solver, shape_cells(&self->shape));

    return MAX(FIRST_BATCH, is_launch_bound ? self->last_iterations / 4 : 0);
}

bool households_solve(Households *households, double tolerance, Miss *miss, Error *err)
{
    const Stops *stops = &households->model->stops;
    Pace pace = {.batch = MIN(first_batch(households), stops->max_iterations),
                 .residual = INFINITY,
                 .acceptable = stops->policy};
    bool goes_on = true;

    policy_write_situations(households->policy);
    if (households->coarse && !run_cycles(households, &pace, tolerance, &goes_on, err))
        return false;
    while (goes_on) {
        if (!run_batch(households, &pace, tolerance, &goes_on, err))
            return false;
    }

    households->last_iterations = pace.done;
    g_clear_pointer(miss, g_free);
    if (!(pace.residual <= fmax(tolerance, stops->policy)))
        miss_set(miss, "policy", pace.residual, stops->policy,
                 "raise solver.max_iterations or solver.policy_tolerance");
    return true;
}
