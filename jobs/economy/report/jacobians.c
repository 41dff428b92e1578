/* The series `jacobians`. Every market is given in the budget c + a' = (1 + rate) a + wage e n + transfer, so
 * a bond counts at its stationary price. */
#include <math.h>
#include <string.h>

#include "jobs/economy/distribution/jacobian.h"
#include "jobs/economy/household/situations.h"
#include "jobs/economy/report/experiments.h"
#include "jobs/lib/series.h"

typedef enum Input {
    RATE,
    WAGE,
    TRANSFER,
    DISCOUNT_FACTOR,
    INPUTS
} Input;

static const char *const INPUT_NAMES[INPUTS] = {"rate", "wage", "transfer", "discount_factor"};
static const double NUDGE = 1e-6;

/* A column for each output and input. */
typedef struct Columns {
    double *assets[INPUTS];
    double *consumption[INPUTS];
    double *hours[INPUTS]; /* these two are NULL unless hours are chosen */
    double *labor[INPUTS];
} Columns;

static unsigned outcomes_of(const Model *model)
{
    return model->has_labor ? OUTCOMES : 1;
}

static void add_output(Series *series, const char *output, double **columns)
{
    for (int input = 0; input < INPUTS; input++) {
        g_autofree char *name = g_strdup_printf("%s_by_%s", output, INPUT_NAMES[input]);

        columns[input] = series_reals(series, name);
    }
}

/* Gives the size of the nudge. */
static double nudge(const Population *population, Input input, Prices *prices)
{
    const double size = input == WAGE       ? NUDGE * prices->wage
                        : input == TRANSFER ? NUDGE * population->means.consumption
                                            : NUDGE;

    prices->gross_return += input == RATE ? size * prices->price : 0;
    prices->wage += input == WAGE ? size : 0;
    prices->transfer += input == TRANSFER ? size : 0;
    prices->patience += input == DISCOUNT_FACTOR ? size : 0;
    return size;
}

/* Consumption is what the budget leaves, which saves a quarter of the products or more. */
static void find_consumption(const Population *population, Input input, size_t periods,
                             const Columns *columns)
{
    const Prices *prices = &population->prices;
    const double direct[INPUTS] = {prices->price * population->means.assets, population->means.labor, 1, 0};
    const double *assets = columns->assets[input];

    for (size_t at = 0; at < periods * periods; at++) {
        const double brought = at >= periods ? assets[at - periods] / prices_discount(prices) : 0;
        const double earned = columns->labor[input] ? prices->wage * columns->labor[input][at] : 0;

        columns->consumption[input][at] =
            brought + earned - assets[at] + (at % (periods + 1) == 0 ? direct[input] : 0);
    }
}

/* Ricardian equivalence: where the limit never binds, an equal gift in period s acts as its present value
 * would in period 0, and households borrow against it meanwhile. A grid misses that beyond some tens of
 * periods, since it cannot follow so long a run of bad luck towards the limit.
 *
 * Gives the responses to a gift, as [outcome][t][s]. The caller frees them. */
static double *ricardian_responses(const Population *population, const Responses *responses, Error *err)
{
    const Model *model = population->households->model;
    const size_t periods = model->jacobian_periods;
    const double discount = prices_discount(&population->prices);
    const double size = NUDGE * population->means.consumption;
    Prices nudged = population->prices;

    nudged.bequest += size; /* the same for all, whatever the transfer's rule */

    double *jacobians = responses_to(responses, &nudged, size, err);
    for (size_t row = 0; jacobians && row < outcomes_of(model) * periods; row++) {
        double *by_gift = jacobians + row * periods;
        const size_t t = row % periods;

        for (size_t s = 1; s < periods; s++) {
            const bool is_borrowed = row / periods == OUTCOME_SAVINGS && t < s;
            const double debt = is_borrowed ? pow(discount, (double)(s - t)) / nudged.price : 0;

            by_gift[s] = pow(discount, (double)s) * by_gift[0] - debt;
        }
    }
    return jacobians;
}

static double spare_at_limit(const Households *households, const Prices *prices)
{
    return lowest_income(households->model, prices) -
           households->limit * (prices->gross_return - prices->price);
}

/* With `ricardian` responses, a nudge is split into an equal gift, and a rest that leaves the poorest as they
 * were. Only the rest is left to the grid. */
static double *responses_to_input(const Population *population, const Responses *responses,
                                  const double *ricardian, Input input, Error *err)
{
    const Households *households = population->households;
    const size_t periods = households->model->jacobian_periods;
    Prices nudged = population->prices;
    const double size = nudge(population, input, &nudged);
    const double gift = spare_at_limit(households, &nudged) - spare_at_limit(households, &population->prices);

    nudged.bequest -= ricardian ? gift : 0;

    double *jacobians = responses_to(responses, &nudged, size, err);
    for (size_t at = 0; jacobians && ricardian && at < outcomes_of(households->model) * periods * periods;
         at++)
        jacobians[at] += gift / size * ricardian[at];
    return jacobians;
}

static bool fill_input(const Population *population, const Responses *responses, const double *ricardian,
                       Input input, const Columns *columns, Error *err)
{
    const size_t periods = population->households->model->jacobian_periods;
    const size_t entries = periods * periods;
    g_autofree double *jacobians = responses_to_input(population, responses, ricardian, input, err);

    if (!jacobians)
        return false;
    for (size_t at = 0; at < entries; at++)
        columns->assets[input][at] = population->prices.price * jacobians[OUTCOME_SAVINGS * entries + at];
    if (columns->labor[input]) {
        memcpy(columns->labor[input], jacobians + OUTCOME_LABOR * entries, entries * sizeof(double));
        memcpy(columns->hours[input], jacobians + OUTCOME_HOURS * entries, entries * sizeof(double));
    }
    find_consumption(population, input, periods, columns);
    return true;
}

static bool fill_columns(const Population *population, const Columns *columns, Error *err)
{
    const Model *model = population->households->model;
    g_autoptr(Responses) responses =
        responses_new(population, model->jacobian_periods, outcomes_of(model), err);
    const bool is_ricardian = responses && limit_never_binds(model, population->policy->situations);
    g_autofree double *ricardian = is_ricardian ? ricardian_responses(population, responses, err) : NULL;
    bool filled = responses && (ricardian || !is_ricardian);

    for (Input input = 0; filled && input < INPUTS; input++)
        filled = fill_input(population, responses, ricardian, input, columns, err);
    return filled;
}

bool report_jacobians(const Population *population, Error *err)
{
    const Model *model = population->households->model;
    const int64_t periods = model->jacobian_periods;
    Series *series = series_begin("jacobians", periods * periods);
    int64_t *times = series_integers(series, "period");
    int64_t *shock_times = series_integers(series, "shock_period");
    Columns columns = {0};

    for (int64_t at = 0; at < periods * periods; at++) {
        times[at] = at / periods;
        shock_times[at] = at % periods;
    }
    add_output(series, "assets", columns.assets);
    add_output(series, "consumption", columns.consumption);
    if (model->has_labor) {
        add_output(series, "hours", columns.hours);
        add_output(series, "labor", columns.labor);
    }
    if (fill_columns(population, &columns, err))
        return series_end(series, population->households->solver->out, err);
    series_free(series);
    return false;
}
