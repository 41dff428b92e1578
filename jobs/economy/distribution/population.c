#include "jobs/economy/distribution/population.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "jobs/economy/distribution/census.h"
#include "jobs/economy/distribution/elimination.h"
#include "jobs/economy/distribution/linear.h"
#include "jobs/economy/distribution/regrid.h"
#include "jobs/economy/household/iterate.h"
#include "jobs/economy/household/situations.h"

static const double MASS_TOLERANCE = 1e-12; /* of the sum of a step's changes */
static const double LEAST_MASS_TOLERANCE = 1e-14;
static const double KRYLOV_MARGIN = 0.1;

/* Iterating mass seldom takes fewer steps. A step of a cell costs as much as so many multiplications in an
 * elimination, and half a one more for each income state. */
static const double FEWEST_STEPS = 150;
static const double STEP_COST = 5;

static void write_newborns(Population *self)
{
    const Model *model = self->households->model;
    const Shape *shape = &self->households->shape;
    g_autofree double *mass = g_new0(double, shape_cells(shape));

    for (unsigned row = 0; row < shape->tables * shape->incomes; row++)
        mass[row * shape->stride] =
            model->types[row / shape->incomes].share * model->income_shares[row % shape->incomes];
    device_write(self->households->solver->device, self->mass, 0, mass, shape_cells(shape) * sizeof(double));
}

static bool start_near(Population *self, const Population *near, Error *err)
{
    Households *households = self->households;

    households_change(households, households->model, near->households->limit);
    self->is_warm = true;
    /* On a finer grid elimination costs far more, so iteration gets another chance. */
    self->is_slow_to_mix = near->is_slow_to_mix && near->households->shape.points >= households->shape.points;
    return regrid_consumption(near->households, households, err) &&
           regrid_mass(near->households, near->mass, households, self->mass, err);
}

static Population *population_of(Households *households)
{
    const Model *model = households->model;
    Solver *solver = households->solver;
    Population *self = g_new0(Population, 1);

    self->households = households;
    self->policy =
        model->life.ages ? policy_new(solver, households->shape, model->life.ages) : households->policy;
    self->tables = g_new0(Means, self->policy->dates * model->type_count);
    if (model->life.ages)
        policy_keep_mpcs(self->policy);
    return self;
}

Population *population_new(Solver *solver, const Model *model, const Discretization *discretization,
                           const Population *near, Error *err)
{
    Population *self = population_of(households_new(solver, model, discretization));

    self->mass = device_buffer(solver->device, policy_cells(self->policy) * sizeof(double));
    if (near && near->is_warm && !start_near(self, near, err))
        g_clear_pointer(&self, population_free);
    return self;
}

void population_free(Population *population)
{
    if (!population)
        return;
    device_release(population->households->solver->device, population->mass);
    device_release(population->households->solver->device, population->value);
    device_release(population->households->solver->device, population->earlier_consumption);
    device_release(population->households->solver->device, population->earlier_mass);
    if (population->policy != population->households->policy)
        policy_free(population->policy);
    households_free(population->households);
    g_free(population->tables);
    g_free(population->policy_miss);
    g_free(population->mass_miss);
    g_free(population);
}

/* The invariant mass */

static bool eliminate_tables(Population *self, const double *places, Error *err)
{
    const Households *households = self->households;
    const Shape *shape = &households->shape;
    g_autofree double *mass = g_new(double, shape_cells(shape));

    for (size_t type = 0; type < shape->types; type++) {
        if (!eliminate_mass(shape, places + type * shape->cells, households->model->income_moves,
                            households->model->types[type].share, mass + type * shape->cells,
                            households->solver->out, err))
            return false;
    }
    device_write(households->solver->device, self->mass, 0, mass, shape_cells(shape) * sizeof(double));
    return true;
}

/* The steps of iteration that cost as much as eliminating every table. */
static double steps_for_elimination(const Shape *shape, const double *places)
{
    double cost = 0;

    for (size_t type = 0; type < shape->types; type++)
        cost += elimination_cost(shape, places + type * shape->cells);
    return cost / ((double)shape_cells(shape) * (STEP_COST + shape->incomes / 2.0));
}

/* Iteration gets as much time as the elimination would take, and so at most doubles the better one's. */
static bool find_invariant_mass(Population *self, double tolerance, Error *err)
{
    const Households *households = self->households;
    const unsigned max_iterations = households->model->stops.max_iterations;
    g_autofree double *places =
        solver_read(households->solver, self->policy->places, policy_cells(self->policy), err);

    if (!places)
        return false;

    const double steps = steps_for_elimination(&households->shape, places);
    const LinearProblem problem = {
        .households = households,
        .linear = {.settled_residual = KRYLOV_MARGIN * tolerance, .least_size = 1},
        .tolerance = tolerance,
        .max_steps = (unsigned)fmin(steps, max_iterations),
    };
    double change = INFINITY;

    g_clear_pointer(&self->mass_miss, g_free);
    self->has_exact_mass = isfinite(steps) && (self->is_slow_to_mix || steps < FEWEST_STEPS);
    if (!self->has_exact_mass && !linear_solve(&problem, self->mass, &change, err))
        return false;
    if (!self->has_exact_mass && !(change <= tolerance) && isfinite(steps))
        self->has_exact_mass = self->is_slow_to_mix = true;
    if (!self->has_exact_mass && !(change <= fmax(tolerance, MASS_TOLERANCE)))
        miss_set(&self->mass_miss, "distribution", change, MASS_TOLERANCE,
                 "raise solver.max_iterations, or lower grid.points or income.states");
    return !self->has_exact_mass || eliminate_tables(self, places, err);
}

/* Solving */

/* An error in consumption piles up in assets for about as long as they take to revert to their mean, which is
 * one over the gap between the price of next period's goods and the discount factor. */
static bool solve_for_ever(Population *self, const Model *model, double resolution, Error *err)
{
    Households *households = self->households;
    const Prices *prices = &self->prices;
    const double patience = model_highest_discount_factor(model);
    const double gap = fmin(prices_discount(prices) - patience, 1 - patience);
    const double slack = fmax(1, resolution / model->stops.market);
    const double rounding = 16 * DBL_EPSILON / (1 - patience);
    const double policy_tolerance = fmin(slack * model->stops.policy, fmax(resolution * gap / 3, rounding));
    const double mass_tolerance =
        fmin(slack * MASS_TOLERANCE, fmax(resolution * gap / 100, LEAST_MASS_TOLERANCE));

    households_change(households, model, fmin(model->borrowing_limit, fmax(natural_limit(model, prices), 0)));
    situations_foreseen(model, prices, prices->gross_return, households->limit, self->policy->situations);
    if (!self->is_warm)
        households_start_cold(households);
    self->is_warm = true;
    return households_solve(households, policy_tolerance, &self->policy_miss, err) &&
           find_invariant_mass(self, mass_tolerance, err);
}

static bool solve_life(Population *self, const Model *model, Error *err)
{
    Households *households = self->households;

    households_change(households, model, situations_of_life(model, &self->prices, self->policy->situations));
    self->policy->shape = households->shape;
    write_newborns(self);
    return households_plan_back(households, self->policy, err) &&
           carry_mass(households, self->policy, self->mass, err);
}

bool population_count(Population *self, Error *err)
{
    const Model *model = self->households->model;

    if (!take_census(self->households, self->policy, self->mass, self->policy->dates, self->tables, err))
        return false;
    self->means = (Means){0};
    for (unsigned table = 0; table < self->policy->dates * model->type_count; table++)
        means_add(&self->means, &self->tables[table], model_age_mass(model, table / model->type_count));
    return true;
}

bool population_solve(Population *population, const Model *model, const Prices *prices, double resolution,
                      Error *err)
{
    population->prices = *prices;
    return (model->life.ages ? solve_life(population, model, err)
                             : solve_for_ever(population, model, resolution, err)) &&
           population_count(population, err);
}

Population *population_extend(const Population *own, const Discretization *longer, Error *err)
{
    const Model *model = own->households->model;
    g_autoptr(Population) self = population_of(households_new(own->households->solver, model, longer));
    Households *households = self->households;
    const size_t situations = (size_t)own->policy->dates * own->policy->shape.tables;

    households_change(households, model, own->households->limit);
    memcpy(self->policy->situations, own->policy->situations, situations * sizeof(Situation));
    self->prices = own->prices;
    self->means = own->means;

    const bool solved = model->life.ages
                            ? households_plan_back(households, self->policy, err)
                            : regrid_consumption(own->households, households, err) &&
                                  households_solve(households, fmin(model->stops.policy, ROUGH_POLICY),
                                                   &self->policy_miss, err);
    return solved ? g_steal_pointer(&self) : NULL;
}

static void extrapolate(const Households *households, double weight, Buffer **earlier, Buffer *table)
{
    Solver *solver = households->solver;
    const size_t cells = shape_cells(&households->shape);

    if (!*earlier)
        *earlier = device_buffer(solver->device, cells * sizeof(double));
    LAUNCH(solver->device, solver->program, "extrapolate_cells", solver_grid_for(solver, cells),
           arg_u32((uint32_t)cells), arg_record(&weight, sizeof weight), arg_buffer(*earlier),
           arg_buffer(table));
}

void population_extrapolate(Population *population, double weight)
{
    const Households *households = population->households;

    if (households->model->life.ages) /* which is solved in one pass */
        return;
    extrapolate(households, weight, &population->earlier_consumption, population->policy->consumption);
    extrapolate(households, weight, &population->earlier_mass, population->mass);
}

const char *population_miss(const Population *population)
{
    return population->policy_miss ? population->policy_miss : population->mass_miss;
}

Means population_type_means(const Population *population, unsigned type)
{
    const Model *model = population->households->model;
    Means sum = {0};

    for (unsigned age = 0; age < model_ages(model); age++)
        means_add(&sum, &population->tables[age * model->type_count + type], model_age_mass(model, age));
    return sum;
}

double population_bequest(const Population *population)
{
    const Model *model = population->households->model;
    const Life *life = &model->life;
    double left = 0;

    for (unsigned age = 0; age < life->ages; age++)
        left += life->mass[age] * (1 - life->survival[age]) *
                means_sum(population->tables + age * model->type_count, model->type_count).savings;
    return population->prices.gross_return * left / (1 + life->growth);
}
