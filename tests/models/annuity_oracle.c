/* The oracle's sums, over a table of every policy in every scenario. */
#include <math.h>
#include <string.h>

#include "tests/models/annuity_oracle_path.h"

enum {
    MOST_STEPS = 1440,
    COLUMNS = ORACLE_FLOWS + 1
};

/* Each is a sum of the flows with these signs. The first three are also in the series. */
static const struct {
    const char *name;
    double signs[ORACLE_FLOWS];
} MEASURES[] = {
    {"pv_claims", {1, 1, 1, 0, 0}},       {"pv_fees", {0, 0, 0, 1, 0}},
    {"pv_net", {1, 1, 1, -1, 0}},         {"pv_withdrawal_claims", {1, 0, 0, 0, 0}},
    {"pv_death_claims", {0, 1, 0, 0, 0}}, {"pv_maturity_claims", {0, 0, 1, 0, 0}},
    {"pv_base_fees", {0, 0, 0, 0, 1}},
};

typedef struct Sums {
    const json_t *spec;
    AnnuityShift shift;
    GArray *cohorts;
    int m, steps, scenarios, policies;
    double discount[MOST_STEPS];
    double cash[MOST_STEPS][COLUMNS]; /* means */
    double (*present)[ORACLE_FLOWS];  /* [policy][scenario] */
    int *plan_of;
    json_t *series;
} Sums;

static void append(json_t *series, const char *table, const char *column, json_t *value)
{
    json_set_default(series, table, json_object());
    json_set_default(json_object_get(series, table), column, json_array());
    json_array_append_new(json_object_get(json_object_get(series, table), column), value);
}

static double *step_growth(const Sums *sums, int scenario)
{
    const json_t *funds = at(sums->spec, "/params/funds");
    const int count = (int)json_array_size(funds);
    const int each = (int)number_at(sums->spec, "/params/scenarios/periods_per_year") / sums->m;
    g_autofree double *periods =
        annuity_oracle_growth(sums->spec, scenario, sums->steps * each, 1, sums->shift);
    double *growth = g_new(double, sums->steps *count);

    for (int i = 0; i < count; i++) {
        const double fee = json_get_number(json_array_get(funds, i), "fee");

        for (int k = 0; k < sums->steps; k++) {
            growth[k * count + i] = exp(-fee / sums->m);
            for (int t = k * each; t < (k + 1) * each; t++)
                growth[k * count + i] *= periods[t * count + i];
        }
    }
    return growth;
}

/* Writes each fund's growth in a last step that is short, and gives the discount at its end. */
static double short_step(const Sums *sums, const OracleCohort *cohort, int scenario, double *growth)
{
    const json_t *params = at(sums->spec, "/params");
    const double per_year = number_at(params, "/scenarios/periods_per_year");
    const int first = (cohort->N - 1) * (int)per_year / sums->m;
    const int count = (int)ceil(cohort->last_months * per_year / 12);
    const double part = cohort->last_months * per_year / 12 - (count - 1);
    g_autofree double *periods =
        annuity_oracle_growth(sums->spec, scenario, first + count, part, sums->shift);

    for (int i = 0; i < cohort->funds; i++) {
        growth[i] = exp(-json_get_number(at(params, "/funds/%d", i), "fee") * cohort->last_months / 12);
        for (int t = first; t < first + count; t++)
            growth[i] *= periods[t * cohort->funds + i];
    }

    /* The rate is level within a period. */
    const double before = annuity_oracle_interest(params, (first + count - 1) / per_year);
    const double after = annuity_oracle_interest(params, (first + count) / per_year);
    return exp(-before - part * (after - before) - sums->shift.rate * (first + count - 1 + part) / per_year);
}

static void run_scenario(Sums *sums, int scenario)
{
    g_autofree double *growth = step_growth(sums, scenario);
    double net[MOST_STEPS] = {0};
    double flows[MOST_STEPS][COLUMNS];

    for (guint i = 0; i < sums->cohorts->len; i++) {
        const OracleCohort *cohort = &g_array_index(sums->cohorts, OracleCohort, i);
        double *present = sums->present[cohort->policy * sums->scenarios + scenario];
        const int last = cohort->N - 1;
        double last_discount = sums->discount[last];
        double last_growth[ORACLE_FUNDS];

        memcpy(last_growth, growth + last * cohort->funds, cohort->funds * sizeof *growth);
        if (cohort->last_months < 12 / sums->m)
            last_discount = short_step(sums, cohort, scenario, last_growth);
        memset(flows, 0, cohort->N * sizeof *flows);
        annuity_oracle_project(cohort, growth, last_growth, flows);
        for (int k = 0; k < cohort->N; k++) {
            const double discount = k == last ? last_discount : sums->discount[k];

            for (int j = 0; j < COLUMNS; j++)
                sums->cash[k][j] += flows[k][j];
            for (int j = 0; j < ORACLE_FLOWS; j++)
                present[j] += discount * flows[k][j];
            net[k] += discount * (flows[k][0] + flows[k][1] + flows[k][2] - flows[k][3]);
        }
    }

    double running = 0;
    double worst = 0;
    for (int k = 1; k <= sums->steps; k++) {
        running += net[k - 1];
        if (k % sums->m == 0 || k == sums->steps)
            worst = fmax(worst, running);
    }
    append(sums->series, "scenarios", "deficiency", json_real(worst));
}

/* A measure in each scenario, for one policy, one plan, or with -1 for both, the whole. */
static double *samples_of(const Sums *sums, size_t measure, int policy, int plan)
{
    double *samples = g_new0(double, sums->scenarios);

    for (int i = MAX(policy, 0); i < (policy < 0 ? sums->policies : policy + 1); i++) {
        for (int s = 0; (plan < 0 || sums->plan_of[i] == plan) && s < sums->scenarios; s++) {
            for (int j = 0; j < ORACLE_FLOWS; j++)
                samples[s] += MEASURES[measure].signs[j] * sums->present[i * sums->scenarios + s][j];
        }
    }
    return samples;
}

/* Appends the measure's mean and standard error to a table. */
static void estimate(const Sums *sums, json_t *series, const char *table, size_t measure, int policy,
                     int plan)
{
    g_autofree double *samples = samples_of(sums, measure, policy, plan);
    g_autofree char *twin = g_strconcat(MEASURES[measure].name, "_stderr", NULL);
    const int count = sums->scenarios;
    double mean = 0;
    double squares = 0;

    for (int s = 0; s < count; s++)
        mean += samples[s] / count;
    for (int s = 0; s < count; s++)
        squares += (samples[s] - mean) * (samples[s] - mean);
    append(series, table, MEASURES[measure].name, json_real(mean));
    append(series, table, twin, count > 1 ? json_real(sqrt(squares / (count - 1) / count)) : json_null());
}

static void add_cashflows(const Sums *sums)
{
    static const char *const names[] = {"withdrawal_claims", "death_claims", "maturity_claims", "fees",
                                        "base_fees"};
    const int each = json_text_is(at(sums->spec, "/params"), "cashflow_period", "step") ? 1 : sums->m;

    for (int first = 0; first < sums->steps; first += each) {
        const int last = MIN(first + each, sums->steps);

        append(sums->series, "cashflows", "time", json_real((double)last / sums->m));
        append(sums->series, "cashflows", "in_force",
               json_real(sums->cash[first][ORACLE_FLOWS] / sums->scenarios));
        for (int j = 0; j < ORACLE_FLOWS; j++) {
            double sum = 0;
            for (int k = first; k < last; k++)
                sum += sums->cash[k][j];
            append(sums->series, "cashflows", names[j], json_real(sum / sums->scenarios));
        }
    }
}

static json_t *result_of(const Sums *sums)
{
    json_auto_t *totals = json_object();
    json_t *summary = json_object();
    const char *name;
    json_t *column;

    for (size_t measure = 0; measure < G_N_ELEMENTS(MEASURES); measure++)
        estimate(sums, totals, "all", measure, -1, -1);
    json_object_foreach (json_object_get(totals, "all"), name, column)
        json_object_set(summary, name, json_array_get(column, 0));

    for (size_t measure = 0; measure < 3; measure++) {
        g_autofree double *samples = samples_of(sums, measure, -1, -1);

        for (int s = 0; s < sums->scenarios; s++)
            append(sums->series, "scenarios", MEASURES[measure].name, json_real(samples[s]));
        for (int i = 0; i < sums->policies; i++)
            estimate(sums, sums->series, "policies", measure, i, -1);
        for (size_t i = 0; i < json_array_size(at(sums->spec, "/params/plans")); i++)
            estimate(sums, sums->series, "plans", measure, -1, (int)i);
    }
    add_cashflows(sums);
    return kept_json(json_pack("{s:o, s:o}", "summary", summary, "series", sums->series));
}

json_t *annuity_oracle(const json_t *spec, AnnuityShift shift)
{
    const json_t *params = at(spec, "/params");
    const int policies = (int)json_array_size(at(params, "/policies"));
    const int scenarios = (int)number_at(params, "/scenarios/count");
    g_autoptr(GArray) cohorts = annuity_oracle_cohorts(params, 1 + shift.funds);
    g_autofree void *present = g_new0(double, (size_t)policies *scenarios *ORACLE_FLOWS);
    g_autofree int *plan_of = g_new0(int, policies);
    Sums sums = {spec,
                 shift,
                 cohorts,
                 .m = (int)annuity_number(params, "steps_per_year", 12),
                 .scenarios = scenarios,
                 .policies = policies,
                 .present = present,
                 .plan_of = plan_of,
                 .series = json_object()};

    for (guint i = 0; i < cohorts->len; i++) {
        const OracleCohort *cohort = &g_array_index(cohorts, OracleCohort, i);
        sums.steps = MAX(sums.steps, cohort->N);
        plan_of[cohort->policy] = cohort->plan;
    }
    for (int k = 1; k <= sums.steps; k++) {
        const double time = (double)k / sums.m;
        sums.discount[k - 1] = exp(-annuity_oracle_interest(params, time) - shift.rate * time);
    }
    for (int scenario = 0; scenario < scenarios; scenario++)
        run_scenario(&sums, scenario);
    return result_of(&sums);
}

static void scale_column(json_t *rows, const char *key, double factor, double most)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *value = json_object_get(json_array_get(rows, i), key);

        if (value)
            json_real_set(value, fmin(factor * json_number_value(value), most));
    }
}

json_t *annuity_oracle_stressed(const json_t *spec, const json_t *stress)
{
    const json_t *mortality = json_object_get(at(spec, "/params"), "mortality");
    json_t *copy = changed(spec, "/params/mortality", "%s", mortality ? dumped(mortality) : "{}");

    json_object_set_new(
        at(copy, "/params/mortality"), "multiplier",
        json_real(annuity_number(mortality, "multiplier", 1) * annuity_number(stress, "mortality", 1)));
    scale_column(at(copy, "/params/policies"), "fund_f0", 1 + annuity_number(stress, "fund_f0", 0), INFINITY);
    scale_column(at(copy, "/params/policies"), "account_value", 1 + annuity_number(stress, "fund_f0", 0),
                 INFINITY);
    scale_column(at(copy, "/params/plans"), "lapse_rate", annuity_number(stress, "lapse", 1), 1);
    scale_column(json_object_get(at(copy, "/params"), "lapse_rates"), "rate",
                 annuity_number(stress, "lapse", 1), 1);
    return annuity_oracle(copy, (AnnuityShift){annuity_number(stress, "funds", 0),
                                               annuity_number(stress, "rate", 0),
                                               annuity_number(stress, "volatility", 0)});
}
