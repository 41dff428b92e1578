/* Scripted payoffs. Each source is an OpenCL program to be built, so the tests keep to a few. */
#include <math.h>

#include "jobs/basket/times.h"
#include "tests/models/basket_oracle.h"
#include "tests/models/basket_specs.h"

static json_t *file_text(const char *path)
{
    g_autofree char *text = NULL;

    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return kept_json(json_string(text));
}

/* A random book in which every barrier has a rebate. */
static json_t *random_book(guint32 seed)
{
    json_t *job = basket_random_job(seed);
    json_t *instrument;
    size_t m;

    json_array_append(at(job, "/params/instruments"),
                      json_of("{'payoff': 'put', 'underlying': 'basket', 'strike': 101, 'maturity': 1, "
                              "'fixings': 1, 'quantity': 1,"
                              "'barrier': {'type': 'up_out', 'level': 109, 'dates': 5, 'smoothing': 6}}"));
    json_array_foreach (at(job, "/params/instruments"), m, instrument)
        json_object_set_new(json_object_get(instrument, "barrier"), "rebate", json_real(0.5 + (double)m));
    return job;
}

static GArray *times_of(const json_t *schedule, double maturity)
{
    GArray *times = g_array_new(FALSE, FALSE, sizeof(double));
    const size_t count =
        json_is_array(schedule) ? json_array_size(schedule) : (size_t)json_integer_value(schedule);

    for (size_t k = 0; k < count; k++) {
        const double time = json_is_array(schedule) ? json_number_value(json_array_get(schedule, k))
                                                    : maturity * (double)(k + 1) / (double)count;
        g_array_append_val(times, time);
    }
    return times;
}

static json_t *flags_on(Times dates, Times own)
{
    json_t *flags = json_array();

    for (uint i = 0; i < dates.count; i++)
        json_array_append_new(flags, json_integer(times_before(own, dates.at[i] + SAME_TIME) -
                                                  times_before(own, dates.at[i] - SAME_TIME)));
    return flags;
}

/* The instrument has its defaults filled. */
static json_t *as_script(const json_t *instrument)
{
    const json_t *barrier = json_object_get(instrument, "barrier");
    const double maturity = number_at(instrument, "/maturity");
    g_autoptr(GArray) fixings = times_of(at(instrument, "/fixings"), maturity);
    g_autoptr(GArray) watched = times_of(json_object_get(barrier, "dates"), maturity);
    g_autoptr(GArray) all = g_array_append_vals(g_array_copy(fixings), watched->data, watched->len);

    times_merge(g_array_append_val(all, maturity));
    return json_pack(
        "{s:s, s:O, s:o, s:O, s:{s:O, s:O, s:O, s:O, s:O*, s:O*, s:O*, s:o, s:o, s:[f, f], s:[f]}}", "payoff",
        "script", "source", file_text("tests/models/basket_builtin.rb"), "dates",
        json_real_array(times_in(all).at, all->len), "quantity", at(instrument, "/quantity"), "inputs",
        "weights", at(instrument, "/weights"), "underlying", at(instrument, "/underlying"), "payoff",
        at(instrument, "/payoff"), "strike", at(instrument, "/strike"), "past",
        json_object_get(instrument, "past_fixings"), "barrier", json_object_get(barrier, "type"), "level",
        json_object_get(barrier, "level"), "fixes", flags_on(times_in(all), times_in(fixings)), "watches",
        flags_on(times_in(all), times_in(watched)), "ramps", json_get_number(instrument, "smoothing"),
        json_get_number(barrier, "smoothing"), "rebate", json_get_number(barrier, "rebate"));
}

static json_t *scripted_twin(const json_t *outcome)
{
    json_t *job = kept_json(json_deep_copy(at(outcome, "/job/spec")));
    json_t *instruments = at(job, "/params/instruments");

    json_object_del(at(job, "/params"), "bump_size");
    for (size_t m = 0; m < json_array_size(instruments); m++)
        json_array_set_new(instruments, m, as_script(json_array_get(instruments, m)));
    return job;
}

/* A column of `greeks` by what each row is of, with a script's strike and level named as a built-in one's. */
static json_t *greeks_by_name(const json_t *outcome, const char *column)
{
    const json_t *rows = at(outcome, "/series/greeks");
    json_t *named = kept_json(json_object());

    for (size_t i = 0; i < json_array_size(at(rows, "/input")); i++) {
        const bool is_script = g_str_equal(text_at(rows, "/input/%zu", i), "script");
        const char *input = text_at(rows, is_script ? "/other/%zu" : "/input/%zu", i);

        json_object_set(named,
                        text_of("%s %s %s %s %s", g_str_equal(input, "level") ? "barrier" : input,
                                dumped(at(rows, "/name/%zu", i)),
                                is_script ? "null" : dumped(at(rows, "/other/%zu", i)),
                                dumped(at(rows, "/time/%zu", i)), dumped(at(rows, "/spot/%zu", i))),
                        at(rows, "/%s/%zu", column, i));
    }
    return named;
}

/* Sharp levels have kernels of other widths, so they agree only within so many standard errors. */
static void assert_twins_agree(const json_t *job, double errors)
{
    const json_t *builtin = basket_run(job);
    const json_t *scripted = basket_run(scripted_twin(builtin));
    json_t *expected = greeks_by_name(builtin, "value");
    const json_t *values = greeks_by_name(scripted, "value");
    const json_t *noise[] = {greeks_by_name(builtin, "stderr"), greeks_by_name(scripted, "stderr")};
    const char *name;
    json_t *value;

    assert_json_near(at(scripted, "/series/instruments"), at(builtin, "/series/instruments"), 1e-10);
    json_object_foreach (expected, name, value) {
        if (!g_str_has_prefix(name, "weight"))
            check_near(json_get_number(values, name), json_number_value(value),
                       1e-8 +
                           errors * hypot(json_get_number(noise[0], name), json_get_number(noise[1], name)),
                       name, __FILE__, __LINE__);
    }
    if (errors == 0)
        assert_json_near(at(scripted, "/series/instrument_greeks"), at(builtin, "/series/instrument_greeks"),
                         1e-9);
}

TEST(a_built_in_payoff_written_as_a_script_has_the_same_price_and_greeks)
{
    for (guint32 seed = 1; seed <= basket_draws(8); seed++)
        assert_twins_agree(changed(random_book(seed), "/params/instrument_greeks", "true"), 0);
}

TEST(above_has_the_price_and_greeks_of_a_sharp_level)
{
    for (guint32 seed = 1; seed <= basket_draws(4); seed++)
        assert_twins_agree(changed(basket_made_sharp(random_book(seed)), "/params/paths", "32768"), 4);
}

TEST(a_scripts_greeks_match_bumps_on_the_same_paths)
{
    for (guint32 seed = 11; seed <= 10 + basket_draws(3); seed++) {
        json_t *job = changed(scripted_twin(basket_run(random_book(seed))), "/params/bump", "'all'");

        job = changed(job, "/params/bump_size", "1e-8");
        assert_near(number_at(basket_run(job), "/summary/bump_error"), 0, 1e-4);
    }
}

TEST(every_strategy_gives_a_script_the_same_greeks)
{
    const json_t *job = scripted_twin(basket_run(random_book(5)));

    for (const char *const *name = LIST("pathwise", "checkpoint", "plain"); *name; name++)
        assert_json_near(basket_numbers(basket_run(changed(job, "/params/adjoint", "'%s'", *name))),
                         basket_numbers(basket_run(job)), 1e-9);
}

/* The example's sources, on other terms where those give a closed form. */
TEST(the_example_payoffs_have_their_closed_forms)
{
    const European quarter = {1, 1, 0.97, 0.25, 0.03, 0.01, 0.22};
    const European capped = {1, 1, 1.05, 0.25, 0.03, 0.01, 0.22};
    const double month = 0.3 * 0.3 / 12 + pow((0.03 - 0.3 * 0.3 / 2) / 12, 2);
    const double beyond = normal_cdf((log(100 / 135.0) + 0.02 - 0.22 * 0.22 / 2) / 0.22);
    json_t *job = changed(example("basket/scripts"), "/params/instruments/1/inputs/minimum", "-1");

    job = changed(
        job, "/params/instruments/0/inputs",
        "{'initial': [100, 50], 'coupon': 0.04, 'coupon_level': 0, 'protection': 0, 'call_level': 99}");
    job = changed(job, "/params/instruments/2/dates", "[0, 1]");
    job = changed(job, "/params/instruments/3/dates", "1");
    job = changed(job, "/params/instruments/4/dates", "1");

    const json_t *outcome = basket_run(job);
    const double prices[] = {
        exp(-0.09) + 0.04 * (1 - exp(-0.09)) / expm1(0.015),
        4 * exp(-0.03) *
            (-0.03 +
             exp(0.0075) * (basket_black_scholes(quarter).price - basket_black_scholes(capped).price)),
        basket_black_scholes((European){1, 50, 50, 1, 0.03, 0, 0.3}).price / 2,
        basket_black_scholes((European){1, 100, 96, 1, 0.03, 0.01, 0.22}).price,
        basket_black_scholes((European){1, 100, 100, 1, 0.03, 0.01, 0.22}).price -
            basket_black_scholes((European){1, 100, 135, 1, 0.03, 0.01, 0.22}).price -
            35 * exp(-0.03) * beyond,
        exp(-0.015) * (12 * month - 0.28 * 0.28),
    };
    basket_assert_quiet(outcome);
    for (size_t m = 0; m < G_N_ELEMENTS(prices); m++)
        basket_assert_row(outcome, "instruments/price", m, prices[m], 1e-5);
}

static json_t *job_of(const char *source)
{
    json_t *job =
        BASKET_JOB("'assets': [{'spot': 100, 'volatility': 0.2}], 'paths': 8192,"
                   "'instruments': [{'name': 'note', 'payoff': 'script', 'dates': 4, 'maturity': 1}]");

    json_object_set_new(at(job, "/params/instruments/0"), "source", json_string(source));
    return job;
}

/* Lanes differ in the date that they read and in their turns, and the tape outgrows what the trials saw. */
static const char winding_source[] =
    "class Leg\n"
    "  attr_reader :weight\n"
    "  def initialize(weight)\n"
    "    @weight = weight\n"
    "  end\n"
    "end\n"
    "SCALE = input(:scale, Float, 3)\n"
    "LEGS = []\n"
    "4.times { |d| LEGS << Leg.new(SCALE * SCALE) }\n"
    "payoff do |path|\n"
    "  best = 0\n"
    "  path.dates.times { |d| best = d if path.spot(d, 0) > path.spot(best, 0) }\n"
    "  top = path.spot(best, 0)\n"
    "  turns = top > 170 ? 4000 : 1\n"
    "  turns.times { path.pay(best, LEGS[best].weight * top / turns) }\n"
    "  raise \"too high\" if top > input_limit\n"
    "end\n";

static json_t *winding_job(double limit)
{
    return job_of(text_of("def input_limit\n  %g\nend\n%s", limit, winding_source));
}

TEST(a_script_may_use_objects_and_branch_at_kinks)
{
    const json_t *outcome = basket_run(winding_job(1e4));
    const double price = number_at(outcome, "/summary/price");
    double expected = 1;
    double maxima[5] = {1};

    /* Spitzer's identity gives the mean of the largest of 1 and the growth to each later date. */
    for (int n = 1; n <= 3; n++) {
        for (int k = 1; k <= n; k++)
            maxima[n] += maxima[n - k] * 2 * normal_cdf(0.1 * sqrt(k / 4.0)) / n;
        expected = maxima[n];
    }
    basket_assert_row(outcome, "instruments/price", 0, 900 * expected, 0);
    assert_near(number_at(outcome, "/summary/delta/0"), price / 100, 1e-9);
    assert_string_equal(text_at(outcome, "/series/greeks/other/4"), "scale");
    assert_near(number_at(outcome, "/series/greeks/value/4"), 2 * price / 3, 1e-7);
}

TEST(a_fault_on_a_path_names_its_trade_and_line)
{
    assert_job_fails(shared_daemon(), changed(winding_job(175), "/params/adjoint", "'none'"),
                     "note: line 19, column 3: too high");
}

static json_t *block_of(const char *statements)
{
    return job_of(text_of("payoff do |path|\n  x = path.spot(3, 0)\n  %s\nend\n", statements));
}

TEST(a_jump_that_the_adjoint_would_miss_fails_at_its_line)
{
    for (const char *const *jump = LIST(
             "path.pay(3, x > 100 ? 1.0 : 0.0)", "path.pay(3, x > 250 ? 1.0 : 0.0)",
             "path.pay(3, (x / 10).floor)", "path.pay(3, x % 7.0)", "path.pay(3, (x - 100) / (x - 100).abs)",
             "path.pay(3, x) if above(x, 90) > 0.5",
             "path.pay(3, x) if (0..3).all? { |d| path.spot(d, 0) < 120 }",
             "path.pay(3, x + (x > 100 ? 0.01 : 0.0))", "path.pay(3, x > 99.9 && x < 100.1 ? 1.0 : 0.0)");
         *jump; jump++) {
        const json_t *job = assert_job_fails(shared_daemon(), block_of(*jump), "above(x, level)");

        assert_contains(text_at(job, "/error/detail"), "note: line 3");
    }
    assert_job_fails(shared_daemon(), block_of("path.pay(3, Math.exp(3 * above(x, 100)))"), "not linear");
}

TEST(a_jump_is_found_in_a_range_that_no_trial_path_meets)
{
    for (const char *const *range = LIST("(x - 100).abs < 0.001", "(x - 137) * (x - 137) < 1e-3",
                                         "Math.log(x / path.spot(1, 0)).abs <= 1e-5",
                                         "x > 90 && (path.spot(1, 0) - 104).abs < 0.001",
                                         "(x - 95).abs + (path.spot(0, 0) - 103).abs < 0.3");
         *range; range++)
        assert_job_fails(shared_daemon(), block_of(text_of("path.pay(3, 1000.0) if %s", *range)),
                         "above(x, level)");
}

/* A narrow kink, a guard against rounding, and a level that no path reaches leave a forward's delta at 1. */
TEST(a_narrow_range_that_makes_no_jump_passes)
{
    const json_t *job = block_of("gap = (x - 100).abs\n"
                                 "path.pay(3, 0.001 - gap) if gap < 0.001\n"
                                 "path.pay(3, x) unless gap < 1e-9 || x > 1e6");

    basket_assert_row(basket_run(job), "greeks/value", 0, 1, 0);
}

static json_t *no_touch(const char *test)
{
    return block_of(text_of("most = 0.0; alive = 1.0\n"
                            "4.times { |d| most = [most, path.spot(d, 0)].max; %s }\n"
                            "path.pay(3, alive)",
                            test));
}

TEST(a_jump_that_would_count_on_several_dates_fails)
{
    assert_job_fails(shared_daemon(), no_touch("alive *= 1 - above(most, 110)"),
                     "by the latest result alone");
    assert_job_fails(shared_daemon(), no_touch("alive *= above(110, most)"), "not linear");
}

/* It pays a digital at 109.9. The floor ties the four other tests, but harmlessly, away from their level. */
TEST(an_above_may_stand_beside_a_cap_but_not_on_it)
{
    const char *source = "CAP = input(:cap, Float)\n"
                         "payoff do |path|\n"
                         "  all = 1.0\n"
                         "  4.times { |d| all *= above([path.spot(d, 0), 99.0].max, 100) }\n"
                         "  path.pay(3, above([path.spot(3, 0), CAP].min, 109.9) + 1e-9 * all)\n"
                         "end\n";
    const json_t *job = changed(job_of(source), "/params/paths", "262144");
    const European below = {1, 100, 109.89, 1, 0, 0, 0.2};
    const European above = {1, 100, 109.91, 1, 0, 0, 0.2};

    basket_assert_row(basket_run(changed(job, "/params/instruments/0/inputs", "{'cap': 110}")),
                      "greeks/value", 0,
                      (basket_black_scholes(below).delta - basket_black_scholes(above).delta) / 0.02, 0);
    assert_job_fails(shared_daemon(), changed(job, "/params/instruments/0/inputs", "{'cap': 109.9}"),
                     "exactly at its level");
    assert_job_fails(shared_daemon(), block_of("path.pay(3, above([x - 100, 0.0].max, 0))"),
                     "exactly at its level");
}

TEST(a_cap_in_a_tail_may_not_hold_an_above_at_its_level)
{
    assert_job_fails(shared_daemon(), block_of("path.pay(3, above([x, 190.0].min, 190))"),
                     "exactly at its level");
}

/* Of the spot of job_of() after a year. */
static double density_at(double spot)
{
    const double z = log(spot / 100) / 0.2 + 0.1;

    return exp(-z * z / 2) / sqrt(2 * M_PI) / (0.2 * spot);
}

/* The slope by a level is the jump there times the density of the gap. */
TEST(above_has_the_right_slope_in_a_tail_and_beside_a_bound_or_a_kink)
{
    const double up = 100 * exp(0.01);
    const double down = 100 * exp(-0.01);
    const struct {
        const char *payment;
        double level;
        double slope;
    } cases[] = {
        {"above([x - 190, 0.0].max, LEVEL)", 5, -density_at(195)},
        {"above([x, 56.5].max, LEVEL)", 57, -density_at(57)},
        {"x > 170 ? (x - 170) * above(x, LEVEL) : 0.0", 180, -10 * density_at(180)},
        {"above(Math.log(x / 100)**2, LEVEL)", 1e-4, -(up * density_at(up) + down * density_at(down)) / 0.02},
        {"above(x, LEVEL) * (1 - above(x, 100.05))", 100, -density_at(100)},
        {"above(x, LEVEL) * [x - 100, 0.0].max", 101, -density_at(101)},
        {"above(x + 9 * [x - 100, 0.0].max, LEVEL)", 99, -density_at(99)},
    };
    g_autoptr(GString) levels = g_string_new(NULL);
    g_autoptr(GString) payments = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) payment = g_string_new(cases[i].payment);

        g_string_replace(payment, "LEVEL", text_of("L%zu", i), 1);
        g_string_append_printf(levels, "L%zu = input(:l%zu, Float, %g)\n", i, i, cases[i].level);
        g_string_append_printf(payments, "path.pay(0, %s)\n", payment->str);
    }

    const json_t *job =
        job_of(text_of("%spayoff do |path|\nx = path.spot(0, 0)\n%send\n", levels->str, payments->str));
    const json_t *outcome =
        basket_run(changed(changed(job, "/params/paths", "1048576"), "/params/instruments/0/dates", "1"));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        basket_assert_row(outcome, "greeks/value", 4 + i, cases[i].slope, 0);
        assert_true(number_at(outcome, "/series/greeks/stderr/%zu", 4 + i) < 0.2 * fabs(cases[i].slope));
    }
}

TEST(a_rare_source_in_a_large_book_is_searched_for_jumps)
{
    json_t *job = job_of("payoff { |path| path.pay(0, path.spot(0, 0)) }");
    json_t *instruments = at(job, "/params/instruments");

    json_object_del(at(instruments, "/0"), "name");
    for (int m = 1; m < 300; m++)
        json_array_append_new(instruments, json_deep_copy(at(instruments, "/0")));
    json_array_append_new(instruments,
                          json_pack("{s:s, s:s, s:i, s:s}", "payoff", "script", "dates", "daily", "maturity",
                                    1, "source",
                                    "payoff do |path|\n"
                                    "  hit = false\n"
                                    "  path.dates.times { |d| hit = true if path.spot(d, 0) < 70 }\n"
                                    "  path.pay(251, [path.spot(251, 0) - 95, 0.0].max) if hit\n"
                                    "end\n"));
    assert_job_fails(shared_daemon(), changed(job, "/params/paths", "128"), "instrument_300: line 3");
}

/* The call is in, by a fifth of a percent. */
TEST(gamma_turns_over_nothing_that_a_script_decides_today)
{
    const json_t *job = job_of("LEVEL = input(:level, Float)\n"
                               "payoff { |path| path.pay(1, above(path.spot(0, 0), LEVEL) * "
                               "[path.spot(1, 0) - 100, 0.0].max) }");

    job = changed(changed(job, "/params/instruments/0/dates", "[0, 1]"), "/params/gamma", "true");
    job = changed(changed(job, "/params/instruments/0/inputs", "{'level': 99.8}"), "/params/paths", "131072");
    assert_near(number_at(basket_run(job), "/summary/gamma/0/0"),
                basket_black_scholes((European){1, 100, 100, 1, 0, 0, 0.2}).gamma, 0.003);
    assert_refused(shared_daemon(), changed(job, "/params/gamma_size", "0.01"), "/params/gamma_size",
                   "tests today");
    assert_refused(shared_daemon(), changed(job, "/params/instruments/0/inputs/level", "100"),
                   "/params/gamma", "tests today");
}

/* By Margrabe's formula, the exchange is a call on the ratio of the spots. */
TEST(a_scripts_gamma_is_right_on_the_spread_of_two_close_assets)
{
    const json_t *job = job_of("payoff { |path| path.pay(3, [path.spot(3, 0) - path.spot(3, 1), 0.0].max) }");
    const European exchange = {1, 100, 100, 1, 0, 0, 0.2 * sqrt(2 * (1 - 0.999))};

    job = changed(job, "/params/assets",
                  "[{'spot': 100, 'volatility': 0.2}, {'spot': 100, 'volatility': 0.2}]");
    job = changed(changed(job, "/params/correlation", "0.999"), "/params/gamma", "true");
    basket_assert_estimate(basket_run(changed(job, "/params/paths", "262144")), "/summary/gamma/0/0",
                           "/summary/gamma_stderr/0/0", basket_black_scholes(exchange).gamma, 0);
}

TEST(a_wrong_script_is_refused_at_its_field)
{
    const char *source = "/params/instruments/0/source";
    const json_t *reads = job_of("K = input(:k, Float)\npayoff { |path| path.pay(0, K) }");
    const json_t *fault =
        assert_refused(shared_daemon(), block_of("path.pay(3, y)"), source, "no local or method called y");

    assert_int_equal(number_at(fault, "/line"), 3);
    assert_int_equal(number_at(fault, "/column"), 15);
    assert_refused(shared_daemon(), block_of("path.pay(4, x)"), source, "date 4 outside 0...4");
    assert_refused(shared_daemon(), block_of("path.pay(0, path.spot(-1, 0))"), source, "date -1 outside");
    assert_refused(shared_daemon(), block_of("path.pay(0, path.spot(0, 1))"), source, "asset 1 outside");
    assert_refused(shared_daemon(), block_of("path.pay(0, x / 0.0)"), source, "not finite");
    assert_refused(shared_daemon(), block_of("path.pay(0, randn)"), source, "may not draw");
    assert_refused(shared_daemon(), job_of("x = 1\n"), source, "must end with");
    assert_refused(shared_daemon(), job_of("puts(1)\npayoff { |path| path.pay(0, 1) }"), source,
                   "cannot draw");
    assert_refused(shared_daemon(), reads, "/params/instruments/0/inputs/k", "is missing");
    assert_refused(shared_daemon(), changed(reads, "/params/instruments/0/inputs", "{'k': [1]}"),
                   "/params/instruments/0/inputs/k", "wrong type");
    assert_refused(shared_daemon(), changed(reads, "/params/instruments/0/inputs", "{'k': 1, 'j': 1}"),
                   "/params/instruments/0/inputs/j", "never named");
    assert_refused(shared_daemon(), changed(reads, "/params/instruments/0/strike", "1"),
                   "/params/instruments/0/strike", "not for a script");
}

TEST(scripts_have_no_race_on_a_gpus_path)
{
    const json_t *job =
        changed(changed(winding_job(1e4), "/params/paths", "128"), "/params/assets/0/volatility", "0.05");

    assert_json_near(at(run_under_oclgrind(job), "/series/greeks/value"),
                     at(basket_run(job), "/series/greeks/value"), 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_built_in_payoff_written_as_a_script_has_the_same_price_and_greeks),
        cmocka_unit_test(above_has_the_price_and_greeks_of_a_sharp_level),
        cmocka_unit_test(a_scripts_greeks_match_bumps_on_the_same_paths),
        cmocka_unit_test(every_strategy_gives_a_script_the_same_greeks),
        cmocka_unit_test(the_example_payoffs_have_their_closed_forms),
        cmocka_unit_test(a_script_may_use_objects_and_branch_at_kinks),
        cmocka_unit_test(a_fault_on_a_path_names_its_trade_and_line),
        cmocka_unit_test(a_jump_that_the_adjoint_would_miss_fails_at_its_line),
        cmocka_unit_test(a_jump_is_found_in_a_range_that_no_trial_path_meets),
        cmocka_unit_test(a_narrow_range_that_makes_no_jump_passes),
        cmocka_unit_test(a_jump_that_would_count_on_several_dates_fails),
        cmocka_unit_test(an_above_may_stand_beside_a_cap_but_not_on_it),
        cmocka_unit_test(a_cap_in_a_tail_may_not_hold_an_above_at_its_level),
        cmocka_unit_test(above_has_the_right_slope_in_a_tail_and_beside_a_bound_or_a_kink),
        cmocka_unit_test(a_rare_source_in_a_large_book_is_searched_for_jumps),
        cmocka_unit_test(gamma_turns_over_nothing_that_a_script_decides_today),
        cmocka_unit_test(a_scripts_gamma_is_right_on_the_spread_of_two_close_assets),
        cmocka_unit_test(a_wrong_script_is_refused_at_its_field),
        cmocka_unit_test(scripts_have_no_race_on_a_gpus_path),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
