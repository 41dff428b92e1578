#include "jobs/economy/tuning/nodes.h"

#include <math.h>

#include "jobs/economy/tuning/spacing.h"
#include "jobs/lib/remarks.h"

enum {
    /* With fewer rounds allowed, none is spent on a simulation that only prepares another. */
    ROUNDS_TO_SPARE = 40,
    /* From this many agents a cell, a histogram costs far less than they do. */
    AGENTS_PER_CELL = 16,
    ROUNDS_BEFORE_CHECK = 15,
    MAX_RESTARTS = 12
};

/* A rule this near to its fit shows how far capital will range. */
static const double ROUGH_FORECAST = 1e-3;

/* A sketch's rule is no nearer than this many tolerances to that of the grid itself. */
static const double SKETCH_SLACK = 100;

static const double SPAN_MARGIN = 1.2;
static const double MOST_SPAN = 10;

/* Of the yearly interest rate, half of its tolerance. The grid has the rest. */
static const double NODE_TOLERANCE = 5e-5;

/* Of wealth, on the top point in any kept period. */
static const double WEALTH_AT_TOP = 1e-5;

/* What a simulation shows of the settings that it ran under. */
typedef struct Findings {
    double span;       /* that capital needed */
    double rate_error; /* from interpolating between the nodes */
    double wealth_at_top;
} Findings;

/* The mean over households of the second difference of consumption across three nodes, over consumption. */
static double curvature_in_capital(const Shape *shape, const double *mass, const double *middle)
{
    double sum = 0;

    for (size_t cell = 0; cell < shape->cells; cell++)
        sum += mass[cell] > 0
                   ? mass[cell] *
                         ((middle[cell - shape->cells] + middle[cell + shape->cells]) / middle[cell] - 2)
                   : 0;
    return sum;
}

/* Interpolation misstates tomorrow's consumption, and that acts on the Euler equation as a change in interest
 * does. Two nodes cannot show it. */
static bool find_rate_error(const Forecast *forecast, Findings *findings, Error *err)
{
    const Model *model = forecast->model;
    const Policy *policy = forecast->households->policy;
    const Shape *shape = &policy->shape;
    g_autofree double *consumption =
        solver_read(forecast->solver, policy->consumption, policy_cells(policy), err);
    g_autofree double *mass =
        consumption ? solver_read(forecast->solver, forecast->simulation->work, shape->cells, err) : NULL;
    g_autofree double *wedges = g_new0(double, shape->tables);
    double sum = 0;

    for (unsigned table = 0; mass && shape->nodes > 2 && table < shape->tables; table++) {
        const double place = policy->situations[table].next_node;
        const size_t node = CLAMP((unsigned)(place + 0.5), 1, shape->nodes - 2);
        const double weight = place - floor(place);

        wedges[table] = weight * (1 - weight) / 2 *
                        curvature_in_capital(
                            shape, mass, consumption + (table - table % shape->nodes + node) * shape->cells);
    }
    for (unsigned t = model->burn_in; t < model->periods; t++) {
        const double capital = period_means(&forecast->simulation->periods[t]).assets;

        sum += wedges[model->path[t] * shape->nodes +
                      (unsigned)(simulation_node_place(forecast->simulation, capital) + 0.5)];
    }
    findings->rate_error =
        model->risk_aversion * fabs(sum) / (model->periods - model->burn_in) / model->period_years;
    return mass != NULL;
}

static bool examine(const Forecast *forecast, Findings *findings, Error *err)
{
    const Model *model = forecast->model;
    const Households *households = forecast->households;

    *findings = (Findings){0};
    for (unsigned t = model->burn_in; t < model->periods; t++) {
        const Period *period = &forecast->simulation->periods[t];

        findings->wealth_at_top =
            fmax(findings->wealth_at_top,
                 period->at_top * households->grid[households->shape.points - 1] / period->wealth);
        if (model->market->has_capital)
            findings->span = fmax(findings->span, fabs(period_means(period).assets / forecast->centre - 1));
    }
    return !model->market->has_capital || find_rate_error(forecast, findings, err);
}

static double wider_span(const Findings *findings)
{
    return fmin(round_up_to_two_digits(SPAN_MARGIN * findings->span), MOST_SPAN);
}

/* The error falls in proportion to the gap between nodes. */
static unsigned nodes_for(const Findings *findings, const Discretization *used, double span)
{
    const double growth = fmax(1, findings->rate_error / (0.7 * NODE_TOLERANCE)) * span / used->capital_span;

    return (unsigned)fmin(ceil(growth * (used->capital_points - 1)) + 1, MAX_CAPITAL_POINTS);
}

/* Changes the settings that were left out and that fall short. */
static bool adjust(const Forecast *forecast, Refinement *refinement, bool *has_changed, Error *err)
{
    const Model *model = forecast->model;
    Discretization *chosen = &refinement->chosen;
    const Discretization before = *chosen;
    const unsigned room = (unsigned)(MAX_CELLS / model_cells_per_point(model, 1) / chosen->points);
    Findings findings;

    if (!examine(forecast, &findings, err))
        return false;
    if (findings.span > chosen->capital_span && !model->given.capital_span)
        chosen->capital_span = wider_span(&findings);
    if ((chosen->capital_span > before.capital_span || findings.rate_error > NODE_TOLERANCE) &&
        !model->given.capital_points)
        chosen->capital_points =
            MAX(MIN(nodes_for(&findings, &before, chosen->capital_span), room), before.capital_points);
    *has_changed =
        chosen->capital_span != before.capital_span || chosen->capital_points != before.capital_points;

    const bool is_sketch = forecast->households->shape.points < chosen->points;
    if (is_sketch || findings.wealth_at_top <= WEALTH_AT_TOP || !refinement_widen(refinement))
        return true;
    *has_changed = true;
    return refinement_run(refinement, err);
}

/* One simulation's rounds. They stop early if the settings change. */
static bool play_on(Forecast *forecast, Refinement *refinement, const Solution *start, Method method,
                    bool is_last, bool *has_changed, Error *err)
{
    const Stops *stops = &forecast->model->stops;
    const unsigned last_round = is_last ? stops->max_rounds : forecast->rounds + stops->max_rounds / 3;
    Discretization discretization = refinement->chosen;

    discretization.points = start->discretization.points;
    solver_begin(forecast->solver, is_last ? 0.9 : 0.1);
    if (!forecast_begin(forecast, start->initial, &discretization, method, err) ||
        !forecast_play(forecast, fmax(ROUGH_FORECAST, stops->forecast), MIN(last_round, ROUNDS_BEFORE_CHECK),
                       err))
        return false;
    if (forecast->rounds < stops->max_rounds && !adjust(forecast, refinement, has_changed, err))
        return false;
    if (*has_changed)
        return true;
    if (!forecast_play(forecast, stops->forecast * (start == refinement->sketch ? SKETCH_SLACK : 1),
                       last_round, err))
        return false;
    if (forecast->rounds < stops->max_rounds && !adjust(forecast, refinement, has_changed, err))
        return false;
    return is_last || *has_changed || forecast->residual > ROUGH_FORECAST ||
           forecast_measure_slopes(forecast, err);
}

/* Cheaper simulations prepare the rule, where they are much cheaper. On a GPU a small one takes as long as a
 * large. */
static bool play_all(Forecast *forecast, Refinement *refinement, bool *has_changed, Error *err)
{
    const Model *model = forecast->model;
    const size_t cells = (size_t)model->incomes * refinement->chosen.points;
    const bool may_prepare = model->stops.max_rounds >= ROUNDS_TO_SPARE;
    const bool has_segments = simulation_segments(forecast->solver, model) > 1;
    const bool are_many =
        model->agents >= AGENTS_PER_CELL * cells && !solver_is_launch_bound(forecast->solver, model->agents);
    const bool sketch_helps =
        !solution_failure(refinement->sketch) && !solver_is_launch_bound(forecast->solver, cells);

    *has_changed = false;
    if (may_prepare && sketch_helps &&
        !play_on(forecast, refinement, refinement->sketch, SEGMENTS, false, has_changed, err))
        return false;
    if (!*has_changed && may_prepare && (model->agents ? are_many : has_segments) &&
        !play_on(forecast, refinement, refinement->solution, SEGMENTS, false, has_changed, err))
        return false;
    return *has_changed || play_on(forecast, refinement, refinement->solution,
                                   model->agents ? AGENTS : HISTOGRAM, true, has_changed, err);
}

Forecast *nodes_solve(const Model *model, Refinement *refinement, Error *err)
{
    g_autoptr(Forecast) forecast =
        forecast_new(refinement->solver, model, refinement->solution->initial->conditions.variable);

    for (int restart = 0; restart < MAX_RESTARTS; restart++) {
        bool has_changed;

        if (!play_all(forecast, refinement, &has_changed, err))
            return NULL;
        if (!has_changed)
            return g_steal_pointer(&forecast);
        forecast_restart(forecast);
    }
    fail(err, ERROR_FAILED,
         "capital and wealth keep outgrowing their grids; make the macro shocks smaller, or give `grid`");
    return NULL;
}

bool nodes_report(const Forecast *forecast, json_t *summary, Error *err)
{
    const Discretization *given = &forecast->model->given;
    const Discretization *used = &forecast->households->discretization;
    Findings findings;

    if (!examine(forecast, &findings, err))
        return false;
    if (forecast->model->market->has_capital && !given->capital_points)
        summary_choose(summary, "grid.capital_points", json_integer(used->capital_points));
    if (forecast->model->market->has_capital && !given->capital_span)
        summary_choose(summary, "grid.capital_span", json_real(used->capital_span));

    if (findings.span > used->capital_span)
        summary_warn(
            summary,
            "Capital went %.0f%% from its stationary level, and its nodes reach only %.0f%%, so households "
            "misjudged those periods. Leave grid.capital_span out, or give %g.",
            100 * findings.span, 100 * used->capital_span, wider_span(&findings));
    else if (findings.rate_error > 2 * NODE_TOLERANCE)
        summary_warn(summary,
                     "Capital's %u nodes are too few, and move the interest rate by about %.2g points. Give "
                     "grid.capital_points %u.",
                     used->capital_points, 100 * findings.rate_error,
                     nodes_for(&findings, used, used->capital_span));
    if (findings.wealth_at_top > 10 * WEALTH_AT_TOP)
        summary_warn(summary,
                     "In some periods %.2g%% of wealth is held at the top of the grid, by households who "
                     "would save more. "
                     "Leave grid.max_assets out, or give %g.",
                     100 * findings.wealth_at_top, 4 * used->max_assets);
    return true;
}
