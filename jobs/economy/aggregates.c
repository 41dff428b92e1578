/* The economy's aggregates: period by period, and their means. */
#include <math.h>

#include "base/json.h"
#include "jobs/economy/report.h"

enum {
    ANY_STATE = -1
};

void aggregates_open(Aggregates *aggregates, const Model *model, size_t rows)
{
    static const char *const names[] = {"price",   "interest_rate", "output",     "consumption",
                                        "capital", "wage",          "saving_rate"};

    *aggregates = (Aggregates){.count = model->has_capital ? AGGREGATES : CAPITAL, .rows = rows};
    for (unsigned i = 0; i < AGGREGATES; i++) {
        aggregates->values[i] = g_new0(double, rows);
        aggregates->columns[i] = (Column){names[i], COLUMN_REAL, aggregates->values[i], NULL};
    }
}

void aggregates_clear(Aggregates *aggregates)
{
    for (unsigned i = 0; i < AGGREGATES; i++)
        g_free(aggregates->values[i]);
}

void aggregates_set(Aggregates *aggregates, size_t row, const Model *model, const Period *period,
                    unsigned state, double capital, double output)
{
    const Budget *budget = &period->budget;
    const double consumption =
        budget->gross_return * period->assets + period->income - budget->price * period->savings;

    aggregates->values[PRICE][row] = budget_price(budget);
    aggregates->values[INTEREST_RATE][row] = pow(budget_price(budget), -1 / model->period_years) - 1;
    aggregates->values[OUTPUT][row] = output;
    aggregates->values[CONSUMPTION][row] = consumption;
    aggregates->values[CAPITAL][row] = capital;
    aggregates->values[WAGE][row] = (1 - model->capital_share) * output / model->labor[state];
    aggregates->values[SAVING_RATE][row] = 1 - consumption / output;
}

double solution_capital(const Solution *solution, const Period *period)
{
    return solution->forecast ? period->assets : solution->start->unknown;
}

/* In a bond economy without a government, it is what the simulated households were in fact paid. */
static double output_in(const Solution *solution, const Period *period, unsigned state)
{
    const Model *model = solution->model;

    if (!model->has_capital && !model->has_government)
        return period->income;
    return model_output(model, state, 1, solution_capital(solution, period));
}

/* Over the kept periods in a macro state, the mean of (value - centre) to the power. */
static double kept_moment(const Simulation *simulation, const double *values, int state, double centre,
                          int power)
{
    double sum = 0;
    unsigned count = 0;

    for (unsigned t = simulation->first_kept; t < simulation->market.periods; t++) {
        if (state == ANY_STATE || simulation->path[t] == state) {
            sum += power == 1 ? values[t] - centre : (values[t] - centre) * (values[t] - centre);
            count++;
        }
    }
    return sum / count;
}

static void summarize(const Solution *solution, const Aggregates *aggregates)
{
    const Simulation *simulation = solution->simulation;
    json_t *by_state = json_object();
    json_t *deviations = json_object();

    for (unsigned i = 0; i < aggregates->count; i++) {
        const char *name = aggregates->columns[i].name;
        const double *values = aggregates->values[i];
        const double mean = kept_moment(simulation, values, ANY_STATE, 0, 1);
        double means[MAX_MACRO_STATES];

        for (unsigned z = 0; z < solution->model->macro_states; z++)
            means[z] = kept_moment(simulation, values, (int)z, 0, 1);
        json_object_set_new(solution->summary, name, json_real_or_null(mean));
        json_object_set_new(by_state, name, json_real_array(means, solution->model->macro_states));
        json_object_set_new(deviations, name,
                            json_real_or_null(sqrt(kept_moment(simulation, values, ANY_STATE, mean, 2))));
    }
    json_object_set_new(solution->summary, "by_state", by_state);
    json_object_set_new(solution->summary, "std", deviations);
}

bool report_path(const Solution *solution, Error *err)
{
    const Simulation *simulation = solution->simulation;
    const size_t rows = simulation->market.periods;
    g_autofree int64_t *numbers = g_new(int64_t, rows);
    g_autofree int64_t *states = g_new(int64_t, rows);
    g_autofree double *constrained = g_new(double, rows);
    Column columns[AGGREGATES + 3] = {{"period", COLUMN_INTEGER, numbers, NULL},
                                      {"macro_state", COLUMN_INTEGER, states, NULL}};
    size_t count = 2;
    g_auto(Aggregates) aggregates;

    aggregates_open(&aggregates, solution->model, rows);
    for (size_t t = 0; t < rows; t++) {
        const Period *period = &simulation->periods[t];
        const unsigned state = simulation->path[t];

        numbers[t] = (int64_t)t;
        states[t] = state;
        constrained[t] = period->constrained;
        aggregates_set(&aggregates, t, solution->model, period, state, solution_capital(solution, period),
                       output_in(solution, period, state));
    }
    summarize(solution, &aggregates);

    for (unsigned i = 0; i < aggregates.count; i++)
        columns[count++] = aggregates.columns[i];
    columns[count++] = (Column){"constrained_share", COLUMN_REAL, constrained, NULL};
    return sink_series(solution->solver->out, "path", columns, count, rows, err);
}
