#include "jobs/economy/input/read.h"

#include <math.h>

#include "base/json.h"
#include "jobs/catalog.h"
#include "jobs/economy/input/parts.h"
#include "jobs/schema.h"

enum {
    FIRST_POINTS = 500,
    FIRST_CAPITAL_POINTS = 16,
    FIRST_TRANSITION_PERIODS = 300,
    FIRST_TOP = 25 /* times the economy's scale and its debts */
};
static const double FIRST_CURVATURE = 2.5;
static const double FIRST_CAPITAL_SPAN = 0.15;
static const double YEARLY_DEPRECIATION = 0.08;

void require_stationary(const json_t *params, const char *member, const Model *model, Error *err)
{
    g_autofree char *pointer = json_pointer_to("/params", member);

    if (json_object_get(params, member) && (model->macro_states > 1 || model->agents))
        refuse(err, pointer, "needs one macro state and the histogram method");
}

static void read_firm(json_t *params, Model *model, Error *err)
{
    const double years = model->period_years;

    if (!model->market->has_capital) {
        if (json_object_get(params, "firm"))
            refuse(err, "/params/firm", "this economy has no firm; set market to \"capital\"");
        return;
    }
    json_set_default(params, "firm", json_object());
    schema_resolve(catalog_kind_schema("economy"), params);

    json_t *firm = json_object_get(params, "firm");
    json_set_default(firm, "depreciation_per_period",
                     json_real(years == 1 ? YEARLY_DEPRECIATION : 1 - pow(1 - YEARLY_DEPRECIATION, years)));
    model->capital_share = json_get_number(firm, "capital_share");
    model->depreciation = json_get_number(firm, "depreciation_per_period");
}

/* The hours of a household that has the mean skill and consumes its earnings. */
static void guess_hours(Model *model)
{
    const Conditions conditions = {&model->government, 0, 1, model->market->scale(model), model->labor[0]};
    const double pay = model->market->prices(model, &conditions).wage * model->labor[0];

    model->labor[0] *= pow(pow(pay, 1 - model->risk_aversion) / model->disutility,
                           1 / (1 / model->frisch + model->risk_aversion));
}

static void find_scale(Model *model)
{
    if (model->has_labor)
        guess_hours(model);

    g_autoptr(SharedModel) average = model_average(model);
    model->scale = model->market->scale(average);
}

Discretization first_discretization(const Model *model, const Discretization *given)
{
    const double debts =
        (isfinite(model->borrowing_limit) ? model->borrowing_limit : 0) + model->government.debt;
    const bool has_nodes = model->market->has_capital && model->macro_states > 1;
    Discretization first = {
        .max_assets = given->max_assets ? given->max_assets
                                        : round_up_to_two_digits(FIRST_TOP * (model->scale + debts)),
        .curvature = given->curvature ? given->curvature : FIRST_CURVATURE,
        .capital_points = !has_nodes              ? 1
                          : given->capital_points ? given->capital_points
                                                  : FIRST_CAPITAL_POINTS,
        .capital_span = given->capital_span ? given->capital_span : FIRST_CAPITAL_SPAN,
        .transition_periods = given->transition_periods,
    };
    const double room = MAX_CELLS / model_cells_per_point(model, first.capital_points);

    first.points = given->points ? given->points : (unsigned)fmax(16, fmin(FIRST_POINTS, room));
    if (model->has_transition && !given->transition_periods)
        first.transition_periods =
            MIN(MAX(FIRST_TRANSITION_PERIODS, 2 * model->shock_count), model_max_transition_periods(model));
    return first;
}

static void read_grid(const json_t *grid, Model *model, Error *err)
{
    Discretization *given = &model->given;

    given->points = (unsigned)json_get_integer(grid, "points");
    given->max_assets = json_get_number(grid, "max_assets");
    given->curvature = json_get_number(grid, "curvature");
    given->capital_points = (unsigned)json_get_integer(grid, "capital_points");
    given->capital_span = json_get_number(grid, "capital_span");

    const Discretization first = first_discretization(model, given);
    const bool has_known_capital = model->market->has_capital && !model->has_labor && !model->life.ages;
    if (has_known_capital && first.max_assets <= model->scale)
        refuse(err, "/params/grid/max_assets", "must be above %.6g, the capital of this economy without risk",
               model->scale);
    if (model->government.debt >= first.max_assets)
        refuse(err, "/params/government/debt",
               "households could not hold it: it must be below grid.max_assets, %g", first.max_assets);
    if (model_cells_per_point(model, first.capital_points) * first.points > MAX_CELLS)
        refuse(err, "/params/grid/points",
               "%u points for each of %.0f states, types, ages and capital nodes make more than %d cells",
               first.points, model_cells_per_point(model, first.capital_points), MAX_CELLS);
    if (model_history_per_point(model, first.transition_periods) * first.points > MAX_HISTORY_CELLS)
        refuse(err,
               first.transition_periods >= model->jacobian_periods ? "/params/transition/periods"
                                                                   : "/params/jacobians/periods",
               "with %u points for each of %.0f states and types, these periods make more than %d cells",
               first.points, model_cells_per_point(model, 1), MAX_HISTORY_CELLS);
}

static bool read_initial_forecast(const json_t *forecast, Model *model, Error *err)
{
    static const char pointer[] = "/params/solver/initial_forecast";
    const ForecastForm *form = model->market->forecast;
    double *value = model->initial_forecast;

    if (model->macro_states == 1 || !form)
        return refuse(err, pointer, "with one macro state there is nothing to forecast");
    for (unsigned z = 0; z < model->macro_states; z++) {
        const json_t *item = json_array_get(forecast, z);

        if (json_array_size(forecast) != model->macro_states || json_is_array(item) != (form->terms > 1))
            return refuse(err, pointer, "needs %s for each of the %u macro states", form->usage,
                          model->macro_states);
        for (size_t i = 0; i < form->terms; i++)
            *value++ = json_number_value(json_is_array(item) ? json_array_get(item, i) : item);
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
    const unsigned points = first_discretization(model, &model->given).points;

    model->report_price_count = (unsigned)json_array_size(prices);
    for (unsigned i = 0; i < model->report_price_count; i++)
        model->report_prices[i] = json_number_value(json_array_get(prices, i));
    if (prices && model->market != &bond_market)
        refuse(err, "/params/report/prices",
               "is for bonds; with capital, the policy is given at each capital node");
    else if (model_cells_per_point(model, 1) * model->report_price_count * points > MAX_CELLS)
        refuse(err, "/params/report/prices", "the policy at %u prices would have more than %d rows",
               model->report_price_count, MAX_CELLS);
}

const Model *model_read(json_t *params, uint64_t seed, bool single, json_t *remarks, Error *err)
{
    const size_t faults = error_count(err);
    Model *model = model_new();
    g_autoptr(SharedModel) owned = model;

    model->seed = seed;
    model->single = single;
    model->market = market_named(json_get_text(params, "market"));
    model->period_years = json_get_number(params, "period_years");
    model->jacobian_periods = (unsigned)json_get_integer(json_object_get(params, "jacobians"), "periods");
    read_firm(params, model, err);
    if (!read_risk(params, model, remarks, err))
        return NULL;
    read_simulation(params, model, remarks, err);
    read_households(params, model, err);
    check_life(params, model, remarks, err);
    read_government(params, model, err);
    read_solver(json_object_get(params, "solver"), model, err);
    if (error_count(err) > faults)
        return NULL;
    find_scale(model);
    read_grid(json_object_get(params, "grid"), model, err);
    read_report(json_object_get(params, "report"), model, err);
    return error_count(err) == faults ? g_steal_pointer(&owned) : NULL;
}
