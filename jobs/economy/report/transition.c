/* What a transition does: its path, where it ends, and who gains. */
#include <math.h>

#include "base/json.h"
#include "jobs/economy/distribution/welfare.h"
#include "jobs/economy/report/aggregates.h"
#include "jobs/economy/report/cells.h"
#include "jobs/economy/report/experiments.h"

static const double LEAST_GAIN = 1e-9;

static bool write_path(const Transition *transition, Error *err)
{
    const Households *households = transition->final->population->households;
    g_autofree Aggregates *rows = g_new(Aggregates, transition->periods);
    Series *series = series_begin("transition", transition->periods);
    int64_t *numbers = series_integers(series, "period");

    for (unsigned t = 0; t < transition->periods; t++)
        rows[t] = aggregates_of(households->model, &transition->conditions[t],
                                prices_discount(&transition->prices[t]), &transition->means[t]);
    aggregates_to_series(households->model, rows, transition->periods, series);

    double *transfers = series_reals(series, "transfer");
    double *ginis = series_reals_or_null(series, "asset_gini");
    for (unsigned t = 0; t < transition->periods; t++) {
        numbers[t] = t;
        transfers[t] = transition->prices[t].transfer;
        ginis[t] = transition->asset_ginis[t];
    }
    return series_end(series, households->solver->out, err);
}

/* The part of each cell's lifetime utility that is consumption's. The caller frees it. */
static double *read_consumption_value(Population *population, Error *err)
{
    const Solver *solver = population->households->solver;
    const bool has_labor = population->households->model->has_labor;
    Buffer *own = has_labor ? population_consumption_value(population, err) : NULL;
    double *value = own || !has_labor ? solver_read(solver, own ? own : population->value,
                                                    policy_cells(population->policy), err)
                                      : NULL;

    device_release(solver->device, own);
    return value;
}

static bool write_gains(const Transition *transition, double *winners, Error *err)
{
    Population *population = transition->initial->population;
    const Policy *policy = population->policy;
    const size_t count = policy_cells(policy);
    g_autofree double *gains = read_consumption_value(population, err);
    g_autofree double *before = gains ? solver_read(policy->solver, population->value, count, err) : NULL;
    g_autofree double *mass = before ? solver_read(policy->solver, population->mass, count, err) : NULL;
    g_autofree double *consumption =
        mass ? solver_read(policy->solver, policy->consumption, count, err) : NULL;

    if (!consumption)
        return false;
    *winners = 0;
    for (size_t cell = 0; cell < count; cell++) {
        const double gain = transition->value[cell] - before[cell];
        const Welfare own = {before[cell], gains[cell],
                             1 / (1 - policy->situations[cell / policy->shape.cells].discount)};

        gains[cell] = consumption_equivalent(population->households->model, &own, gain);
        gains[cell] = isfinite(gains[cell]) ? gains[cell] : NAN;
        *winners += gain > LEAST_GAIN * fabs(before[cell]) ? mass[cell] : 0;
    }

    const CellSeries cells = cells_begin("gains", population->households, policy, 0, policy->shape.tables);
    cells_add_keys(&cells);
    cells_add_column(&cells, "mass", mass);
    cells_add_utility(&cells, "consumption_equivalent", gains, consumption);
    return cells_end(&cells, err);
}

bool report_transition(const Transition *transition, json_t *summary, Error *err)
{
    double winners;

    if (!write_path(transition, err) || !write_gains(transition, &winners, err))
        return false;
    json_object_set_new(summary, "transition",
                        json_pack("{s:o, s:o, s:f}", "final", describe_stationary(transition->final),
                                  "consumption_equivalent",
                                  json_real_or_null(transition->consumption_equivalent), "winners_share",
                                  winners));
    return true;
}
