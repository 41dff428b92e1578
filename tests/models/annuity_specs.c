#include "tests/models/annuity_specs.h"

#include <math.h>
#include <string.h>

enum {
    PLANS = 6
};

static int between(GRand *random, int low, int high)
{
    return g_rand_int_range(random, low, high + 1);
}

static void set_real(json_t *row, const char *key, GRand *random, double low, double high)
{
    json_object_set_new(row, key, json_real(g_rand_double_range(random, low, high)));
}

/* These leave the default in place one time in three. */

static void maybe_real(json_t *row, const char *key, GRand *random, double low, double high)
{
    if (between(random, 0, 2))
        set_real(row, key, random, low, high);
}

static void maybe_whole(json_t *row, const char *key, GRand *random, int low, int high)
{
    if (between(random, 0, 2))
        json_object_set_new(row, key, json_integer(between(random, low, high)));
}

static json_t *random_plan(GRand *random, int index)
{
    static const char *const riders[PLANS] = {"gmwbl", "gmwb", "gmab", "none", "gmwbl", "gmwb"};
    json_t *plan = json_pack("{s:s, s:s}", "plan", text_of("plan%d", index), "rider", riders[index]);

    if (index % 4 == 1 || index == 2)
        json_object_set_new(plan, "term_years", json_integer(between(random, 13, 25)));
    json_object_set_new(plan, "fee_basis", json_string(g_rand_boolean(random) ? "account" : "guarantee"));
    json_object_set_new(plan, "rollup_type", json_string(g_rand_boolean(random) ? "simple" : "compound"));
    json_object_set_new(plan, "rebalance", json_boolean(g_rand_boolean(random)));
    json_object_set_new(plan, "death_benefit", json_boolean(index == 0 || g_rand_boolean(random)));
    if (json_get_flag(plan, "death_benefit")) {
        json_object_set_new(plan, "death_ratchet", json_boolean(g_rand_boolean(random)));
        maybe_real(plan, "death_rollup_rate", random, 0, 0.05);
    }

    maybe_real(plan, "base_fee", random, 0, 0.03);
    maybe_real(plan, "rider_fee", random, 0, 0.03);
    maybe_real(plan, "withdrawal_rate", random, 0.03, 0.12);
    maybe_real(plan, "rollup_rate", random, 0, 0.07);
    maybe_real(plan, "credit_multiple", random, 1, 3);
    maybe_real(plan, "lapse_rate", random, 0, 0.15);
    maybe_real(plan, "lapse_slope", random, 0, 3);
    maybe_real(plan, "lapse_trigger", random, 0.5, 1.5);
    maybe_real(plan, "lapse_floor", random, 0, 0.8);
    maybe_real(plan, "lapse_cap", random, 0.8, 3);
    maybe_real(plan, "withdrawal_lapse_factor", random, 0, 2);
    maybe_whole(plan, "income_age", random, 55, 72);
    maybe_whole(plan, "rollup_years", random, 0, 15);
    maybe_whole(plan, "credit_year", random, 1, 14);
    maybe_whole(plan, "ratchet_months", random, 1, 26);
    maybe_whole(plan, "stop_age", random, 65, 90);
    return plan;
}

static json_t *random_policy(GRand *random, int index, int funds)
{
    json_t *policy =
        json_pack("{s:s, s:s}", "id", text_of("P%d", index), "plan", text_of("plan%d", index % PLANS));

    json_object_set_new(policy, "issue_age", json_integer(between(random, 45, 75)));
    json_object_set_new(policy, "sex", json_string(g_rand_boolean(random) ? "F" : "M"));
    json_object_set_new(policy, "qualified", json_boolean(g_rand_boolean(random)));
    maybe_whole(policy, "duration_months", random, 0, 140);
    maybe_real(policy, "count", random, 0, 3);
    maybe_real(policy, "premium", random, 50, 150);
    maybe_real(policy, "benefit_base", random, 50, 200);
    maybe_real(policy, "balance", random, 20, 200);
    maybe_real(policy, "death_base", random, 50, 200);
    maybe_real(policy, "utilization", random, 0, 1.5);
    if (index % 5 == 1)
        maybe_whole(policy, "withdrawal_age", random, (int)json_get_integer(policy, "issue_age"), 80);
    if (index % 7 == 2)
        maybe_whole(policy, "term_years", random, 13, 30);

    if (index % 11 == 4)
        set_real(policy, "account_value", random, 0, index % 2 ? 0 : 100);
    for (int fund = 0; index % 11 != 4 && fund < funds; fund++)
        set_real(policy, text_of("fund_f%d", fund), random, 0, 150.0 / funds);
    return policy;
}

/* Qualified policies get more cohorts than the kernel takes at once. */
static json_t *random_cohorts(GRand *random)
{
    json_t *rows = json_array();

    for (int i = 0; i < 20; i++) {
        const bool qualified = i < 16;
        json_t *row =
            json_pack("{s:b, s:f}", "qualified", qualified, "weight", qualified ? 1 / 16.0 : 1 / 4.0);

        if (!qualified)
            json_object_set_new(row, "issue_age_max", json_integer(70));
        json_object_set_new(row, "never", json_boolean(i % 9 == 8));
        maybe_whole(row, "wait_years", random, 0, 20);
        maybe_whole(row, "start_age", random, 55, 80);
        maybe_real(row, "utilization", random, 0.5, 1.3);
        json_array_append_new(rows, row);
    }
    json_array_append(rows,
                      json_of("{'qualified': false, 'issue_age_min': 71, 'wait_years': 3, 'weight': 1}"));
    return rows;
}

static json_t *random_funds(GRand *random, int count)
{
    json_t *funds = json_array();

    for (int i = 0; i < count; i++) {
        json_t *fund = json_pack("{s:s}", "name", text_of("f%d", i));

        maybe_real(fund, "fee", random, 0, 0.02);
        maybe_real(fund, "volatility", random, 0, 0.3);
        maybe_real(fund, "volatility_2", random, 0.2, 0.5);
        maybe_real(fund, "drift_2", random, -0.2, 0);
        if (i % 2)
            maybe_real(fund, "drift", random, 0, 0.1);
        json_array_append_new(funds, fund);
    }
    return funds;
}

static json_t *rates_by_age(int last, double first_rate, double ratio)
{
    json_t *rows = json_array();

    for (int age = 40; age <= last; age++)
        json_array_append_new(rows,
                              json_pack("{s:i, s:f}", "age", age, "rate", first_rate * pow(ratio, age - 40)));
    return rows;
}

static json_t *random_basis(unsigned seed, int scenarios)
{
    static const int steps[] = {12, 4, 1, 2};
    const int per_year = steps[seed % 4];

    return json_of(
        "{'steps_per_year': %d, 'max_age': 100, 'years': %d, 'correlation': 0.4, 'compounding': '%s',"
        " 'rate': [{'time': 0.7, 'rate': 0.01}, {'time': 6, 'rate': 0.04}, {'time': 20, 'rate': 0.03}],"
        " 'cashflow_period': '%s', 'scenarios': {'count': %d, 'model': '%s', 'generator': '%s',"
        "  'periods_per_year': %d, 'switch': [0.1, 0.3]},"
        " 'withdrawal_rates': [{'from_age': 70, 'rate': 0.07}, {'from_age': 62, 'rate': 0.045},"
        "  {'plan': 'plan1', 'from_age': 66, 'rate': 0.09}],"
        " 'lapse_rates': [{'plan': 'plan0', 'from_year': 8, 'rate': 0.6}, {'plan': 'plan0', 'from_year': 9, "
        "'rate': 0.05},"
        "  {'from_year': 12, 'rate': 0.02}]}",
        per_year, seed % 5 == 3 ? 17 : 120, seed % 2 ? "annual" : "continuous",
        seed % 3 == 1 ? "step" : "year", scenarios, seed % 3 == 0 ? "regime_switching" : "lognormal",
        seed % 5 == 1 ? "mt19937" : "philox", seed / 4 % 2 ? 12 : per_year);
}

json_t *annuity_random_spec(unsigned seed, int policies, int scenarios)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const int funds = 1 + (int)(seed % 5);
    json_t *params = random_basis(seed, scenarios);
    json_t *plan_rows = json_array();
    json_t *policy_rows = json_array();

    for (int i = 0; i < MIN(PLANS, policies); i++)
        json_array_append_new(plan_rows, random_plan(random, i));
    for (int i = 0; i < policies; i++)
        json_array_append_new(policy_rows, random_policy(random, i, funds));
    json_object_set_new(params, "plans", plan_rows);
    json_object_set_new(params, "policies", policy_rows);
    json_object_set_new(params, "cohorts", random_cohorts(random));
    json_object_set_new(params, "funds", random_funds(random, funds));
    if (seed % 2)
        json_object_set_new(params, "mortality",
                            json_pack("{s:o, s:o, s:o, s:f, s:i, s:f}", "male", rates_by_age(99, 0.002, 1.1),
                                      "female", rates_by_age(110, 0.001, 1.1), "male_improvement",
                                      rates_by_age(80, 0.02, 0.97), "female_improvement", 0.01,
                                      "improvement_years", 7, "multiplier", 1.2));
    return kept_json(json_pack("{s:s, s:i, s:O}", "kind", "annuity", "seed", (int)seed, "params", params));
}

json_t *annuity_with_lookalikes(const json_t *spec, int copies)
{
    static const char *const amounts[] = {"count",   "premium",    "benefit_base",
                                          "balance", "death_base", "fund_f0"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    json_t *larger = kept_json(json_deep_copy(spec));
    json_t *policies = at(larger, "/params/policies");
    const size_t originals = json_array_size(policies);

    for (size_t i = 0; i < originals * copies; i++) {
        json_t *policy = json_deep_copy(json_array_get(policies, i % originals));

        json_object_set_new(policy, "id", json_string(text_of("C%zu", i)));
        json_object_del(policy, "account_value");
        for (size_t j = 0; j < G_N_ELEMENTS(amounts); j++)
            set_real(policy, amounts[j], random, 0, j == 0 ? 2 : 150);
        json_array_append_new(policies, policy);
    }
    return larger;
}

json_t *annuity_spec(const char *params)
{
    return json_of("{'kind': 'annuity', 'params': {%s}}", params);
}

json_t *annuity_hedged_spec(void)
{
    return annuity_spec(
        "'valuation_date': '2026-06-30', 'steps_per_year': 1, 'max_age': 100, 'correlation': 0.3,"
        "'rate': [{'time': 1, 'rate': 0.02}, {'time': 10, 'rate': 0.04}],"
        "'funds': [{'name': 'stock', 'fee': 0.004, 'volatility_2': 0.3, 'drift_2': -0.1}, {'name': 'bond', "
        "'volatility': 0.05}],"
        "'fund_map': [{'fund': 'cash', 'bond': 1}, {'fund': 'growth', 'fee': 0.01, 'stock': 0.8, 'bond': "
        "0.2},"
        " {'fund': 'steady', 'fee': 0.005, 'stock': 0.3, 'bond': 0.7}],"
        "'scenarios': {'count': 5, 'model': 'regime_switching', 'periods_per_year': 4, 'switch': [0.3, 0.4], "
        "'rates':"
        " {'model': 'hull_white', 'reversion': 0.07, 'volatility': 0.012, 'correlation': {'stock': 0.2, "
        "'bond': -0.6}}},"
        "'plans': [{'rider': 'gmib', 'term_years': 5, 'income_rate': 0.3, 'election_rate': 0.7, "
        "'rollup_rate': 0.05,"
        " 'ratchet_months': 12, 'lapse_rate': 0.04, 'death_benefit': true}],"
        "'policies': [{'id': 'a', 'issue_age': 58, 'issue_date': '2025-03-01', 'maturity_date': "
        "'2030-11-01', 'rider_fee': 0.015,"
        "  'rollup_rate': 0.06, 'fund_growth': 60, 'fund_steady': 30, 'premium': 100},"
        " {'id': 'b', 'issue_age': 60, 'sex': 'F', 'base_fee': 0.01, 'fund_cash': 20, 'fund_growth': 70, "
        "'premium': 100}],"
        "'audit': [{'policy': 'a', 'scenario': 2}, {'policy': 'b', 'scenario': 5}]");
}

json_t *annuity_run(const json_t *spec)
{
    return run_job(shared_daemon(), spec);
}

json_t *annuity_refused(const json_t *spec, const char *pointer, const char *words)
{
    return assert_refused(shared_daemon(), spec, pointer, words);
}

json_t *annuity_with_upload(const json_t *spec, const char *pointer, const char *text)
{
    return changed(spec, pointer, "%s", dumped(upload(shared_daemon(), text, strlen(text))));
}

void assert_annuity_warns(const json_t *outcome, const char *words)
{
    assert_contains(dumped(at(outcome, "/summary/warnings")), words);
}

void assert_annuity_silent(const json_t *outcome)
{
    assert_json_equal(at(outcome, "/summary/warnings"), json_of("[]"));
}

void assert_annuity_matches(const json_t *outcome, const json_t *oracle, double tolerance)
{
    const char *name;
    json_t *expected;

    json_object_foreach (at(oracle, "/summary"), name, expected)
        check_json_near(at(outcome, "/summary/%s", name), expected, tolerance, name, __FILE__, __LINE__);
    json_object_foreach (at(oracle, "/series"), name, expected) {
        const char *column;
        json_t *values;

        json_object_foreach (expected, column, values) {
            const char *pointer = text_of("/series/%s/%s", name, column);
            check_json_near(at(outcome, "%s", pointer), values, tolerance, pointer, __FILE__, __LINE__);
        }
    }
}
