/* The series that list households: `policy` by grid point, and `panel` by agent. */
#include <string.h>

#include "jobs/economy/report.h"

enum {
    PANEL_ROWS_AT_ONCE = 1 << 16
};

Flat flat_new(const Households *households)
{
    const Shape *shape = &households->shape;
    const size_t rows = shape->incomes * shape->points;
    const Flat flat = {rows, g_new(int64_t, rows), g_new(double, rows)};

    for (size_t row = 0; row < rows; row++) {
        flat.income_states[row] = (int64_t)(row / shape->points);
        flat.assets[row] = households->assets[row % shape->points];
    }
    return flat;
}

void flat_clear(Flat *flat)
{
    g_free(flat->income_states);
    g_free(flat->assets);
}

double *table_flatten(const Shape *shape, const double *table)
{
    double *flat = g_new(double, shape->incomes * shape->points);

    for (unsigned e = 0; e < shape->incomes; e++)
        memcpy(flat + e * shape->points, table + e * shape->stride, shape->points * sizeof(double));
    return flat;
}

/* The rows of one situation, whose places are on the device. `label` is its price or capital. */
static bool write_situation(const Solution *solution, const Flat *flat, unsigned table, double label,
                            Error *err)
{
    const Households *households = solution->households;
    const Budget *budget = &households->situation_list[table].budget;
    const unsigned state = table / households->shape.nodes;
    const double *levels = solution->model->levels + state * households->shape.incomes;
    g_autofree double *places = households_read(households, households->places, table, err);

    if (!places)
        return false;

    g_autofree int64_t *states = g_new(int64_t, flat->rows);
    g_autofree double *labels = g_new(double, flat->rows);
    g_autofree double *consumption = g_new(double, flat->rows);
    g_autofree double *savings = table_flatten(&households->shape, places);
    g_autofree double *value =
        solution->forecast ? NULL : table_flatten(&households->shape, solution->start->value);
    for (size_t row = 0; row < flat->rows; row++) {
        states[row] = state;
        labels[row] = label;
        savings[row] = row_at(households->assets, savings[row]);
        consumption[row] = budget->gross_return * flat->assets[row] +
                           budget_income(budget, levels[flat->income_states[row]]) -
                           budget->price * savings[row];
    }

    const Column columns[] = {
        {"macro_state", COLUMN_INTEGER, states, NULL},
        {solution->model->has_capital ? "capital" : "price", COLUMN_REAL, labels, NULL},
        {"income_state", COLUMN_INTEGER, flat->income_states, NULL},
        {"assets", COLUMN_REAL, flat->assets, NULL},
        {"consumption", COLUMN_REAL, consumption, NULL},
        {"savings", COLUMN_REAL, savings, NULL},
        {"value", COLUMN_REAL, value, NULL},
    };
    return sink_series(solution->solver->out, "policy", columns, G_N_ELEMENTS(columns) - !value, flat->rows,
                       err);
}

static bool write_at_prices(const Solution *solution, const Flat *flat, unsigned state, Error *err)
{
    const Model *model = solution->model;
    Households *households = solution->households;

    for (unsigned i = 0; i < model->report_price_count; i++) {
        households->situation_list[state].budget =
            model_budget(model, &model->government, state, 1, model->report_prices[i]);
        if (!households_decide(households, err) ||
            !write_situation(solution, flat, state, model->report_prices[i], err))
            return false;
    }
    return true;
}

bool report_policy(const Solution *solution, Error *err)
{
    const Households *households = solution->households;
    g_auto(Flat) flat = flat_new(households);
    bool written = true;

    for (unsigned table = 0; written && table < households->tables; table++) {
        const double label = solution->model->has_capital
                                 ? simulation_node(solution->simulation, table % households->shape.nodes)
                                 : households->situation_list[table].budget.price;

        written = solution->model->report_price_count ? write_at_prices(solution, &flat, table, err)
                                                      : write_situation(solution, &flat, table, label, err);
    }
    return written;
}

static bool write_sightings(const Solution *solution, size_t first, size_t rows, Error *err)
{
    const size_t tracked = solution->model->tracked;
    g_autofree Sighting *sightings = g_new(Sighting, rows);
    g_autofree int64_t *periods = g_new(int64_t, rows);
    g_autofree int64_t *agents = g_new(int64_t, rows);
    g_autofree int64_t *states = g_new(int64_t, rows);
    g_autofree double *assets = g_new(double, rows);
    g_autofree double *consumption = g_new(double, rows);
    const Column columns[] = {
        {"period", COLUMN_INTEGER, periods, NULL},       {"agent", COLUMN_INTEGER, agents, NULL},
        {"income_state", COLUMN_INTEGER, states, NULL},  {"assets", COLUMN_REAL, assets, NULL},
        {"consumption", COLUMN_REAL, consumption, NULL},
    };

    if (!device_read(solution->solver->device, solution->simulation->sightings, first * sizeof(Sighting),
                     sightings, rows * sizeof(Sighting), err))
        return false;
    for (size_t row = 0; row < rows; row++) {
        periods[row] = (int64_t)((first + row) / tracked);
        agents[row] = (int64_t)((first + row) % tracked);
        states[row] = (int64_t)sightings[row].income_state;
        assets[row] = sightings[row].assets;
        consumption[row] = sightings[row].consumption;
    }
    return sink_series(solution->solver->out, "panel", columns, G_N_ELEMENTS(columns), rows, err);
}

bool report_panel(const Solution *solution, Error *err)
{
    const size_t rows = (size_t)solution->model->tracked * solution->model->periods;

    for (size_t first = 0; first < rows; first += PANEL_ROWS_AT_ONCE) {
        if (!write_sightings(solution, first, MIN(PANEL_ROWS_AT_ONCE, rows - first), err))
            return false;
    }
    return true;
}
