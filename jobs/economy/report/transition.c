/* What a transition does: its path, where it ends, and who gains. */
#include <math.h>

#include "base/json.h"
#include "jobs/economy/distribution/regrid.h"
#include "jobs/economy/distribution/welfare.h"
#include "jobs/economy/report/aggregates.h"
#include "jobs/economy/report/cells.h"
#include "jobs/economy/report/experiments.h"

static const double LEAST_GAIN = 1e-9;
static const double LEAST_CHANGE = 1e-12;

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

/* The lifetime disutility of work in each cell of `shown`, given their lifetime utility. The caller frees it.
 */
static double *read_disutility(Population *population, const Households *shown, const double *value,
                               Error *err)
{
    const Households *households = population->households;
    const size_t count = shape_cells(&shown->shape);

    if (!households->model->has_labor)
        return g_new0(double, count);

    Buffer *buffer = population_consumption_value(population, err);
    double *cells = buffer ? regrid_read_start(households, buffer, shown, err) : NULL;
    device_release(households->solver->device, buffer);
    for (size_t cell = 0; cells && cell < count; cell++)
        cells[cell] -= value[cell];
    return cells;
}

/* Each array has the cells of the transition's own grid. */
typedef struct Values {
    double *mass;
    double *before;     /* lifetime utility */
    double *disutility; /* of work, which that is net of */
    double *after;      /* lifetime utility in period 0 */
} Values;

static void values_clear(Values *values)
{
    g_free(values->mass);
    g_free(values->before);
    g_free(values->disutility);
    g_free(values->after);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Values, values_clear)

static bool read_values(Values *values, const Transition *transition, Population *before,
                        const Population *after, Error *err)
{
    const Population *own = transition->initial->population;
    const Households *shown = own->households;
    const size_t count = policy_cells(own->policy);

    values->mass = solver_read(shown->solver, own->mass, count, err);
    values->before = values->mass ? regrid_read_start(before->households, before->value, shown, err) : NULL;
    values->disutility = values->before ? read_disutility(before, shown, values->before, err) : NULL;
    if (!values->disutility)
        return false;
    values->after = after ? regrid_read_start(after->households, after->value, shown, err)
                          : g_memdup2(transition->value, count * sizeof(double));
    return values->after != NULL;
}

/* As in the row of a sweep that keeps today's policy, to within the rounding of a range. */
static bool changes_nothing(const Model *model)
{
    const Government *before = &model->government;
    const Government *after = &model->reform;
    double change = fabs(after->labor_tax - before->labor_tax) +
                    fabs(after->capital_tax - before->capital_tax) +
                    fabs(after->spending - before->spending) / model->scale;

    for (unsigned t = 0; t < model->shock_count; t++)
        change += fabs(model->shocks[t] - 1);
    return change < LEAST_CHANGE;
}

static double winners_share(const Values *values, size_t count)
{
    double share = 0;

    for (size_t cell = 0; cell < count; cell++) {
        if (values->after[cell] - values->before[cell] > LEAST_GAIN * fabs(values->before[cell]))
            share += values->mass[cell];
    }
    return share;
}

static bool correct_values(const Values *values, const Transition *transition, Error *err)
{
    const Population *own = transition->initial->population;
    const Households *households = own->households;
    const size_t count = policy_cells(own->policy);
    const size_t tables = households->shape.tables;
    g_autofree double *before = solver_read(households->solver, own->policy->consumption, count, err);
    g_autofree double *after =
        before ? solver_read(households->solver, transition->consumption, count, err) : NULL;

    if (!after)
        return false;
    correct_poor_values(households, tables, own->prices.gross_return, before, values->before);
    correct_poor_values(households, tables, transition->prices[0].gross_return, after, values->after);
    return true;
}

static bool write_gains(const Population *own, const Values *values, Error *err)
{
    const Policy *policy = own->policy;
    g_autofree double *gains = g_new(double, policy_cells(policy));

    for (size_t cell = 0; cell < policy_cells(policy); cell++) {
        const Welfare welfare = {values->before[cell], values->before[cell] + values->disutility[cell],
                                 1 / (1 - policy->situations[cell / policy->shape.cells].discount)};
        const double gain = consumption_equivalent(own->households->model, &welfare,
                                                   values->after[cell] - values->before[cell]);

        gains[cell] = isfinite(gain) ? gain : NAN;
    }

    const CellSeries cells = cells_begin("gains", own->households, policy, 0, policy->shape.tables);
    cells_add_keys(&cells);
    cells_add_column(&cells, "mass", values->mass);
    cells_add_choice(&cells, "consumption_equivalent", gains);
    return cells_end(&cells, err);
}

bool report_transition(const Transition *transition, Population *before, const Population *after,
                       json_t *summary, Error *err)
{
    const Population *own = transition->initial->population;
    g_auto(Values) values = {0};

    if (!write_path(transition, err) || !read_values(&values, transition, before, after, err))
        return false;

    /* With no change, the solvers' errors alone would pick the winners. */
    const double winners =
        changes_nothing(own->households->model) ? 0 : winners_share(&values, policy_cells(own->policy));
    if (!correct_values(&values, transition, err) || !write_gains(own, &values, err))
        return false;
    json_object_set_new(summary, "transition",
                        json_pack("{s:o, s:o, s:f}", "final", describe_stationary(transition->final),
                                  "consumption_equivalent",
                                  json_real_or_null(transition->consumption_equivalent), "winners_share",
                                  winners));
    return true;
}
