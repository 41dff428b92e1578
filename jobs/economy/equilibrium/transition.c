/* Newton's method on the whole path, with the final equilibrium's Jacobian throughout. Anderson mixing makes
 * up for that Jacobian's error far from it. */
#include "jobs/economy/equilibrium/transition.h"

#include <math.h>

#include "jobs/economy/distribution/census.h"
#include "jobs/economy/distribution/inequality.h"
#include "jobs/economy/distribution/welfare.h"
#include "jobs/economy/household/situations.h"
#include "jobs/economy/numerics/anderson.h"

static const double LARGEST_STEP = 0.25; /* in the logarithm of an unknown */

/* Grids are compared at this tolerance, so the loop goes so far whatever the user would accept. */
static const double ROUGH_TOLERANCE = 1e-6;

/* The slopes from a coarser grid serve unless it has fewer points, or they need more rounds. */
enum {
    LEAST_LENDING_POINTS = 60,
    ROUNDS_ON_BORROWED_SLOPES = 15
};

/* The path while it is being found. */
typedef struct Path {
    Transition *transition;
    const Model *model;
    const Households *households;
    Policy *policy;
    Buffer *mass;
    Means *tables;
    double *logs; /* the unknowns, over their final values */
    double *gaps;
} Path;

void transition_free(Transition *transition)
{
    if (!transition)
        return;
    device_release(transition->final->population->households->solver->device, transition->consumption);
    slopes_unref(transition->slopes);
    g_free(transition->conditions);
    g_free(transition->prices);
    g_free(transition->means);
    g_free(transition->asset_ginis);
    g_free(transition->value);
    g_free(transition->miss);
    g_free(transition->failure);
    g_free(transition);
}

double transition_rate_gap(const Transition *transition, unsigned period)
{
    const Model *model = stationary_model(transition->final);

    return fabs(model_yearly_rate(model, prices_discount(&transition->prices[period])) -
                model_yearly_rate(model, transition->final->discount));
}

static Path path_open(Transition *transition)
{
    const Households *households = transition->final->population->households;
    Device *device = households->solver->device;
    const unsigned unknowns = path_unknowns(households->model, transition->periods);
    Policy *policy = policy_new(households->solver, households->shape, transition->periods);
    Buffer *mass = device_buffer(device, policy_cells(policy) * sizeof(double));

    device_copy(device, mass, 0, transition->initial->population->mass, 0,
                shape_cells(&households->shape) * sizeof(double));
    return (Path){transition,
                  households->model,
                  households,
                  policy,
                  mass,
                  g_new(Means, transition->periods * households->shape.types),
                  g_new0(double, unknowns),
                  g_new(double, unknowns)};
}

static void path_close(Path *path)
{
    device_release(path->households->solver->device, path->mass);
    policy_free(path->policy);
    g_free(path->tables);
    g_free(path->logs);
    g_free(path->gaps);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Path, path_close)

static void start_near(Path *path, const Transition *near)
{
    const unsigned periods = path->transition->periods;
    const unsigned variables = path_variables(path->model, periods);
    const Conditions *end = &near->final->conditions;

    for (unsigned t = 0; t < MIN(periods, near->periods); t++) {
        if (t + variables >= periods)
            path->logs[t + variables - periods] = log(near->conditions[t].variable / end->variable);
        if (path->model->has_labor)
            path->logs[variables + t] = log(near->conditions[t].labor / end->labor);
    }
}

static void set_prices(Path *path)
{
    Transition *self = path->transition;
    const Model *model = path->model;
    const unsigned variables = path_variables(model, self->periods);
    const unsigned given = self->periods - variables;
    double next_return = self->final->population->prices.gross_return;

    for (unsigned t = self->periods; t-- > 0;) {
        Conditions *now = &self->conditions[t];

        *now = self->final->conditions;
        now->shock = t < model->shock_count ? model->shocks[t] : 1;
        now->variable =
            t < given ? self->initial->conditions.variable : now->variable * exp(path->logs[t - given]);
        now->labor *= model->has_labor ? exp(path->logs[variables + t]) : 1;
        self->prices[t] = model->market->prices(model, now);
        situations_foreseen(model, &self->prices[t], next_return, path->households->limit,
                            path->policy->situations + t * model->type_count);
        next_return = self->prices[t].gross_return;
    }
}

static bool try_path(Path *path, Error *err)
{
    Transition *self = path->transition;
    const Model *model = path->model;
    const unsigned variables = path_variables(model, self->periods);

    set_prices(path);
    if (!households_plan_back(path->households, path->policy, err) ||
        !carry_mass(path->households, path->policy, path->mass, err) ||
        !take_census(path->households, path->policy, path->mass, self->periods, path->tables, err))
        return false;
    for (unsigned t = 0; t < self->periods; t++) {
        self->means[t] = means_sum(path->tables + t * model->type_count, model->type_count);
        if (model->has_labor)
            path->gaps[variables + t] = self->means[t].labor / self->conditions[t].labor - 1;
    }
    for (unsigned t = 0; t < variables; t++) {
        const Conditions *held = &self->conditions[t + self->periods - variables];

        path->gaps[t] =
            (self->means[t].savings - model->market->supply(held->government, held->variable)) / model->scale;
    }
    self->residual = largest_of(path->gaps, path_unknowns(model, self->periods));
    return true;
}

static bool is_clear(const Path *path)
{
    return path->transition->residual <= fmin(path->model->stops.market, ROUGH_TOLERANCE);
}

static bool clear_markets(Path *path, unsigned last_round, Error *err)
{
    Transition *self = path->transition;
    Solver *solver = path->households->solver;
    g_autoptr(Anderson) anderson = anderson_new(path_unknowns(path->model, self->periods), 1, LARGEST_STEP);

    for (unsigned round = 1;; round++) {
        if (!try_path(path, err))
            return false;
        sink_log(solver->out, "transition", round, self->residual,
                 json_pack("{s:i, s:i}", "points", (int)path->households->shape.points, "periods",
                           (int)self->periods));
        if (is_clear(path) || !isfinite(self->residual) || round >= last_round)
            return true;
        if (!solver_progress(solver, self->residual, path->model->stops.market, err))
            return false;
        slopes_correct(self->slopes, path->gaps);
        anderson_step(anderson, path->logs, path->gaps);
    }
}

static bool find_path(Path *path, const Transition *near, Error *err)
{
    Transition *self = path->transition;
    const unsigned max_rounds = path->model->stops.max_rounds;

    if (near && near->periods == self->periods &&
        near->final->population->households->shape.points >= LEAST_LENDING_POINTS) {
        start_near(path, near);
        self->slopes = slopes_ref(near->slopes);
        if (!clear_markets(path, MIN(ROUNDS_ON_BORROWED_SLOPES, max_rounds), err))
            return false;
        if (is_clear(path))
            return true;
        g_clear_pointer(&self->slopes, slopes_unref);
    }
    if (near)
        start_near(path, near);
    self->slopes = path_slopes_find(self->final, self->periods, err);
    return self->slopes && clear_markets(path, max_rounds, err);
}

static char *find_failure(const Transition *self)
{
    const Model *model = stationary_model(self->final);

    if (!isfinite(self->residual))
        return g_strdup(
            "the transition loop broke down, and its residual is not finite; try a smaller change");
    for (unsigned t = 0; t < self->periods; t++) {
        g_autofree char *when = g_strdup_printf("in period %u of the transition", t);

        if (self->means[t].starving <= TRACE_OF_MASS)
            continue;
        if (self->prices[t].transfer < 0 || model->borrowing_limit == 0)
            return starvation_text(when, self->prices[t].transfer);
        return g_strdup_printf(
            "%s, the poorest households cannot pay the interest on their debt; lower borrowing_limit", when);
    }
    return NULL;
}

static bool find_ginis(const Path *path, Error *err)
{
    g_autofree double *marginals = read_marginals(path->households, path->policy, path->mass, err);

    for (unsigned t = 0; marginals && t < path->transition->periods; t++) {
        g_auto(Holdings) assets = holdings_of_assets(path->households, path->policy, marginals, t, 1);

        path->transition->asset_ginis[t] = holdings_gini(assets);
    }
    return marginals != NULL;
}

static bool find_gain(const Path *path, Error *err)
{
    Transition *self = path->transition;
    const Population *initial = self->initial->population;
    const Solver *solver = path->households->solver;
    const size_t cells = shape_cells(&path->households->shape);
    const Welfare welfare = population_welfare(initial);
    Buffer *value = device_buffer(solver->device, cells * sizeof(double));
    double gain = 0;

    self->consumption = device_buffer(solver->device, cells * sizeof(double));
    device_copy(solver->device, self->consumption, 0, path->policy->consumption, 0, cells * sizeof(double));
    device_copy(solver->device, value, 0, self->final->population->value, 0, cells * sizeof(double));
    if (!carry_value(path->households, path->policy, value, NULL, err))
        return false;
    self->value = solver_read(solver, value, cells, err);
    device_release(solver->device, value);

    g_autofree double *before = self->value ? solver_read(solver, initial->value, cells, err) : NULL;
    g_autofree double *mass = before ? solver_read(solver, initial->mass, cells, err) : NULL;
    for (size_t cell = 0; mass && cell < cells; cell++)
        gain += mass[cell] * (self->value[cell] - before[cell]);
    self->consumption_equivalent = consumption_equivalent(path->model, &welfare, gain);
    return mass != NULL;
}

/* One date at a time, since a longer grid may have no room for them all. */
bool transition_work_back(const Transition *transition, Population *population, Error *err)
{
    const Households *households = population->households;
    const Policy *policy = population->policy;

    if (!population_find_value(population, err))
        return false;
    for (unsigned t = transition->periods; t-- > 0;) {
        const double next_return = population->prices.gross_return;

        population->prices = transition->prices[t];
        situations_foreseen(households->model, &population->prices, next_return, households->limit,
                            policy->situations);
        if (!households_plan_back(households, policy, err) ||
            !carry_value(households, policy, population->value, NULL, err))
            return false;
    }
    return true;
}

Transition *transition_solve(const Stationary *initial, const Stationary *final, unsigned periods,
                             const Transition *near, Error *err)
{
    const Stops *stops = &stationary_model(final)->stops;
    g_autoptr(Transition) self = g_new(Transition, 1);

    *self = (Transition){
        .initial = initial,
        .final = final,
        .periods = periods,
        .conditions = g_new(Conditions, periods),
        .prices = g_new(Prices, periods),
        .means = g_new(Means, periods),
        .asset_ginis = g_new0(double, periods),
        .consumption_equivalent = NAN,
    };

    g_auto(Path) path = path_open(self);
    if (!find_path(&path, near && !near->failure && !near->miss ? near : NULL, err))
        return NULL;
    self->failure = find_failure(self);
    if (self->residual > stops->market)
        miss_set(&self->miss, "transition", self->residual, stops->market,
                 "raise solver.max_rounds or solver.market_tolerance, or try a smaller change");
    if (!self->failure && (!census_check(path.households, path.policy, path.tables, err) ||
                           !find_ginis(&path, err) || !find_gain(&path, err)))
        return NULL;
    return g_steal_pointer(&self);
}
