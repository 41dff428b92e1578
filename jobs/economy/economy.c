/* The order of an economy's solve, and the verdict on it. */
#include "jobs/economy/economy.h"

#include <math.h>

#include "base/json.h"
#include "jobs/economy/invariants.h"
#include "jobs/economy/report.h"

static Program *build_kernels(Device *device, const Model *model)
{
    static const char *const files[] = {
        "kernels/economy/records.h", "kernels/economy/tables.cl",
        "kernels/economy/policy.cl", "kernels/economy/linear.cl",
        "kernels/economy/market.cl", "kernels/economy/crowd.cl",
        "kernels/economy/agents.cl", "kernels/economy/transition.cl",
        "kernels/economy/coarse.cl", NULL,
    };
    const char *defines = model->single && model->agents
                              ? "#define Wealth float\n#define to_wealth to_floats"
                              : "#define Wealth double\n#define to_wealth to_doubles";

    /* Two vectors at a time keep a CPU busy through these kernels' long chains of dependent steps. */
    const unsigned lanes = device_info(device)->lanes == 8 ? 16 : 0;

    return device_program(device, &(ProgramSource){.files = files, .defines = defines, .lanes = lanes});
}

static void begin_span(Solver *solver, double progress_to)
{
    solver->progress_from = solver->progress_to;
    solver->progress_to = progress_to;
}

/* Fails the job as soon as a final loop has missed its stop, unless that is allowed. */
static bool may_go_on(const Solver *solver, const Model *model, Error *err)
{
    return !solver->miss || model->stops.allow_unconverged || fail(err, ERROR_FAILED, "%s", solver->miss);
}

static bool accept_equilibrium(Solver *solver, const Model *model, const Stationary *stationary,
                               const char *when, Error *err)
{
    if (stationary_budget(stationary)->transfer != 0 && !stationary_check_fed(stationary, when, err))
        return false;
    solver_note(solver, stationary->households->miss);
    solver_note(solver, stationary->miss);
    return may_go_on(solver, model, err);
}

static void warn_if(const Solution *solution, bool condition, const char *warning)
{
    if (condition)
        json_array_append_new(solution->warnings, json_string(warning));
}

/* The worst of the simulated periods: for bonds all of them, and otherwise the kept ones. */
static void judge_periods(const Solution *solution)
{
    const Simulation *simulation = solution->simulation;
    const Model *model = solution->model;
    double residual = solution->forecast ? 0 : fabs(solution->start->excess);
    Period worst = {0};
    bool left_nodes = false;

    for (unsigned t = 0; t < simulation->market.periods; t++) {
        const Period *period = &simulation->periods[t];

        if (simulation->market.clearing == CLEAR_BONDS)
            residual = fmax(residual, fabs(period->savings) / model->scale);
        if (t < simulation->first_kept)
            continue;
        worst.at_top = fmax(worst.at_top, period->at_top);
        worst.starving = fmax(worst.starving, period->starving);
        left_nodes |= period->assets < simulation_node(simulation, 0) ||
                      period->assets > simulation_node(simulation, model->nodes - 1);
    }
    json_object_set_new(solution->accuracy, "market_residual", json_real(residual));
    json_object_set_new(solution->accuracy, "top_mass", json_real(worst.at_top));
    warn_if(solution, left_nodes && model->nodes > 1, "capital_span");
    warn_if(solution, worst.at_top > TRACE_OF_MASS, "max_assets");
    warn_if(solution, worst.starving > TRACE_OF_MASS, "borrowing_limit");
    warn_if(solution, model->ignores_agents, "agents");
}

static void judge_forecast(const Solution *solution)
{
    const Stops *stops = &solution->model->stops;
    const double market_residual = json_get_number(solution->accuracy, "market_residual");
    g_autofree Miss miss = NULL;

    if (solution->forecast->residual > stops->forecast)
        miss_set(&miss, "forecast", solution->forecast->residual, stops->forecast,
                 "raise solver.max_rounds, lower solver.damping, or add simulation.periods");
    else if (market_residual > stops->market)
        miss_set(&miss, "market", market_residual, stops->market,
                 "some period has no price that clears it, so lower borrowing_limit or raise "
                 "solver.market_tolerance");
    solver_note(solution->solver, solution->households->miss);
    solver_note(solution->solver, miss);
}

static bool report_simulation(const Solution *solution, Error *err)
{
    judge_periods(solution);
    if (solution->forecast)
        judge_forecast(solution);
    if (!may_go_on(solution->solver, solution->model, err) || !report_path(solution, err))
        return false;
    if (solution->forecast)
        forecast_report(solution->forecast, solution->simulation, solution->summary, solution->accuracy);
    json_object_set_new(solution->summary, "rounds",
                        json_integer(solution->forecast ? solution->forecast->rounds : 0));
    return report_cross_section(solution, err) && report_panel(solution, err);
}

static bool solve_with_shocks(Solution *solution, const Economy *economy, Error *err)
{
    g_autoptr(Households) households =
        households_new(solution->solver, economy->model, economy->income_moves);
    g_autoptr(Simulation) simulation =
        simulation_new(households, economy->path, solution->start, economy->model->agents);
    Forecast forecast;
    Solution whole = *solution;

    whole.households = households;
    whole.simulation = simulation;
    whole.forecast = &forecast;
    begin_span(solution->solver, 0.95);
    return forecast_solve(&forecast, households, simulation, solution->start, err) &&
           report_simulation(&whole, err) && report_policy(&whole, err);
}

static bool solve_transition(const Solution *solution, const Economy *economy, Error *err)
{
    const Model *model = economy->model;
    const Government *reform = &model->reform;
    const bool is_lasting = reform->labor_tax != model->government.labor_tax ||
                            reform->capital_tax != model->government.capital_tax ||
                            reform->spending != model->government.spending;
    Solver *solver = solution->solver;
    g_autoptr(Stationary) final = NULL;

    if (is_lasting) {
        begin_span(solver, 0.6);
        final = stationary_solve(solver, model, economy->income_moves, reform, solution->start, err);
        if (!final || !accept_equilibrium(solver, model, final, "after the reform", err) ||
            !stationary_find_value(final, err))
            return false;
    }
    begin_span(solver, 0.95);
    g_autoptr(Transition) transition =
        transition_solve(solution->start, final ? final : solution->start, economy->shocks, err);
    return transition && may_go_on(solver, model, err) && report_transition(solution, transition, err);
}

/* Reporting the policy spoils it, so that comes last. */
static bool solve_without_shocks(Solution *solution, const Economy *economy, Stationary *start, Error *err)
{
    if (!stationary_find_value(start, err))
        return false;

    g_autoptr(Simulation) simulation =
        simulation_new(start->households, economy->path, start, economy->model->agents);
    Solution whole = *solution;

    whole.households = start->households;
    whole.simulation = simulation;
    if (!simulation_run(simulation, err) || !report_simulation(&whole, err))
        return false;
    json_object_set_new(whole.summary, "transfer", json_real_or_null(stationary_budget(start)->transfer));
    json_object_set_new(whole.summary, "welfare",
                        json_real_or_null(table_mean(&start->households->shape, start->mass, start->value)));
    return (!economy->model->transition_periods || solve_transition(&whole, economy, err)) &&
           report_policy(&whole, err);
}

static bool solve(Solver *solver, const Economy *economy, Error *err)
{
    const Model *model = economy->model;
    const bool has_shocks = model->macro_states > 1;
    g_autofree Model *average = g_new(Model, 1);
    g_autofree double *moves = g_new(double, model->incomes * model->incomes);
    json_auto_t *summary = json_pack("{s:b, s:[]}", "converged", true, "warnings");
    json_auto_t *accuracy = json_object();

    model_average(economy, average, moves);
    begin_span(solver, has_shocks ? 0.05 : model->transition_periods || model->agents ? 0.3 : 0.95);
    g_autoptr(Stationary) start = stationary_solve(solver, average, moves, &model->government, NULL, err);
    if (!start || !accept_equilibrium(solver, model, start, "in equilibrium", err))
        return false;

    Solution solution = {model,
                         solver,
                         start,
                         .summary = summary,
                         .accuracy = accuracy,
                         .warnings = json_object_get(summary, "warnings")};
    if (!(has_shocks ? solve_with_shocks(&solution, economy, err)
                     : solve_without_shocks(&solution, economy, start, err)))
        return false;
    json_object_set_new(summary, "converged", json_boolean(!solver->miss));
    json_object_set(summary, "accuracy", accuracy);
    return sink_summary(solver->out, json_incref(summary), err);
}

static bool run(const Arrays *plan, const Round *round G_GNUC_UNUSED, Range shards G_GNUC_UNUSED,
                Device *device, Sink *out, Error *err)
{
    const Economy economy = economy_of(plan);
    Solver solver = {.device = device, .program = build_kernels(device, economy.model), .out = out};
    const bool solved = solve(&solver, &economy, err);

    g_free(solver.miss);
    return solved;
}

const Kind economy_kind = {.name = "economy", .prepare = economy_prepare, .run = run};
