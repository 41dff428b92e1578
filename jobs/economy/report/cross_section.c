#include "jobs/economy/report/cross_section.h"

#include <math.h>

#include "base/json.h"
#include "jobs/economy/distribution/census.h"
#include "jobs/economy/distribution/inequality.h"
#include "jobs/economy/report/cells.h"

static const double LEAST_MASS_JUDGED = 1e-10;

/* The mass of each cell among all who are alive. The caller frees it. */
static double *read_mass(const Choices *choices, const Buffer *buffer, Error *err)
{
    const Policy *policy = choices->policy;
    const size_t cells = shape_cells(&policy->shape);
    double *mass = solver_read(policy->solver, buffer, policy_cells(policy), err);

    for (size_t cell = 0; mass && policy->dates > 1 && cell < policy_cells(policy); cell++)
        mass[cell] *= model_age_mass(choices->households->model, (unsigned)(cell / cells));
    return mass;
}

static void describe_assets(const Model *model, Holdings assets, json_t *distribution)
{
    static const int percents[] = {1, 10, 25, 50, 75, 90, 99};
    const double mean = holdings_mean(assets);
    /* Agents' bonds sum to nothing only on average. */
    const bool sums_to_nothing =
        model->market->supply && model->market->supply(&model->government, model->scale) == 0;
    const double meaning = sums_to_nothing ? NAN : 1;
    json_t *quantiles = json_object();
    double variance = 0;

    for (size_t i = 0; i < assets.count; i++)
        variance += assets.items[i].mass * pow(assets.items[i].amount - mean, 2);
    for (size_t i = 0; i < G_N_ELEMENTS(percents); i++) {
        g_autofree char *name = g_strdup_printf("p%d", percents[i]);
        json_object_set_new(quantiles, name, json_real(holdings_quantile(assets, percents[i] / 100.0)));
    }
    json_object_set_new(distribution, "asset_mean", json_real_or_null(mean));
    json_object_set_new(distribution, "asset_std", json_real_or_null(sqrt(variance)));
    json_object_set_new(distribution, "asset_quantiles", quantiles);
    json_object_set_new(distribution, "asset_gini", json_real_or_null(meaning * holdings_gini(assets)));
    json_object_set_new(distribution, "top_10_share",
                        json_real_or_null(meaning * holdings_top_share(assets, 0.1)));
    json_object_set_new(distribution, "top_1_share",
                        json_real_or_null(meaning * holdings_top_share(assets, 0.01)));
}

/* Adds to the last holding if it has the same amount, as a row's incomes do when hours are fixed. */
static void add_holding(Holdings *holdings, double amount, double mass)
{
    if (holdings->count > 0 && holdings->items[holdings->count - 1].amount == amount)
        holdings->items[holdings->count - 1].mass += mass;
    else
        holdings->items[holdings->count++] = (Holding){amount, mass};
}

static void describe_flows(const Choices *choices, const double *mass, json_t *distribution)
{
    const Policy *policy = choices->policy;
    const Shape *shape = &policy->shape;
    g_auto(Holdings) consumption = {g_new(Holding, policy_cells(policy)), 0};
    g_auto(Holdings) incomes = {g_new(Holding, policy_cells(policy)), 0};
    double constrained = 0;
    double mpc = 0;

    for (size_t row = 0; row < policy_cells(policy) / shape->stride; row++) {
        const Situation *situation = &policy->situations[row / shape->incomes];
        const Budget budget = situation->budget;
        const double level = choices->households->model
                                 ->levels[situation->macro_state * shape->incomes + row % shape->incomes];

        for (size_t cell = row * shape->stride; cell < row * shape->stride + shape->points; cell++) {
            if (!(mass[cell] > 0))
                continue;
            add_holding(&consumption, choices->consumption[cell], mass[cell]);
            add_holding(&incomes,
                        budget_pay(budget, level) * choices->hours[cell] + budget_transfer(budget, level),
                        mass[cell]);
            constrained += choices->savings[cell] == -budget.next_limit ? mass[cell] : 0;
            mpc += mass[cell] * choices->mpcs[cell];
        }
    }
    holdings_sort(consumption);
    holdings_sort(incomes);
    json_object_set_new(distribution, "consumption_gini", json_real_or_null(holdings_gini(consumption)));
    json_object_set_new(distribution, "income_gini", json_real_or_null(holdings_gini(incomes)));
    json_object_set_new(distribution, "constrained_share", json_real_or_null(constrained));
    json_object_set_new(distribution, "mpc", json_real_or_null(mpc));
}

json_t *describe_distribution(const Choices *choices, const Buffer *mass, Error *err)
{
    const Policy *policy = choices->policy;
    g_autofree double *marginals = read_marginals(choices->households, policy, mass, err);
    g_autofree double *cells = marginals ? read_mass(choices, mass, err) : NULL;

    if (!cells)
        return NULL;

    g_auto(Holdings) assets = holdings_of_assets(choices->households, policy, marginals, 0, policy->dates);
    json_t *distribution = json_object();
    describe_assets(choices->households->model, assets, distribution);
    describe_flows(choices, cells, distribution);
    return distribution;
}

static double *read_euler_ratios(const Households *households, const Policy *policy, Error *err)
{
    Solver *solver = households->solver;
    Buffer *buffer = device_buffer(solver->device, policy_cells(policy) * sizeof(double));

    LAUNCH(solver->device, solver->program, "check_euler", solver_grid_for(solver, policy_cells(policy)),
           arg_record(&policy->shape, sizeof(Shape)), arg_buffer(households->primitives),
           arg_buffer(policy->device_situations), arg_u32(policy->dates),
           arg_buffer(households->policy->consumption), arg_buffer(policy->consumption),
           arg_buffer(policy->places), arg_buffer(buffer));

    double *ratios = solver_read(solver, buffer, policy_cells(policy), err);
    device_release(solver->device, buffer);
    return ratios;
}

/* The equation holds only off the bounds. */
static bool report_euler_errors(const Choices *choices, const double *mass, json_t *accuracy, Error *err)
{
    const Policy *policy = choices->policy;
    const double top = choices->households->grid[policy->shape.points - 1];
    g_autofree double *ratios = read_euler_ratios(choices->households, policy, err);
    double judged = 0;
    double sum = 0;
    double largest = 0;

    for (size_t table = 0; ratios && table < (size_t)policy->dates * policy->shape.tables; table++) {
        const double limit = policy->situations[table].budget.next_limit;

        for (size_t cell = table * policy->shape.cells; cell < (table + 1) * policy->shape.cells; cell++) {
            if (mass[cell] > LEAST_MASS_JUDGED && -limit < choices->savings[cell] &&
                choices->savings[cell] < top - limit) {
                judged += mass[cell];
                sum += mass[cell] * fabs(ratios[cell] - 1);
                largest = MAX(largest, fabs(ratios[cell] - 1));
            }
        }
    }
    json_object_set_new(accuracy, "euler_error_mean", json_real_or_null(judged > 0 ? sum / judged : 0));
    json_object_set_new(accuracy, "euler_error_max", json_real_or_null(largest));
    return ratios != NULL;
}

bool report_cross_section(const Choices *choices, const Buffer *mass, json_t *summary, json_t *accuracy,
                          Error *err)
{
    const Policy *policy = choices->policy;
    json_auto_t *distribution = describe_distribution(choices, mass, err);
    g_autofree double *masses = distribution ? read_mass(choices, mass, err) : NULL;

    if (!masses || !report_euler_errors(choices, masses, accuracy, err))
        return false;
    json_object_set(summary, "distribution", distribution);

    const CellSeries cells = cells_begin("distribution", choices->households, policy, 0,
                                         (size_t)policy->dates * policy->shape.tables);
    cells_add_keys(&cells);
    cells_add_column(&cells, "mass", masses);
    return cells_end(&cells, err);
}

bool report_ages(const Population *population, Error *err)
{
    const Households *households = population->households;
    const Model *model = households->model;
    g_autofree double *marginals = read_marginals(households, population->policy, population->mass, err);

    if (!marginals)
        return false;

    Series *series = series_begin("ages", model->life.ages);
    int64_t *ages = series_integers(series, "age");
    double *masses = series_reals(series, "mass");
    double *assets = series_reals(series, "assets");
    double *consumption = series_reals(series, "consumption");
    double *incomes = series_reals(series, "income");
    double *ginis = series_reals_or_null(series, "asset_gini");
    for (unsigned age = 0; age < model->life.ages; age++) {
        const Means means = means_sum(population->tables + age * model->type_count, model->type_count);
        g_auto(Holdings) holdings = holdings_of_assets(households, population->policy, marginals, age, 1);

        ages[age] = age;
        masses[age] = model->life.mass[age];
        assets[age] = means.assets;
        consumption[age] = means.consumption;
        incomes[age] = means.income;
        ginis[age] = holdings_gini(holdings);
    }
    return series_end(series, households->solver->out, err);
}
