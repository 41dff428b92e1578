/* The order of an economy's solve. */
#include "jobs/economy/economy.h"

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/economy/distribution/welfare.h"
#include "jobs/economy/input/read.h"
#include "jobs/economy/jacobian/news.h"
#include "jobs/economy/report/aggregates.h"
#include "jobs/economy/report/cross_section.h"
#include "jobs/economy/report/experiments.h"
#include "jobs/economy/report/income.h"
#include "jobs/economy/tuning/calibration.h"
#include "jobs/economy/tuning/extension.h"
#include "jobs/economy/tuning/nodes.h"
#include "jobs/lib/remarks.h"

/* A rule further than this from its fit is worth a warning, whatever tolerance allowed it. */
static const double ROUGH_FORECAST = 1e-4;

/* The plan, beside the text of the params. A calibration needs those to make each model that it tries. */
typedef struct Envelope {
    uint64_t seed;
    bool single;
} Envelope;

typedef struct Job {
    Solver solver;
    const Model *model;
    Refinement refinement;
    json_t *summary;
    json_t *accuracy;
    Miss miss;
} Job;

/* Of the grid that is tried first. */
static Estimate estimate_for(const Model *model)
{
    const Discretization first = first_discretization(model, &model->given);
    const double row = sizeof(double) * (first.points + 2.0 * ROW_ALIGNMENT);
    const double policy = row * model_cells_per_point(model, first.capital_points);
    const double history =
        row * model_history_per_point(model, first.transition_periods) * (model->has_labor ? OUTCOMES : 1);
    const double date = row * model_cells_per_point(model, 1) * MAX_NUDGES;
    const double span = date * MIN(model->jacobian_periods, SPAN_DATES);
    const double news = date * model->jacobian_periods + span; /* if all of it is kept */
    const double agents =
        (double)model->agents * (sizeof(uint32_t) + (model->single ? sizeof(float) : sizeof(double)));
    const double periods = (double)model->periods * (sizeof(Period) + model->tracked * sizeof(PanelRow));
    const double work = row * model->type_count * model->incomes * LINEAR_VECTORS;

    return (Estimate){
        .device_bytes =
            (uint64_t)(8 * policy + fmax(5 * history, history + news) + agents + periods + 3 * work),
        .largest_buffer_bytes =
            (uint64_t)fmax(fmax(policy, fmax(history, span)), fmax(fmax(agents, periods), work)),
    };
}

static bool prepare(Spec *spec, Arrays *plan, Estimate *estimate, Error *err)
{
    json_auto_t *remarks = json_object();
    g_autoptr(SharedModel) model = model_read(spec->params, spec->seed, spec->single, remarks, err);
    g_autoptr(Calibration) calibration = model ? calibration_new(spec->params, model, err) : NULL;

    if (!calibration)
        return false;

    char *params = json_to_text(spec->params, JSON_STYLE_COMPACT);
    Envelope *envelope = ARRAYS_ADD(plan, "envelope", Envelope, 1);
    envelope->seed = spec->seed;
    envelope->single = spec->single;
    arrays_take(plan, "params", params, 1, strlen(params));
    *estimate = estimate_for(model);
    return true;
}

/* Simulations */

/* Adds the worst of the kept periods. Fails if in one the poorest cannot pay their interest. */
static bool judge_periods(const Job *job, const Simulation *simulation, Error *err)
{
    const Model *model = job->model;
    double at_top = 0;

    for (unsigned t = model->burn_in; t < model->periods; t++) {
        const Period *period = &simulation->periods[t];

        at_top = fmax(at_top, period->at_top);
        if (period->starving > TRACE_OF_MASS && !job->miss)
            return fail(err, ERROR_FAILED,
                        "in period %u, %.2g%% of households cannot pay the interest on their debt; lower "
                        "borrowing_limit",
                        t, 100 * period->starving);
    }
    json_object_set_new(job->accuracy, "top_mass", json_real(at_top));
    return true;
}

/* Those of the last period, whose prices and capital are at no node. */
static bool report_last_households(Job *job, const Forecast *forecast, Error *err)
{
    const Households *households = forecast->households;
    const Simulation *simulation = forecast->simulation;
    const unsigned state = job->model->path[job->model->periods - 1];
    const Period *last = &simulation->periods[job->model->periods - 1];
    const size_t bytes = households->shape.cells * sizeof(double);
    const bool is_blended = job->model->market->has_capital;
    Shape shape = households->shape;
    g_auto(Choices) choices = {0};

    shape.tables = 1;
    g_autoptr(Policy) policy = policy_new(&job->solver, shape, 1);
    policy->situations[0] = forecast_situation(forecast, state, period_means(last).assets);
    policy->situations[0].budget = last->budget;
    policy_keep_mpcs(policy);
    device_copy(job->solver.device, policy->endogenous, 0,
                is_blended ? simulation->work : households->policy->endogenous,
                (is_blended ? SIMULATED_SPARE : state) * bytes, bytes);
    return households_decide(households, policy, err) && choices_read(&choices, households, policy, err) &&
           report_cross_section(&choices, simulation->work, job->summary, job->accuracy, err);
}

static void keep_miss(Job *job, const Population *population)
{
    if (!job->miss && population)
        job->miss = g_strdup(population_miss(population));
}

/* Leaves the extension empty if the top was given, since that is then a part of the model. */
static bool extend(Job *job, const Population *own, const Transition *transition, Extension *extension,
                   Error *err)
{
    if (job->refinement.given.max_assets)
        return true;
    if (!extension_solve(extension, own, transition, err))
        return false;
    keep_miss(job, extension->population);
    if (extension->is_bent)
        summary_warn(job->summary,
                     "At its highest assets, the series `%s` may be bent by the top of the grid, since "
                     "households there would save past any grid that fits. %s",
                     transition ? "gains" : "policy",
                     job->model->report_price_count && !transition ? "Raise the lowest of report.prices."
                                                                   : "Give fewer grid.points.");
    return true;
}

static bool report_policy_with_shocks(Job *job, const Forecast *forecast, Error *err)
{
    const Population own = {forecast->households, forecast->households->policy,
                            .policy_miss = forecast->policy_miss};
    g_auto(Extension) extension = {0};

    return extend(job, &own, NULL, &extension, err) &&
           report_forecast_policy(forecast->simulation,
                                  extension.population ? extension.population->households : own.households,
                                  err);
}

static bool solve_with_shocks(Job *job, Error *err)
{
    g_autoptr(Forecast) forecast = nodes_solve(job->model, &job->refinement, err);

    if (!forecast)
        return false;
    forecast_judge(forecast, &job->miss);
    if (job->miss && !job->model->stops.allow_unconverged)
        return fail(err, ERROR_FAILED, "%s", job->miss);
    if (!job->miss && forecast->residual > ROUGH_FORECAST)
        summary_warn(
            job->summary,
            "The forecast is %.2g from its own fit, and prices may be off by as much each period. Leave "
            "solver.forecast_tolerance out, or give %g.",
            forecast->residual, ROUGH_FORECAST / 100);

    const Simulation *simulation = forecast->simulation;
    json_object_set_new(job->accuracy, "market_residual", json_real(forecast_market_residual(forecast)));
    json_object_set_new(job->summary, "rounds", json_integer(forecast->rounds));
    if (!judge_periods(job, simulation, err) || !report_simulated_path(simulation, NAN, job->summary, err))
        return false;
    forecast_report(forecast, job->summary, job->accuracy);
    return report_last_households(job, forecast, err) && report_panel(simulation, err) &&
           report_policy_with_shocks(job, forecast, err) && nodes_report(forecast, job->summary, err);
}

/* Agents at the equilibrium's prices. The residual is theirs, and has their sampling noise. */
static bool report_agents(Job *job, const Stationary *stationary, const Choices *choices, Error *err)
{
    const Model *model = job->model;
    const Conditions *conditions = &stationary->conditions;
    g_autoptr(Simulation) simulation =
        simulation_new(stationary->population->households, stationary->population, CLEAR_NOTHING,
                       conditions->variable, AGENTS, err);

    if (!simulation || !simulation_run(simulation, err) || !judge_periods(job, simulation, err) ||
        !report_simulated_path(simulation, conditions->variable, job->summary, err))
        return false;

    const double excess = json_get_number(job->summary, "assets") -
                          model->market->supply(conditions->government, conditions->variable);
    json_object_set_new(job->accuracy, "market_residual", json_real(fabs(excess) / model->scale));
    return report_cross_section(choices, simulation->work, job->summary, job->accuracy, err) &&
           report_panel(simulation, err);
}

/* One macro state */

static bool report_histogram(Job *job, const Stationary *stationary, const Choices *choices, Error *err)
{
    const Population *population = stationary->population;

    json_object_set_new(job->accuracy, "market_residual", json_real(fabs(stationary->excess)));
    json_object_set_new(job->accuracy, "top_mass", json_real(population->means.at_top));
    return report_stationary_path(stationary, job->summary, err) &&
           report_cross_section(choices, population->mass, job->summary, job->accuracy, err) &&
           (!job->model->life.ages || report_ages(population, err));
}

static void judge_welfare(const Refinement *refinement, json_t *summary)
{
    static const char remedy[] = "Raise the lowest income, or lower risk_aversion or borrowing_limit.";

    if (isinf(population_welfare(refinement->solution->initial->population).total)) {
        summary_warn(summary,
                     "Mean welfare is minus infinity, and is left null, since households with nothing to "
                     "live on at the "
                     "borrowing limit stay so for too long. %s",
                     remedy);
    } else if (!refinement_knows_welfare(refinement)) {
        json_object_set_new(summary, "welfare", json_null());
        json_object_set_new(json_object_get(summary, "by_type"), "welfare", json_null());
        summary_warn(summary,
                     "Mean welfare is left null, since it rests on a few households with next to nothing to "
                     "live on, and "
                     "no grid settles it. %s",
                     remedy);
    }
}

static bool report_reform(Job *job, const Transition *transition, Population *before, Error *err)
{
    g_auto(Extension) after = {0};

    return extend(job, transition->final->population, transition, &after, err) &&
           report_transition(transition, before, after.population, job->summary, err);
}

/* The series that have lifetime utility in them. */
static bool report_values(Job *job, const Solution *solution, const Choices *choices, Error *err)
{
    g_auto(Extension) extension = {0};

    if (!extend(job, solution->initial->population, NULL, &extension, err))
        return false;

    Population *population = extension.population ? extension.population : solution->initial->population;
    if (!population_find_value(population, err) ||
        (solution->transition && !report_reform(job, solution->transition, population, err)))
        return false;
    keep_miss(job, population);
    return report_stationary_policy(solution->initial, choices, population, err);
}

static bool report_without_shocks(Job *job, Error *err)
{
    const Solution *solution = job->refinement.solution;
    const Stationary *stationary = solution->initial;

    g_auto(Choices) choices = {0};

    json_object_update_new(job->summary, describe_stationary(stationary));
    json_object_set_new(job->summary, "rounds", json_integer(0));
    judge_welfare(&job->refinement, job->summary);
    if (!choices_read_stationary(&choices, stationary->population, err) ||
        !(job->model->agents ? report_agents : report_histogram)(job, stationary, &choices, err))
        return false;
    if (solution->transition)
        json_object_set_new(job->accuracy, "transition_residual", json_real(solution->transition->residual));
    /* The value comes last, so that it is found while the other series are being stored. */
    return (!job->model->jacobian_periods || report_jacobians(stationary->population, &choices, err)) &&
           report_values(job, solution, &choices, err);
}

static bool conclude(Job *job, Calibration *calibration, Error *err)
{
    const Solution *solution = job->refinement.solution;
    const Targets *targets = calibration_targets(calibration);
    const char *miss = solution_miss(solution) ? solution_miss(solution) : job->miss;
    json_auto_t *params = calibration_params(calibration);

    if (miss && !job->model->stops.allow_unconverged)
        return fail(err, ERROR_FAILED, "%s", miss);
    if (miss)
        summary_warn(job->summary, "This is not an equilibrium, since %s.", miss);
    if (targets)
        json_object_set_new(job->summary, "calibrated", json_real_array(targets->values, targets->count));
    json_object_set_new(job->summary, "converged", json_boolean(!miss));
    json_object_set(job->summary, "accuracy", job->accuracy);
    return report_income(stationary_model(solution->initial), json_object_get(params, "income"), job->summary,
                         job->solver.out, err) &&
           refinement_report(&job->refinement, job->summary, job->accuracy, err) &&
           sink_summary(job->solver.out, json_incref(job->summary), err);
}

static bool run(const Arrays *plan, const Round *round G_GNUC_UNUSED, Range shards G_GNUC_UNUSED,
                Device *device, Sink *out, Error *err)
{
    const Envelope *envelope = ARRAYS_GET(plan, "envelope", Envelope);
    json_auto_t *params = json_loadb(ARRAYS_GET(plan, "params", char), arrays_count(plan, "params"), 0, NULL);
    json_auto_t *summary = json_pack("{s:b, s:[]}", "converged", true, "warnings");
    json_auto_t *accuracy = json_object();
    g_autoptr(SharedModel) model = model_read(params, envelope->seed, envelope->single, summary, err);
    g_autoptr(Calibration) calibration = model ? calibration_new(params, model, err) : NULL;

    if (!calibration)
        return false;

    g_autoptr(SharedModel) average = model_average(model);
    Job job = {solver_open(device, model, out), model, .summary = summary, .accuracy = accuracy};
    job.refinement = (Refinement){&job.solver,
                                  average,
                                  calibration_targets(calibration),
                                  model->given,
                                  first_discretization(model, &model->given),
                                  .macro_states = model->macro_states};

    const bool solved =
        refinement_run(&job.refinement, err) &&
        (model->macro_states > 1 ? solve_with_shocks(&job, err) : report_without_shocks(&job, err)) &&
        conclude(&job, calibration, err);
    refinement_clear(&job.refinement);
    g_free(job.miss);
    return solved;
}

const Kind economy_kind = {.name = "economy", .prepare = prepare, .run = run};
