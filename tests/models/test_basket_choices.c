/* What `basket` picks when a setting is left out, and what it says of one that spoils the answer. */
#include <math.h>
#include <string.h>

#include "tests/models/basket_oracle.h"
#include "tests/models/basket_specs.h"

static json_t *call_job(double volatility, double maturity)
{
    return BASKET_JOB(
        "'assets': [{'spot': 100, 'volatility': %g}], 'instruments': [{'strike': 100, 'maturity': %.17g}]",
        volatility, maturity);
}

static double number_after(const json_t *outcome, const char *words)
{
    const char *warning = text_at(outcome, "/summary/warnings/0");

    assert_contains(warning, words);
    return g_ascii_strtod(strstr(warning, words) + strlen(words), NULL);
}

/* The spot less 60 is lognormal, with a volatility of 50%: a steep skew with a closed form. */
static const European shifted_call = {1, .spot = 40, .strike = 55, .maturity = 1, .volatility = 0.5};

static json_t *shifted_job(void)
{
    json_t *row = json_of("{'time': 0}");

    for (int k = 0; k < 128; k++) {
        const double spot = 60 + 2 * pow(1.045, k);
        json_object_set_new(row, text_of("%.17g", spot), json_real(0.5 * (spot - 60) / spot));
    }
    return BASKET_JOB(
        "'assets': [{'spot': 100, 'local_volatility': [%s]}], 'sampler': 'sobol',"
        "'instruments': [{'strike': 115, 'maturity': 1}, {'payoff': 'put', 'strike': 80, 'maturity': 1}]",
        dumped(row));
}

/* In volatility points of the spot's own smile, whose vegas there are near 35 and 13. */
static double largest_bias(const json_t *outcome)
{
    European put = shifted_call;

    put.side = -1;
    put.strike = 20;
    return 100 *
           fmax(fabs(number_at(outcome, "/series/instruments/price/0") -
                     basket_black_scholes(shifted_call).price) /
                    35,
                fabs(number_at(outcome, "/series/instruments/price/1") - basket_black_scholes(put).price) /
                    13);
}

TEST(steps_on_a_local_surface_follow_its_bias)
{
    const json_t *outcome = basket_run(shifted_job());

    basket_assert_quiet(outcome);
    assert_true(largest_bias(outcome) < 0.06);
    assert_near(number_at(outcome, "/summary/chosen/steps_per_year"), number_at(outcome, "/summary/steps"),
                0);
    assert_null(json_object_get(at(outcome, "/job/spec/params"), "steps_per_year"));
}

TEST(too_few_steps_are_kept_with_their_bias_and_a_remedy)
{
    const json_t *outcome = basket_run(changed(shifted_job(), "/params/steps_per_year", "6"));
    const double advised = number_after(outcome, "set it to ");
    const json_t *mended = basket_run(changed(shifted_job(), "/params/steps_per_year", "%g", advised));

    assert_int_equal(number_at(outcome, "/summary/steps"), 6);
    assert_near(number_after(outcome, "prices by up to ") / largest_bias(outcome), 1.25, 0.35);
    basket_assert_quiet(mended);
    assert_true(largest_bias(mended) < 0.15);
}

TEST(a_rough_local_surface_warns_of_its_greeks)
{
    json_t *row = json_of("{'time': 0}");

    for (int spot = 60; spot < 160; spot += 2)
        json_object_set_new(row, text_of("%d", spot), json_real(spot % 4 ? 0.2 : 0.3));

    const json_t *job =
        changed(changed(shifted_job(), "/params/assets/0/local_volatility", "[%s]", dumped(row)),
                "/params/paths", "128");
    assert_contains(dumped(at(basket_run(job), "/summary/warnings")), "so rough that its Greeks");
}

TEST(gammas_move_follows_the_nearest_date)
{
    const European option = {1, 100, 100, 1 / 252.0, .volatility = 0.12};
    const double exact = basket_black_scholes(option).gamma;
    const json_t *job = changed(changed(call_job(0.12, option.maturity), "/params/gamma", "true"),
                                "/params/sampler", "'sobol'");
    const json_t *chosen = basket_run(job);
    const json_t *given = basket_run(changed(job, "/params/gamma_size", "0.01"));

    basket_assert_quiet(chosen);
    assert_near(number_at(chosen, "/summary/gamma/0/0"), exact, 0.01 * exact);
    assert_near(number_after(given, "by about "), 100 * (1 - number_at(given, "/summary/gamma/0/0") / exact),
                1);
    assert_near(number_after(given, "set it to "), number_at(chosen, "/summary/chosen/gamma_size"), 0);
}

/* The spread moves a tenth as fast as its legs. */
TEST(gammas_move_follows_the_underlying_not_its_assets)
{
    const double exact = basket_black_scholes((European){1, 100, 100, 0.1, .volatility = 0.02}).gamma;
    const json_t *outcome = basket_run(
        BASKET_JOB("'assets': [{'spot': 100, 'volatility': 0.2}, {'spot': 100, 'volatility': 0.2}], "
                   "'correlation': 0.995,"
                   "'gamma': true, 'instruments': [{'weights': [1, -1], 'strike': 0, 'maturity': 0.1}]"));

    basket_assert_estimate(outcome, "/summary/gamma/0/0", "/summary/gamma_stderr/0/0", exact, 0.01 * exact);
}

TEST(a_target_without_a_cap_is_met_or_given_up_early)
{
    const json_t *met = basket_run(changed(call_job(0.2, 1), "/params/target_stderr", "0.01"));
    const json_t *hopeless = basket_run(changed(call_job(0.2, 1), "/params/target_stderr", "1e-6"));

    basket_assert_quiet(met);
    assert_true(number_at(met, "/summary/price_stderr") <= 0.01);
    assert_int_equal(number_at(hopeless, "/summary/paths"), 131072);
    assert_near(log10(number_after(hopeless, "takes about ")), log10(13.2 * 13.2 / 1e-12), 0.3);
}

/* About one path in 150,000 ends below 41. */
TEST(a_target_is_not_met_just_because_no_path_has_paid)
{
    const double exact = 0.5 * erfc((log(100.0 / 41) - 0.02) / 0.2 / M_SQRT2);
    const json_t *rare =
        changed(changed(call_job(0.2, 1), "/params/target_stderr", "2e-6"), "/params/instruments/0",
                "{'payoff': 'digital_put', 'strike': 41, 'maturity': 1}");
    const json_t *capped = basket_run(changed(rare, "/params/paths", "8192"));
    const json_t *decided = basket_run(changed(rare, "/params/instruments/0/maturity", "0"));

    basket_assert_row(basket_run(rare), "instruments/price", 0, exact, 0);
    assert_true(json_is_false(at(capped, "/summary/converged")));
    assert_near(number_after(capped, "takes about "), 1 / 2e-6, 0);
    basket_assert_quiet(decided);
    assert_int_equal(number_at(decided, "/summary/paths"), 8192);
    assert_int_equal(
        number_at(basket_run(changed(rare, "/params/assets/0/volatility", "0")), "/summary/paths"), 8192);
}

TEST(a_heavy_tail_gets_more_paths_or_a_warning)
{
    const json_t *heavy = basket_run(call_job(0.9, 10));

    basket_assert_quiet(heavy);
    assert_int_equal(number_at(heavy, "/summary/chosen/paths"), 1048576);
    basket_assert_row(heavy, "instruments/price", 0,
                      basket_black_scholes((European){1, 100, 100, 10, .volatility = 0.9}).price, 0);
    assert_near(number_after(basket_run(call_job(2, 10)), "total variance of "), 40, 0);
    basket_assert_quiet(basket_run(changed(call_job(2, 10), "/params/instruments/0/payoff", "'put'")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_on_a_local_surface_follow_its_bias),
        cmocka_unit_test(too_few_steps_are_kept_with_their_bias_and_a_remedy),
        cmocka_unit_test(a_rough_local_surface_warns_of_its_greeks),
        cmocka_unit_test(gammas_move_follows_the_nearest_date),
        cmocka_unit_test(gammas_move_follows_the_underlying_not_its_assets),
        cmocka_unit_test(a_target_without_a_cap_is_met_or_given_up_early),
        cmocka_unit_test(a_target_is_not_met_just_because_no_path_has_paid),
        cmocka_unit_test(a_heavy_tail_gets_more_paths_or_a_warning),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
