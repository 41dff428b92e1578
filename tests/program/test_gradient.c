/* Gradients of programs, against closed forms and against central differences on the same draws. */
#include <complex.h>
#include <math.h>

#include "kernels/program/launch.h"
#include "tests/program/programs.h"
#include "tests/support/samples.h"

static json_t *bumped(const json_t *spec, const char *input, double by)
{
    const char *pointer = text_of("/params/inputs/%s", input);

    return changed(spec, pointer, "%.17g", number_at(spec, "%s", pointer) + by);
}

static void assert_slope(const json_t *spec, const json_t *gradient, const char *input, double step,
                         double tolerance)
{
    const char *output = text_at(spec, "/params/gradient/of");
    const double above = number_at(outputs_of(bumped(spec, input, step)), "/%s", output);
    const double below = number_at(outputs_of(bumped(spec, input, -step)), "/%s", output);
    const double difference = (above - below) / (2 * step);

    check_near(number_at(gradient, "/%s", input), difference, tolerance * fmax(1, fabs(difference)), input,
               "seed", (int)json_get_integer(spec, "seed"));
}

/* Of each number among the inputs that the gradient names. */
static void assert_central_differences(const json_t *spec, double step, double tolerance)
{
    const json_t *gradient = at(summary_of(spec), "/gradient");
    const char *name;
    json_t *slopes;

    assert_int_equal(json_object_size(gradient), json_array_size(at(spec, "/params/gradient/inputs")));
    json_object_foreach ((json_t *)gradient, name, slopes) {
        assert_int_equal(json_array_size(slopes), json_array_size(at(spec, "/params/inputs/%s", name)));
        if (!json_is_array(slopes))
            assert_slope(spec, gradient, name, step, tolerance);
        for (size_t i = 0; i < json_array_size(slopes); i++)
            assert_slope(spec, gradient, text_of("%s/%zu", name, i), step, tolerance);
    }
}

static json_t *smooth_program(int seed)
{
    const json_t *spec = changed(random_program("smooth", seed), "/params/inputs",
                                 "{'a': 0.7, 'b': -0.4, 'v': [0.3, 1.1, -0.6]}");

    return with_gradient(spec, "value", "['a', 'b', 'v']");
}

/* `ruby tests/program/generate.rb smooth SEED` prints one. */
TEST(random_smooth_programs_have_their_central_differences)
{
    for (int seed = 1; seed <= seed_count(3); seed++) {
        const json_t *spec = smooth_program(seed);

        assert_json_near(outputs_of(spec), at(answers_under_ruby(spec), "/summary/outputs"), 1e-11);
        assert_central_differences(spec, 1e-6, 1e-7);
    }
}

TEST(procedures_give_the_gradient_that_expanded_calls_give)
{
    for (int seed = 1; seed <= seed_count(1); seed++)
        check_json_near(summary_of(with_procedures(smooth_program(seed))), summary_of(smooth_program(seed)),
                        1e-12, "", "smooth", seed);
}

static json_t *european(int paths)
{
    const json_t *spec = changed(
        program_from_file("european.rb"), "/params/inputs",
        "{'spot': 100, 'strike': 95, 'rate': 0.04, 'volatility': 0.3, 'maturity': 4, 'paths': %d}", paths);

    return with_gradient(spec, "price", "['spot', 'strike', 'rate', 'volatility', 'maturity']");
}

static void assert_greek(const json_t *summary, const char *input, double expected)
{
    const double error = number_at(summary, "/gradient_stderr/%s", input);

    assert_true(error > 0 && error < 0.02 * fmax(1, fabs(expected)));
    check_near(number_at(summary, "/gradient/%s", input), expected, 4 * error, input, __FILE__, __LINE__);
}

TEST(a_call_has_the_greeks_of_black_and_scholes)
{
    const json_t *summary = summary_of(european(1000000));
    const double d1 = (log(100 / 95.0) + 0.04 * 4) / 0.6 + 0.3;
    const double density = exp(-d1 * d1 / 2) / sqrt(2 * M_PI);
    const double by_strike = -exp(-0.04 * 4) * normal_cdf(d1 - 0.6);

    assert_greek(summary, "spot", normal_cdf(d1));
    assert_greek(summary, "strike", by_strike);
    assert_greek(summary, "rate", -95 * 4 * by_strike);
    assert_greek(summary, "volatility", 100 * density * 2);
    assert_greek(summary, "maturity", 100 * density * 0.3 / 4 - 0.04 * 95 * by_strike);
}

/* A path's derivative by the strike is the discount factor or nothing, so its variance is known. */
TEST(standard_errors_have_the_size_that_theory_gives)
{
    const double exercised = normal_cdf((log(100 / 95.0) + 0.04 * 4) / 0.6 - 0.3);
    const double variance = exp(-2 * 0.04 * 4) * exercised * (1 - exercised) / 5000;
    double mean_square = 0;

    for (int seed = 1; seed <= 20; seed++)
        mean_square += pow(number_at(summary_of(changed(european(5000), "/seed", "%d", seed)),
                                     "/gradient_stderr/strike"),
                           2) /
                       20;
    assert_near(mean_square / variance, 1, 0.3);
}

static double resident_bytes_after(const json_t *spec)
{
    run_job(shared_daemon(), spec);
    return number_at(await_device(shared_daemon(), "idle"), "/resident_bytes");
}

TEST(memory_does_not_grow_with_the_paths)
{
    const double with_fewer = resident_bytes_after(european(300000));

    assert_true(with_fewer > 0);
    assert_near(resident_bytes_after(european(6000000)), with_fewer, 0);
}

/* Lewis's form of Heston's price. */
static double heston_call(const json_t *inputs)
{
    const double spot = number_at(inputs, "/spot");
    const double strike = number_at(inputs, "/strike");
    const double years = number_at(inputs, "/maturity");
    const double growth = number_at(inputs, "/rate") * years;
    const double kappa = number_at(inputs, "/reversion");
    const double xi = number_at(inputs, "/vol_of_variance");
    double integral = 0;

    for (int k = 0; k < 6000; k++) {
        const double u = (k + 0.5) * 0.05;
        const double complex b = kappa - number_at(inputs, "/correlation") * xi * (I * u + 0.5);
        const double complex d = csqrt(b * b + xi * xi * (u * u + 0.25));
        const double complex decay = cexp(-d * years);
        const double complex ratio = (b - d) / (b + d);
        const double complex by_level =
            kappa * ((b - d) * years - 2 * clog((1 - ratio * decay) / (1 - ratio)));
        const double complex by_start = (b - d) * (1 - decay) / (1 - ratio * decay);
        const double complex exponent =
            (number_at(inputs, "/long_variance") * by_level + number_at(inputs, "/variance") * by_start) /
            (xi * xi);

        integral += 0.05 * creal(cexp(exponent + I * u * (log(spot / strike) + growth))) / (u * u + 0.25);
    }
    return spot - sqrt(spot * strike) * exp(-growth / 2) / M_PI * integral;
}

TEST(the_heston_example_has_the_price_and_slopes_of_the_closed_form)
{
    const json_t *spec = example("program/heston");
    const json_t *summary = summary_of(spec);
    const char *name;
    json_t *slope;

    /* Fang and Oosterlee's (2008) value checks the formula. */
    assert_near(
        heston_call(json_of("{'spot': 100, 'strike': 100, 'rate': 0, 'maturity': 1, 'variance': 0.0175,"
                            " 'long_variance': 0.0398, 'reversion': 1.5768, 'vol_of_variance': 0.5751,"
                            " 'correlation': -0.5711}")),
        5.785155450, 1e-6);
    assert_near(number_at(summary, "/outputs/price"), heston_call(at(spec, "/params/inputs")),
                4 * number_at(summary, "/outputs/price_stderr"));
    json_object_foreach (at(summary, "/gradient"), name, slope) {
        const double above = heston_call(at(bumped(spec, name, 1e-4), "/params/inputs"));
        const double expected = (above - heston_call(at(bumped(spec, name, -1e-4), "/params/inputs"))) / 2e-4;

        /* The steps leave a bias of about 1%. */
        check_near(json_number_value(slope), expected,
                   4 * number_at(summary, "/gradient_stderr/%s", name) + 0.015 * fabs(expected), name,
                   __FILE__, __LINE__);
    }
}

TEST(the_root_of_a_variance_cut_off_at_zero_has_a_slope)
{
    json_t *spec = example("program/heston");

    json_object_update(at(spec, "/params/inputs"),
                       json_of("{'paths': 100, 'steps': 8, 'vol_of_variance': 1.5}"));
    assert_central_differences(spec, 1e-8, 1e-5);
}

TEST(a_path_that_outgrows_its_tape_is_done_again)
{
    json_t *spec = with_gradient(example("program/heston"), "price", "['spot', 'reversion']");

    json_object_update(at(spec, "/params/inputs"), json_of("{'paths': 40, 'steps': 5000}"));
    assert_central_differences(spec, 1e-6, 1e-6);
}

static json_t *of_x(const char *lines)
{
    const char *source = text_of("x = input(:x, Float)\n%s", lines);

    return with_gradient(program_job_with(source, "{'x': 2}"), "y", "['x']");
}

TEST(sequential_code_alone_is_exact_and_keeps_the_shape_of_its_inputs)
{
    const json_t *spec = program_job_with("rows = input(:rows, [[Float]])\ninput(:idle, [Float])\n"
                                          "sorted = rows[0].sort_by { |x| -x }\n"
                                          "output(:y, sorted[0] * rows[1][0]**3 + sorted[1].floor)",
                                          "{'rows': [[1.5, 4], [2]], 'idle': [7]}");
    const json_t *summary = summary_of(with_gradient(spec, "y", "['rows', 'idle']"));

    assert_json_equal(at(summary, "/gradient"), json_of("{'rows': [[0, 8], [48]], 'idle': [0]}"));
    assert_json_equal(at(summary, "/gradient_stderr"), json_of("{'rows': [[0, 0], [0]], 'idle': [0]}"));
}

/* Such short branches run even with no live lane. The path's value is x + x / i + x, with no second term for
 * 0. */
TEST(a_division_by_zero_in_a_branch_that_is_not_taken_has_no_slope)
{
    const json_t *summary = summary_of(of_x("zero = 2 - x\nm = (0..4).pmean do |i|\n"
                                            "  y = i > 9 ? x / zero : x\n"
                                            "  y += x / i if i > 0\n"
                                            "  y /= zero * i if i > 9\n"
                                            "  next y + x if i < 9\n"
                                            "  zero / zero\nend\noutput(:y, m.mean)"));

    assert_near(number_at(summary, "/gradient/x"), 2 + (1 + 1 / 2.0 + 1 / 3.0 + 1 / 4.0) / 5, 1e-14);
}

#define HOLDERS \
    "class H; attr_accessor :v; def initialize(v); @v = v; end; end\nhs = [H.new(1.0), H.new(x)]\n"

TEST(a_dependence_through_another_section_fails_at_its_line)
{
    static const struct {
        const char *lines;
        const char *section;
    } programs[] = {
        {"\n\noutput(:y, (1..3).psum { |i| i * x })", "psum"},
        {"a = [1.0, x]\n\noutput(:y, a.pmax)", "pmax"},
        {"a = [1.0, x]\n\noutput(:y, (0..1).pmap { |i| a[i] }.pmean { |v| v }.mean)", "pmap"},
        {HOLDERS "hs.peach { |h| h.v *= 2 }\noutput(:y, hs[1].v)", "peach"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        const char *words = text_of("%s reads a Float that depends on the gradient", programs[i].section);

        assert_near(
            number_at(assert_job_fails(shared_daemon(), of_x(programs[i].lines), words), "/error/line"), 4,
            0);
    }
    assert_job_fails(shared_daemon(), of_x("output(:y, Math.sqrt(x - 2))"),
                     "the derivative by x is not finite");
}

TEST(a_section_that_reads_no_such_float_is_a_constant)
{
    assert_near(number_at(summary_of(of_x("output(:y, x * [0.5, 2.5].psum)")), "/gradient/x"), 3, 0);
}

TEST(a_request_that_does_not_fit_the_program_is_refused)
{
    Daemon *daemon = shared_daemon();
    const json_t *spec = european(10);

    assert_refused(daemon, with_gradient(spec, "cost", "['spot']"), "/params/gradient/of",
                   "no output called cost");
    assert_refused(daemon, of_x("output(:y, [x])"), "/params/gradient/of", "a single Float");
    assert_refused(daemon, with_gradient(spec, "price", "['paths']"), "/params/gradient/inputs/0",
                   "must be a Float");
    assert_refused(daemon, with_gradient(spec, "price", "['spot', 'vol']"), "/params/gradient/inputs/1",
                   "no input");
}

TEST(oclgrind_finds_no_race_on_the_tapes)
{
    const json_t *spec = changed(example("program/autocallable"), "/params/inputs/paths", "40");

    assert_json_near(at(run_under_oclgrind(spec), "/summary"), summary_of(spec), 1e-10);
}

TEST(a_few_paths_give_their_own_standard_error)
{
    const json_t *spec = program_job_with("x = input(:x, Float)\n"
                                          "output(:y, (1..3).pmean { |i| x * i }.mean)",
                                          "{'x': 5}");

    /* The paths' slopes are 1, 2 and 3, whose sample deviation is 1. */
    assert_near(number_at(summary_of(with_gradient(spec, "y", "['x']")), "/gradient_stderr/x"), 1 / sqrt(3),
                1e-12);
}

/* Each product tapes two partials. The path's value is x to the power of their number, plus one. */
TEST(a_path_with_no_loop_may_outgrow_its_tape_too)
{
    const int products = 600;
    g_autoptr(GString) source =
        g_string_new("x = input(:x, Float)\nm = (1..40).pmean do |i|\n  f = x + 0 * i\n  y = f\n");

    for (int i = 0; i < products; i++)
        g_string_append(source, "  y *= f\n");
    g_string_append(source, "  y\nend\noutput(:y, m.mean)");

    const json_t *spec = with_gradient(program_job_with(source->str, "{'x': 1.001}"), "y", "['x']");
    assert_near(number_at(summary_of(spec), "/gradient/x"), (products + 1) * pow(1.001, products), 1e-9);
}

/* The kth variable is k x in the first round and 2 k x in the second, and a path adds k times each. */
TEST(a_section_sees_more_variables_than_its_launch_carries)
{
    const int count = CARRIED_VALUES + 6;
    const double squares = count * (count + 1) * (2 * count + 1) / 6.0;
    g_autoptr(GString) lines = g_string_new("y = 0.0\n(1..2).each do |round|\n");

    for (int k = 1; k <= count; k++)
        g_string_append_printf(lines, "  v%d = x * round * %d\n", k, k);
    g_string_append(lines, "  y += (1..20).pmean { 0.0");
    for (int k = 1; k <= count; k++)
        g_string_append_printf(lines, " + v%d * %d", k, k);
    g_string_append(lines, " }.mean\nend\noutput(:y, y)");

    const json_t *summary = summary_of(of_x(lines->str));
    assert_near(number_at(summary, "/outputs/y"), 6 * squares, 1e-9);
    assert_near(number_at(summary, "/gradient/x"), 3 * squares, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_smooth_programs_have_their_central_differences),
        cmocka_unit_test(procedures_give_the_gradient_that_expanded_calls_give),
        cmocka_unit_test(a_call_has_the_greeks_of_black_and_scholes),
        cmocka_unit_test(standard_errors_have_the_size_that_theory_gives),
        cmocka_unit_test(memory_does_not_grow_with_the_paths),
        cmocka_unit_test(the_heston_example_has_the_price_and_slopes_of_the_closed_form),
        cmocka_unit_test(the_root_of_a_variance_cut_off_at_zero_has_a_slope),
        cmocka_unit_test(a_path_that_outgrows_its_tape_is_done_again),
        cmocka_unit_test(sequential_code_alone_is_exact_and_keeps_the_shape_of_its_inputs),
        cmocka_unit_test(a_division_by_zero_in_a_branch_that_is_not_taken_has_no_slope),
        cmocka_unit_test(a_dependence_through_another_section_fails_at_its_line),
        cmocka_unit_test(a_section_that_reads_no_such_float_is_a_constant),
        cmocka_unit_test(a_request_that_does_not_fit_the_program_is_refused),
        cmocka_unit_test(oclgrind_finds_no_race_on_the_tapes),
        cmocka_unit_test(a_few_paths_give_their_own_standard_error),
        cmocka_unit_test(a_path_with_no_loop_may_outgrow_its_tape_too),
        cmocka_unit_test(a_section_sees_more_variables_than_its_launch_carries),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
