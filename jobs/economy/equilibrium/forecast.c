#include "jobs/economy/equilibrium/forecast.h"

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/economy/distribution/regrid.h"
#include "jobs/economy/household/iterate.h"
#include "jobs/economy/household/situations.h"

static const double LARGEST_STEP = 0.05;
static const double PROBE = 1e-3; /* the change in a term that measures its slopes */

enum {
    MAX_PROBED_TERMS = 16
};

static const ForecastForm *form_of(const Forecast *forecast)
{
    return forecast->model->market->forecast;
}

static size_t count_terms(const Forecast *forecast)
{
    return forecast->model->macro_states * form_of(forecast)->terms;
}

static const double *rule_in(const Forecast *forecast, unsigned state)
{
    return forecast->rule + state * form_of(forecast)->terms;
}

Forecast *forecast_new(Solver *solver, const Model *model, double centre)
{
    Forecast *self = g_new(Forecast, 1);
    const ForecastForm *form = model->market->forecast;

    *self = (Forecast){.solver = solver, .model = model, .centre = centre};
    for (size_t at = 0; at < count_terms(self); at += form->terms)
        form->start(model->has_initial_forecast ? model->initial_forecast + at : NULL, centre,
                    self->rule + at);
    return self;
}

void forecast_restart(Forecast *forecast)
{
    g_clear_pointer(&forecast->slopes, slopes_unref);
    forecast->rounds = 0;
}

void forecast_free(Forecast *forecast)
{
    if (!forecast)
        return;
    simulation_free(forecast->simulation);
    households_free(forecast->households);
    anderson_free(forecast->anderson);
    slopes_unref(forecast->slopes);
    g_free(forecast->policy_miss);
    g_free(forecast);
}

static Prices prices_in(const Model *model, unsigned state, double variable)
{
    return model->market->prices(model,
                                 &(Conditions){&model->government, state, 1, variable, model->labor[state]});
}

Situation forecast_situation(const Forecast *forecast, unsigned state, double variable)
{
    const Model *model = forecast->model;
    const double next = form_of(forecast)->predict(rule_in(forecast, state), forecast->centre, variable);
    const Prices prices = prices_in(model, state, model->market->has_capital ? variable : next);
    Situation situation;

    situations_foreseen(model, &prices, 1, model->borrowing_limit, &situation);
    situation.macro_state = state;
    situation.next_node = simulation_node_place(forecast->simulation, next);
    for (unsigned z = 0; z < model->macro_states; z++)
        situation.next_worth[z] = situation.discount * model->macro_moves[state * model->macro_states + z] *
                                  prices_in(model, z, next).gross_return;
    return situation;
}

/* Fitting */

/* Of the observations in the kept periods of one macro state. */
typedef struct Regression {
    double count;
    double mean_x;
    double mean_y;
    double xx; /* sums of products about the means */
    double xy;
    double yy;
} Regression;

static Regression regress(const Forecast *forecast, unsigned state)
{
    const Model *model = forecast->model;
    Regression sums = {0};

    for (unsigned t = model->burn_in; t < model->periods; t++) {
        if (model->path[t] != state)
            continue;

        const Observation seen =
            form_of(forecast)->observe(&forecast->simulation->periods[t], forecast->centre);
        const double dx = seen.x - sums.mean_x;
        const double dy = seen.y - sums.mean_y;
        sums.count++;
        sums.mean_x += dx / sums.count;
        sums.mean_y += dy / sums.count;
        sums.xx += dx * (seen.x - sums.mean_x);
        sums.xy += dx * (seen.y - sums.mean_y);
        sums.yy += dy * (seen.y - sums.mean_y);
    }
    return sums;
}

static double slope_in(const Forecast *forecast, unsigned state)
{
    return form_of(forecast)->terms > 1 ? rule_in(forecast, state)[1] : 0;
}

/* The fit less the rule. Where x never moves, the slope cannot be told, and stays as it is. */
static void find_correction(Forecast *forecast)
{
    const unsigned terms = form_of(forecast)->terms;

    for (unsigned z = 0; z < forecast->model->macro_states; z++) {
        const Regression sums = regress(forecast, z);
        const double slope = sums.xx < 1e-16 * sums.count ? slope_in(forecast, z) : sums.xy / sums.xx;
        const double fit[] = {sums.mean_y - slope * sums.mean_x, slope};

        for (unsigned term = 0; term < MIN(terms, G_N_ELEMENTS(fit)); term++)
            forecast->correction[z * terms + term] = fit[term] - rule_in(forecast, z)[term];
    }
}

/* The loop */

static bool try_rule(Forecast *self, Error *err)
{
    Households *households = self->households;
    const Stops *stops = &self->model->stops;
    const unsigned nodes = households->shape.nodes;

    for (unsigned table = 0; table < households->shape.tables; table++)
        households->policy->situations[table] =
            forecast_situation(self, table / nodes, simulation_node(self->simulation, table % nodes));
    if (!households_solve(households, fmin(stops->policy, ROUGH_POLICY), &self->policy_miss, err) ||
        !simulation_run(self->simulation, err))
        return false;
    find_correction(self);
    return true;
}

static bool play_round(Forecast *self, Error *err)
{
    if (!try_rule(self, err))
        return false;
    self->residual = largest_of(self->correction, count_terms(self));
    sink_log(self->solver->out, "forecast", ++self->rounds, self->residual,
             json_pack("{s:s, s:i}", "method", self->simulation->setting.agents ? "agents" : "histogram",
                       "points", (int)self->households->shape.points));
    if (!isfinite(self->residual))
        return fail(err, ERROR_FAILED,
                    "the forecast loop broke down in round %u, where its residual is not finite; lower "
                    "solver.damping, or give a nearer solver.initial_forecast",
                    self->rounds);
    return solver_progress(self->solver, self->residual, self->model->stops.forecast, err);
}

bool forecast_begin(Forecast *forecast, const Stationary *start, const Discretization *discretization,
                    Method method, Error *err)
{
    g_autoptr(Households) last = forecast->households;

    g_clear_pointer(&forecast->simulation, simulation_free);
    forecast->households = households_new(forecast->solver, forecast->model, discretization);
    if (!regrid_consumption(last ? last : start->population->households, forecast->households, err))
        return false;
    forecast->simulation = simulation_new(forecast->households, start->population,
                                          form_of(forecast)->clearing, forecast->centre, method, err);
    anderson_free(forecast->anderson);
    forecast->anderson =
        anderson_new(count_terms(forecast), forecast->slopes ? 1 : forecast->model->damping, LARGEST_STEP);
    return forecast->simulation && play_round(forecast, err);
}

bool forecast_measure_slopes(Forecast *forecast, Error *err)
{
    const size_t terms = count_terms(forecast);

    if (forecast->slopes || terms > MAX_PROBED_TERMS)
        return true;

    g_autofree double *matrix = g_new(double, terms *terms);
    g_autofree double *usual = g_memdup2(forecast->correction, sizeof forecast->correction);
    for (size_t term = 0; term < terms; term++) {
        const double value = forecast->rule[term];

        forecast->rule[term] += PROBE;
        if (!try_rule(forecast, err))
            return false;
        forecast->rule[term] = value;
        for (size_t i = 0; i < terms; i++)
            matrix[term * terms + i] = (forecast->correction[i] - usual[i]) / PROBE;
        /* Where x never moves, a slope's correction is always 0. */
        matrix[term * terms + term] -= forecast->correction[term] == 0;
    }
    forecast->slopes = slopes_new(g_steal_pointer(&matrix), terms);
    return true;
}

bool forecast_play(Forecast *forecast, double tolerance, unsigned last_round, Error *err)
{
    while (forecast->residual > tolerance && forecast->rounds < last_round) {
        if (forecast->slopes)
            slopes_correct(forecast->slopes, forecast->correction);
        anderson_step(forecast->anderson, forecast->rule, forecast->correction);
        if (!play_round(forecast, err))
            return false;
    }
    return true;
}

/* The verdict */

double forecast_market_residual(const Forecast *forecast)
{
    double residual = 0;

    for (unsigned t = 0; form_of(forecast)->clearing == CLEAR_BONDS && t < forecast->model->periods; t++)
        residual = fmax(residual, fabs(period_means(&forecast->simulation->periods[t]).savings));
    return residual / forecast->model->scale;
}

void forecast_judge(const Forecast *forecast, Miss *miss)
{
    const Stops *stops = &forecast->model->stops;

    if (forecast->policy_miss)
        *miss = g_strdup(forecast->policy_miss);
    else if (forecast->residual > stops->forecast)
        miss_set(miss, "forecast", forecast->residual, stops->forecast,
                 "raise solver.max_rounds, lower solver.damping, or add simulation.periods");
    else if (forecast_market_residual(forecast) > stops->market)
        miss_set(miss, "market", forecast_market_residual(forecast), stops->market,
                 "some period has no price that clears it, so lower borrowing_limit or raise "
                 "solver.market_tolerance");
}

static double r_squared_in(const Forecast *forecast, unsigned state)
{
    const Regression sums = regress(forecast, state);
    const double slope = slope_in(forecast, state);
    const double bias = sums.mean_y - rule_in(forecast, state)[0] - slope * sums.mean_x;

    return 1 - (sums.yy - 2 * slope * sums.xy + slope * slope * sums.xx + sums.count * bias * bias) / sums.yy;
}

/* With capital this is Den Haan's test: the rule runs on its own forecasts, never seeing the economy again.
 */
static void report_errors(const Forecast *forecast, json_t *accuracy)
{
    const Model *model = forecast->model;
    const Period *periods = forecast->simulation->periods;
    double predicted = period_means(&periods[model->burn_in]).assets;
    double sum = 0;
    double largest = 0;

    for (unsigned t = model->burn_in; t < model->periods; t++) {
        predicted =
            form_of(forecast)->predict(rule_in(forecast, model->path[t]), forecast->centre, predicted);

        const double error = fabs(form_of(forecast)->miss(predicted, &periods[t]));
        sum += error;
        largest = fmax(largest, error);
    }
    json_object_set_new(accuracy, "forecast_residual", json_real(forecast->residual));
    json_object_set_new(accuracy, "forecast_error_mean",
                        json_real_or_null(sum / (model->periods - model->burn_in)));
    json_object_set_new(accuracy, "forecast_error_max", json_real_or_null(largest));
}

void forecast_report(const Forecast *forecast, json_t *summary, json_t *accuracy)
{
    json_t *lists = json_object();

    for (unsigned z = 0; z < forecast->model->macro_states; z++)
        form_of(forecast)->describe(rule_in(forecast, z), forecast->centre, r_squared_in(forecast, z), lists);
    json_object_set_new(summary, "forecast", lists);
    report_errors(forecast, accuracy);
}
