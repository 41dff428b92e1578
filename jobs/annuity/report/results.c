#include "jobs/annuity/report/results.h"

#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "jobs/annuity/report/fair_fee.h"
#include "jobs/annuity/report/tally.h"
#include "jobs/annuity/shifts.h"
#include "jobs/lib/remarks.h"
#include "jobs/lib/series.h"

const char *const FLOW_NAMES[FLOWS] = {"withdrawal_claims", "death_claims", "maturity_claims", "fees",
                                       "base_fees"};

static const char *const VALUE_NAMES[VALUES] = {"pv_claims", "pv_fees", "pv_net"};

/* The summary */

static bool put_estimate(json_t *summary, const char *name, Moments moments, int samples)
{
    g_autofree char *twin = g_strconcat(name, "_stderr", NULL);

    return json_object_set_new(summary, name, json_real(moments.mean)) == 0 &&
           json_object_set_new(summary, twin, json_real_or_null(moments_stderr(moments, samples))) == 0;
}

/* NULL if a value is not finite. */
static json_t *summary_of(const Model *model, const Tally *tally)
{
    const Settings *settings = model->settings;
    const json_int_t cohort_steps = settings->cohort_steps * model->scenarios;
    g_autofree const char **greeks = arrays_get_texts(model->job, "greek_names");
    json_auto_t *summary =
        json_pack("{s:i, s:I, s:i, s:i, s:I, s:f}", "policies", model->policy_count, "cohorts",
                  (json_int_t)settings->cohorts, "scenarios", model->scenarios, "steps", model->steps,
                  "cohort_steps", cohort_steps, "account_value", settings->account_value);
    bool finite = true;

    for (int value = 0; value < VALUES; value++)
        finite &= put_estimate(summary, VALUE_NAMES[value], tally->totals->values[value], model->scenarios);
    for (int flow = 0; flow < FLOWS; flow++) {
        g_autofree char *name = g_strconcat("pv_", FLOW_NAMES[flow], NULL);
        if (flow != RIDER_FEES)
            finite &= put_estimate(summary, name, tally->totals->flows[flow], model->scenarios);
    }
    for (int i = 0; greeks[i]; i++)
        finite &= put_estimate(summary, greeks[i], tally->greeks[i].greek, model->scenarios);
    summary_add_remarks(summary, model->job);
    return finite ? json_incref(summary) : NULL;
}

/* Policies and plans */

/* `moments` has one every `stride` for each policy, in the order of projection. */
static void add_policy_estimates(Series *series, const Model *model, const char *name, const Moments *moments,
                                 size_t stride)
{
    const Estimates estimates = series_estimates(series, name);

    for (int i = 0; i < model->policy_count; i++)
        estimates_set(estimates, (size_t)model->policies[i].place, moments[i * stride], model->scenarios);
}

static bool write_policies(const Model *model, const Tally *tally, Sink *out, Error *err)
{
    g_autofree const char **all_ids = arrays_get_texts(model->job, "ids");
    g_autofree const char **plan_names = arrays_get_texts(model->job, "plan_names");
    g_autofree const char **greeks = arrays_get_texts(model->job, "greek_names");
    Series *series = series_begin("policies", (size_t)model->policy_count);
    const char **ids = series_texts(series, "id");
    const char **plans = series_texts(series, "plan");
    int64_t *issue_ages = series_integers(series, "issue_age");
    int64_t *steps = series_integers(series, "steps");

    for (const Policy *policy = model->policies; policy < model->policies + model->policy_count; policy++) {
        ids[policy->place] = all_ids[policy->place];
        plans[policy->place] = plan_names[policy->plan];
        issue_ages[policy->place] = policy->issue_age;
        steps[policy->place] = policy->steps;
    }
    for (int value = 0; value < VALUES; value++)
        add_policy_estimates(series, model, VALUE_NAMES[value], tally->policies + value, VALUES);
    for (size_t i = 0; greeks[i]; i++)
        add_policy_estimates(series, model, greeks[i], tally->policy_greeks + i * model->policy_count, 1);
    return series_end(series, out, err);
}

static GArray *plans_in_use(const Model *model)
{
    g_autofree bool *used = g_new0(bool, model->plan_count);
    GArray *plans = g_array_new(FALSE, FALSE, sizeof(int));

    for (int i = 0; i < model->policy_count; i++)
        used[model->policies[i].plan] = true;
    for (int plan = 0; plan < model->plan_count; plan++) {
        if (used[plan])
            g_array_append_val(plans, plan);
    }
    return plans;
}

static void add_fair_fees(Series *series, const GArray *plans, const FeeSearch *searches)
{
    double *fees = series_reals_or_null(series, "fair_fee");
    double *errors = series_reals_or_null(series, "fair_fee_stderr");

    for (guint row = 0; row < plans->len; row++) {
        const FeeSearch *search = &searches[g_array_index(plans, int, row)];

        fees[row] = search->stage == FEE_FOUND ? search->fee : NAN;
        errors[row] = search->stage == FEE_FOUND ? search->fee_stderr : NAN;
    }
}

/* By each plan's name. Passes on a NULL summary. */
static json_t *with_fair_fees(json_t *summary, const Model *model, const Arrays *state)
{
    if (!summary || !model->settings->fair_fee)
        return summary;

    g_autofree const char **names = arrays_get_texts(model->job, "plan_names");
    g_autoptr(GArray) plans = plans_in_use(model);
    json_t *fees = json_object();
    json_t *errors = json_object();

    for (guint row = 0; row < plans->len; row++) {
        const int plan = g_array_index(plans, int, row);
        const FeeSearch *search = &ARRAYS_GET(state, "searches", FeeSearch)[plan];
        const bool is_found = search->stage == FEE_FOUND;

        json_object_set_new(fees, names[plan], json_real_or_null(is_found ? search->fee : NAN));
        json_object_set_new(errors, names[plan], json_real_or_null(is_found ? search->fee_stderr : NAN));
    }
    json_object_set_new(summary, "fair_fee", fees);
    json_object_set_new(summary, "fair_fee_stderr", errors);
    return summary;
}

static bool write_plans(const Model *model, const Arrays *state, Sink *out, Error *err)
{
    const Moments *moments = tally_of(state).plans;
    g_autofree const char **all_names = arrays_get_texts(model->job, "plan_names");
    g_autoptr(GArray) plans = plans_in_use(model);
    Series *series = series_begin("plans", plans->len);
    const char **names = series_texts(series, "plan");

    for (guint row = 0; row < plans->len; row++)
        names[row] = all_names[g_array_index(plans, int, row)];
    for (int value = 0; value < VALUES; value++) {
        const Estimates estimates = series_estimates(series, VALUE_NAMES[value]);

        for (guint row = 0; row < plans->len; row++)
            estimates_set(estimates, row, moments[g_array_index(plans, int, row) * VALUES + value],
                          model->scenarios);
    }
    if (model->settings->fair_fee)
        add_fair_fees(series, plans, ARRAYS_GET(state, "searches", FeeSearch));
    return series_end(series, out, err);
}

static bool write_excluded(const Model *model, Sink *out, Error *err)
{
    if (!arrays_find(model->job, "excluded_rows"))
        return true;

    g_autofree const char **ids = arrays_get_texts(model->job, "excluded_ids");
    g_autofree const char **reasons = arrays_get_texts(model->job, "excluded_reasons");
    const Column columns[] = {
        {"id", COLUMN_TEXT, .values = ids},
        {"row", COLUMN_INTEGER, .values = ARRAYS_GET(model->job, "excluded_rows", int64_t)},
        {"reason", COLUMN_TEXT, .values = reasons},
    };
    return sink_series(out, "excluded", columns, G_N_ELEMENTS(columns),
                       arrays_count(model->job, "excluded_rows"), err);
}

/* Scenarios and their tail */

static double net_of(const ScenarioValue *value)
{
    return value->claims - value->fees;
}

static double deficiency_of(const ScenarioValue *value)
{
    return value->deficiency;
}

static bool write_scenarios(const Model *model, const Tally *tally, Sink *out, Error *err)
{
    Series *series = series_begin("scenarios", (size_t)model->scenarios);
    int64_t *numbers = series_integers(series, "scenario");
    double *claims = series_reals(series, "pv_claims");
    double *fees = series_reals(series, "pv_fees");
    double *nets = series_reals(series, "pv_net");
    double *deficiencies = series_reals(series, "deficiency");

    for (int i = 0; i < model->scenarios; i++) {
        numbers[i] = i + 1;
        claims[i] = tally->scenarios[i].claims;
        fees[i] = tally->scenarios[i].fees;
        nets[i] = net_of(&tally->scenarios[i]);
        deficiencies[i] = tally->scenarios[i].deficiency;
    }
    return series_end(series, out, err);
}

static int descending(const void *a, const void *b)
{
    const double left = *(const double *)a;
    const double right = *(const double *)b;

    return (left < right) - (left > right);
}

/* As a mean over every scenario, not only the tail, its standard error includes the doubt about where the
 * tail begins. */
static Moments tail_expectation(const double *sorted, int count, double level)
{
    const int rank = (int)ceil(count * (1 - level) - 1e-6);
    const double threshold = sorted[MAX(rank, 1) - 1];
    Moments moments = {0};

    for (int i = 0; i < count; i++)
        moments_add(&moments, i, threshold + MAX(sorted[i] - threshold, 0) / (1 - level));
    return moments;
}

static void add_tail(Series *series, const Model *model, const Tally *tally, const char *name,
                     double (*measure)(const ScenarioValue *))
{
    const double *levels = ARRAYS_GET(model->job, "cte_levels", double);
    const Estimates estimates = series_estimates(series, name);
    g_autofree double *sorted = g_new(double, model->scenarios);

    for (int i = 0; i < model->scenarios; i++)
        sorted[i] = measure(&tally->scenarios[i]);
    qsort(sorted, (size_t)model->scenarios, sizeof *sorted, descending);
    for (size_t row = 0; row < arrays_count(model->job, "cte_levels"); row++)
        estimates_set(estimates, row, tail_expectation(sorted, model->scenarios, levels[row]),
                      model->scenarios);
}

static bool write_cte(const Model *model, const Tally *tally, Sink *out, Error *err)
{
    const size_t rows = arrays_count(model->job, "cte_levels");
    Series *series = series_begin("cte", rows);
    double *levels = series_reals(series, "level");

    for (size_t row = 0; row < rows; row++)
        levels[row] = ARRAYS_GET(model->job, "cte_levels", double)[row];
    add_tail(series, model, tally, "pv_net", net_of);
    add_tail(series, model, tally, "deficiency", deficiency_of);
    return series_end(series, out, err);
}

/* Stresses and key rates */

static bool write_stresses(const Model *model, const Tally *tally, Sink *out, Error *err)
{
    const size_t rows = arrays_count(model->job, "stresses");
    if (rows == 0)
        return true;

    g_autofree const char **all_names = arrays_get_texts(model->job, "stress_names");
    Series *series = series_begin("stresses", rows);
    memcpy(series_texts(series, "name"), all_names, rows * sizeof *all_names);
    for (int value = 0; value < VALUES; value++) {
        const Estimates estimates = series_estimates(series, VALUE_NAMES[value]);

        for (size_t row = 0; row < rows; row++)
            estimates_set(estimates, row, tally->stresses[row].values[value], model->scenarios);
    }

    const Estimates changes = series_estimates(series, "change");
    for (size_t row = 0; row < rows; row++)
        estimates_set(changes, row, tally->stresses[row].change, model->scenarios);
    return series_end(series, out, err);
}

static bool write_key_rates(const Model *model, const Tally *tally, Sink *out, Error *err)
{
    const size_t rows = arrays_count(model->job, "key_rates");
    if (rows == 0)
        return true;

    Series *series = series_begin("key_rates", rows);
    double *times = series_reals(series, "time");
    const Estimates rhos = series_estimates(series, "rho");
    for (size_t row = 0; row < rows; row++) {
        times[row] = ARRAYS_GET(model->job, "key_rates", Bump)[row].up.key.time;
        estimates_set(rhos, row, tally->key_rates[row].greek, model->scenarios);
    }
    return series_end(series, out, err);
}

/* Cash flows */

static void add_cashflow(Series *series, const Model *model, const Tally *tally, const char *name, int column)
{
    double *means = series_reals(series, name);

    for (int period = 0; period < model_cashflow_periods(model); period++)
        means[period] = tally->cashflows[period * CASHFLOW_COLUMNS + column] / model->scenarios;
}

static bool write_cashflows(const Model *model, const Tally *tally, Sink *out, Error *err)
{
    const int periods = model_cashflow_periods(model);
    Series *series = series_begin("cashflows", (size_t)periods);
    double *times = series_reals(series, "time");

    for (int period = 0; period < periods; period++) {
        const int last_step = MIN((period + 1) * model->settings->steps_per_period, model->steps);
        times[period] = (double)last_step / model->steps_per_year;
    }
    add_cashflow(series, model, tally, "in_force", IN_FORCE);
    for (int flow = 0; flow < FLOWS; flow++)
        add_cashflow(series, model, tally, FLOW_NAMES[flow], flow);
    return series_end(series, out, err);
}

bool results_write(const Model *model, const Arrays *state, Sink *out, Error *err)
{
    const Tally tally = tally_of(state);

    return sink_summary(out, with_fair_fees(summary_of(model, &tally), model, state), err) &&
           write_policies(model, &tally, out, err) && write_plans(model, state, out, err) &&
           write_scenarios(model, &tally, out, err) && write_cte(model, &tally, out, err) &&
           write_cashflows(model, &tally, out, err) && write_stresses(model, &tally, out, err) &&
           write_key_rates(model, &tally, out, err) && write_excluded(model, out, err);
}
