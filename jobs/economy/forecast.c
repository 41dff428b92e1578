#include "jobs/economy/forecast.h"

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/economy/anderson.h"

static const double FIRST_SLOPE = 0.9;
static const double LARGEST_STEP = 0.05;

/* From this many agents a cell, and with this many rounds allowed, a histogram opens the loop. */
enum {
    CROWD_PER_CELL = 16,
    ROUNDS_TO_SPARE = 40
};

double forecast_log_capital(const Forecast *forecast, unsigned state, double log_capital)
{
    return forecast->centre + forecast->rule[2 * state] +
           forecast->rule[2 * state + 1] * (log_capital - forecast->centre);
}

static void start_rule(Forecast *forecast, const Model *model, const Stationary *start)
{
    const double *given = model->has_initial_forecast ? model->initial_forecast : NULL;

    *forecast = (Forecast){.centre = log(start->unknown)};
    for (unsigned z = 0; z < model->macro_states; z++) {
        if (!model->has_capital) {
            forecast->rule[z] = given ? given[z] : start->price;
            continue;
        }
        forecast->rule[2 * z] = given ? given[2 * z] + (given[2 * z + 1] - 1) * forecast->centre : 0;
        forecast->rule[2 * z + 1] = given ? given[2 * z + 1] : FIRST_SLOPE;
    }
}

static Situation situation_at(const Forecast *forecast, const Simulation *simulation, unsigned state,
                              unsigned node)
{
    static const Government none;
    const Model *model = simulation->households->model;
    const double unknown = model->has_capital ? simulation_node(simulation, node) : forecast->rule[state];
    const double next =
        model->has_capital ? exp(forecast_log_capital(forecast, state, log(unknown))) : unknown;
    Situation situation = {
        .budget = model_budget(model, &none, state, 1, unknown),
        .next_node = simulation_node_place(simulation, next),
    };

    for (unsigned z = 0; z < model->macro_states; z++)
        situation.next_worth[z] = model->discount_factor *
                                  model->macro_moves[state * model->macro_states + z] *
                                  model_budget(model, &none, z, 1, next).gross_return;
    return situation;
}

/* Fitting */

/* Of x, ln(K / K0) or nothing, and y, ln(K' / K0) or the price, over the kept periods of one macro state. */
typedef struct Moments {
    double count;
    double mean_x;
    double mean_y;
    double xx; /* sums of products about the means */
    double xy;
    double yy;
} Moments;

static Moments moments_of(const Forecast *forecast, const Simulation *simulation, unsigned state)
{
    const bool has_capital = simulation->households->model->has_capital;
    Moments moments = {0};

    for (unsigned t = simulation->first_kept; t < simulation->market.periods; t++) {
        const Period *period = &simulation->periods[t];

        if (simulation->path[t] != state)
            continue;

        const double x = has_capital ? log(period->assets) - forecast->centre : 0;
        const double y = has_capital ? log(period->savings) - forecast->centre : period->budget.price;
        const double dx = x - moments.mean_x;
        const double dy = y - moments.mean_y;
        moments.count++;
        moments.mean_x += dx / moments.count;
        moments.mean_y += dy / moments.count;
        moments.xx += dx * (x - moments.mean_x);
        moments.xy += dx * (y - moments.mean_y);
        moments.yy += dy * (y - moments.mean_y);
    }
    return moments;
}

/* The fit less the rule. Where capital never moves, the slope cannot be told, and stays as it is. */
static void find_correction(const Forecast *forecast, const Simulation *simulation, double *correction)
{
    const Model *model = simulation->households->model;

    for (unsigned z = 0; z < model->macro_states; z++) {
        const Moments moments = moments_of(forecast, simulation, z);

        if (!model->has_capital) {
            correction[z] = moments.mean_y - forecast->rule[z];
            continue;
        }

        const double slope =
            moments.xx < 1e-16 * moments.count ? forecast->rule[2 * z + 1] : moments.xy / moments.xx;
        correction[2 * z] = moments.mean_y - slope * moments.mean_x - forecast->rule[2 * z];
        correction[2 * z + 1] = slope - forecast->rule[2 * z + 1];
    }
}

/* The loop */

typedef struct Loop {
    Forecast *forecast;
    Households *households;
    size_t unknowns;
    Anderson *anderson;
    double correction[MAX_UNKNOWNS];
} Loop;

static bool play_round(Loop *loop, Simulation *simulation, Error *err)
{
    Forecast *forecast = loop->forecast;
    Households *households = loop->households;
    const unsigned nodes = households->shape.nodes;

    for (unsigned table = 0; table < households->tables; table++)
        households->situation_list[table] = situation_at(forecast, simulation, table / nodes, table % nodes);
    if (!households_solve(households, err) || !simulation_run(simulation, err))
        return false;

    find_correction(forecast, simulation, loop->correction);
    forecast->residual = largest_of(loop->correction, loop->unknowns);
    sink_log(households->solver->out, "forecast", ++forecast->rounds, forecast->residual,
             json_pack("{s:s}", "method", simulation->market.agents ? "agents" : "histogram"));
    if (!isfinite(forecast->residual))
        return fail(err, ERROR_FAILED,
                    "the forecast loop broke down in round %u, where its residual is not finite; lower "
                    "solver.damping, or give a nearer solver.initial_forecast",
                    forecast->rounds);
    return solver_progress(households->solver, forecast->residual, households->model->stops.forecast, err);
}

/* Goes on from a round that has been played. */
static bool play_until(Loop *loop, Simulation *simulation, unsigned last_round, Error *err)
{
    Forecast *forecast = loop->forecast;

    while (forecast->residual > loop->households->model->stops.forecast && forecast->rounds < last_round) {
        anderson_step(loop->anderson, forecast->rule, loop->correction);
        if (!play_round(loop, simulation, err))
            return false;
    }
    return true;
}

/* A histogram costs far less than many agents, and its forecast differs from theirs only by their noise. So
 * it plays the first rounds, and the agents begin from its forecast and from what it has learnt of the
 * slopes. */
static bool open_with_histogram(Loop *loop, Simulation *agents, const Stationary *start, Error *err)
{
    Solver *solver = loop->households->solver;
    const double progress_to = solver->progress_to;
    g_autoptr(Simulation) histogram = simulation_new(loop->households, agents->path, start, 0);
    double before[MAX_UNKNOWNS];

    solver->progress_to = solver->progress_from;
    if (!play_round(loop, histogram, err) ||
        !play_until(loop, histogram, loop->households->model->stops.max_rounds / 2, err))
        return false;
    solver->progress_to = progress_to;
    memcpy(before, loop->correction, sizeof before);
    if (!play_round(loop, agents, err))
        return false;
    anderson_shift(loop->anderson, before, loop->correction);
    return true;
}

bool forecast_solve(Forecast *forecast, Households *households, Simulation *simulation,
                    const Stationary *start, Error *err)
{
    const Model *model = households->model;
    const size_t unknowns = model->macro_states * (model->has_capital ? 2 : 1);
    const size_t bytes = households_table_bytes(households);
    const bool is_crowded = model->agents >= CROWD_PER_CELL * households->shape.cells &&
                            model->stops.max_rounds >= ROUNDS_TO_SPARE;
    g_autoptr(Anderson) anderson = anderson_new(unknowns, model->damping, LARGEST_STEP);
    Loop loop = {forecast, households, unknowns, .anderson = anderson};

    start_rule(forecast, model, start);
    for (unsigned table = 0; table < households->tables; table++)
        device_copy(households->solver->device, households->consumption, table * bytes,
                    start->households->consumption, 0, bytes);
    return (is_crowded ? open_with_histogram(&loop, simulation, start, err)
                       : play_round(&loop, simulation, err)) &&
           play_until(&loop, simulation, model->stops.max_rounds, err);
}

/* Reporting */

static json_t *capital_rule(const Forecast *forecast, const Simulation *simulation)
{
    const unsigned states = simulation->households->shape.macro_states;
    double intercepts[MAX_MACRO_STATES];
    double slopes[MAX_MACRO_STATES];
    double explained[MAX_MACRO_STATES];

    for (unsigned z = 0; z < states; z++) {
        const Moments moments = moments_of(forecast, simulation, z);
        const double slope = forecast->rule[2 * z + 1];
        const double bias = moments.mean_y - forecast->rule[2 * z] - slope * moments.mean_x;
        const double misses =
            moments.yy - 2 * slope * moments.xy + slope * slope * moments.xx + moments.count * bias * bias;

        intercepts[z] = forecast_log_capital(forecast, z, 0);
        slopes[z] = slope;
        explained[z] = 1 - misses / moments.yy;
    }
    return json_pack("{s:o, s:o, s:o}", "intercept", json_real_array(intercepts, states), "slope",
                     json_real_array(slopes, states), "r_squared", json_real_array(explained, states));
}

/* With capital this is Den Haan's test: the rule runs on its own forecasts, never seeing the economy again.
 */
static void report_errors(const Forecast *forecast, const Simulation *simulation, json_t *accuracy)
{
    const bool has_capital = simulation->households->model->has_capital;
    double expected = has_capital ? log(simulation->periods[simulation->first_kept].assets) : 0;
    double sum = 0;
    double largest = 0;

    for (unsigned t = simulation->first_kept; t < simulation->market.periods; t++) {
        const Period *period = &simulation->periods[t];
        const unsigned state = simulation->path[t];

        expected = has_capital ? forecast_log_capital(forecast, state, expected) : forecast->rule[state];

        const double error =
            fabs(has_capital ? expected - log(period->savings) : period->budget.price / expected - 1);
        sum += error;
        largest = fmax(largest, error);
    }
    json_object_set_new(accuracy, "forecast_residual", json_real(forecast->residual));
    json_object_set_new(accuracy, "forecast_error_mean",
                        json_real_or_null(sum / (simulation->market.periods - simulation->first_kept)));
    json_object_set_new(accuracy, "forecast_error_max", json_real_or_null(largest));
}

void forecast_report(const Forecast *forecast, const Simulation *simulation, json_t *summary,
                     json_t *accuracy)
{
    const Model *model = simulation->households->model;

    json_object_set_new(summary, "forecast",
                        model->has_capital ? capital_rule(forecast, simulation)
                                           : json_pack("{s:o}", "price",
                                                       json_real_array(forecast->rule, model->macro_states)));
    report_errors(forecast, simulation, accuracy);
}
