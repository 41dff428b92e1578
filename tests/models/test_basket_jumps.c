/* Sharp digitals and barriers, and trades that are under way. */
#include <math.h>

#include "tests/models/basket_quadrature.h"
#include "tests/models/basket_specs.h"

static json_t *job_of(Exotic exotic)
{
    const European o = exotic.option;
    json_t *job = BASKET_JOB("'assets': [{'spot': 100, 'volatility': %.17g, 'dividend': %g}], 'rate': %g,"
                             "'instruments': [{'payoff': '%s%s', 'strike': %.17g, 'maturity': %.17g}]",
                             o.volatility, o.dividend, o.rate, exotic.is_digital ? "digital_" : "",
                             o.side > 0 ? "call" : "put", o.strike, o.maturity);

    if (exotic.dates == 0)
        return job;
    return changed(job, "/params/instruments/0/barrier", "{'type': '%s_%s', 'level': %.17g, 'dates': %d}",
                   exotic.safe_side > 0 ? "down" : "up", exotic.knocks_in ? "in" : "out", exotic.level,
                   exotic.dates);
}

/* A Greek may be 1% off. One that is near 0 is a difference of larger terms, so the price lends it a scale.
 */
static const json_t *assert_matches_quadrature(const json_t *job, Exotic exotic)
{
    const BlackScholes exact = basket_quadrature(exotic);
    const double deviation = exotic.option.volatility * sqrt(exotic.option.maturity);
    const json_t *outcome = basket_run(job);

    basket_assert_quiet(outcome);
    basket_assert_row(outcome, "instruments/price", 0, exact.price, 1e-4 * exact.price + 3e-5);
    basket_assert_estimate(outcome, "/summary/delta/0", "/summary/delta_stderr/0", exact.delta,
                           0.01 * fabs(exact.delta) + (0.002 * exact.price + 1e-4) / (100 * deviation));
    basket_assert_estimate(outcome, "/summary/vega/0", "/summary/vega_stderr/0", exact.vega,
                           0.01 * fabs(exact.vega) + (0.002 * exact.price + 1e-4) / exotic.option.volatility);
    return outcome;
}

static double either_sign(GRand *random)
{
    return g_rand_boolean(random) ? 1 : -1;
}

/* From a day to five years, with levels from a hundredth of a deviation away to two and a half. */
static Exotic random_exotic(GRand *random)
{
    Exotic exotic = {.option = {either_sign(random), 100, .rate = 0.03, .dividend = 0.01}};
    European *o = &exotic.option;

    o->maturity = exp(g_rand_double_range(random, log(1 / 365.0), log(5)));
    o->volatility = g_rand_double_range(random, 0.05, 0.45);
    exotic.is_digital = g_rand_boolean(random);

    const double deviation = o->volatility * sqrt(o->maturity);
    const bool has_barrier = !exotic.is_digital || g_rand_boolean(random);
    o->strike = 100 * exp(deviation * g_rand_double_range(random, -1, 1) * (has_barrier ? 1 : 2.5));
    if (!has_barrier)
        return exotic;

    exotic.dates = (int)exp(g_rand_double_range(random, 0, log(fmin(365 * o->maturity, 64) + 1)));
    exotic.safe_side = either_sign(random);
    exotic.level = 100 * exp(-exotic.safe_side * deviation * pow(g_rand_double_range(random, 0.1, 1.58), 2));
    exotic.knocks_in = g_rand_boolean(random);
    return exotic;
}

TEST(random_barriers_and_digitals_match_a_quadrature)
{
    for (guint32 seed = 1; seed <= basket_draws(40); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const Exotic exotic = random_exotic(random);

        assert_matches_quadrature(
            changed(changed(job_of(exotic), "/seed", "%u", seed), "/params/paths", "5e5"), exotic);
    }
}

/* The other trade's dates cut the barrier's days into slivers. */
TEST(a_daily_barrier_has_a_precise_delta_in_any_book)
{
    const Exotic exotic = {{1, 100, 92, 0.25, 0.03, 0, 0.12}, .dates = 63, .safe_side = -1, .level = 100.5};
    json_t *job = job_of(exotic);

    json_array_append(at(job, "/params/instruments"),
                      json_of("{'strike': 100, 'maturity': 0.2501, 'fixings': 251, 'quantity': 0}"));
    assert_true(number_at(assert_matches_quadrature(job, exotic), "/summary/delta_stderr/0") < 0.015);
}

/* On the last date the payoff's own kink or jump lies within the barrier's kernel, or right on its level. */
TEST(a_strike_beside_the_barrier_is_no_harder)
{
    for (int i = 0; i < 12; i++) {
        const double strikes[] = {107, 110, 111};
        const Exotic exotic = {
            {i % 2 ? 1 : -1, 100, strikes[i / 4], 1, 0.03, 0, 0.2}, i / 2 % 2, 2, -1, 110, i % 3 == 0};
        const json_t *job =
            changed(changed(job_of(exotic), "/params/sampler", "'sobol'"), "/params/paths", "5e5");

        assert_matches_quadrature(job, exotic);
        assert_matches_quadrature(changed(job, "/params/instruments/0/barrier/dates", "[0.5, 0.99999999]"),
                                  exotic);
    }
}

TEST(a_digital_on_a_spread_struck_at_zero_has_its_greeks)
{
    const json_t *outcome =
        basket_run(BASKET_JOB("'assets': [{'spot': 100, 'volatility': 0.5}, {'spot': 100, 'volatility': "
                              "0.6}], 'correlation': 0.9, 'paths': 1e6,"
                              "'sampler': 'sobol', 'instruments': [{'payoff': 'digital_call', 'weights': [1, "
                              "-1], 'strike': 0, 'maturity': 3}]"));
    const double deviation = sqrt(3 * (0.25 + 0.36 - 2 * 0.9 * 0.3));
    const double d = 3 * (0.36 - 0.25) / 2 / deviation;
    const double delta = exp(-d * d / 2) / (sqrt(2 * M_PI) * 100 * deviation);

    basket_assert_row(outcome, "instruments/price", 0, normal_cdf(d), 0);
    basket_assert_row(outcome, "greeks/value", 0, delta, 0.005 * delta);
    basket_assert_row(outcome, "greeks/value", 1, -delta, 0.005 * delta);
}

/* Baskets, bests and worsts, averages and surfaces. A bump counts the paths that cross, and knows no kernel.
 */
TEST(random_sharp_books_match_the_plain_implementation_and_their_bumps)
{
    for (guint32 seed = 1; seed <= basket_draws(3); seed++) {
        const json_t *job = basket_made_sharp(basket_random_job(seed));
        const json_t *few = basket_run(job);
        const json_t *many = basket_run(
            changed(changed(job, "/params/paths", "1e5"), "/params/bump", "['strike', 'barrier']"));

        assert_json_near(at(few, "/series/instruments/price"), basket_oracle_prices(at(few, "/job/spec")),
                         1e-10);
        assert_true(number_at(many, "/summary/bump_error") < 0.01);
    }
}

TEST(a_bump_across_a_jump_is_sized_to_see_it)
{
    const Exotic digital = {{1, 100, 100, 1, 0.03, 0, 0.2}, .is_digital = true};
    const double delta = basket_quadrature(digital).delta;
    const json_t *job = changed(job_of(digital), "/params/bump", "['spot']");
    const json_t *outcome = basket_run(job);

    basket_assert_estimate(outcome, "/series/greeks/bump/0", "/series/greeks/bump_stderr/0", delta, 0);
    assert_true(number_at(outcome, "/series/greeks/bump_stderr/0") < 0.03 * delta);
    assert_near(number_at(outcome, "/summary/chosen/bump_size"), 0.01, 0);
    assert_contains(text_at(basket_run(changed(job, "/params/bump_size", "1e-6")), "/summary/warnings/0"),
                    "set it to 0.01");
}

/* With nine fixings past, the last must be ten times as far from 100 as the strike is. */
TEST(a_bump_of_a_seasoned_strike_is_sized_for_the_open_fixings)
{
    const Exotic digital = {{1, 100, 100, 0.1, 0.03, 0, 0.2}, .is_digital = true};
    const json_t *job = changed(job_of(digital), "/params/instruments/0/past_fixings",
                                "[100, 100, 100, 100, 100, 100, 100, 100, 100]");
    const json_t *outcome = basket_run(changed(job, "/params/bump", "['strike']"));
    const double by_strike = -10 * basket_quadrature(digital).delta;

    basket_assert_estimate(outcome, "/series/greeks/bump/3", "/series/greeks/bump_stderr/3", by_strike,
                           0.01 * fabs(by_strike));
}

static json_t *known_job(const char *instruments)
{
    return BASKET_JOB(
        "'assets': [{'spot': 95.3, 'volatility': 0.2}], 'rate': 0.03, 'gamma': true, 'paths': 4096,"
        "'instruments': [%s]",
        instruments);
}

TEST(what_is_known_today_is_exact_and_no_move_crosses_it)
{
    const json_t *outcome = basket_run(known_job(
        "{'strike': 95.2, 'maturity': 0}, {'payoff': 'put', 'strike': 95.2, 'maturity': 0},"
        "{'payoff': 'digital_put', 'strike': 95.4, 'maturity': 0, 'fixings': 3},"
        "{'payoff': 'digital_call', 'strike': 100, 'maturity': 0, 'fixings': 0, 'past_fixings': [100.01]},"
        "{'strike': 90, 'maturity': 0, 'barrier': {'type': 'down_out', 'level': 95.29, 'dates': 1}},"
        "{'strike': 90, 'maturity': 0, 'barrier': {'type': 'down_out', 'level': 95.31, 'dates': 1, 'hit': "
        "false}}"));

    assert_json_near(at(outcome, "/series/instruments/price"), json_of("[0.1, 0, 1, 1, 5.3, 0]"), 1e-12);
    assert_json_near(at(outcome, "/summary/delta"), json_of("[2]"), 1e-12);
    assert_json_near(at(outcome, "/summary/gamma"), json_of("[[0]]"), 1e-12);
    assert_int_equal(number_at(outcome, "/summary/steps"), 0);
}

TEST(a_barrier_date_today_that_is_cleared_changes_nothing)
{
    const json_t *job = known_job(
        "{'strike': 90, 'maturity': 1, 'barrier': {'type': 'down_out', 'level': 95.2, 'dates': [0.5, 1]}}");
    const json_t *outcome = basket_run(changed(job, "/params/instruments/0/barrier/dates", "[0, 0.5, 1]"));

    assert_json_equal(basket_numbers(outcome), basket_numbers(basket_run(job)));
    assert_null(json_object_get(at(outcome, "/job/spec/params/instruments/0/barrier"), "hit"));
}

TEST(a_ramp_over_what_is_known_is_kept_with_a_warning)
{
    const json_t *outcome = basket_run(known_job("{'payoff': 'digital_call', 'strike': 100, 'maturity': 0, "
                                                 "'fixings': 0, 'past_fixings': [100.4], 'smoothing': 2}"));

    assert_near(number_at(outcome, "/summary/price"), 0.7, 1e-12);
    assert_contains(text_at(outcome, "/summary/warnings/0"), "counts 0.70 in place of 1");
}

TEST(a_book_may_have_many_distinct_dates)
{
    const Exotic exotic = {
        {-1, 100, 100, 1, 0.03, 0, 0.2}, .dates = 12, .safe_side = 1, .level = 85, .knocks_in = true};
    json_t *job = changed(job_of(exotic), "/params/paths", "2048");

    json_array_append(at(job, "/params/instruments"),
                      json_of("{'strike': 100, 'maturity': 0.999, 'fixings': 30001, 'quantity': 0}"));
    assert_true(number_at(assert_matches_quadrature(job, exotic), "/summary/steps") > 30000);
}

TEST(live_trades_have_their_closed_forms)
{
    const json_t *outcome = basket_run(
        BASKET_JOB("'assets': [{'spot': 100, 'volatility': 0.3}], 'rate': 0.02, 'instrument_greeks': "
                   "true, 'instruments': ["
                   "{'strike': 100, 'maturity': 0.5, 'past_fixings': [90, 104]},"
                   "{'strike': 106, 'maturity': 0.5, 'barrier': {'type': 'up_in', 'level': 150, 'dates': "
                   "2, 'hit': true}},"
                   "{'strike': 106, 'maturity': 0.5, 'barrier': {'type': 'up_out', 'level': 150, "
                   "'dates': 2, 'hit': true}},"
                   "{'strike': 100, 'maturity': 0.5, 'past_fixings': [101, 105], 'fixings': 0}]"));
    const BlackScholes exact = basket_black_scholes((European){1, 100, 106, 0.5, 0.02, 0, 0.3});
    const double shares[] = {1.0 / 3, 1, 0};

    for (guint m = 0; m < G_N_ELEMENTS(shares); m++) {
        basket_assert_row(outcome, "instruments/price", m, shares[m] * exact.price, 0);
        basket_assert_row(outcome, "instrument_greeks/delta", m, shares[m] * exact.delta, 0);
        basket_assert_row(outcome, "instrument_greeks/vega", m, shares[m] * exact.vega, 0);
    }
    assert_near(number_at(outcome, "/series/instruments/price/3"), 3 * exp(-0.01), 1e-12);
}

TEST(two_barrier_dates_an_hour_apart_have_about_the_vega_of_one)
{
    const Exotic exotic = {{1, 100, 100, 1, 0.03, 0, 0.2}, .dates = 2, .safe_side = -1, .level = 125};
    const json_t *job =
        changed(changed(job_of(exotic), "/params/paths", "4e6"), "/params/sampler", "'sobol'");
    const json_t *outcome =
        basket_run(changed(job, "/params/instruments/0/barrier/dates", "[0.5, 0.5001, 1]"));
    const double vega = basket_quadrature(exotic).vega;

    basket_assert_estimate(outcome, "/summary/vega/0", "/summary/vega_stderr/0", vega, 0.005 * fabs(vega));
}

static json_t *worst_of_job(const char *other, double correlation)
{
    return BASKET_JOB(
        "'assets': [{'spot': 100, 'volatility': 0.4}, %s], 'correlation': %g, 'paths': 5e5,"
        "'instruments': [{'payoff': 'digital_call', 'underlying': 'worst_of', 'strike': 102, 'maturity': 1}]",
        other, correlation);
}

/* The other asset is above the strike whenever the first is, so the first alone decides. */
TEST(a_worst_of_keeps_its_greeks_beside_an_edge_in_its_density)
{
    const BlackScholes exact = basket_quadrature((Exotic){{1, 100, 102, 1, 0, 0, 0.4}, .is_digital = true});
    const json_t *jobs[] = {worst_of_job("{'spot': 103, 'volatility': 0}", 0),
                            worst_of_job("{'spot': 100, 'volatility': 0.15}", 1)};

    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        const json_t *outcome = basket_run(jobs[i]);

        basket_assert_quiet(outcome);
        basket_assert_row(outcome, "greeks/value", 0, exact.delta, 0.01 * exact.delta);
        basket_assert_row(outcome, "greeks/value", 1, 0, 0.01 * exact.delta);
    }
    assert_contains(
        text_at(basket_run(worst_of_job("{'spot': 102, 'volatility': 0}", 0)), "/summary/warnings/0"),
        "an asset without volatility");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_barriers_and_digitals_match_a_quadrature),
        cmocka_unit_test(a_daily_barrier_has_a_precise_delta_in_any_book),
        cmocka_unit_test(a_strike_beside_the_barrier_is_no_harder),
        cmocka_unit_test(a_digital_on_a_spread_struck_at_zero_has_its_greeks),
        cmocka_unit_test(random_sharp_books_match_the_plain_implementation_and_their_bumps),
        cmocka_unit_test(a_bump_across_a_jump_is_sized_to_see_it),
        cmocka_unit_test(a_bump_of_a_seasoned_strike_is_sized_for_the_open_fixings),
        cmocka_unit_test(what_is_known_today_is_exact_and_no_move_crosses_it),
        cmocka_unit_test(a_barrier_date_today_that_is_cleared_changes_nothing),
        cmocka_unit_test(a_ramp_over_what_is_known_is_kept_with_a_warning),
        cmocka_unit_test(a_book_may_have_many_distinct_dates),
        cmocka_unit_test(live_trades_have_their_closed_forms),
        cmocka_unit_test(two_barrier_dates_an_hour_apart_have_about_the_vega_of_one),
        cmocka_unit_test(a_worst_of_keeps_its_greeks_beside_an_edge_in_its_density),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
