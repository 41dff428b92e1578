/* What a transition does: its path, where it ends, and who gains. */
#include <math.h>

#include "base/json.h"
#include "jobs/economy/invariants.h"
#include "jobs/economy/report.h"

static const double LEAST_GAIN = 1e-9;
static const double SETTLED_PRICE = 1e-4;

/* The share by which all consumption, for ever, would have to rise to turn one lifetime utility into another.
 */
static double consumption_equivalent(const Model *model, double before, double after)
{
    if (model->risk_aversion == 1)
        return expm1((1 - model->discount_factor) * (after - before));
    return pow(after / before, 1 / (1 - model->risk_aversion)) - 1;
}

static json_t *describe_final(const Model *model, const Stationary *final)
{
    const Budget *budget = stationary_budget(final);
    const double assets = final->government.debt + (model->has_capital ? final->unknown : 0);
    const Period period = {*budget, assets, assets, .income = budget_income(budget, model->labor[0])};
    json_t *description = json_object();
    g_auto(Aggregates) aggregates;

    aggregates_open(&aggregates, model, 1);
    aggregates_set(&aggregates, 0, model, &period, 0, final->unknown,
                   model_output(model, 0, 1, final->unknown));
    for (unsigned i = 0; i < aggregates.count; i++)
        json_object_set_new(description, aggregates.columns[i].name,
                            json_real_or_null(aggregates.values[i][0]));
    json_object_set_new(description, "transfer", json_real_or_null(budget->transfer));
    json_object_set_new(description, "welfare",
                        json_real_or_null(table_mean(&final->households->shape, final->mass, final->value)));
    return description;
}

static bool write_path(const Solution *solution, const Transition *transition, Error *err)
{
    const Model *model = solution->model;
    g_autofree int64_t *numbers = g_new(int64_t, transition->dates);
    g_autofree double *transfers = g_new(double, transition->dates);
    Column columns[AGGREGATES + 2] = {{"period", COLUMN_INTEGER, numbers, NULL}};
    size_t count = 1;
    g_auto(Aggregates) aggregates;

    aggregates_open(&aggregates, model, transition->dates);
    for (unsigned t = 0; t < transition->dates; t++) {
        const double unknown = transition->unknowns[t];

        numbers[t] = t;
        transfers[t] = transition->periods[t].budget.transfer;
        aggregates_set(&aggregates, t, model, &transition->periods[t], 0, unknown,
                       model_output(model, 0, transition->shocks[t], unknown));
    }
    for (unsigned i = 0; i < aggregates.count; i++)
        columns[count++] = aggregates.columns[i];
    columns[count++] = (Column){"transfer", COLUMN_REAL, transfers, NULL};
    return sink_series(solution->solver->out, "transition", columns, count, transition->dates, err);
}

static bool write_gains(const Solution *solution, const Transition *transition, double *winners, Error *err)
{
    const Shape *shape = &solution->households->shape;
    g_auto(Flat) flat = flat_new(solution->households);
    g_autofree double *mass = table_flatten(shape, transition->initial->mass);
    g_autofree double *before = table_flatten(shape, transition->initial->value);
    g_autofree double *after = table_flatten(shape, transition->value);
    g_autofree double *gains = g_new(double, flat.rows);
    const Column columns[] = {
        {"income_state", COLUMN_INTEGER, flat.income_states, NULL},
        {"assets", COLUMN_REAL, flat.assets, NULL},
        {"mass", COLUMN_REAL, mass, NULL},
        {"consumption_equivalent", COLUMN_REAL, gains, NULL},
    };

    *winners = 0;
    for (size_t row = 0; row < flat.rows; row++) {
        gains[row] = consumption_equivalent(solution->model, before[row], after[row]);
        if (after[row] - before[row] > LEAST_GAIN * fabs(before[row]))
            *winners += mass[row];
    }
    return sink_series(solution->solver->out, "gains", columns, G_N_ELEMENTS(columns), flat.rows, err);
}

bool report_transition(const Solution *solution, const Transition *transition, Error *err)
{
    const Shape *shape = &solution->households->shape;
    const Stationary *initial = transition->initial;
    const double gain =
        consumption_equivalent(solution->model, table_mean(shape, initial->mass, initial->value),
                               table_mean(shape, initial->mass, transition->value));
    const double last_price = budget_price(&transition->periods[transition->dates - 1].budget);
    double winners;

    if (!write_path(solution, transition, err) || !write_gains(solution, transition, &winners, err))
        return false;
    if (fabs(last_price - transition->final->price) > SETTLED_PRICE)
        json_array_append_new(solution->warnings, json_string("transition_periods"));
    json_object_set_new(solution->accuracy, "transition_residual", json_real(transition->residual));
    json_object_set_new(
        solution->summary, "transition",
        json_pack("{s:o, s:o, s:f}", "final", describe_final(solution->model, transition->final),
                  "consumption_equivalent", json_real_or_null(gain), "winners_share", winners));
    return true;
}
