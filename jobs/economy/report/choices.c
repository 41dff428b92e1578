#include "jobs/economy/report/choices.h"

#include <math.h>
#include <string.h>

#include "jobs/economy/distribution/census.h"
#include "jobs/economy/distribution/welfare.h"
#include "jobs/economy/household/situations.h"
#include "jobs/economy/report/cells.h"

enum {
    PANEL_ROWS_AT_ONCE = 1 << 16
};

/* The savings hold places until now. */
static void complete_row(const Choices *choices, size_t row)
{
    const Households *households = choices->households;
    const Shape *shape = &choices->policy->shape;
    const Situation *situation = &choices->policy->situations[row / shape->incomes];
    const Budget budget = situation->budget;
    const double level =
        households->model->levels[situation->macro_state * shape->incomes + row % shape->incomes];

    for (size_t j = 0, cell = row * shape->stride; j < shape->points; j++, cell++) {
        const double saved = row_at(households->grid, choices->savings[cell]);

        choices->savings[cell] = saved - budget.next_limit;
        choices->hours[cell] = households->model->has_labor
                                   ? budget_hours(budget, budget_cash(budget, households->grid[j], level),
                                                  level, choices->consumption[cell], saved)
                                   : situation->efficiency > 0;
    }
}

bool choices_read(Choices *choices, const Households *households, const Policy *policy, Error *err)
{
    const size_t cells = policy_cells(policy);

    *choices = (Choices){households, policy, .hours = g_new0(double, cells)};
    choices->consumption = solver_read(policy->solver, policy->consumption, cells, err);
    choices->savings = choices->consumption ? solver_read(policy->solver, policy->places, cells, err) : NULL;
    choices->mpcs =
        choices->savings && policy->mpcs ? solver_read(policy->solver, policy->mpcs, cells, err) : NULL;
    for (size_t row = 0; choices->savings && row < cells / policy->shape.stride; row++)
        complete_row(choices, row);
    return choices->savings && (choices->mpcs || !policy->mpcs);
}

bool choices_read_stationary(Choices *choices, const Population *population, Error *err)
{
    Policy *policy = population->policy;

    policy_keep_mpcs(policy);
    return (policy->dates > 1 || households_decide(population->households, policy, err)) &&
           choices_read(choices, population->households, policy, err);
}

void choices_clear(Choices *choices)
{
    g_free(choices->consumption);
    g_free(choices->savings);
    g_free(choices->hours);
    g_free(choices->mpcs);
}

/* The series `policy` */

/* What the series is made from, besides the choices. */
typedef struct Listing {
    const Households *shown; /* at whose points */
    const Buffer *value;     /* lifetime utility; NULL with several macro states */
} Listing;

/* `variable` is the tables' price or capital. */
static bool write_tables(const Choices *choices, size_t first, size_t tables, double variable,
                         const Listing *listing, Error *err)
{
    const Policy *policy = choices->policy;
    g_autofree double *values =
        listing->value ? solver_read(policy->solver, listing->value, policy_cells(policy), err) : NULL;

    if (listing->value && !values)
        return false;
    if (values)
        correct_poor_values(choices->households, first + tables, policy->situations[0].budget.gross_return,
                            choices->consumption, values);

    const CellSeries cells = cells_begin("policy", listing->shown, policy, first, tables);
    int64_t *states = series_integers(cells.series, "macro_state");
    double *variables =
        series_reals(cells.series, choices->households->model->market->has_capital ? "capital" : "price");

    for (size_t row = 0; row < cells.rows; row++) {
        states[row] = policy->situations[first].macro_state;
        variables[row] = variable;
    }
    cells_add_keys(&cells);
    cells_add_choice(&cells, "consumption", choices->consumption);
    cells_add_choice(&cells, "savings", choices->savings);
    if (values) {
        cells_add_choice(&cells, "value", values);
        cells_add_choice(&cells, "hours", choices->hours);
        cells_add_choice(&cells, "mpc", choices->mpcs);
    }
    return cells_end(&cells, err);
}

/* The lifetime utility of following the policy for one period, and then having `later`. The caller releases
 * it. */
static Buffer *value_before(const Households *households, const Policy *policy, const Buffer *later,
                            Error *err)
{
    const size_t bytes = policy_cells(policy) * sizeof(double);
    Buffer *value = device_buffer(policy->solver->device, bytes);

    device_copy(policy->solver->device, value, 0, later, 0, bytes);
    return carry_value(households, policy, value, NULL, err) ? value : NULL;
}

/* Households are surprised by the bond's price in one macro state, and expect what they did before. */
static bool write_at_price(const Households *households, unsigned state, double price, const Listing *listing,
                           Error *err)
{
    const Model *model = households->model;
    const Conditions conditions = {&model->government, state, 1, price, model->labor[state]};
    const Prices prices = model->market->prices(model, &conditions);
    const unsigned types = model->type_count;
    g_autoptr(Policy) policy = policy_new(households->solver, households->shape, 1);
    g_auto(Choices) choices = {0};

    memcpy(policy->situations, households->policy->situations, households->shape.tables * sizeof(Situation));
    for (unsigned type = 0; type < types; type++) {
        Budget *budget = &policy->situations[state * types + type].budget;
        const Budget usual = *budget;

        *budget = budget_of(model, &prices, type, 0);
        budget->limit = budget->next_limit = usual.limit;
        budget->transfer = usual.transfer + (price - usual.price) * model->government.debt;
    }
    policy_keep_mpcs(policy);
    if (!households_plan_back(households, policy, err) || !choices_read(&choices, households, policy, err))
        return false;

    Buffer *value = listing->value ? value_before(households, policy, listing->value, err) : NULL;
    const bool written =
        (value || !listing->value) &&
        write_tables(&choices, (size_t)state * types, types, price, &(Listing){listing->shown, value}, err);
    device_release(households->solver->device, value);
    return written;
}

static bool write_at_prices(const Households *households, const Listing *listing, Error *err)
{
    const Model *model = households->model;

    for (unsigned i = 0; i < model->macro_states * model->report_price_count; i++) {
        if (!write_at_price(households, i / model->report_price_count,
                            model->report_prices[i % model->report_price_count], listing, err))
            return false;
    }
    return true;
}

bool report_stationary_policy(const Stationary *stationary, const Choices *own, const Population *population,
                              Error *err)
{
    const Policy *policy = population->policy;
    const Listing listing = {stationary->population->households, population->value};
    const bool is_extended = policy != own->policy;
    g_auto(Choices) extended = {0};

    if (population->households->model->report_price_count)
        return write_at_prices(population->households, &listing, err);
    return (!is_extended || choices_read_stationary(&extended, population, err)) &&
           write_tables(is_extended ? &extended : own, 0, (size_t)policy->dates * policy->shape.tables,
                        stationary->conditions.variable, &listing, err);
}

bool report_forecast_policy(const Simulation *simulation, const Households *households, Error *err)
{
    const Listing listing = {.shown = simulation->households};
    g_auto(Choices) choices = {0};

    if (households->model->report_price_count)
        return write_at_prices(households, &listing, err);

    bool written = choices_read(&choices, households, households->policy, err);
    for (unsigned table = 0; written && table < households->shape.tables; table++) {
        const double variable = households->model->market->has_capital
                                    ? simulation_node(simulation, table % households->shape.nodes)
                                    : households->policy->situations[table].budget.price;

        written = write_tables(&choices, table, 1, variable, &listing, err);
    }
    return written;
}

/* The series `panel` */

static bool write_panel_rows(const Simulation *simulation, size_t first, size_t rows, Error *err)
{
    const Solver *solver = simulation->households->solver;
    const size_t tracked = simulation->setting.tracked;
    g_autofree PanelRow *panel = g_new(PanelRow, rows);

    if (!device_read(solver->device, simulation->panel, first * sizeof(PanelRow), panel,
                     rows * sizeof(PanelRow), err))
        return false;

    Series *series = series_begin("panel", rows);
    int64_t *periods = series_integers(series, "period");
    int64_t *agents = series_integers(series, "agent");
    int64_t *states = series_integers(series, "income_state");
    double *assets = series_reals(series, "assets");
    double *consumption = series_reals(series, "consumption");
    for (size_t row = 0; row < rows; row++) {
        periods[row] = (int64_t)((first + row) / tracked);
        agents[row] = (int64_t)((first + row) % tracked);
        states[row] = (int64_t)panel[row].income_state;
        assets[row] = panel[row].assets;
        consumption[row] = panel[row].consumption;
    }
    return series_end(series, solver->out, err);
}

bool report_panel(const Simulation *simulation, Error *err)
{
    const size_t rows = (size_t)simulation->setting.tracked * simulation->setting.periods;

    for (size_t first = 0; first < rows; first += PANEL_ROWS_AT_ONCE) {
        if (!write_panel_rows(simulation, first, MIN(PANEL_ROWS_AT_ONCE, rows - first), err))
            return false;
    }
    return true;
}
