/* The households of the last period: what they hold, how they behave, and how well they obey the Euler
 * equation. */
#include <math.h>

#include "base/json.h"
#include "jobs/economy/inequality.h"
#include "jobs/economy/report.h"

static const double LEAST_MASS_JUDGED = 1e-10;

typedef struct Section {
    const Solution *solution;
    const Shape *shape;
    const double *grid;
    unsigned state;
    const double *levels;
    Budget budget;
    double capital;
    double *mass;
    double *places;
} Section;

static double consumption_at(const Section *section, unsigned cell)
{
    const Budget *budget = &section->budget;
    const unsigned stride = section->shape->stride;

    return budget->gross_return * section->grid[cell % stride] +
           budget_income(budget, section->levels[cell / stride]) -
           budget->price * row_at(section->grid, section->places[cell]);
}

static bool is_off_bounds(const Section *section, unsigned cell)
{
    return section->places[cell] > 0 && section->places[cell] < section->shape->points - 1;
}

/* A macro state's table of a buffer, between the nodes around some capital. The caller frees it. */
static double *read_blend(const Section *section, const Buffer *buffer, unsigned state, double capital,
                          Error *err)
{
    const Households *households = section->solution->households;
    const double place = simulation_node_place(section->solution->simulation, capital);
    const size_t table = state * section->shape->nodes + (size_t)place;
    const double weight = place - floor(place);
    g_autofree double *left = households_read(households, buffer, table, err);
    g_autofree double *right =
        left && weight > 0 ? households_read(households, buffer, table + 1, err) : NULL;

    for (unsigned cell = 0; right && cell < section->shape->cells; cell++)
        left[cell] += weight * (right[cell] - left[cell]);
    return right || weight == 0 ? g_steal_pointer(&left) : NULL;
}

/* Distribution */

static void describe_assets(const Section *section, json_t *distribution)
{
    static const int percents[] = {1, 10, 25, 50, 75, 90, 99};
    const size_t count = section->shape->points;
    g_autofree Holding *assets = g_new0(Holding, count);
    json_t *quantiles = json_object();
    double variance = 0;

    for (size_t j = 0; j < count; j++) {
        assets[j].amount = section->grid[j];
        for (size_t cell = j; cell < section->shape->cells; cell += section->shape->stride)
            assets[j].mass += section->mass[cell];
    }

    const double mean = holdings_mean(assets, count);
    for (size_t j = 0; j < count; j++)
        variance += assets[j].mass * (assets[j].amount - mean) * (assets[j].amount - mean);
    for (size_t i = 0; i < G_N_ELEMENTS(percents); i++) {
        g_autofree char *name = g_strdup_printf("p%d", percents[i]);
        json_object_set_new(quantiles, name,
                            json_real(holdings_quantile(assets, count, percents[i] / 100.0)));
    }

    /* Shares of bonds, which sum to nothing, have no meaning. */
    const double meaning = section->solution->model->has_capital ? 1 : NAN;
    json_object_set_new(distribution, "asset_mean", json_real_or_null(mean));
    json_object_set_new(distribution, "asset_std", json_real_or_null(sqrt(variance)));
    json_object_set_new(distribution, "asset_quantiles", quantiles);
    json_object_set_new(distribution, "asset_gini",
                        json_real_or_null(meaning * holdings_gini(assets, count)));
    json_object_set_new(distribution, "top_10_share",
                        json_real_or_null(meaning * holdings_top_share(assets, count, 0.1)));
    json_object_set_new(distribution, "top_1_share",
                        json_real_or_null(meaning * holdings_top_share(assets, count, 0.01)));
}

static void describe_flows(const Section *section, json_t *distribution)
{
    const Shape *shape = section->shape;
    g_autofree Holding *consumption = g_new(Holding, shape->cells);
    Holding incomes[MAX_INCOME_STATES] = {0};
    size_t count = 0;

    for (unsigned cell = 0; cell < shape->cells; cell++) {
        Holding *income = &incomes[cell / shape->stride];

        income->amount = budget_income(&section->budget, section->levels[cell / shape->stride]);
        income->mass += section->mass[cell];
        if (section->mass[cell] > 0)
            consumption[count++] = (Holding){consumption_at(section, cell), section->mass[cell]};
    }
    holdings_sort(consumption, count);
    holdings_sort(incomes, shape->incomes);
    json_object_set_new(distribution, "consumption_gini",
                        json_real_or_null(holdings_gini(consumption, count)));
    json_object_set_new(distribution, "income_gini",
                        json_real_or_null(holdings_gini(incomes, shape->incomes)));
}

static double mean_propensity(const Section *section, const double *intent)
{
    const Shape *shape = section->shape;
    double sum = 0;

    for (unsigned cell = 0; cell < shape->cells; cell++) {
        double propensity = 1;

        if (section->mass[cell] > 0 && is_off_bounds(section, cell)) {
            const unsigned left = (unsigned)section->places[cell];
            const double *row = intent + cell / shape->stride * shape->stride;
            const double saved = section->budget.price * (section->grid[left + 1] - section->grid[left]);
            const double eaten = section->budget.price_root * (row[left + 1] - row[left]);

            propensity = saved + eaten > 0 ? eaten / (saved + eaten) : 1;
        }
        sum += section->mass[cell] * propensity;
    }
    return sum;
}

/* Euler errors */

static double marginal_utility(double consumption, double risk_aversion)
{
    if (risk_aversion == 1)
        return 1 / consumption;
    return risk_aversion == 2 ? 1 / (consumption * consumption) : pow(consumption, -risk_aversion);
}

static bool is_judged(const Section *section, unsigned cell)
{
    return section->mass[cell] > LEAST_MASS_JUDGED && is_off_bounds(section, cell);
}

/* Adds one next macro state's part of the discounted marginal utility that each cell expects. */
static bool add_expectations(const Section *section, unsigned next, double next_capital, double *expected,
                             Error *err)
{
    const Model *model = section->solution->model;
    const Households *households = section->solution->households;
    const Shape *shape = section->shape;
    const unsigned step = section->state * shape->macro_states + next;
    const double worth = model->discount_factor * model->macro_moves[step] *
                         model_budget(model, &model->government, next, 1, next_capital).gross_return;
    g_autofree double *consumption = read_blend(section, households->consumption, next, next_capital, err);

    for (unsigned cell = 0; consumption && cell < shape->cells; cell++) {
        const double *chances =
            households->income_moves + (step * shape->incomes + cell / shape->stride) * shape->incomes;

        for (unsigned e = 0; is_judged(section, cell) && e < shape->incomes; e++)
            expected[cell] += worth * chances[e] *
                              marginal_utility(row_at(consumption + e * shape->stride, section->places[cell]),
                                               shape->risk_aversion);
    }
    return consumption && sink_heartbeat(households->solver->out, err);
}

static bool report_euler_errors(const Section *section, Error *err)
{
    const Solution *solution = section->solution;
    const bool moves = solution->forecast && solution->model->has_capital;
    const double next_capital =
        moves ? exp(forecast_log_capital(solution->forecast, section->state, log(section->capital)))
              : section->capital;
    g_autofree double *expected = g_new0(double, section->shape->cells);
    double judged = 0;
    double sum = 0;
    double largest = 0;

    for (unsigned next = 0; next < section->shape->macro_states; next++) {
        if (!add_expectations(section, next, next_capital, expected, err))
            return false;
    }
    for (unsigned cell = 0; cell < section->shape->cells; cell++) {
        if (!is_judged(section, cell))
            continue;

        const double implied =
            pow(expected[cell] / section->budget.price, -1 / section->shape->risk_aversion);
        const double error = fabs(implied / consumption_at(section, cell) - 1);
        judged += section->mass[cell];
        sum += section->mass[cell] * error;
        largest = fmax(largest, error);
    }
    json_object_set_new(solution->accuracy, "euler_error_mean",
                        json_real_or_null(judged > 0 ? sum / judged : 0));
    json_object_set_new(solution->accuracy, "euler_error_max", json_real_or_null(largest));
    return true;
}

static bool write_distribution(const Section *section, Error *err)
{
    g_auto(Flat) flat = flat_new(section->solution->households);
    g_autofree double *mass = table_flatten(section->shape, section->mass);
    const Column columns[] = {
        {"income_state", COLUMN_INTEGER, flat.income_states, NULL},
        {"assets", COLUMN_REAL, flat.assets, NULL},
        {"mass", COLUMN_REAL, mass, NULL},
    };

    return sink_series(section->solution->solver->out, "distribution", columns, G_N_ELEMENTS(columns),
                       flat.rows, err);
}

bool report_cross_section(const Solution *solution, Error *err)
{
    const Households *households = solution->households;
    const Simulation *simulation = solution->simulation;
    const Period *last = &simulation->periods[simulation->market.periods - 1];
    const unsigned state = simulation->path[simulation->market.periods - 1];
    g_autofree double *mass = households_read(households, simulation->mass, 0, err);
    g_autofree double *places = mass ? households_read(households, simulation->places, 0, err) : NULL;
    const Section section = {
        .solution = solution,
        .shape = &households->shape,
        .grid = households->assets,
        .state = state,
        .levels = solution->model->levels + state * solution->model->incomes,
        .budget = last->budget,
        .capital = solution_capital(solution, last),
        .mass = mass,
        .places = places,
    };
    g_autofree double *intent =
        places ? read_blend(&section, households->intent, state, section.capital, err) : NULL;

    if (!intent)
        return false;

    json_t *distribution = json_object();
    json_object_set_new(solution->summary, "distribution", distribution);
    describe_assets(&section, distribution);
    describe_flows(&section, distribution);
    json_object_set_new(distribution, "constrained_share", json_real_or_null(last->constrained));
    json_object_set_new(distribution, "mpc", json_real_or_null(mean_propensity(&section, intent)));
    return report_euler_errors(&section, err) && write_distribution(&section, err);
}
