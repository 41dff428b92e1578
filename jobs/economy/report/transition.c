/* What a transition does: its path, where it ends, and who gains. */
#include <math.h>

#include "base/json.h"
#include "jobs/economy/distribution/regrid.h"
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

/* The part of lifetime utility that is consumption's, in each cell of `shown`. The caller frees it. */
static double *read_consumption_value(Population *population, const Households *shown, Error *err)
{
    const Households *households = population->households;

    if (!households->model->has_labor)
        return regrid_read_start(households, population->value, shown, err);

    Buffer *buffer = population_consumption_value(population, err);
    double *value = buffer ? regrid_read_start(households, buffer, shown, err) : NULL;
    device_release(households->solver->device, buffer);
    return value;
}

/* `after` is lifetime utility in period 0, in each cell of the transition's own grid. */
static bool write_gains(const Transition *transition, Population *extended, const double *after,
                        double *winners, Error *err)
{
    const Population *population = transition->initial->population;
    const Households *households = population->households;
    const Policy *policy = population->policy;
    const size_t count = policy_cells(policy);
    g_autofree double *gains = read_consumption_value(extended, households, err);
    g_autofree double *before =
        gains ? regrid_read_start(extended->households, extended->value, households, err) : NULL;
    g_autofree double *mass = before ? solver_read(policy->solver, population->mass, count, err) : NULL;
    g_autofree double *consumption =
        mass ? solver_read(policy->solver, policy->consumption, count, err) : NULL;

    if (!consumption)
        return false;
    *winners = 0;
    for (size_t cell = 0; cell < count; cell++) {
        const double gain = after[cell] - before[cell];
        const Welfare own = {before[cell], gains[cell],
                             1 / (1 - policy->situations[cell / policy->shape.cells].discount)};

        gains[cell] = consumption_equivalent(households->model, &own, gain);
        gains[cell] = isfinite(gains[cell]) ? gains[cell] : NAN;
        *winners += gain > LEAST_GAIN * fabs(before[cell]) ? mass[cell] : 0;
    }

    const CellSeries cells = cells_begin("gains", households, policy, 0, policy->shape.tables);
    cells_add_keys(&cells);
    cells_add_column(&cells, "mass", mass);
    cells_add_utility(&cells, "consumption_equivalent", gains, consumption);
    return cells_end(&cells, err);
}

bool report_transition(const Transition *transition, Population *before, const Population *after,
                       json_t *summary, Error *err)
{
    const Households *shown = transition->initial->population->households;
    g_autofree double *value = after ? regrid_read_start(after->households, after->value, shown, err) : NULL;
    double winners;

    if ((after && !value) || !write_path(transition, err) ||
        !write_gains(transition, before, after ? value : transition->value, &winners, err))
        return false;
    json_object_set_new(summary, "transition",
                        json_pack("{s:o, s:o, s:f}", "final", describe_stationary(transition->final),
                                  "consumption_equivalent",
                                  json_real_or_null(transition->consumption_equivalent), "winners_share",
                                  winners));
    return true;
}
