/* Gradients of outputs that jump: a bare test fails at its line, and `above` has the closed form's slopes. */
#include <math.h>

#include "tests/program/programs.h"
#include "tests/support/samples.h"

/* The mean of a payoff of the lognormal `final`. The payoff starts at line 6. */
static json_t *option(const char *payoff, int paths)
{
    const char *source = text_of("spot = input(:spot, Float)\n"
                                 "volatility = input(:volatility, Float)\n"
                                 "strike = input(:strike, Float)\n"
                                 "option = (0...input(:paths, Integer)).pmean do\n"
                                 "  final = spot * Math.exp(volatility * randn - volatility**2 / 2)\n"
                                 "  %s\n"
                                 "end\n"
                                 "output(:price, option.mean)",
                                 payoff);
    const char *inputs = text_of("{'spot': 100, 'volatility': 0.2, 'strike': 105, 'paths': %d}", paths);

    return with_gradient(program_job_with(source, inputs), "price", "['spot', 'volatility', 'strike']");
}

static json_t *with_seed(const json_t *spec, int seed)
{
    return changed(spec, "/seed", "%d", seed);
}

static json_t *of_x(const char *lines, double x)
{
    const char *source = text_of("x = input(:x, Float)\n%s", lines);

    return with_gradient(program_job_with(source, text_of("{'x': %.17g}", x)), "y", "['x']");
}

static void assert_fails_at(const json_t *spec, int line, const char *words)
{
    check_near(number_at(assert_job_fails(shared_daemon(), spec, words), "/error/line"), line, 0, "line",
               text_at(spec, "/params/source"), (int)json_get_integer(spec, "seed"));
}

TEST(a_jump_fails_at_its_line_and_not_at_a_kink)
{
    static const struct {
        const char *payoff;
        int line;
    } jumps[] = {
        {"final > strike ? 1.0 : 0.0", 6},
        {"call = final > strike ? final - strike : 0.0\nfinal < 130 ? call : 0.0", 7},
        {"(final / 10).floor * 1.0 + strike", 6},
        {"[final, strike].min_by { |x| (x - 90).abs }", 6},
        {"kept = Array.new(2, 0.0)\nkept[1] = final\nkept[1] > strike ? final : 0.0", 8},
        {"paid = above(final, strike)\npaid > 0.5 ? 1.0 : 0.0", 7},
        {"final % strike", 6},
        {"gap = final - strike\nfinal / spot + gap / gap.abs", 7},
        {"call = [final - strike, 0.0].max\ncall / (final - strike)", 7},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(jumps); i++)
        assert_fails_at(option(jumps[i].payoff, 20000), jumps[i].line, "above(x, level)");
}

TEST(a_digital_fails_with_few_paths_in_a_tail_and_in_f32)
{
    const char *digital = "final > strike ? 1.0 : 0.0";

    for (int seed = 1; seed <= seed_count(5); seed++) {
        assert_fails_at(with_seed(option(digital, 200), seed), 6, "jumps");
        assert_fails_at(with_seed(changed(option(digital, 100000), "/params/inputs/strike", "200"), seed), 6,
                        "jumps");
    }
    assert_fails_at(changed(option(digital, 20000), "/precision", "'f32'"), 6, "jumps");
}

/* It takes 0.011 from a delta whose standard error is 0.004. */
TEST(a_small_jump_beside_a_kink_fails)
{
    for (int seed = 1; seed <= seed_count(5); seed++)
        assert_fails_at(with_seed(option("final > strike ? final - strike + 0.6 : 0.0", 20000), seed), 6,
                        "jumps");
}

TEST(a_kink_has_the_gradient_of_the_same_payoff_without_a_branch)
{
    const char *branched = "final < strike ? 0.0 : final < 120 ? final - strike : 120 - strike";

    for (int seed = 1; seed <= seed_count(12); seed++) {
        const int paths = 3 << seed % 13;

        check_json_near(summary_of(with_seed(option(branched, paths), seed)),
                        summary_of(with_seed(option("final.clamp(strike, 120.0) - strike", paths), seed)),
                        1e-12, "", "kink", seed);
    }
}

TEST(a_ratio_of_kinks_that_does_not_jump_passes)
{
    const json_t *summary = summary_of(option("[final, 0.0].max / strike.abs", 1000));

    assert_near(number_at(summary, "/gradient/strike"), -number_at(summary, "/outputs/price") / 105, 1e-12);
}

TEST(a_jump_that_no_named_input_moves_is_a_constant)
{
    const json_t *spec = with_gradient(option("final > 100 ? strike : 0.0", 1000), "price", "['strike']");
    const json_t *summary = summary_of(spec);

    assert_near(number_at(summary, "/gradient/strike"), number_at(summary, "/outputs/price") / 105, 1e-12);
}

TEST(sequential_code_fails_only_on_its_jump)
{
    const char *steps = "\noutput(:y, x * x.floor)";

    assert_near(number_at(summary_of(of_x(steps, 2.5)), "/gradient/x"), 2, 0);
    assert_fails_at(of_x(steps, 2), 3, "jumps");
    assert_fails_at(of_x("output(:y, (1..2000).count { randn < x } / 2000.0)", 0.5), 2, "jumps");
}

TEST(a_formula_for_one_value_of_an_input_fails_there)
{
    const char *annuity = "output(:y, x == 0 ? 10.0 : (1 - Math.exp(-10 * x)) / x)";

    assert_fails_at(of_x(annuity, 0), 2, "has a formula for these very inputs");
    assert_near(number_at(summary_of(of_x(annuity, 0.1)), "/gradient/x"), 200 / M_E - 100, 1e-10);
}

TEST(an_input_at_its_bound_is_checked_from_the_other_side)
{
    const json_t *summary = summary_of(of_x("raise \"too high\" if x > 1\noutput(:y, x * x)", 1));

    assert_near(number_at(summary, "/gradient/x"), 2, 0);
    assert_int_equal(json_array_size(at(summary, "/warnings")), 0);
    assert_fails_at(of_x("raise \"too high\" if x > 1\noutput(:y, x * x.floor)", 1), 3, "jumps");
}

TEST(the_check_adds_no_row_and_no_line)
{
    const json_t *outcome =
        run_job(shared_daemon(), of_x("puts(x)\nrecord(:seen, x: x)\noutput(:y, x > 1 ? x : 1.0)", 2));

    assert_json_equal(at(outcome, "/series/seen/x"), json_of("[2]"));
    assert_int_equal(json_array_size(at(outcome, "/log")), 1);
}

static void assert_greek(const json_t *summary, const char *input, double expected, double most_error)
{
    const double error = number_at(summary, "/gradient_stderr/%s", input);

    assert_true(error > 0 && error < most_error * fabs(expected));
    check_near(number_at(summary, "/gradient/%s", input), expected, 4 * error, input, __FILE__, __LINE__);
}

static double normal_density(double x)
{
    return exp(-x * x / 2) / sqrt(2 * M_PI);
}

TEST(above_gives_a_digital_the_greeks_of_black_and_scholes)
{
    for (int i = 0; i < 3; i++) {
        const double strike = 70 * pow(1.5, i);
        const json_t *spec =
            changed(option("above(final, strike)", 400000), "/params/inputs/strike", "%g", strike);
        const json_t *summary = summary_of(spec);
        const double d2 = log(100 / strike) / 0.2 - 0.1;

        assert_greek(summary, "spot", normal_density(d2) / 20, 0.05);
        assert_greek(summary, "strike", -normal_density(d2) / (0.2 * strike), 0.05);
        assert_greek(summary, "volatility", -normal_density(d2) * (d2 + 0.2) / 0.2, 0.05);
    }
}

/* A loss of 100 has the chance x, so the mean's slope is 1 - 100. */
static json_t *rare_loss(const char *happens, double chance, int seed)
{
    const char *lines =
        text_of("m = (0...400_000).pmean { x + 10 * randn - 100 * %s }\noutput(:y, m.mean)", happens);

    return with_seed(of_x(lines, chance), seed);
}

TEST(above_gives_the_slope_of_a_small_chance_beside_other_noise)
{
    for (int seed = 1; seed <= seed_count(8); seed++)
        assert_greek(summary_of(rare_loss("above(x, rand)", 0.03 / pow(2.3, seed % 8), seed)), "x", -99, 0.6);
}

TEST(a_bare_test_of_a_small_chance_fails)
{
    for (int seed = 1; seed <= seed_count(8); seed++)
        assert_fails_at(rare_loss("(rand < x ? 1 : 0)", 0.03 / pow(2.8, seed % 8), seed), 2, "jumps");
}

TEST(a_jump_that_a_short_move_would_miss_fails)
{
    const char *small_input = "m = (0...200_000).pmean { x + (randn + x > 0 ? 1 : 0) }\noutput(:y, m.mean)";
    const char *seldom_at_stake =
        "m = (0...200_000).pmean { x + (x > rand && rand < 0.002 ? 1000 : 0) }\noutput(:y, m.mean)";

    for (int seed = 1; seed <= seed_count(4); seed++) {
        assert_fails_at(with_seed(of_x(small_input, 0.001), seed), 2, "jumps");
        assert_fails_at(with_seed(of_x(seldom_at_stake, 0.5), seed), 2, "jumps");
    }
}

/* The kink is in a far tail at 3.5, and at the median at 7.5. */
TEST(a_lone_jump_far_from_the_inputs_passes)
{
    const char *lines = "m = (0...200_000).pmean { z = x + randn; x + (z > 7.5 ? z - 7.5 : 0.0) + x.floor }\n"
                        "output(:y, m.mean + (x > 3.7 ? 5 : 0))";

    for (int seed = 1; seed <= seed_count(4); seed++) {
        assert_near(number_at(summary_of(with_seed(of_x(lines, 3.5), seed)), "/gradient/x"), 1, 2e-4);
        assert_greek(summary_of(with_seed(of_x(lines, 7.5), seed)), "x", 1.5, 0.01);
    }
}

TEST(above_gives_the_slope_by_one_end_of_a_narrow_range_beside_other_noise)
{
    const char *lines = "m = (0...200_000).pmean { z = randn; randn + above(z, x) * (1 - above(z, 0.1)) }\n"
                        "output(:y, m.mean)";

    for (int i = 0; i < 4; i++) {
        const double start = 0.1 - 0.02 * pow(2, i);

        assert_greek(summary_of(of_x(lines, start)), "x", -normal_density(start), 0.05);
    }
}

TEST(above_is_sharp_in_the_value_with_a_gradient_or_without)
{
    json_t *bare = option("final >= strike ? 1.0 : 0.0", 5000);
    json_t *stepped = option("above(final, strike)", 5000);
    const json_t *with = outputs_of(stepped);

    json_object_del(at(bare, "/params"), "gradient");
    json_object_del(at(stepped, "/params"), "gradient");
    assert_json_equal(with, outputs_of(bare));
    assert_json_equal(with, outputs_of(stepped));
    assert_json_equal(with, at(answers_under_ruby(stepped), "/summary/outputs"));
    assert_json_equal(outputs_of(program_job("output(:y, [above(1, 2), above(2, 2.0), above(2.5, 2)])")),
                      json_of("{'y': [0, 1, 1]}"));
}

/* By Sparre Andersen's theorem, n steps of a symmetric walk stay above its start with the chance
 * C(2n, n) / 4^n. The slope is the density of its minimum there. Of the walks that are back after k steps,
 * one in k has stayed above meanwhile. */
TEST(above_differentiates_a_barrier_that_is_tested_at_every_step)
{
    enum {
        STEPS = 20
    };
    const char *walk = text_of("m = (0...400_000).pmean do\n  height = 0.0\n  alive = 1.0\n"
                               "  %d.times { height += randn; alive *= above(height, x) }\n"
                               "  alive\nend\noutput(:y, m.mean)",
                               STEPS);
    double stays[STEPS + 1] = {1};
    double slope = 0;

    for (int n = 1; n <= STEPS; n++)
        stays[n] = stays[n - 1] * (2 * n - 1) / (2 * n);
    for (int k = 1; k <= STEPS; k++)
        slope -= normal_density(0) / sqrt(k) / k * stays[STEPS - k];

    const json_t *summary = summary_of(of_x(walk, 0));
    assert_near(number_at(summary, "/outputs/y"), stays[STEPS], 0.002);
    assert_greek(summary, "x", slope, 0.03);
}

TEST(a_programs_own_above_is_the_one_that_is_called)
{
    const char *own = "def above(a, b)\n  a * b\nend\noutput(:y, (1..2).pmean { above(x, 3) }.mean)";

    assert_near(number_at(summary_of(of_x(own, 2)), "/gradient/x"), 3, 0);
}

static double price_with(const json_t *spec, const char *input, double by)
{
    const char *pointer = text_of("/params/inputs/%s", input);
    json_t *bumped = changed(spec, pointer, "%.17g", number_at(spec, "%s", pointer) + by);

    json_object_del(at(bumped, "/params"), "gradient");
    return number_at(outputs_of(bumped), "/price");
}

/* The steps are wide enough for thousands of paths to cross a level, which leaves about 3% of noise. */
TEST(the_autocallable_example_has_the_differences_of_its_sharp_price_and_its_limits)
{
    static const struct {
        const char *input;
        double step;
    } bumps[] = {{"spots/1", 1}, {"volatilities/0", 0.02}, {"call_level", 0.02}, {"barrier", 0.02}};
    const json_t *spec = changed(example("program/autocallable"), "/params/inputs/paths", "300000");
    const json_t *summary = summary_of(spec);

    for (size_t i = 0; i < G_N_ELEMENTS(bumps); i++) {
        const double rise = price_with(spec, bumps[i].input, bumps[i].step) -
                            price_with(spec, bumps[i].input, -bumps[i].step);

        check_near(number_at(summary, "/gradient/%s", bumps[i].input) * 2 * bumps[i].step / rise, 1, 0.1,
                   bumps[i].input, __FILE__, __LINE__);
    }

    const json_t *called_at_once = summary_of(changed(spec, "/params/inputs/call_level", "0"));
    assert_near(number_at(called_at_once, "/outputs/price"), 106 * exp(-0.015), 1e-10);
    assert_near(number_at(called_at_once, "/gradient/coupon_a_year"), 50 * exp(-0.015), 1e-10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jump_fails_at_its_line_and_not_at_a_kink),
        cmocka_unit_test(a_digital_fails_with_few_paths_in_a_tail_and_in_f32),
        cmocka_unit_test(a_small_jump_beside_a_kink_fails),
        cmocka_unit_test(a_kink_has_the_gradient_of_the_same_payoff_without_a_branch),
        cmocka_unit_test(a_ratio_of_kinks_that_does_not_jump_passes),
        cmocka_unit_test(a_jump_that_no_named_input_moves_is_a_constant),
        cmocka_unit_test(sequential_code_fails_only_on_its_jump),
        cmocka_unit_test(a_formula_for_one_value_of_an_input_fails_there),
        cmocka_unit_test(an_input_at_its_bound_is_checked_from_the_other_side),
        cmocka_unit_test(the_check_adds_no_row_and_no_line),
        cmocka_unit_test(above_gives_a_digital_the_greeks_of_black_and_scholes),
        cmocka_unit_test(above_gives_the_slope_of_a_small_chance_beside_other_noise),
        cmocka_unit_test(a_bare_test_of_a_small_chance_fails),
        cmocka_unit_test(a_jump_that_a_short_move_would_miss_fails),
        cmocka_unit_test(a_lone_jump_far_from_the_inputs_passes),
        cmocka_unit_test(above_gives_the_slope_by_one_end_of_a_narrow_range_beside_other_noise),
        cmocka_unit_test(above_is_sharp_in_the_value_with_a_gradient_or_without),
        cmocka_unit_test(above_differentiates_a_barrier_that_is_tested_at_every_step),
        cmocka_unit_test(a_programs_own_above_is_the_one_that_is_called),
        cmocka_unit_test(the_autocallable_example_has_the_differences_of_its_sharp_price_and_its_limits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
