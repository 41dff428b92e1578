#include "jobs/economy/report/aggregates.h"

#include <math.h>

#include "base/json.h"
#include "jobs/economy/distribution/welfare.h"

static const char *const NAMES[AGGREGATES] = {"price", "interest_rate", "output", "consumption", "capital",
                                              "wage",  "saving_rate",   "assets", "hours",       "labor"};

enum {
    ANY_STATE = -1,
    BATCHES = 20 /* stretches of a path, whose means' spread gives a standard error */
};

/* The periods of a path, of which those from `first_kept` count. */
typedef struct Periods {
    const Model *model;
    const Aggregates *rows;
    size_t count;
    size_t first_kept;
} Periods;

static bool has_aggregate(const Model *model, int which)
{
    return model->market->has_capital || which < CAPITAL || which > SAVING_RATE;
}

Aggregates aggregates_of(const Model *model, const Conditions *conditions, double discount,
                         const Means *means)
{
    const double output = model->market->output(model, conditions);

    return (Aggregates){
        .values = {[PRICE] = discount,
                   [INTEREST_RATE] = model_yearly_rate(model, discount),
                   [OUTPUT] = output,
                   [CONSUMPTION] = means->consumption,
                   [CAPITAL] = conditions->variable,
                   [WAGE] = (1 - model->capital_share) * output / conditions->labor,
                   [SAVING_RATE] = 1 - means->consumption / output,
                   [ASSETS] = means->savings,
                   [HOURS] = means->hours,
                   [LABOR] = means->labor},
        .constrained_share = means->constrained,
    };
}

void aggregates_to_series(const Model *model, const Aggregates *rows, size_t count, Series *series)
{
    for (int which = 0; which < AGGREGATES; which++) {
        double *column = has_aggregate(model, which) ? series_reals(series, NAMES[which]) : NULL;

        for (size_t row = 0; column && row < count; row++)
            column[row] = rows[row].values[which];
    }

    double *constrained = series_reals(series, "constrained_share");
    for (size_t row = 0; row < count; row++)
        constrained[row] = rows[row].constrained_share;
}

/* A stationary equilibrium */

static Aggregates stationary_aggregates(const Stationary *stationary)
{
    return aggregates_of(stationary_model(stationary), &stationary->conditions, stationary->discount,
                         &stationary->population->means);
}

static json_t *describe_types(const Population *population)
{
    json_t *lists = json_object();

    for (unsigned type = 0; type < population->households->model->type_count; type++) {
        const Means means = population_type_means(population, type);

        append_to_list(lists, "assets", means.savings / means.mass);
        append_to_list(lists, "hours", means.hours / means.mass);
        append_to_list(lists, "labor", means.labor / means.mass);
        append_to_list(lists, "consumption", means.consumption / means.mass);
        append_to_list(lists, "welfare", population_type_welfare(population, type).total / means.mass);
    }
    return lists;
}

json_t *describe_stationary(const Stationary *stationary)
{
    const Model *model = stationary_model(stationary);
    const Population *population = stationary->population;
    const Aggregates aggregates = stationary_aggregates(stationary);
    json_t *summary = json_object();

    for (int which = 0; which < AGGREGATES; which++) {
        if (has_aggregate(model, which))
            json_object_set_new(summary, NAMES[which], json_real_or_null(aggregates.values[which]));
    }
    json_object_set_new(summary, "transfer", json_real_or_null(population->prices.transfer));
    json_object_set_new(summary, "welfare", json_real_or_null(population_welfare(population).total));
    if (model->life.ages) {
        json_object_set_new(summary, "bequest", json_real_or_null(population->prices.bequest));
        json_object_set_new(summary, "payroll_tax", json_real(model->life.payroll_tax));
    }
    json_object_set_new(summary, "by_type", describe_types(population));
    return summary;
}

/* Paths */

static Moments moments_in_state(const Periods *periods, int which, int state, int *count)
{
    Moments moments = {0};

    *count = 0;
    for (size_t t = periods->first_kept; t < periods->count; t++) {
        if (state == ANY_STATE || periods->model->path[t] == state)
            moments_add(&moments, (*count)++, periods->rows[t].values[which]);
    }
    return moments;
}

static double batch_stderr(const Periods *periods, int which)
{
    const size_t kept = periods->count - periods->first_kept;
    const int batches = (int)MIN(BATCHES, kept);
    Moments moments = {0};

    for (int batch = 0; batch < batches; batch++) {
        const Periods stretch = {periods->model, periods->rows,
                                 periods->first_kept + kept * (batch + 1) / batches,
                                 periods->first_kept + kept * batch / batches};
        int count;

        moments_add(&moments, batch, moments_in_state(&stretch, which, ANY_STATE, &count).mean);
    }
    return moments_stderr(moments, batches);
}

static void summarize(const Periods *periods, json_t *summary)
{
    const Model *model = periods->model;
    json_t *by_state = json_object();
    json_t *deviations = json_object();
    int count;

    for (int which = 0; which < AGGREGATES; which++) {
        if (!has_aggregate(model, which))
            continue;

        const Moments all = moments_in_state(periods, which, ANY_STATE, &count);
        g_autofree char *twin = g_strconcat(NAMES[which], "_stderr", NULL);
        json_object_set_new(summary, NAMES[which], json_real_or_null(all.mean));
        if (model->macro_states > 1)
            json_object_set_new(summary, twin, json_real_or_null(batch_stderr(periods, which)));
        json_object_set_new(deviations, NAMES[which], json_real_or_null(sqrt(all.squares / count)));
        for (int state = 0; state < (int)model->macro_states; state++)
            append_to_list(by_state, NAMES[which], moments_in_state(periods, which, state, &count).mean);
    }
    json_object_set_new(summary, "by_state", by_state);
    json_object_set_new(summary, "std", deviations);
}

static bool report_periods(const Periods *periods, Sink *out, json_t *summary, Error *err)
{
    Series *series = series_begin("path", periods->count);
    int64_t *numbers = series_integers(series, "period");
    int64_t *states = series_integers(series, "macro_state");

    for (size_t t = 0; t < periods->count; t++) {
        numbers[t] = (int64_t)t;
        states[t] = periods->model->path[t];
    }
    aggregates_to_series(periods->model, periods->rows, periods->count, series);
    summarize(periods, summary);
    return series_end(series, out, err);
}

bool report_stationary_path(const Stationary *stationary, json_t *summary, Error *err)
{
    const Aggregates row = stationary_aggregates(stationary);

    return report_periods(&(Periods){stationary_model(stationary), &row, 1, 0},
                          stationary->population->households->solver->out, summary, err);
}

bool report_simulated_path(const Simulation *simulation, double variable, json_t *summary, Error *err)
{
    const Model *model = simulation->households->model;
    g_autofree Aggregates *rows = g_new(Aggregates, model->periods);

    for (unsigned t = 0; t < model->periods; t++) {
        const Budget *budget = &simulation->periods[t].budget;
        const Means means = period_means(&simulation->periods[t]);
        /* A firm hires the labour of a continuum. Without one, output is what the agents were in fact paid.
         */
        const Conditions conditions = {
            &model->government, model->path[t], 1, isnan(variable) ? means.assets : variable,
            model->market->has_capital ? model->labor[model->path[t]] : means.labor};

        rows[t] = aggregates_of(model, &conditions, budget->price / budget->gross_return, &means);
    }
    return report_periods(&(Periods){model, rows, model->periods, model->burn_in},
                          simulation->households->solver->out, summary, err);
}
