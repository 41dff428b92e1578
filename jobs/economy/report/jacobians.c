/* The series `jacobians`. Every market is given in the budget c + a' = (1 + rate) a + wage e n + transfer, so
 * a bond counts at its stationary price. */
#include <string.h>

#include "jobs/economy/distribution/jacobian.h"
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

static bool fill_input(const Population *population, const Responses *responses, Input input,
                       const Columns *columns, Error *err)
{
    const size_t periods = population->households->model->jacobian_periods;
    const size_t entries = periods * periods;
    Prices nudged = population->prices;
    const double size = nudge(population, input, &nudged);
    g_autofree double *jacobians = responses_to(responses, &nudged, size, err);

    if (!jacobians)
        return false;
    for (size_t at = 0; at < entries; at++)
        columns->assets[input][at] = nudged.price * jacobians[OUTCOME_SAVINGS * entries + at];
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
        responses_new(population, model->jacobian_periods, model->has_labor ? OUTCOMES : 1, err);
    bool filled = responses != NULL;

    for (Input input = 0; filled && input < INPUTS; input++)
        filled = fill_input(population, responses, input, columns, err);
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
