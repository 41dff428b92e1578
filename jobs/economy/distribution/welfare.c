#include "jobs/economy/distribution/welfare.h"

#include <math.h>

#include "jobs/economy/distribution/census.h"
#include "jobs/economy/distribution/linear.h"

static const double VALUE_TOLERANCE = 1e-12;  /* of a step's largest relative change */
static const double UTILITY_TOLERANCE = 1e-9; /* of the relative change in its mean */
static const double KRYLOV_MARGIN = 0.01;

/* Nearer to its floor, consumption is bent by it. */
static const double LEAST_KNOWN_CONSUMPTION = 1000 * LEAST_CONSUMPTION;

/* A row is poor if it consumes under this share at the limit of what it does at the end of its corner, which
 * reaches so many times as far as the first resolved point. There iteration errs by under 1%. */
static const double POOR = 0.01;
enum {
    CORNER_REACH = 8
};

bool population_settle_utility(Population *population, Error *err)
{
    const Model *model = population->households->model;
    Pace pace = {.batch = 1};
    double change;

    if (model->life.ages || population->has_exact_mass)
        return true;
    do {
        const double before = population->means.utility;

        if (!linear_step_mass(population->households, pace.batch, population->mass, err) ||
            !population_count(population, err))
            return false;
        change = fabs(population->means.utility - before) /
                 (pace.batch * (fabs(population->means.utility) + (model->risk_aversion == 1)));
    } while (pace_on(&pace, change, UTILITY_TOLERANCE, model->stops.max_iterations));
    if (change > UTILITY_TOLERANCE && !population->mass_miss)
        miss_set(&population->mass_miss, "welfare", change, UTILITY_TOLERANCE,
                 "raise solver.max_iterations or the lowest income");
    return true;
}

static bool solve_value(Population *self, const Policy *policy, Buffer *value, Error *err)
{
    const Households *households = self->households;
    const Model *model = households->model;
    const size_t cells = policy_cells(policy);
    const double horizon = 1 / (1 - model_highest_discount_factor(model));
    /* A value that may pass through 0 has no relative change there. */
    const bool crosses_zero = model->risk_aversion == 1 || (model->risk_aversion < 1 && model->has_labor);
    LinearProblem problem = {
        .households = households,
        .linear = {.looks_back = true,
                   .least_size = crosses_zero ? horizon * (1 + fabs(self->means.utility)) : 0},
        .tolerance = VALUE_TOLERANCE,
        .max_steps = model->stops.max_iterations,
    };
    double change;

    /* One period before a worthless future gives the utility of that period. */
    g_autofree double *guess = carry_value(households, policy, value, NULL, err)
                                   ? solver_read(households->solver, value, cells, err)
                                   : NULL;
    if (!guess)
        return false;

    Buffer *utility = device_buffer_from(households->solver->device, guess, cells * sizeof(double));
    for (size_t cell = 0; cell < cells; cell++) {
        guess[cell] /= 1 - policy->situations[cell / policy->shape.cells].discount;
        problem.linear.settled_residual += KRYLOV_MARGIN * VALUE_TOLERANCE * fabs(guess[cell]);
    }
    problem.base = utility;
    device_write(households->solver->device, value, 0, guess, cells * sizeof(double));
    if (!linear_solve(&problem, value, &change, err))
        return false;
    device_release(households->solver->device, utility);
    if (!(change <= VALUE_TOLERANCE) && !self->mass_miss)
        miss_set(&self->mass_miss, "value", change, VALUE_TOLERANCE, "raise solver.max_iterations");
    return true;
}

bool population_find_value(Population *population, Error *err)
{
    const Policy *policy = population->policy;
    Device *device = policy->solver->device;

    if (population->value)
        return true;
    population->value = device_buffer(device, policy_cells(policy) * sizeof(double));
    if (!population->households->model->life.ages)
        return solve_value(population, policy, population->value, err);

    Buffer *after_death = device_buffer(device, shape_cells(&policy->shape) * sizeof(double));
    const bool carried = carry_value(population->households, policy, after_death, population->value, err);
    device_release(device, after_death);
    return carried;
}

Buffer *population_consumption_value(Population *population, Error *err)
{
    Policy tireless = *population->policy;
    Buffer *value = device_buffer(tireless.solver->device, policy_cells(&tireless) * sizeof(double));

    tireless.shape.disutility = 0;
    return solve_value(population, &tireless, value, err) ? value : NULL;
}

/* Of marginal utility, as consumption rises evenly from `low` to `high`. */
static double mean_marginal_utility(double risk_aversion, double low, double high)
{
    const double power = 1 - risk_aversion;
    const double rise = power == 0 ? log(high / low) : (pow(high, power) - pow(low, power)) / power;

    return high != low ? rise / (high - low) : pow(low, -risk_aversion);
}

static unsigned unknown_points(const Shape *shape, const double *consumption)
{
    unsigned count = shape->first_resolved;

    if (!is_destitute(consumption[0], consumption[count]))
        return 0;
    while (count < shape->points && consumption[count] < LEAST_KNOWN_CONSUMPTION)
        count++;
    return count;
}

/* By the envelope condition, the slope of the value is the return times marginal utility. Households who save
 * nothing land on a point, so their value is right already. */
static void correct_row(const Households *households, double gross_return, const double *consumption,
                        double *values)
{
    const Shape *shape = &households->shape;
    const double *grid = households->grid;
    const unsigned anchor = MIN(CORNER_REACH * shape->first_resolved, shape->points / 2);
    const unsigned unknown = unknown_points(shape, consumption);

    for (unsigned j = anchor; consumption[0] < POOR * consumption[anchor] && j-- > unknown;) {
        if (consumption[j] - consumption[0] >= (1 - 1e-6) * gross_return * grid[j])
            break;
        values[j] = values[j + 1] -
                    gross_return * (grid[j + 1] - grid[j]) *
                        mean_marginal_utility(shape->risk_aversion, consumption[j], consumption[j + 1]);
    }
    for (unsigned j = 0; j < unknown; j++)
        values[j] = NAN;
}

void correct_poor_values(const Households *households, size_t tables, double gross_return,
                         const double *consumption, double *values)
{
    const Shape *shape = &households->shape;

    for (size_t start = 0; start < tables * shape->cells; start += shape->stride)
        correct_row(households, gross_return, consumption + start, values + start);
}

/* Households with nothing to live on at the limit run their wealth down by the same share in each period that
 * they stay so. If they stay often enough, their utility falls faster than their numbers do. */
static bool is_unbounded(const Population *population, unsigned type)
{
    const Model *model = population->households->model;
    const Situation *situation = &population->policy->situations[type];
    const Budget budget = situation->budget;
    const double patience = situation->next_worth[0] / budget.price;

    for (unsigned e = 0; e < model->incomes && model->risk_aversion > 1 && !model->life.ages; e++) {
        const double pay = budget_pay(budget, model->levels[e]);
        double staying = 0;

        for (unsigned f = 0; f < model->incomes; f++)
            staying += model->levels[f] == model->levels[e] ? model->income_moves[e * model->incomes + f] : 0;
        if (fabs(budget_cash(budget, 0, model->levels[e]) + pay) <=
                1e-12 * (population->means.consumption + budget.limit) &&
            staying >= pow(patience, model->risk_aversion - 1))
            return true;
    }
    return false;
}

Welfare population_type_welfare(const Population *population, unsigned type)
{
    const Model *model = population->households->model;
    double weight = model->life.ages ? 1 : 1 / (1 - model->types[type].discount_factor);
    Welfare welfare = {0};

    for (unsigned age = 0; age < model_ages(model); age++) {
        const unsigned table = age * model->type_count + type;
        const Means *means = &population->tables[table];

        welfare.total += weight * (means->utility - means->disutility);
        welfare.of_consumption += weight * means->utility;
        welfare.horizon += weight * means->mass;
        weight *= population->policy->situations[table].discount;
    }
    return is_unbounded(population, type) ? (Welfare){-INFINITY, NAN, welfare.horizon} : welfare;
}

Welfare population_welfare(const Population *population)
{
    Welfare sum = {0};

    for (unsigned type = 0; type < population->households->model->type_count; type++) {
        const Welfare own = population_type_welfare(population, type);

        sum.total += own.total;
        sum.of_consumption += own.of_consumption;
        sum.horizon += own.horizon;
    }
    return sum;
}

double consumption_equivalent(const Model *model, const Welfare *welfare, double gain)
{
    if (model->risk_aversion == 1)
        return expm1(gain / welfare->horizon);
    return expm1(log1p(gain / welfare->of_consumption) / (1 - model->risk_aversion));
}
