#include "jobs/annuity/audit/audit.h"

#include "jobs/annuity/audit/workbook.h"
#include "jobs/annuity/scenarios/market.h"
#include "jobs/lib/series.h"

static bool write_trace(const Audit *audit, size_t index, Sink *out, Error *err)
{
    const Model *model = audit->model;
    const Trace *trace = &audit->traces[index];
    const Policy *policy = &model->policies[trace->policy];
    const double *traced = audit_steps(audit, index);
    Series *series = series_begin("audit", (size_t)policy->steps);
    const char **ids = series_texts(series, "policy");
    int64_t *cohorts = series_integers(series, "cohort");
    int64_t *scenarios = series_integers(series, "scenario");
    int64_t *steps = series_integers(series, "step");
    int64_t *ages = series_integers(series, "age");

    for (int step = 0; step < policy->steps; step++) {
        ids[step] = audit->ids[policy->place];
        cohorts[step] = model->cohorts[trace->cohort].number;
        scenarios[step] = trace->scenario + 1;
        steps[step] = step + 1;
        ages[step] = policy->issue_age + (policy->elapsed + step) / model->steps_per_year;
    }
    for (int column = 0; column < TRACE_COLUMNS; column++) {
        double *values = series_reals(series, trace_column_name(column));

        for (int step = 0; step < policy->steps; step++)
            values[step] = traced[step * TRACE_COLUMNS + column];
    }
    return series_end(series, out, err);
}

static void add_rate_draws(Series *series, const Model *model, const double *draws, int rows)
{
    static const char *const names[SHARED_DRAWS] = {
        [DRAW_RATE_UNIFORM] = "rate_uniform", [DRAW_BRIDGE_UNIFORM] = "bridge_uniform", [DRAW_RATE] = "rate"};

    for (int draw = DRAW_RATE_UNIFORM; draw <= DRAW_RATE; draw++) {
        double *values = series_reals(series, names[draw]);

        for (int row = 0; row < rows; row++)
            values[row] = draws[row / model->fund_count * market_draw_rows(model) + draw];
    }
}

static bool write_draws(const Audit *audit, int scenario, Sink *out, Error *err)
{
    const Model *model = audit->model;
    const double *draws = audit_draws(audit, scenario);
    const int rows = model_periods(model) * model->fund_count;
    Series *series = series_begin("draws", (size_t)rows);
    int64_t *scenarios = series_integers(series, "scenario");
    int64_t *periods = series_integers(series, "period");
    const char **funds = series_texts(series, "fund");
    double *uniforms = series_reals(series, "uniform");
    double *normals = series_reals(series, "normal");
    double *regime_uniforms = series_reals_or_null(series, "regime_uniform");
    int64_t *regimes = series_integers(series, "regime");
    double *growths = series_reals(series, "growth");

    for (int row = 0; row < rows; row++) {
        const int period = row / model->fund_count;
        const int fund = row % model->fund_count;
        const double *shared = draws + period * market_draw_rows(model);
        const double *own = shared + SHARED_DRAWS + fund * FUND_DRAWS;

        scenarios[row] = scenario + 1;
        periods[row] = period + 1;
        funds[row] = audit->fund_names[fund];
        uniforms[row] = own[DRAW_UNIFORM];
        normals[row] = own[DRAW_NORMAL];
        regime_uniforms[row] = model->settings->generator.switching ? shared[DRAW_REGIME_UNIFORM] : NAN;
        regimes[row] = (int64_t)shared[DRAW_REGIME];
        growths[row] = own[DRAW_GROWTH];
    }
    if (model->settings->generator.stochastic_rates)
        add_rate_draws(series, model, draws, rows);
    return series_end(series, out, err);
}

static GArray *traced_scenarios(const Trace *traces, size_t count)
{
    GArray *scenarios = g_array_new(FALSE, FALSE, sizeof(int));

    for (const Trace *trace = traces; trace < traces + count; trace++) {
        guint place = 0;

        while (place < scenarios->len && g_array_index(scenarios, int, place) < trace->scenario)
            place++;
        if (place == scenarios->len || g_array_index(scenarios, int, place) != trace->scenario)
            g_array_insert_vals(scenarios, place, &trace->scenario, 1);
    }
    return scenarios;
}

bool audit_write(const Model *model, const Arrays *state, Sink *out, Error *err)
{
    const size_t count = arrays_count(model->job, "traces");
    if (count == 0)
        return true;

    const Trace *traces = ARRAYS_GET(model->job, "traces", Trace);
    g_autoptr(GArray) scenarios = traced_scenarios(traces, count);
    g_autofree const char **ids = arrays_get_texts(model->job, "ids");
    g_autofree const char **fund_names = arrays_get_texts(model->job, "fund_names");
    g_autofree const char **plan_names = arrays_get_texts(model->job, "plan_names");
    g_autofree const char **held_names = arrays_get_texts(model->job, "held_names");
    const Audit audit = {model, state, traces, count, scenarios, ids, fund_names, held_names, plan_names};

    for (size_t i = 0; i < count; i++) {
        if (!write_trace(&audit, i, out, err))
            return false;
    }
    for (guint i = 0; model->settings->source != SOURCE_FILE && i < scenarios->len; i++) {
        if (!write_draws(&audit, g_array_index(scenarios, int, i), out, err))
            return false;
    }
    return workbook_write(&audit, out, err);
}
