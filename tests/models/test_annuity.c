/* Annuity values, against the oracle and against closed forms. */
#include <math.h>

#include "tests/models/annuity_specs.h"

static json_t *run(const json_t *spec)
{
    return run_job(shared_daemon(), spec);
}

static json_t *oracle(const json_t *spec)
{
    return annuity_oracle(spec, (AnnuityShift){0});
}

TEST(random_portfolios_match_the_oracle)
{
    for (unsigned seed = 1; seed <= 20; seed++) {
        const json_t *spec = annuity_random_spec(seed, 30, 3 + 2 * (int)seed);
        assert_annuity_matches(run(spec), oracle(spec), 1e-9);
    }
}

TEST(lookalikes_in_few_scenarios_match_the_oracle_sorted_or_not)
{
    for (unsigned seed = 1; seed <= 6; seed++) {
        const json_t *spec = annuity_with_lookalikes(annuity_random_spec(seed, 24, 1 + (int)seed % 3), 12);

        assert_annuity_matches(run(spec), oracle(spec), 1e-9);
        assert_annuity_matches(run(changed(spec, "/params/sort", "false")), oracle(spec), 1e-9);
    }
}

/* 17,000 scenarios take two blocks, and 130 policies more than one range in each. */
TEST(a_job_of_many_shards_matches_the_oracle)
{
    json_t *spec = changed(annuity_random_spec(2, 130, 17000), "/params/years", "2");
    const json_t *outcome = run(spec);

    assert_int_equal(number_at(outcome, "/job/stats/shards"), 4);
    assert_annuity_matches(outcome, oracle(spec), 1e-9);
    assert_true(json_is_null(at(outcome, "/log/0/residual")));
    assert_near(number_at(outcome, "/log/3/residual"), number_at(outcome, "/summary/pv_net_stderr"), 0);
}

TEST(the_twister_carries_on_from_block_to_block)
{
    const json_t *spec =
        changed(changed(annuity_random_spec(6, 6, 17000), "/params/years", "3"), "/seed", "5489");
    const json_t *outcome = run(changed(spec, "/params/audit", "[{'policy': 'P0', 'scenario': 16999}]"));
    g_autofree double *growth = annuity_oracle_growth(spec, 16998, 36, 1, (AnnuityShift){0});
    double traced = 0;

    assert_near(number_at(outcome, "/series/draws/growth/71"), growth[71], 1e-13);

    /* The audit skips to its scenario from the start of a block, and the valuation draws the block whole. */
    const json_t *alone = changed(spec, "/params/policies", "[%s]", dumped(at(spec, "/params/policies/0")));
    const json_t *trace = at(outcome, "/series/audit");
    for (size_t i = 0; i < json_array_size(at(trace, "/step")); i++)
        traced += number_at(trace, "/discount/%zu", i) * number_at(trace, "/fees/%zu", i);
    assert_near(number_at(run(alone), "/series/scenarios/pv_fees/16998"), traced, 1e-10);
}

TEST(a_policy_alone_has_the_value_it_has_in_its_portfolio)
{
    const json_t *spec = annuity_random_spec(21, 30, 50);
    const json_t *whole = run(spec);

    for (int i = 0; i < 30; i += 7) {
        const json_t *alone =
            run(changed(spec, "/params/policies", "[%s]", dumped(at(spec, "/params/policies/%d", i))));
        assert_near(number_at(alone, "/series/policies/pv_net/0"),
                    number_at(whole, "/series/policies/pv_net/%d", i), 0);
    }
}

/* On 100, struck at 100, in ten years, with a yield of 2%. */
static double put(double spot, double rate, double volatility)
{
    const double spread = volatility * sqrt(10);
    const double d1 = (log(spot / 100) + (rate - 0.02) * 10) / spread + spread / 2;

    return 100 * exp(-rate * 10) * normal_cdf(spread - d1) - spot * exp(-0.02 * 10) * normal_cdf(-d1);
}

static const char PUT[] = "'steps_per_year': 1, 'mortality': {'multiplier': 0},"
                          "'plans': [{'rider': 'gmab', 'term_years': 10, 'base_fee': 0.02, 'rider_fee': 0}],"
                          "'policies': [{'issue_age': 50, 'account_value': 100}]";

static void assert_within_errors(const json_t *outcome, const char *name, double expected)
{
    const double error = number_at(outcome, "/summary/%s_stderr", name);

    assert_true(error < 0.01 * fabs(expected));
    assert_near(number_at(outcome, "/summary/%s", name), expected, 4 * error);
    assert_near(number_at(outcome, "/series/policies/%s_stderr/0", name), error, 1e-9 * error);
}

TEST(a_maturity_guarantee_is_a_black_scholes_put)
{
    const json_t *outcome = run(
        annuity_spec(text_of("%s, 'scenarios': {'count': 1e5}, 'greeks': ['delta', 'rho', 'vega']", PUT)));

    assert_within_errors(outcome, "pv_net", put(100, 0.03, 0.2));
    assert_within_errors(outcome, "delta", (put(101, 0.03, 0.2) - put(99, 0.03, 0.2)) / 2);
    assert_within_errors(outcome, "rho", (put(100, 0.0301, 0.2) - put(100, 0.0299, 0.2)) / 2);
    assert_within_errors(outcome, "vega", (put(100, 0.03, 0.21) - put(100, 0.03, 0.19)) / 2);
}

/* With no volatility the account falls at its fees less the rate, and the shortfall is known. */
TEST(a_term_that_ends_between_steps_has_a_short_last_step)
{
    const json_t *outcome = run(annuity_spec(
        "'steps_per_year': 1, 'rate': 0.04, 'scenarios': {'count': 1}, 'mortality': {'makeham': [0.1, 0, 1]},"
        "'funds': [{'name': 'f', 'volatility': 0, 'fee': 0.01}],"
        "'plans': [{'rider': 'gmab', 'term_years': 10, 'base_fee': 0.02, 'rider_fee': 0.05, 'fee_basis': "
        "'account'}],"
        "'policies': [{'age': 60, 'duration_months': 119, 'account_value': 90, 'benefit_base': 100},"
        " {'age': 60, 'duration_months': 100, 'account_value': 90, 'benefit_base': 100}]"));
    const double years[] = {1 / 12.0, 20 / 12.0};

    for (size_t i = 0; i < G_N_ELEMENTS(years); i++)
        assert_near(number_at(outcome, "/series/policies/pv_claims/%zu", i),
                    exp(-(0.04 + 0.1) * years[i]) * (100 - 90 * exp(-0.04 * years[i])), 1e-11);
}

TEST(a_short_step_has_the_volatility_of_its_length)
{
    const json_t *spec = changed(annuity_spec(PUT), "/params/scenarios", "{'count': 1e5}");
    const json_t *outcome = run(changed(spec, "/params/policies/0/duration_months", "119"));
    const double spread = 0.2 * sqrt(1 / 12.0);
    const double d1 = 0.01 / 12 / spread + spread / 2;

    assert_near(number_at(outcome, "/summary/pv_net"),
                100 * (exp(-0.03 / 12) * normal_cdf(spread - d1) - exp(-0.02 / 12) * normal_cdf(-d1)),
                4 * number_at(outcome, "/summary/pv_net_stderr"));
}

/* With no interest and no deaths, the claims are the rate times the base times the years up to max_age. */
TEST(an_empty_account_is_paid_its_whole_guarantee)
{
    const json_t *outcome =
        run(annuity_spec("'steps_per_year': 4, 'rate': 0, 'max_age': 90, 'mortality': {'multiplier': 0}, "
                         "'scenarios': {'count': 20},"
                         "'plans': [{'income_age': 65, 'rollup_rate': 0.1, 'rollup_years': 40}],"
                         "'withdrawal_rates': [{'from_age': 0, 'rate': 0.04}, {'from_age': 70, 'rate': "
                         "0.05}, {'from_age': 80, 'rate': 0.09}],"
                         "'cohorts': [{'start_age': 85, 'weight': 0.5}, {'never': true, 'weight': 0.5}],"
                         "'policies': [{'age': 72, 'account_value': 0, 'premium': 100}, {'age': 63, "
                         "'account_value': 0, 'premium': 100},"
                         " {'age': 72, 'duration_months': 60, 'withdrawal_age': 68, 'utilization': 0.5, "
                         "'account_value': 0, 'benefit_base': 100}]"));

    assert_json_near(at(outcome, "/series/policies/pv_claims"),
                     json_of("[%g, %g, %g]", 0.05 * 100 * 18, 0.04 * 121 * 25, 0.04 * 100 * 18), 1e-12);
}

TEST(standard_errors_cover_the_truth)
{
    const json_t *spec = annuity_spec(PUT);
    int covered = 0;

    for (int seed = 1; seed <= 60; seed++) {
        const json_t *summary = at(run(changed(spec, "/seed", "%d", seed)), "/summary");
        covered +=
            fabs(number_at(summary, "/pv_net") - put(100, 0.03, 0.2)) < number_at(summary, "/pv_net_stderr");
    }

    /* 41 are expected within one error, with a deviation of 3.6. */
    assert_in_range(covered, 31, 51);
}

TEST(greeks_are_half_the_oracles_up_less_down)
{
    static const struct {
        const char *name;
        AnnuityShift up;
    } greeks[] = {{"delta", {.funds = 0.01}}, {"rho", {.rate = 0.0001}}, {"vega", {.volatility = 0.01}}};
    const json_t *spec = annuity_random_spec(6, 12, 20);
    const json_t *outcome =
        run(changed(spec, "/params/greeks", "['delta', 'rho', 'vega', 'delta_f0', 'delta_f1']"));

    for (size_t i = 0; i < G_N_ELEMENTS(greeks); i++) {
        const AnnuityShift shift = greeks[i].up;
        const json_t *up = annuity_oracle(spec, shift);
        const json_t *down =
            annuity_oracle(spec, (AnnuityShift){-shift.funds, -shift.rate, -shift.volatility});

        assert_near(number_at(outcome, "/summary/%s", greeks[i].name),
                    (number_at(up, "/summary/pv_net") - number_at(down, "/summary/pv_net")) / 2, 1e-9);
        for (int j = 0; j < 12; j++) {
            const char *net = text_of("/series/policies/pv_net/%d", j);
            assert_near(number_at(outcome, "/series/policies/%s/%d", greeks[i].name, j),
                        (number_at(up, "%s", net) - number_at(down, "%s", net)) / 2, 1e-9);
        }
    }

    const double delta = number_at(outcome, "/summary/delta");
    assert_near(number_at(outcome, "/summary/delta_f0") + number_at(outcome, "/summary/delta_f1"), delta,
                0.05 * fabs(delta));
}

TEST(the_fair_fee_makes_each_plan_worth_nothing)
{
    json_t *spec = annuity_random_spec(10, 30, 40);

    /* A random guarantee may be too far in the money for any fee, so these start at the money. */
    for (int i = 0; i < 30; i++) {
        json_t *policy = at(spec, "/params/policies/%d", i);

        json_object_del(policy, "premium");
        json_object_del(policy, "benefit_base");
        json_object_del(policy, "balance");
    }

    const json_t *outcome = run(changed(spec, "/params/fair_fee", "true"));
    int solved = 0;

    assert_annuity_matches(outcome, oracle(spec), 1e-9);
    for (int plan = 0; plan < 6; plan++) {
        const double fee = json_number_value(at(outcome, "/series/plans/fair_fee/%d", plan));
        const char *pointer = text_of("/params/plans/%d/rider_fee", plan);
        if (fee == 0)
            continue;

        const json_t *below = oracle(changed(spec, pointer, "%.17g", fee - 1e-9));
        const json_t *above = oracle(changed(spec, pointer, "%.17g", fee + 1e-9));
        assert_true(number_at(below, "/series/plans/pv_net/%d", plan) > 0);
        assert_true(number_at(above, "/series/plans/pv_net/%d", plan) < 0);
        solved++;
    }
    assert_true(solved >= 3);
}

TEST(a_fair_fee_may_be_nothing_or_out_of_reach)
{
    const json_t *outcome =
        run(annuity_spec("'fair_fee': true, 'years': 30, 'steps_per_year': 1, 'scenarios': {'count': 20},"
                         "'plans': [{'plan': 'free', 'rider': 'none'}, {'plan': 'unused'}, {'plan': 'ruin', "
                         "'withdrawal_rate': 0.5}],"
                         "'policies': [{'plan': 'ruin', 'age': 60, 'account_value': 1}, {'plan': 'free', "
                         "'age': 60, 'account_value': 1}]"));

    assert_json_equal(at(outcome, "/series/plans/plan"), json_of("['free', 'ruin']"));
    assert_json_equal(at(outcome, "/series/plans/fair_fee"), json_of("[0, null]"));
    assert_json_equal(at(outcome, "/summary/fair_fee"), json_of("{'free': 0, 'ruin': null}"));
    assert_near(number_at(outcome, "/log/%zu/fee", json_array_size(at(outcome, "/log")) - 1), 0.32, 0);
}

static int descending(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

TEST(a_tail_expectation_is_the_mean_of_the_worst)
{
    const json_t *outcome =
        run(changed(annuity_random_spec(4, 12, 100), "/params/cte_levels", "[0, 0.7, 0.995]"));
    double nets[100];
    double worst_thirty = 0;

    for (int i = 0; i < 100; i++)
        nets[i] = number_at(outcome, "/series/scenarios/pv_net/%d", i);
    qsort(nets, 100, sizeof *nets, descending);
    for (int i = 0; i < 30; i++)
        worst_thirty += nets[i] / 30;

    assert_json_near(
        at(outcome, "/series/cte/pv_net"),
        json_of("[%.17g, %.17g, %.17g]", number_at(outcome, "/summary/pv_net"), worst_thirty, nets[0]),
        1e-11);
    assert_near(number_at(outcome, "/series/cte/pv_net_stderr/0"),
                number_at(outcome, "/summary/pv_net_stderr"), 1e-9);
}

TEST(single_precision_agrees_with_double)
{
    const json_t *spec = annuity_random_spec(4, 30, 200);
    const json_t *single = at(run(changed(spec, "/precision", "'f32'")), "/summary");
    const json_t *exact = at(oracle(spec), "/summary");

    assert_json_near(at(single, "/pv_claims"), at(exact, "/pv_claims"), 2e-5);
    assert_json_near(at(single, "/pv_fees"), at(exact, "/pv_fees"), 2e-5);
    assert_job_fails(shared_daemon(),
                     changed(annuity_spec("'funds': [{'name': 'f', 'drift': 1}], 'scenarios': {'count': 20},"
                                          "'policies': [{'age': 0, 'account_value': 1}]"),
                             "/precision", "'f32'"),
                     "overflowed");
}

TEST(a_gpu_would_compute_the_same)
{
    json_t *spec = changed(annuity_random_spec(7, 6, 3), "/params/years", "3");

    spec = changed(changed(spec, "/params/greeks", "['vega']"), "/params/audit",
                   "[{'policy': 'P2', 'scenario': 2}]");
    assert_json_near(result_in(run_under_oclgrind(spec)), result_in(run(spec)), 1e-10);
}

static json_t *run_example(const char *name)
{
    json_t *outcome = run(example(name));

    assert_annuity_silent(outcome);
    return outcome;
}

TEST(the_examples_run)
{
    const json_t *fees = at(run_example("annuity/fair-fee"), "/series/plans");

    /* Chen, Vetzal and Forsyth's 95.81 basis points. */
    assert_near(number_at(fees, "/fair_fee/0"), 0.009581, 4 * number_at(fees, "/fair_fee_stderr/0"));
    assert_true(number_at(run_example("annuity/portfolio"), "/summary/delta") < 0);

    const json_t *tail = at(run_example("annuity/tail"), "/series/cte");
    assert_true(number_at(tail, "/deficiency/1") > number_at(tail, "/deficiency/0"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_portfolios_match_the_oracle),
        cmocka_unit_test(lookalikes_in_few_scenarios_match_the_oracle_sorted_or_not),
        cmocka_unit_test(a_job_of_many_shards_matches_the_oracle),
        cmocka_unit_test(the_twister_carries_on_from_block_to_block),
        cmocka_unit_test(a_policy_alone_has_the_value_it_has_in_its_portfolio),
        cmocka_unit_test(a_maturity_guarantee_is_a_black_scholes_put),
        cmocka_unit_test(a_term_that_ends_between_steps_has_a_short_last_step),
        cmocka_unit_test(a_short_step_has_the_volatility_of_its_length),
        cmocka_unit_test(an_empty_account_is_paid_its_whole_guarantee),
        cmocka_unit_test(standard_errors_cover_the_truth),
        cmocka_unit_test(greeks_are_half_the_oracles_up_less_down),
        cmocka_unit_test(the_fair_fee_makes_each_plan_worth_nothing),
        cmocka_unit_test(a_fair_fee_may_be_nothing_or_out_of_reach),
        cmocka_unit_test(a_tail_expectation_is_the_mean_of_the_worst),
        cmocka_unit_test(single_precision_agrees_with_double),
        cmocka_unit_test(a_gpu_would_compute_the_same),
        cmocka_unit_test(the_examples_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
