/* Stresses, gamma, key rates and Hull-White rates. */
#include <math.h>

#include "tests/models/annuity_specs.h"

/* Stresses */

/* With premiums given, guarantees stay put when a fund's value is changed. */
static json_t *portfolio(unsigned seed)
{
    json_t *spec = annuity_random_spec(seed, 12, 20);
    json_t *policies = at(spec, "/params/policies");

    for (size_t i = 0; i < json_array_size(policies); i++)
        json_set_default(json_array_get(policies, i), "premium", json_real(100));
    return spec;
}

static json_t *random_stress(GRand *random, int number)
{
    static const struct {
        const char *name;
        double low, high, none;
    } shocks[] = {{"funds", -0.5, 0.3, 0},   {"fund_f0", -0.5, 0.3, 0}, {"rate", -0.02, 0.02, 0},
                  {"volatility", 0, 0.1, 0}, {"mortality", 0.5, 4, 1},  {"lapse", 0, 4, 1}};
    json_t *stress = json_pack("{s:s}", "name", text_of("stress %d", number));

    for (size_t i = 0; i < G_N_ELEMENTS(shocks); i++) {
        const double size = g_rand_double_range(random, shocks[i].low, shocks[i].high);
        json_object_set_new(stress, shocks[i].name,
                            json_real(g_rand_boolean(random) ? size : shocks[i].none));
    }
    return stress;
}

static double stderr_of_difference(const json_t *left, const json_t *right)
{
    const double count = (double)json_array_size(left);
    double sum = 0;
    double squares = 0;

    for (size_t i = 0; i < json_array_size(left); i++) {
        const double difference = number_at(left, "/%zu", i) - number_at(right, "/%zu", i);

        sum += difference;
        squares += difference * difference;
    }
    return sqrt(fmax(squares - sum * sum / count, 0) / (count - 1) / count);
}

static void assert_stresses_match(const json_t *spec, const json_t *list)
{
    const json_t *outcome = annuity_run(changed(spec, "/params/stresses", "%s", dumped(list)));
    const json_t *stresses = at(outcome, "/series/stresses");

    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *plain = annuity_oracle_stressed(spec, at(list, "/%zu", i));

        assert_json_near(at(stresses, "/pv_claims/%zu", i), at(plain, "/summary/pv_claims"), 1e-9);
        assert_json_near(at(stresses, "/pv_fees/%zu", i), at(plain, "/summary/pv_fees"), 1e-9);
        assert_near(number_at(stresses, "/change/%zu", i),
                    number_at(plain, "/summary/pv_net") - number_at(outcome, "/summary/pv_net"), 1e-8);
        assert_near(number_at(stresses, "/change_stderr/%zu", i),
                    stderr_of_difference(at(plain, "/series/scenarios/pv_net"),
                                         at(outcome, "/series/scenarios/pv_net")),
                    1e-7);
    }
}

TEST(a_stress_is_the_job_with_its_inputs_changed_by_hand)
{
    for (unsigned seed = 1; seed <= 6; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);

        assert_stresses_match(portfolio(seed),
                              kept_json(json_pack("[o, o, o]", random_stress(random, 1),
                                                  random_stress(random, 2), random_stress(random, 3))));
    }
}

/* Ten of one economy, which is more than one pass takes, with two of another among them. */
static json_t *stresses_of_two_economies(GRand *random)
{
    const json_t *economies[] = {kept_json(random_stress(random, 0)), kept_json(random_stress(random, 1))};
    json_t *list = kept_json(json_array());

    for (int i = 0; i < 12; i++) {
        json_t *stress = changed(economies[i % 7 == 1], "/name", "'%d'", i);

        json_object_set_new(stress, "mortality", json_real(g_rand_double_range(random, 0.5, 4)));
        json_object_set_new(stress, "lapse", json_real(g_rand_double_range(random, 0, 10)));
        json_array_append(list, stress);
    }
    return list;
}

TEST(stresses_that_differ_only_in_deaths_and_lapses_are_each_the_job_changed_by_hand)
{
    static const unsigned seeds[] = {1, 2, 3, 5, 8};

    for (size_t i = 0; i < G_N_ELEMENTS(seeds); i++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seeds[i]);

        assert_stresses_match(portfolio(seeds[i]), stresses_of_two_economies(random));
    }
}

/* Lookalikes in so few scenarios share a vector. */
TEST(stresses_share_paths_with_lanes_across_policies)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const json_t *spec = changed(portfolio(2), "/params/scenarios/count", "2");

    assert_stresses_match(annuity_with_lookalikes(spec, 15), stresses_of_two_economies(random));
}

TEST(stresses_that_share_paths_in_f32_agree_with_f64)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    const json_t *spec =
        changed(portfolio(3), "/params/stresses", "%s", dumped(stresses_of_two_economies(random)));

    assert_json_near(at(annuity_run(changed(spec, "/precision", "'f32'")), "/series/stresses/change"),
                     at(annuity_run(spec), "/series/stresses/change"), 1e-4);
}

/* A gmib's income is priced on each stress's own mortality. */
TEST(a_stress_is_the_same_alone_and_beside_others)
{
    const json_t *list = json_of("[{'name': 'a', 'mortality': 5, 'lapse': 0.3}, {'name': 'b', 'funds': -0.1},"
                                 " {'name': 'c', 'mortality': 0.6, 'lapse': 7}]");
    const json_t *spec = changed(annuity_hedged_spec(), "/params/audit", "[]");
    const json_t *together = annuity_run(changed(spec, "/params/stresses", "%s", dumped(list)));
    const size_t first_entry = json_array_size(at(together, "/log")) - 3;

    for (size_t i = 0; i < 3; i++) {
        const json_t *alone =
            annuity_run(changed(spec, "/params/stresses", "[%s]", dumped(at(list, "/%zu", i))));

        assert_json_near(at(together, "/series/stresses/change/%zu", i),
                         at(alone, "/series/stresses/change/0"), 1e-10);
        assert_int_equal(number_at(together, "/log/%zu/iteration", first_entry + i), i + 1);
    }
}

TEST(gamma_is_up_plus_down_less_twice_the_base_for_each_policy)
{
    const json_t *spec = portfolio(2);
    const json_t *outcome = annuity_run(changed(spec, "/params/greeks", "['gamma']"));
    const json_t *up = annuity_oracle(spec, (AnnuityShift){.funds = 0.01});
    const json_t *down = annuity_oracle(spec, (AnnuityShift){.funds = -0.01});
    double total = 0;

    for (int i = 0; i < 12; i++) {
        const char *net = text_of("/series/policies/pv_net/%d", i);
        const double gamma =
            number_at(up, "%s", net) + number_at(down, "%s", net) - 2 * number_at(outcome, "%s", net);

        assert_near(number_at(outcome, "/series/policies/gamma/%d", i), gamma, 1e-9);
        total += gamma;
    }
    assert_near(number_at(outcome, "/summary/gamma"), total, 1e-9);
}

/* Key rates */

static json_t *with_rates(const json_t *spec, double reversion, double volatility, double correlation)
{
    return changed(spec, "/params/scenarios/rates",
                   "{'model': 'hull_white', 'reversion': %g, 'volatility': %g, 'correlation': %g}", reversion,
                   volatility, correlation);
}

/* A scenario's value jumps where its account empties a step sooner, and these accounts never empty. */
static json_t *without_withdrawals(json_t *spec)
{
    json_t *plans = at(spec, "/params/plans");

    for (size_t i = 0; i < json_array_size(plans); i++)
        json_object_update(
            json_array_get(plans, i),
            json_of("{'rider': '%s', 'income_rate': %g, 'term_years': %zu, 'fee_basis': 'account'}",
                    i % 2 ? "gmib" : "gmab", i % 2 ? 0.08 : 0, 13 + 2 * i));
    return spec;
}

/* The value has kinks, so a sum of central differences is only near the difference of their sum. */
TEST(key_rates_sum_to_rho)
{
    for (unsigned seed = 1; seed <= 6; seed++) {
        const json_t *spec =
            changed(changed(without_withdrawals(portfolio(seed)), "/params/greeks", "['rho']"),
                    "/params/key_rates", "[%g, 7, 12.5, %u]", 0.5 * seed, 15 + 3 * seed);
        const json_t *outcome = annuity_run(seed % 2 ? with_rates(spec, 0.1, 0.01, 0.2) : spec);
        double sum = 0;

        for (int key = 0; key < 4; key++)
            sum += number_at(outcome, "/series/key_rates/rho/%d", key);
        assert_near(sum / number_at(outcome, "/summary/rho"), 1, 0.001);
    }
}

/* One contract with nothing in its account, which is paid 1 at the end of its term for certain. */
static json_t *zero_coupon_bond(int years)
{
    return annuity_spec(text_of(
        "'steps_per_year': 1, 'mortality': {'multiplier': 0}, 'rate': 0.03, 'scenarios': {'count': 16},"
        "'plans': [{'rider': 'gmab', 'term_years': %d}],"
        "'policies': [{'age': 40, 'account_value': 0, 'premium': 1}]",
        years));
}

TEST(key_rates_in_months_are_refused)
{
    const json_t *spec = zero_coupon_bond(1);

    for (const char *const *times = LIST("[3, 6, 12, 24, 60, 120]", "[6, 12, 18, 24]", "[120]"); *times;
         times++)
        annuity_refused(changed(spec, "/params/key_rates", "%s", *times), "/params/key_rates", "months");
    for (const char *const *times = LIST("[1, 30, 60]", "[1, 12, 24.01]"); *times; times++)
        assert_near(number_at(annuity_run(changed(spec, "/params/key_rates", "%s", *times)),
                              "/series/key_rates/time/0"),
                    1, 0);
}

TEST(a_payment_falls_on_the_keys_either_side_of_it)
{
    const double shares[][4] = {{1, 1, 0, 0}, {4, 1.0 / 3, 2.0 / 3, 0}, {5, 0, 1, 0}, {30, 0, 0, 1}};

    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        const double years = shares[i][0];
        const json_t *outcome =
            annuity_run(changed(zero_coupon_bond((int)years), "/params/key_rates", "[2, 5, 10]"));

        for (int key = 0; key < 3; key++)
            assert_near(number_at(outcome, "/series/key_rates/rho/%d", key),
                        -exp(-0.03 * years) * sinh(1e-4 * shares[i][1 + key] * years), 1e-14);
    }
}

/* Hull-White */

static const int MONTHS[] = {5, 12, 43, 120, 301};

/* For each of MONTHS, a bond and then a put so deep that it is worth its strike's bond less the fund. */
static json_t *bonds_and_forwards(int steps_per_year, const char *model)
{
    json_t *spec = annuity_spec(text_of(
        "'steps_per_year': %d, 'valuation_date': '2026-01-01', 'mortality': {'multiplier': 0}, "
        "'correlation': 0.3,"
        "'rate': [{'time': 1, 'rate': 0.02}, {'time': 11, 'rate': 0.045}, {'time': 26, 'rate': 0.035}],"
        "'funds': [{'name': 'a', 'volatility': 0.05}, {'name': 'b', 'volatility': 0.1, 'volatility_2': "
        "0.15}],"
        "'scenarios': {'count': 4000, 'model': '%s'}, 'plans': [{'rider': 'gmab', 'rider_fee': 0}], "
        "'policies': []",
        steps_per_year, model));

    for (size_t i = 0; i < 2 * G_N_ELEMENTS(MONTHS); i++)
        json_array_append(at(spec, "/params/policies"),
                          json_of("{'age': 40, 'maturity_date': '%d-%02d-01', 'fund_b': %zu, 'premium': 1e6}",
                                  2026 + MONTHS[i / 2] / 12, 1 + MONTHS[i / 2] % 12, i % 2));
    return spec;
}

/* The variance of the short rate's integral. */
static double integral_variance(double reversion, double volatility, double years)
{
    const double u = reversion * years;

    if (u < 1e-5)
        return volatility * volatility * pow(years, 3) / 3;
    return volatility * volatility * (u + 2 * expm1(-u) - expm1(-2 * u) / 2) / pow(reversion, 3);
}

TEST(discount_factors_have_the_curves_mean_and_discounted_funds_are_martingales)
{
    static const double reversions[] = {0.1, 1e-9, 2, 0.03};

    for (int seed = 0; seed < 4; seed++) {
        const json_t *plain =
            bonds_and_forwards(seed < 2 ? 1 : 4, seed % 2 ? "regime_switching" : "lognormal");
        const json_t *spec =
            changed(with_rates(plain, reversions[seed], 0.012, seed % 2 ? 0.6 : -0.6), "/seed", "%d", seed);
        const json_t *policies = at(annuity_run(spec), "/series/policies");

        for (size_t i = 0; i < G_N_ELEMENTS(MONTHS); i++) {
            const double years = MONTHS[i] / 12.0;
            const double curve = exp(-annuity_oracle_interest(at(spec, "/params"), years));
            const double bond = number_at(policies, "/pv_claims/%zu", 2 * i);
            const double error =
                curve * sqrt(expm1(integral_variance(reversions[seed], 0.012, years)) / 4000);

            assert_near(bond / 1e6, curve, 4 * error);
            assert_near(number_at(policies, "/pv_claims_stderr/%zu", 2 * i) / 1e6, error, 0.15 * error);
            assert_near(bond - number_at(policies, "/pv_claims/%zu", 2 * i + 1), 1,
                        4 * sqrt(expm1(0.0125 * years) / 4000));
        }
    }
}

/* The fund's forward price is lognormal, with the bond's variance and covariance added to its own. */
TEST(a_put_has_the_variance_of_the_funds_forward_price)
{
    const double reversion = 0.06;
    const double volatility = 0.02;
    const double covariance = 0.1 * volatility * (10 + expm1(-10 * reversion) / reversion) / reversion;

    for (int sign = -1; sign <= 1; sign += 2) {
        const json_t *spec = annuity_spec(text_of(
            "'steps_per_year': 1, 'mortality': {'multiplier': 0}, 'rate': 0.03, 'correlation': 0.5,"
            "'funds': [{'name': 'other'}, {'name': 'held', 'volatility': 0.1}], 'scenarios': {'count': "
            "40000, 'rates':"
            " {'model': 'hull_white', 'reversion': %g, 'volatility': %g, 'correlation': {'held': %g}}},"
            "'plans': [{'rider': 'gmab', 'term_years': 10, 'rider_fee': 0}],"
            "'policies': [{'age': 40, 'fund_held': 1, 'premium': %.17g}]",
            reversion, volatility, 0.7 * sign, exp(0.3)));
        const json_t *summary = at(annuity_run(spec), "/summary");
        const double variance =
            0.1 + integral_variance(reversion, volatility, 10) + 2 * 0.7 * sign * covariance;

        assert_near(number_at(summary, "/pv_claims"), 2 * normal_cdf(sqrt(variance) / 2) - 1,
                    4 * number_at(summary, "/pv_claims_stderr"));
    }
}

TEST(rates_with_no_volatility_change_nothing)
{
    for (unsigned seed = 1; seed <= 6; seed++) {
        const json_t *spec = portfolio(seed);

        assert_annuity_matches(annuity_run(with_rates(spec, 0.1 * seed, 0, -0.3)),
                               annuity_oracle(spec, (AnnuityShift){0}), 1e-9);
    }
}

/* Refusals and the example */

TEST(a_shock_that_would_be_misread_is_refused)
{
    static const char *const cases[][3] = {
        {"/params/stresses", "[{'name': 'a', 'funds': -30}]", "-1"},
        {"/params/stresses", "[{'name': 'a', 'funds': 5}]", "5%"},
        {"/params/stresses", "[{'name': 'a', 'rate': -0.5}]", "0.5%"},
        {"/params/stresses", "[{'name': 'a', 'mortality': -0.1}]", "0 to 10"},
        {"/params/stresses", "[{'name': 'a', 'mortality': '+10%'}]", "write 1.1"},
        {"/params/stresses", "[{'name': 'a', 'lapse': '-25%'}]", "write 0.75"},
        {"/params/stresses", "[{'name': 'a', 'lapse': '50%'}]", "1.5 to raise them"},
        {"/params/stresses", "{'text': 'name,lapse\\na,\\nb,75%\\nc,100%'}", "write 0.75 to keep"},
        {"/params/stresses", "[{'name': 'a', 'mortality': '15%'}]", "0.85 to cut them"},
        {"/params/stresses", "[{'name': 'a', 'funds': -0.3, 'lapse': '0%'}]", "1 for no change"},
        {"/params/stresses", "[{'name': 'Lapses up 50%', 'lapse': 0.5}]", "write 1.5"},
        {"/params/stresses", "[{'name': 'Equities down 30%', 'funds': '30%'}]", "such as -30%"},
        {"/params/stresses", "[{'name': 'equity_crash', 'fund_equity': 0.4}]", "says a fall"},
        {"/params/stresses", "[{'name': 'Lapses up, rates -100bp', 'rate': 0.01}]", "such as -1%"},
        {"/params/stresses", "[{'name': 'mortality_up', 'mortality': '100%'}]", "write 2"},
        {"/params/stresses", "[{'name': 'a', 'curve': '+100bp'}]", "fund_NAME"},
        {"/params/stresses", "[{'name': 'a', 'stocks': 'down 30%'}]", "fund_NAME"},
        {"/params/stresses", "{'text': 'name,stocks\\na,n/a\\nb,-30%\\nc,-'}", "fund_NAME"},
        {"/params/stresses", "[{'name': 'a', 'volatility': -0.3}]", "below 0"},
        {"/params/stresses", "[{'name': 'a', 'fund_bond': -0.1}]", "fund_NAME"},
        {"/params/stresses", "[{'name': 'a', 'equity': '-10%'}]", "fund_NAME"},
        {"/params/stresses", "[{'name': 'a'}, {'name': 'a'}]", "earlier stress"},
    };
    const json_t *spec = zero_coupon_bond(1);

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        annuity_refused(changed(spec, cases[i][0], "%s", cases[i][1]), cases[i][0], cases[i][2]);
    annuity_refused(changed(spec, "/params/key_rates", "[5, 5]"), "/params/key_rates/1", "must be after");
    annuity_refused(with_rates(spec, 0.1, 0.8, 0), "/params/scenarios/rates/volatility", "0.8%");
    annuity_refused(
        changed(with_rates(spec, 0.1, 0.01, 0), "/params/scenarios/rates/correlation", "{'equty': 0.1}"),
        "/params/scenarios/rates/correlation/equty", "\"equity\"");
    annuity_refused(with_rates(bonds_and_forwards(1, "lognormal"), 0.1, 0.01, 0.9),
                    "/params/scenarios/rates/correlation", "0.895 times");
}

static json_t *stressed_bond(const char *stress)
{
    return changed(zero_coupon_bond(1), "/params/stresses", "[%s]", stress);
}

TEST(a_stress_that_is_unlikely_to_be_meant_warns)
{
    assert_annuity_warns(annuity_run(stressed_bond("{'name': 'a', 'mortality': 0.1}")), "write 1.1");
    assert_annuity_warns(annuity_run(stressed_bond("{'name': 'a', 'funds': -0.3, 'lapse': 0}")),
                         "ends all lapses");
    assert_annuity_warns(annuity_run(changed(stressed_bond("{'name': 'a', 'stocks': -0.3}"),
                                             "/params/ignore_columns", "true")),
                         "shocks nothing");
    assert_annuity_silent(annuity_run(stressed_bond(
        "{'label': 'a', 'mortality': 0.85, 'lapse': 0, 'note': '15% fewer deaths', 'as of': '2026-06-30'}")));
}

TEST(more_improvement_may_name_a_fall_in_death_rates)
{
    assert_annuity_silent(
        annuity_run(stressed_bond("{'name': 'Higher mortality improvement', 'mortality': 0.9}")));
}

TEST(a_percentage_is_a_factor_where_its_column_shows_it)
{
    const json_t *spec = portfolio(1);
    const json_t *factor =
        annuity_run(changed(spec, "/params/stresses", "[{'name': 'a', 'lapse': 0.5, 'mortality': 0.85}]"));

    for (const char *const *others = LIST("Lapses up,150%,", "Rates up,100%,\\nLapses as usual,100%,");
         *others; others++) {
        const json_t *outcome = annuity_run(changed(
            spec, "/params/stresses", "{'text': 'name,lapse,mortality\\na,50%%,85%%\\n%s'}", *others));

        assert_near(number_at(outcome, "/series/stresses/pv_net/0"),
                    number_at(factor, "/series/stresses/pv_net/0"), 1e-8);
    }
}

TEST(a_file_of_scenarios_takes_every_shock_but_of_rates_and_volatility)
{
    const json_t *spec =
        changed(changed(zero_coupon_bond(1), "/params/policies/0/account_value", "0.5"), "/params/scenarios",
                "{'model': 'file', 'periods_per_year': 1, 'tables': {'equity': {'text': '0.1'}}}");
    const json_t *outcome =
        annuity_run(changed(spec, "/params/stresses", "{'text': 'Name;Funds\\nFall;-20 %%'}"));

    assert_near(number_at(outcome, "/series/stresses/change/0"), 0.2 * 0.55 * exp(-0.03), 1e-14);
    annuity_refused(changed(spec, "/params/stresses", "[{'name': 'a', 'rate': 0.01}]"), "/params/stresses",
                    "built-in");
    annuity_refused(changed(spec, "/params/key_rates", "[5]"), "/params/key_rates", "built-in");
    annuity_refused(with_rates(spec, 0.1, 0.01, 0), "/params/scenarios/rates", "built-in");
}

TEST(the_quarter_end_example_loses_in_a_crash_and_when_rates_fall)
{
    const json_t *outcome =
        annuity_run(changed(example("annuity/quarter-end"), "/params/scenarios/count", "32"));

    assert_annuity_silent(outcome);
    assert_string_equal(text_at(outcome, "/series/stresses/name/0"), "Equities down 30%");
    assert_true(number_at(outcome, "/series/stresses/change/0") > 0);
    assert_true(number_at(outcome, "/summary/rho") < 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stress_is_the_job_with_its_inputs_changed_by_hand),
        cmocka_unit_test(stresses_that_differ_only_in_deaths_and_lapses_are_each_the_job_changed_by_hand),
        cmocka_unit_test(stresses_share_paths_with_lanes_across_policies),
        cmocka_unit_test(stresses_that_share_paths_in_f32_agree_with_f64),
        cmocka_unit_test(a_stress_is_the_same_alone_and_beside_others),
        cmocka_unit_test(gamma_is_up_plus_down_less_twice_the_base_for_each_policy),
        cmocka_unit_test(key_rates_in_months_are_refused),
        cmocka_unit_test(key_rates_sum_to_rho),
        cmocka_unit_test(a_payment_falls_on_the_keys_either_side_of_it),
        cmocka_unit_test(discount_factors_have_the_curves_mean_and_discounted_funds_are_martingales),
        cmocka_unit_test(a_put_has_the_variance_of_the_funds_forward_price),
        cmocka_unit_test(rates_with_no_volatility_change_nothing),
        cmocka_unit_test(a_shock_that_would_be_misread_is_refused),
        cmocka_unit_test(a_stress_that_is_unlikely_to_be_meant_warns),
        cmocka_unit_test(more_improvement_may_name_a_fall_in_death_rates),
        cmocka_unit_test(a_percentage_is_a_factor_where_its_column_shows_it),
        cmocka_unit_test(a_file_of_scenarios_takes_every_shock_but_of_rates_and_volatility),
        cmocka_unit_test(the_quarter_end_example_loses_in_a_crash_and_when_rates_fall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
