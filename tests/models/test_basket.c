/* Prices and Greeks of `basket`, against closed forms, a plain implementation, bumps and each other. */
#include <math.h>
#include <string.h>

#include "tests/models/basket_oracle.h"
#include "tests/models/basket_specs.h"

static const European call = {
    1, .spot = 100, .strike = 105, .maturity = 1.5, .rate = 0.05, .dividend = 0.02, .volatility = 0.25};

static json_t *call_job(void)
{
    return BASKET_JOB("'assets': [{'spot': 100, 'volatility': 0.25, 'dividend': 0.02}], 'rate': 0.05,"
                      "'instruments': [{'strike': 105, 'maturity': 1.5}]");
}

static double delta_at(double spot)
{
    European moved = call;

    moved.spot = spot;
    return basket_black_scholes(moved).delta;
}

TEST(a_call_has_its_black_scholes_price_and_greeks)
{
    const BlackScholes exact = basket_black_scholes(call);
    const json_t *outcome =
        basket_run(changed(changed(call_job(), "/params/gamma", "true"), "/params/paths", "1e6"));

    basket_assert_estimate(outcome, "/summary/price", "/summary/price_stderr", exact.price, 0);
    basket_assert_estimate(outcome, "/summary/delta/0", "/summary/delta_stderr/0", exact.delta, 0);
    basket_assert_estimate(outcome, "/summary/vega/0", "/summary/vega_stderr/0", exact.vega, 0);
    basket_assert_estimate(outcome, "/summary/rho", "/summary/rho_stderr", exact.rho, 0);
    basket_assert_estimate(outcome, "/summary/gamma/0/0", "/summary/gamma_stderr/0/0",
                           (delta_at(101) - delta_at(99)) / 2, 0);
    assert_true(number_at(outcome, "/summary/price_stderr") < 0.03);
    assert_int_equal(number_at(outcome, "/summary/paths"), 1000064);
}

TEST(a_digital_without_smoothing_is_the_slope_of_the_call)
{
    const json_t *digital =
        changed(call_job(), "/params/instruments/0",
                "{'payoff': 'digital_call', 'strike': 105, 'maturity': 1.5, 'smoothing': 0}");
    const json_t *outcome = basket_run(changed(digital, "/params/adjoint", "'none'"));

    basket_assert_estimate(outcome, "/summary/price", "/summary/price_stderr",
                           basket_black_scholes(call).rho / call.maturity / call.strike, 0);
    assert_null(json_object_get(at(outcome, "/series"), "greeks"));
    assert_int_equal(number_at(outcome, "/summary/tape_bytes"), 0);
}

static json_t *exchange_job(double correlation)
{
    return BASKET_JOB(
        "'assets': [{'spot': 100, 'volatility': 0.3}, {'spot': 95, 'volatility': 0.2}], 'rate': 0.04,"
        "'correlation': %.12f, 'sampler': 'sobol', 'steps_per_year': 5,"
        "'instruments': [{'weights': [1, -1], 'strike': 0, 'maturity': 2}]",
        correlation);
}

static BlackScholes margrabe(double correlation)
{
    return basket_black_scholes((European){1, 100, 95, 2, .volatility = sqrt(0.13 - 0.12 * correlation)});
}

TEST(an_exchange_option_has_margrabes_price_and_correlation_greek)
{
    const json_t *outcome = basket_run(exchange_job(0.4));

    basket_assert_estimate(outcome, "/summary/price", "/summary/price_stderr", margrabe(0.4).price, 0);
    assert_string_equal(text_at(outcome, "/series/greeks/input/5"), "correlation");
    basket_assert_estimate(outcome, "/series/greeks/value/5", "/series/greeks/stderr/5",
                           (margrabe(0.4001).price - margrabe(0.3999).price) / 0.0002, 0);
}

TEST(perfect_correlation_runs_without_its_greek)
{
    const json_t *outcome = basket_run(exchange_job(1));

    basket_assert_estimate(outcome, "/summary/price", "/summary/price_stderr", margrabe(1).price, 0);
    assert_int_equal(number_at(outcome, "/summary/correlation_rank"), 1);
    assert_string_equal(text_at(outcome, "/series/greeks/input/5"), "strike");
}

TEST(a_bump_past_a_valid_correlation_is_null)
{
    const json_t *spec = changed(exchange_job(0.9999999), "/params/bump", "['correlation', 'strike']");
    const json_t *outcome = basket_run(changed(spec, "/params/paths", "128"));

    assert_true(json_is_null(at(outcome, "/series/greeks/bump/5")));
    assert_near(number_at(outcome, "/series/greeks/bump/6"), number_at(outcome, "/series/greeks/value/6"),
                1e-6);
}

TEST(sobol_points_beat_random_ones_even_past_the_last_dimension)
{
    const json_t *fine =
        changed(changed(exchange_job(0.4), "/params/steps_per_year", "1000"), "/params/paths", "16384");
    const json_t *sobol = basket_run(fine);
    const json_t *random = basket_run(changed(fine, "/params/sampler", "'random'"));
    const json_t *paired = basket_run(changed(fine, "/params/antithetic", "true"));

    basket_assert_estimate(sobol, "/summary/price", "/summary/price_stderr", margrabe(0.4).price, 0);
    basket_assert_estimate(paired, "/summary/price", "/summary/price_stderr", margrabe(0.4).price, 0);
    assert_true(number_at(sobol, "/summary/price_stderr") < number_at(random, "/summary/price_stderr") / 3);
}

static void assert_matches_oracle_and_bumps(const json_t *spec)
{
    const json_t *outcome =
        basket_run(changed(changed(spec, "/params/bump", "'all'"), "/params/bump_size", "1e-8"));
    const json_t *bumps = at(outcome, "/series/greeks/bump");

    assert_json_near(at(outcome, "/series/instruments/price"), basket_oracle_prices(at(outcome, "/job/spec")),
                     1e-10);
    assert_json_near(bumps, at(outcome, "/series/greeks/value"), 1e-4);
    assert_true(number_at(outcome, "/summary/bump_error") < 1e-4);
}

TEST(random_books_match_the_plain_implementation_and_every_greek_its_bump)
{
    for (guint32 seed = 1; seed <= 9; seed++) {
        const char *objective = LIST("price", "square", "least_squares")[seed % 3];
        const json_t *spec = changed(basket_random_job(seed), "/params/objective", "'%s'", objective);

        assert_matches_oracle_and_bumps(seed <= 6 ? spec
                                                  : changed(spec, "/params/interpolation", "'linear'"));
    }
}

/* Past 17 spots the kernel bisects, and 128 are the most that the tape has bits for. */
TEST(wide_surfaces_match_too)
{
    for (int spots = 17; spots <= 128; spots += 37) {
        json_t *row = json_of("{'time': 0}");

        for (int k = 0; k < spots; k++)
            json_object_set_new(row, text_of("%g", 55 + 90.0 * k / spots),
                                json_real(0.25 + 0.03 * sin(30.0 * k / spots)));

        const json_t *job =
            changed(basket_random_job(5), "/params/assets/0/local_volatility", "[%s]", dumped(row));
        const json_t *outcome =
            basket_run(changed(changed(job, "/params/bump", "['spot']"), "/params/bump_size", "1e-8"));
        assert_true(number_at(outcome, "/summary/bump_error") < 1e-4);
        assert_json_near(at(outcome, "/series/instruments/price"),
                         basket_oracle_prices(at(outcome, "/job/spec")), 1e-10);
    }
}

/* Past 16 assets the kernel's loops are not unrolled, and past 32 a best-of needs a second word. */
TEST(many_assets_match_too)
{
    json_t *spec =
        BASKET_JOB("'assets': [], 'correlation': 0.3, 'paths': 128, 'bump': ['spot', 'volatility'],"
                   "'instruments': [{'underlying': 'best_of', 'strike': 120, 'maturity': 1, 'fixings': 2}]");

    for (int i = 0; i < 35; i++)
        json_array_append(at(spec, "/params/assets"), json_of("{'spot': %d, 'volatility': 0.2}", 80 + i));

    const json_t *outcome = basket_run(spec);
    assert_json_near(at(outcome, "/series/instruments/price"), basket_oracle_prices(at(outcome, "/job/spec")),
                     1e-10);
    assert_true(number_at(outcome, "/summary/bump_error") < 1e-5);
}

static json_t *run_with(const json_t *spec, const char *adjoint)
{
    const json_t *outcome = basket_run(changed(spec, "/params/adjoint", "'%s'", adjoint));

    assert_string_equal(text_at(outcome, "/summary/adjoint"), adjoint);
    return (json_t *)outcome;
}

TEST(the_four_strategies_agree)
{
    const json_t *linear =
        changed(changed(basket_random_job(11), "/params/paths", "20000"), "/params/gamma", "true");
    const json_t *fit =
        changed(changed(linear, "/params/gamma", "false"), "/params/objective", "'least_squares'");
    const json_t *early = basket_numbers(run_with(linear, "early"));
    const json_t *pathwise = basket_numbers(run_with(fit, "pathwise"));
    const json_t *sharp = changed(basket_made_sharp(linear), "/params/gamma", "false");
    const json_t *sharp_early = basket_numbers(run_with(sharp, "early"));

    for (const char *const *adjoint = LIST("pathwise", "checkpoint", "plain"); *adjoint; adjoint++) {
        assert_json_near(basket_numbers(run_with(sharp, *adjoint)), sharp_early, 1e-11);
        assert_json_near(basket_numbers(run_with(linear, *adjoint)), early, 1e-11);
        assert_json_near(basket_numbers(run_with(fit, *adjoint)), pathwise, 1e-11);
    }
    assert_json_equal(at(run_with(changed(linear, "/params/gamma", "false"), "none"), "/series/instruments"),
                      at(early, "/series/instruments"));
}

/* A target cuts the two passes differently, so the second finds only some of what the first kept. */
TEST(what_is_kept_between_passes_may_be_missing)
{
    const json_t *spec = changed(changed(call_job(), "/params/steps_per_year", "4"), "/params/paths", "1e6");

    for (const char *const *adjoint = LIST("checkpoint", "plain"); *adjoint; adjoint++) {
        const json_t *stopped = run_with(changed(spec, "/params/target_stderr", "0.05"), *adjoint);

        assert_json_equal(basket_numbers(stopped),
                          basket_numbers(run_with(changed(spec, "/params/paths", "262144"), *adjoint)));
    }
}

static double tape_bytes(const char *adjoint, int paths)
{
    const json_t *spec =
        changed(changed(call_job(), "/params/steps_per_year", "8"), "/params/paths", "%d", paths);

    return number_at(run_with(spec, adjoint), "/summary/tape_bytes");
}

TEST(memory_grows_with_the_paths_only_where_the_strategy_says)
{
    assert_true(tape_bytes("early", 8192) > 0);
    assert_near(tape_bytes("early", 1 << 19), tape_bytes("early", 8192), 0);
    assert_near(tape_bytes("pathwise", 1 << 19), tape_bytes("early", 8192), 0);
    assert_near(tape_bytes("checkpoint", 16384) - tape_bytes("checkpoint", 8192), 8192 * 2 * 8, 0);
    assert_near(tape_bytes("plain", 16384), 2 * 16384 * 12 * 8, 0);
}

static double squared_score(const json_t *outcome, const char *name, const char *suffix, double exact)
{
    const double miss = number_at(outcome, "/summary/%s%s", name, suffix) - exact;

    return pow(miss / number_at(outcome, "/summary/%s_stderr%s", name, suffix), 2);
}

/* A mean of 100 squared scores is 1 give or take 0.15. The fit's target is the exact price, where the Greek
 * is 0 and all its noise comes through the seeds. */
TEST(standard_errors_match_the_spread_over_seeds)
{
    enum {
        SEEDS = 100
    };
    const BlackScholes exact = basket_black_scholes(call);
    const json_t *plain =
        changed(changed(call_job(), "/params/paths", "32768"), "/params/antithetic", "true");
    const json_t *fit = changed(changed(plain, "/params/objective", "'least_squares'"),
                                "/params/instruments/0/target", "%.12f", exact.price);
    const json_t *square = changed(plain, "/params/objective", "'square'");
    double scores[4] = {0};

    for (int seed = 1; seed <= SEEDS; seed++) {
        const json_t *fitted = basket_run(changed(fit, "/seed", "%d", seed));
        const json_t *squared = basket_run(changed(square, "/seed", "%d", SEEDS + seed));

        scores[0] += squared_score(fitted, "price", "", exact.price);
        scores[1] += squared_score(fitted, "vega", "/0", 0);
        scores[2] += squared_score(squared, "objective", "", exact.price * exact.price);
        scores[3] += squared_score(squared, "delta", "/0", 2 * exact.price * exact.delta);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(scores); i++)
        assert_near(scores[i] / SEEDS, 1.05, 0.45);
}

TEST(stopping_at_a_target_equals_asking_for_so_many_paths)
{
    const json_t *spec = changed(call_job(), "/params/objective", "'square'");
    const json_t *stopped =
        basket_run(changed(changed(spec, "/params/paths", "1e7"), "/params/target_stderr", "0.1"));
    const json_t *capped =
        basket_run(changed(changed(spec, "/params/paths", "20000"), "/params/target_stderr", "0.1"));

    assert_true(json_is_true(at(stopped, "/summary/converged")));
    assert_json_equal(basket_numbers(stopped),
                      basket_numbers(basket_run(changed(spec, "/params/paths", "65536"))));
    assert_int_equal(json_array_size(at(stopped, "/log")), 8);
    assert_true(number_at(stopped, "/log/2/residual") > 0.1);
    assert_int_equal(number_at(stopped, "/log/3/paths"), 65536);
    assert_string_equal(text_at(stopped, "/log/7/stage"), "adjoint");
    assert_json_equal(at(stopped, "/log/7/residual"), at(stopped, "/summary/delta_stderr/0"));

    assert_true(json_is_false(at(capped, "/summary/converged")));
    assert_int_equal(number_at(capped, "/summary/paths"), 20096);
    assert_contains(text_at(capped, "/summary/warnings/0"), "short of its target_stderr of 0.1");
    basket_assert_quiet(stopped);
}

TEST(single_precision_follows_double)
{
    const json_t *spec = changed(basket_random_job(4), "/params/paths", "30000");
    const json_t *wide = basket_run(spec);
    const json_t *narrow = basket_run(changed(spec, "/precision", "'f32'"));

    assert_json_near(at(narrow, "/series/instruments"), at(wide, "/series/instruments"), 1e-4);
    for (size_t row = 0; row < json_array_size(at(wide, "/series/greeks/value")); row++) {
        assert_near(number_at(narrow, "/series/greeks/value/%zu", row),
                    number_at(wide, "/series/greeks/value/%zu", row),
                    number_at(wide, "/series/greeks/stderr/%zu", row) / 2 + 1e-5);
    }
}

TEST(a_price_that_overflows_fails_the_job)
{
    const json_t *huge = changed(call_job(), "/params/assets/0/spot", "1e308");

    assert_job_fails(shared_daemon(), huge, "not finite");
}

TEST(a_gpus_teams_give_the_same_numbers_without_a_race)
{
    json_t *spec = BASKET_JOB(
        "'assets': [{'spot': 100, 'local_volatility': [{'time': 0, '80': 0.3, '100': 0.2, '120': 0.25}]},"
        "           {'spot': 95, 'volatility': 0.3}, {'spot': 90, 'implied_volatility': [{'time': 1, '90': "
        "0.2}]}],"
        "'correlation': 0.3, 'interpolation': 'spline', 'steps_per_year': 0, 'paths': 384, 'sampler': "
        "'sobol',"
        "'adjoint': 'checkpoint', 'instrument_greeks': true, 'instruments': [{'strike': 90, 'maturity': 1,"
        "'barrier': {'type': 'up_out', 'level': 115, 'dates': 2, 'smoothing': 10}},"
        "{'payoff': 'digital_put', 'strike': 95, 'maturity': 1, 'barrier': {'type': 'down_in', 'level': 90, "
        "'dates': 2}}]");

    assert_json_near(basket_numbers(run_under_oclgrind(spec)), basket_numbers(basket_run(spec)), 1e-10);
}

TEST(the_examples_run)
{
    const json_t *paper = basket_run(example("basket/paper"));

    assert_int_equal(number_at(paper, "/summary/inputs"), 477);
    assert_near(number_at(paper, "/summary/objective"), pow(number_at(paper, "/summary/price"), 2), 1e-10);
    basket_assert_quiet(paper);
    basket_assert_quiet(basket_run(example("basket/calibration")));
    assert_true(number_at(basket_run(example("basket/european")), "/summary/price_stderr") <= 0.01);
    assert_int_equal(json_array_size(at(basket_run(example("basket/exotics")), "/series/instruments/name")),
                     4);
}

TEST(the_calibration_loop_fits_its_targets)
{
    const Ran ran = run_program(LIST("python3", "examples/basket/calibrate.py", throng_binary()), NULL);
    const char *label = "iteration 20: objective";

    assert_int_equal(ran.status, 0);
    assert_contains(ran.out, label);
    assert_true(g_ascii_strtod(g_strrstr(ran.out, label) + strlen(label), NULL) <
                number_at(basket_run(example("basket/calibration")), "/summary/objective") / 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_has_its_black_scholes_price_and_greeks),
        cmocka_unit_test(a_digital_without_smoothing_is_the_slope_of_the_call),
        cmocka_unit_test(an_exchange_option_has_margrabes_price_and_correlation_greek),
        cmocka_unit_test(perfect_correlation_runs_without_its_greek),
        cmocka_unit_test(a_bump_past_a_valid_correlation_is_null),
        cmocka_unit_test(sobol_points_beat_random_ones_even_past_the_last_dimension),
        cmocka_unit_test(random_books_match_the_plain_implementation_and_every_greek_its_bump),
        cmocka_unit_test(wide_surfaces_match_too),
        cmocka_unit_test(many_assets_match_too),
        cmocka_unit_test(the_four_strategies_agree),
        cmocka_unit_test(what_is_kept_between_passes_may_be_missing),
        cmocka_unit_test(memory_grows_with_the_paths_only_where_the_strategy_says),
        cmocka_unit_test(standard_errors_match_the_spread_over_seeds),
        cmocka_unit_test(stopping_at_a_target_equals_asking_for_so_many_paths),
        cmocka_unit_test(single_precision_follows_double),
        cmocka_unit_test(a_price_that_overflows_fails_the_job),
        cmocka_unit_test(a_gpus_teams_give_the_same_numbers_without_a_race),
        cmocka_unit_test(the_examples_run),
        cmocka_unit_test(the_calibration_loop_fits_its_targets),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
