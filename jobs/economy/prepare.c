/* From an economy's params to its plan: what the schema cannot check, and the defaults it cannot state. */
#include <math.h>

#include "base/json.h"
#include "jobs/catalog.h"
#include "jobs/economy/risk.h"
#include "jobs/schema.h"

enum {
    MAX_CELLS = 1 << 24,
    MAX_HISTORY_CELLS = 1 << 28,
    DEFAULT_PERIODS = 5000,
    DEFAULT_AGENTS = 10000 /* the schema's, which every resolved spec has */
};
static const double LEAST_BOND_LIMIT = 1e-6;

/* This near to 1, as a range's 0.9999999999999999 is, c^(1-γ) / (1-γ) is nearly all a constant, whose
 * rounding would swamp a gain in welfare. */
static const double NEARLY_LOG = 1e-6;

static void read_household(json_t *params, Model *model, Error *err)
{
    model->has_capital = json_text_is(params, "market", "capital");
    json_set_default(params, "borrowing_limit", json_integer(model->has_capital ? 0 : 1));
    model->discount_factor = json_get_number(params, "discount_factor");
    model->risk_aversion = json_get_number(params, "risk_aversion");
    if (fabs(model->risk_aversion - 1) < NEARLY_LOG)
        model->risk_aversion = 1;
    model->borrowing_limit = json_get_number(params, "borrowing_limit");
    model->period_years = json_get_number(params, "period_years");
    if (!model->has_capital && model->borrowing_limit < LEAST_BOND_LIMIT)
        refuse(err, "/params/borrowing_limit",
               "must be at least %g in a bond market, where one household's saving is another's debt",
               LEAST_BOND_LIMIT);
}

static void read_firm(json_t *params, Model *model, Error *err)
{
    if (!model->has_capital) {
        if (json_object_get(params, "firm"))
            refuse(err, "/params/firm", "a bond economy has no firm; set market to \"capital\"");
        return;
    }
    json_set_default(params, "firm", json_object());
    schema_resolve(catalog_kind_schema("economy"), params);
    model->capital_share = json_get_number(json_object_get(params, "firm"), "capital_share");
    model->depreciation = json_get_number(json_object_get(params, "firm"), "depreciation_per_period");
}

static void find_scale(const Arrays *plan, Model *model)
{
    const Economy economy = {model, ARRAYS_GET(plan, "income_moves", double), NULL, NULL};
    g_autofree Model *average = g_new(Model, 1);
    g_autofree double *moves = g_new(double, model->incomes * model->incomes);

    model_average(&economy, average, moves);
    model->scale = model->has_capital ? model_capital_at(average, &(Government){0}, model->discount_factor)
                                      : model_output(average, 0, 1, 0);
}

static void check_limit_is_payable(const Model *model, Error *err)
{
    const double beta = model->discount_factor;
    const double rate = model->has_capital ? 1 / beta - 1 : 1 - beta;
    double lowest = INFINITY;

    for (unsigned i = 0; i < model->macro_states * model->incomes; i++) {
        const Budget budget = model_budget(model, &(Government){0}, i / model->incomes, 1, model->scale);
        lowest = fmin(lowest, budget_income(&budget, model->levels[i]));
    }
    if (model->borrowing_limit > 0 && model->borrowing_limit * rate >= lowest)
        refuse(err, "/params/borrowing_limit",
               "the poorest household, with an income of %.6g, could not pay the interest of %.6g on this "
               "debt; the "
               "limit must be below %.6g",
               lowest, model->borrowing_limit * rate, lowest / rate);
}

static void read_grid(json_t *grid, Model *model, Error *err)
{
    const double usual = 25 * (model->scale + model->borrowing_limit);

    json_set_default(grid, "max_assets", json_real(fmin(usual, 1e12)));
    model->points = (unsigned)json_get_integer(grid, "points");
    model->max_assets = json_get_number(grid, "max_assets");
    model->curvature = json_get_number(grid, "curvature");
    model->capital_span = json_get_number(grid, "capital_span");
    model->nodes = model->has_capital && model->macro_states > 1
                       ? (unsigned)json_get_integer(grid, "capital_points")
                       : 1;

    if (model->has_capital && !(model->max_assets > model->scale))
        refuse(err, "/params/grid/max_assets", "must be above %.6g, the capital of this economy without risk",
               model->scale);
    if ((double)model->macro_states * model->nodes * model->incomes * model->points > MAX_CELLS)
        refuse(err, "/params/grid/points",
               "%u macro states, %u capital nodes, %u income states and %u points make more than %d cells",
               model->macro_states, model->nodes, model->incomes, model->points, MAX_CELLS);
}

static bool read_simulation(json_t *params, Model *model, Error *err)
{
    json_t *simulation = json_object_get(params, "simulation");
    const json_t *path = json_object_get(json_object_get(params, "macro"), "path");
    const unsigned agents = (unsigned)json_get_integer(simulation, "agents");

    json_set_default(simulation, "periods",
                     json_integer(path ? (json_int_t)json_array_size(path) : DEFAULT_PERIODS));
    model->agents = json_text_is(simulation, "method", "agents") ? agents : 0;
    model->ignores_agents = !model->agents && agents != DEFAULT_AGENTS;
    model->periods = (unsigned)json_get_integer(simulation, "periods");
    model->burn_in = (unsigned)json_get_integer(simulation, "burn_in");
    model->tracked = (unsigned)json_get_integer(simulation, "tracked");

    if (model->tracked && !model->agents)
        refuse(err, "/params/simulation/tracked",
               "a histogram has no agents to track; set method to \"agents\"");
    if ((double)model->tracked * model->periods > MAX_CELLS)
        refuse(err, "/params/simulation/tracked", "%u agents over %u periods make more than %d rows",
               model->tracked, model->periods, MAX_CELLS);
    if (model->burn_in >= model->periods)
        return refuse(err, "/params/simulation/burn_in", "must be less than the %u periods, got %u",
                      model->periods, model->burn_in);
    return true;
}

static bool read_initial_forecast(const json_t *forecast, Model *model, Error *err)
{
    static const char pointer[] = "/params/solver/initial_forecast";
    double *value = model->initial_forecast;

    if (model->macro_states == 1)
        return refuse(err, pointer, "with one macro state there is nothing to forecast");
    for (unsigned z = 0; z < model->macro_states; z++) {
        const json_t *item = json_array_get(forecast, z);

        if (json_array_size(forecast) != model->macro_states || json_is_array(item) != model->has_capital)
            return refuse(err, pointer, "needs %s for each of the %u macro states",
                          model->has_capital ? "[intercept, slope]" : "a price", model->macro_states);
        if (!model->has_capital)
            *value++ = json_number_value(item);
        for (size_t i = 0; i < json_array_size(item); i++)
            *value++ = json_number_value(json_array_get(item, i));
    }
    return true;
}

static void read_solver(const json_t *solver, Model *model, Error *err)
{
    const json_t *forecast = json_object_get(solver, "initial_forecast");

    model->stops = (Stops){
        .policy = json_get_number(solver, "policy_tolerance"),
        .market = json_get_number(solver, "market_tolerance"),
        .forecast = json_get_number(solver, "forecast_tolerance"),
        .max_iterations = (unsigned)json_get_integer(solver, "max_iterations"),
        .max_rounds = (unsigned)json_get_integer(solver, "max_rounds"),
        .allow_unconverged = json_get_flag(solver, "allow_unconverged"),
    };
    model->damping = json_get_number(solver, "damping");
    model->has_initial_forecast = forecast && read_initial_forecast(forecast, model, err);
}

static void read_report(const json_t *report, Model *model, Error *err)
{
    const json_t *prices = json_object_get(report, "prices");

    model->report_price_count = (unsigned)json_array_size(prices);
    for (unsigned i = 0; i < model->report_price_count; i++)
        model->report_prices[i] = json_number_value(json_array_get(prices, i));
    if (prices && model->has_capital)
        refuse(err, "/params/report/prices",
               "is for bonds; with capital, the policy is given at each capital node");
    else if ((double)model->macro_states * model->report_price_count * model->incomes * model->points >
             MAX_CELLS)
        refuse(err, "/params/report/prices", "the policy at %u prices would have more than %d rows",
               model->report_price_count, MAX_CELLS);
}

/* Policy experiments */

static void read_rates(const json_t *object, const char *pointer, const Model *model, Government *government,
                       Error *err)
{
    const char *const names[] = {"labor_tax", "capital_tax", "debt", "spending"};
    double *const fields[] = {&government->labor_tax, &government->capital_tax, &government->debt,
                              &government->spending};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (json_object_get(object, names[i]))
            *fields[i] = json_get_number(object, names[i]);
    }
    if (!model->has_capital && json_get_number(object, "capital_tax") > 0) {
        g_autofree char *place = json_pointer_to(pointer, "capital_tax");
        refuse(err, place, "a bond economy has no capital to tax");
    }
}

static void require_stationary(const Model *model, const char *pointer, Error *err)
{
    if (model->macro_states > 1 || model->agents)
        refuse(err, pointer, "needs one macro state and the histogram method");
}

static void read_government(const json_t *government, Model *model, Error *err)
{
    model->has_government = government != NULL;
    if (!government)
        return;
    require_stationary(model, "/params/government", err);
    read_rates(government, "/params/government", model, &model->government, err);
    if (model->government.debt >= model->max_assets)
        refuse(err, "/params/government/debt",
               "households could not hold it: it must be below grid.max_assets, %g", model->max_assets);
}

static void read_transition(const json_t *transition, Model *model, Arrays *plan, Error *err)
{
    const json_t *factors = json_object_get(transition, "productivity");
    const unsigned periods = model->transition_periods = (unsigned)json_get_integer(transition, "periods");
    double *shocks = ARRAYS_ADD(plan, "shocks", double, periods);

    if (!transition)
        return;
    require_stationary(model, "/params/transition", err);
    model->reform = model->government;
    read_rates(json_object_get(transition, "government"), "/params/transition/government", model,
               &model->reform, err);
    for (unsigned t = 0; t < periods; t++)
        shocks[t] = t < json_array_size(factors) ? json_number_value(json_array_get(factors, t)) : 1;
    if (json_array_size(factors) >= periods)
        refuse(err, "/params/transition/productivity", "must be shorter than the %u periods, got %zu factors",
               periods, json_array_size(factors));
    if ((double)periods * model->incomes * model->points > MAX_HISTORY_CELLS)
        refuse(err, "/params/transition/periods",
               "%u periods, %u income states and %u points make more than %d cells", periods, model->incomes,
               model->points, MAX_HISTORY_CELLS);
}

static Estimate estimate_for(const Model *model)
{
    const uint64_t table = sizeof(double) * model_shape(model, model->points).cells;
    const uint64_t policy = table * model->macro_states * model->nodes;
    const uint64_t history = table * (model->transition_periods + NEWS_TILE);
    const uint64_t wealth = (uint64_t)model->agents * (model->single ? sizeof(float) : sizeof(double));
    const uint64_t records = model->periods * (sizeof(Period) + model->tracked * sizeof(Sighting));
    const uint64_t work = table * LINEAR_TABLES;

    return (Estimate){
        .device_bytes =
            6 * policy + 2 * history + wealth + model->agents * sizeof(uint32_t) + records + 3 * work,
        .largest_buffer_bytes = MAX(MAX(policy, history), MAX(MAX(wealth, records), work)),
    };
}

bool economy_prepare(Spec *spec, Arrays *plan, Estimate *estimate, Error *err)
{
    json_t *params = spec->params;
    Model *model = ARRAYS_ADD(plan, "model", Model, 1);

    model->seed = spec->seed;
    model->single = spec->single;
    read_household(params, model, err);
    read_firm(params, model, err);

    const bool has_periods = read_simulation(params, model, err);
    if (!risk_read(params, model, plan, err))
        return false;
    find_scale(plan, model);
    check_limit_is_payable(model, err);
    read_grid(json_object_get(params, "grid"), model, err);
    read_solver(json_object_get(params, "solver"), model, err);
    read_report(json_object_get(params, "report"), model, err);
    read_government(json_object_get(params, "government"), model, err);
    read_transition(json_object_get(params, "transition"), model, plan, err);
    *estimate = estimate_for(model);
    return has_periods && risk_read_path(params, model, plan, err);
}
