#include "jobs/economy/tuning/solution.h"

#include <math.h>
#include <string.h>

#include "jobs/economy/distribution/census.h"
#include "jobs/economy/distribution/inequality.h"
#include "jobs/economy/distribution/welfare.h"

const char *const FIGURE_NAMES[FIGURES] = {"interest_rate",          "asset_gini", "top_1_share", "assets",
                                           "consumption_equivalent", "welfare"};

static const double RATE_TOLERANCE = 1e-4;
static const double GINI_TOLERANCE = 0.005;
static const double TOP_SHARE_TOLERANCE = 0.03;  /* of itself */
static const double ASSETS_TOLERANCE = 0.01;     /* of their mean size */
static const double EQUIVALENT_TOLERANCE = 0.02; /* of itself */
static const double LEAST_EQUIVALENT_TOLERANCE = 1e-4;
static const double WELFARE_TOLERANCE = 0.002; /* as a share of consumption */

void solution_free(Solution *solution)
{
    if (!solution)
        return;
    transition_free(solution->transition);
    stationary_free(solution->final);
    stationary_free(solution->initial);
    g_free(solution->mass);
    g_free(solution);
}

const char *solution_failure(const Solution *solution)
{
    if (solution->initial->failure)
        return solution->initial->failure;
    if (solution->final && solution->final->failure)
        return solution->final->failure;
    return solution->transition ? solution->transition->failure : NULL;
}

const char *solution_miss(const Solution *solution)
{
    if (stationary_miss(solution->initial))
        return stationary_miss(solution->initial);
    if (solution->final && stationary_miss(solution->final))
        return stationary_miss(solution->final);
    return solution->transition ? solution->transition->miss : NULL;
}

static bool add_equilibrium(Solution *self, const StationaryTask *task, Stationary **stationary, Error *err)
{
    *stationary = stationary_solve(task, err);
    if (!*stationary ||
        (!(*stationary)->failure && !population_settle_utility((*stationary)->population, err)))
        return false;

    const Population *population = (*stationary)->population;
    const Policy *policy = population->policy;
    g_autofree double *marginals = read_marginals(population->households, policy, population->mass, err);
    for (unsigned j = 0; marginals && j < policy->shape.points; j++) {
        double mass = 0;

        for (size_t table = 0; table < (size_t)policy->dates * policy->shape.tables; table++)
            mass += marginals[table * policy->shape.stride + j] *
                    model_age_mass(task->model, table / policy->shape.tables);
        self->mass[j] = fmax(self->mass[j], mass);
    }
    if (marginals && !task->is_reformed) {
        g_auto(Holdings) assets =
            holdings_of_assets(population->households, policy, marginals, 0, policy->dates);

        self->asset_gini = holdings_gini(assets);
        self->top_1_share = holdings_top_share(assets, 0.01);
        self->mean_size = holdings_mean_size(assets);
    }
    return marginals != NULL;
}

static bool can_go_on(const Solution *self)
{
    return !solution_failure(self) &&
           (!solution_miss(self) || stationary_model(self->initial)->stops.allow_unconverged);
}

static bool add_transition(Solution *self, const StationaryTask *first, const Solution *near, Error *err)
{
    const Model *model = stationary_model(self->initial);
    const StationaryTask task = {first->solver,
                                 model,
                                 &self->discretization,
                                 .is_reformed = true,
                                 .is_rough = first->is_rough,
                                 .near = near && near->final && !near->final->failure ? near->final
                                                                                      : self->initial};
    const Government *before = &model->government;
    const Government *after = &model->reform;
    const bool is_lasting = after->labor_tax != before->labor_tax ||
                            after->capital_tax != before->capital_tax || after->spending != before->spending;

    if (is_lasting && !add_equilibrium(self, &task, &self->final, err))
        return false;
    if (!can_go_on(self))
        return true;

    const Stationary *final = is_lasting ? self->final : self->initial;
    if (!population_find_value(self->initial->population, err) ||
        !population_find_value(final->population, err))
        return false;
    self->transition = transition_solve(self->initial, final, self->discretization.transition_periods,
                                        near ? near->transition : NULL, err);
    return self->transition != NULL;
}

Solution *solution_find(const StationaryTask *task, const Solution *near, Error *err)
{
    g_autoptr(Solution) self = g_new0(Solution, 1);
    StationaryTask first = *task;

    self->discretization = *task->discretization;
    self->mass = g_new0(double, self->discretization.points);
    first.near = near ? near->initial : NULL;
    if (!add_equilibrium(self, &first, &self->initial, err))
        return NULL;
    if (self->discretization.transition_periods && can_go_on(self) && !add_transition(self, task, near, err))
        return NULL;
    return g_steal_pointer(&self);
}

/* Errors */

/* The change in welfare that a share more of all consumption would bring. */
static double welfare_for(const Solution *solution, double share)
{
    const Welfare welfare = population_welfare(solution->initial->population);
    const double risk_aversion = stationary_model(solution->initial)->risk_aversion;

    return share *
           (risk_aversion == 1 ? welfare.horizon : fabs((1 - risk_aversion) * welfare.of_consumption));
}

FigureErrors solution_tolerances(const Solution *solution)
{
    const Model *model = stationary_model(solution->initial);
    const double equivalent = solution->transition ? solution->transition->consumption_equivalent : NAN;
    const bool has_fixed_prices = !model->market->supply || model->agents;

    return (FigureErrors){{
        [FIGURE_INTEREST_RATE] = RATE_TOLERANCE,
        [FIGURE_ASSET_GINI] = GINI_TOLERANCE * (solution->asset_gini < 1 ? 1 : solution->asset_gini),
        [FIGURE_TOP_1_SHARE] = TOP_SHARE_TOLERANCE * solution->top_1_share,
        [FIGURE_ASSETS] = has_fixed_prices
                              ? ASSETS_TOLERANCE * fmax(solution->mean_size, ASSETS_TOLERANCE * model->scale)
                              : NAN,
        [FIGURE_CONSUMPTION_EQUIVALENT] =
            isnan(equivalent) ? NAN
                              : fmax(EQUIVALENT_TOLERANCE * fabs(equivalent), LEAST_EQUIVALENT_TOLERANCE),
        [FIGURE_WELFARE] = welfare_for(solution, WELFARE_TOLERANCE),
    }};
}

static double rate_difference(const Stationary *one, const Stationary *other)
{
    if (!one || !other)
        return 0;
    return fabs(model_yearly_rate(stationary_model(one), one->discount) -
                model_yearly_rate(stationary_model(other), other->discount));
}

/* Where a market clears, it is what the other's households would hold at this one's prices. */
static double assets_difference(const Stationary *one, const Stationary *other)
{
    const Model *model = stationary_model(one);

    if (model->market->supply)
        return model->agents ? fabs((one->discount - other->discount) * one->slope) * model->scale : NAN;
    return fabs(one->population->means.savings - other->population->means.savings);
}

FigureErrors solution_differences(const Solution *solution, const Solution *other)
{
    const bool have_paths = solution->transition && other->transition;

    return (FigureErrors){{
        [FIGURE_INTEREST_RATE] = fmax(rate_difference(solution->initial, other->initial),
                                      rate_difference(solution->final, other->final)),
        [FIGURE_ASSET_GINI] = fabs(solution->asset_gini - other->asset_gini),
        [FIGURE_TOP_1_SHARE] = fabs(solution->top_1_share - other->top_1_share),
        [FIGURE_ASSETS] = assets_difference(solution->initial, other->initial),
        [FIGURE_CONSUMPTION_EQUIVALENT] = have_paths ? fabs(solution->transition->consumption_equivalent -
                                                            other->transition->consumption_equivalent)
                                                     : NAN,
        [FIGURE_WELFARE] = fabs(population_welfare(solution->initial->population).total -
                                population_welfare(other->initial->population).total),
    }};
}
