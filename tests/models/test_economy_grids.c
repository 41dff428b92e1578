/* Settings that are left out are chosen well, and those that are given are honoured and judged. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/jobs.h"

static json_t *economy(const char *params)
{
    return json_of("{'kind': 'economy', 'params': {%s}}", params);
}

/* Without the series, which are large on a fine grid. */
static json_t *summary_of(const json_t *spec)
{
    const char *id = submit(shared_daemon(), spec);
    const json_t *job = await_end(shared_daemon(), id);

    if (!json_text_is(job, "state", "succeeded"))
        fail_test("%s\n%s", dumped(spec), dumped(at(job, "/error")));
    return at(expect(200, GET(shared_daemon(), "/v1/jobs/%s/result", id)), "/summary");
}

static double chosen(const json_t *summary, const char *setting)
{
    return number_at(summary, "/chosen/%s", setting);
}

static json_t *on_a_far_finer_grid(const json_t *spec, const json_t *summary)
{
    return changed(spec, "/params/grid", "{'points': %g, 'max_assets': %g, 'curvature': %g}",
                   chosen(summary, "grid.points") * (chosen(summary, "grid.points") < 2000 ? 6 : 3),
                   3 * chosen(summary, "grid.max_assets"), fmin(8, chosen(summary, "grid.curvature") + 0.5));
}

/* The largest of the differences, each over the tolerance that the manual promises. */
static double share_of_tolerance(const json_t *summary, const json_t *finer)
{
    double worst = fabs(number_at(summary, "/interest_rate") - number_at(finer, "/interest_rate")) / 1e-4;

    if (!json_is_null(at(finer, "/distribution/asset_gini"))) {
        const double gini = number_at(finer, "/distribution/asset_gini");

        worst = fmax(worst,
                     fabs(number_at(summary, "/distribution/asset_gini") - gini) / (0.005 * fmax(gini, 1)));
        worst = fmax(worst, fabs(number_at(summary, "/distribution/top_1_share") /
                                     number_at(finer, "/distribution/top_1_share") -
                                 1) /
                                0.03);
    }
    if (json_is_real(json_object_get(json_object_get(finer, "transition"), "consumption_equivalent"))) {
        const double gain = number_at(finer, "/transition/consumption_equivalent");

        worst = fmax(worst, fabs(number_at(summary, "/transition/consumption_equivalent") - gain) /
                                fmax(0.02 * fabs(gain), 1e-4));
    }
    return worst;
}

/* An AR(1) process, unemployment with or without a benefit, or a rare state that pays far more. */
static const char *draw_income(GRand *random, double years, bool has_zero)
{
    const int form = has_zero ? 1 : g_rand_int_range(random, 0, 4);
    const double rehired = g_rand_double_range(random, 0.2, 0.8);
    const double fired = g_rand_double_range(random, 0.02, 0.1) * sqrt(years);
    const double rising = pow(10, g_rand_double_range(random, -3.5, -2)) * years;
    const double moving = g_rand_double_range(random, 0.05, 0.2) * years;

    if (form == 1)
        return text_of("{'levels': [%.2f, 1], 'transition': [[%.17g, %.17g], [%.17g, %.17g]]}",
                       has_zero ? 0 : g_rand_double_range(random, 0.1, 0.5), 1 - rehired, rehired, fired,
                       1 - fired);
    if (form == 2)
        return text_of("{'levels': [0.5, 1.5, %.0f], 'transition': [[%.17g, %.17g, 0], [%.17g, %.17g, "
                       "%.17g], [0, %.17g, %.17g]]}",
                       pow(10, g_rand_double_range(random, 1, 2.7)), 1 - moving, moving, moving,
                       1 - moving - rising, rising, moving, 1 - moving);
    return text_of("{'persistence': %.4f, 'std': %.2f, 'states': %d}",
                   pow(g_rand_double_range(random, 0.6, 0.98), years), g_rand_double_range(random, 0.15, 0.9),
                   g_rand_int_range(random, 3, 8));
}

static json_t *draw_economy(GRand *random)
{
    static const double lengths[] = {1, 1, 0.25, 1.0 / 12};
    const double years = lengths[g_rand_int_range(random, 0, G_N_ELEMENTS(lengths))];
    const bool has_capital = g_rand_boolean(random);
    const bool has_zero = has_capital && g_rand_int_range(random, 0, 4) == 0;
    const double patience = pow(g_rand_double_range(random, 0.9, 0.98), years);
    const double risk_aversion = g_rand_double_range(random, 1, 6);
    const double limit = has_zero ? 0 : g_rand_double_range(random, 0.05, 0.8);
    json_t *spec = economy(
        text_of("'market': '%s', 'period_years': %.17g, 'discount_factor': %.6f, 'risk_aversion': %.1f,"
                " 'borrowing_limit': %.2f, 'income': %s",
                has_capital ? "capital" : "bond", years, patience, risk_aversion, limit,
                draw_income(random, years, has_zero)));

    if (!has_zero && g_rand_int_range(random, 0, 3) == 0)
        spec = changed(spec, "/params/government", "{'labor_tax': 0.3, 'debt': %.2f}",
                       g_rand_double_range(random, 0, 2) / years);
    if (years == 1 && g_rand_int_range(random, 0, 3) == 0)
        spec = changed(spec, "/params/transition", "{'government': {'labor_tax': %.2f}}",
                       g_rand_double_range(random, 0.25, 0.35));
    return spec;
}

/* Compares a column at the last point of every row with that on the same points continued to 100 times the
 * wealth. */
static void assert_top_bends_nothing(const json_t *any_spec, const char *series, const char *column,
                                     double tolerance)
{
    const size_t points = 61;
    const size_t longer_points = 601;
    const json_t *spec = changed(any_spec, "/params/grid", "{'points': %zu, 'curvature': 2}", points);
    const json_t *own = run_job(shared_daemon(), spec);
    const json_t *limit = json_object_get(at(spec, "/params"), "borrowing_limit");
    const double wealth = chosen(at(own, "/summary"), "grid.max_assets") + json_number_value(limit);
    const json_t *longer = run_job(
        shared_daemon(), changed(spec, "/params/grid", "{'points': %zu, 'max_assets': %.17g, 'curvature': 2}",
                                 longer_points, 100 * wealth - json_number_value(limit)));
    const size_t rows = json_array_size(at(own, "/series/%s/assets", series)) / points;

    assert_true(rows > 1);
    for (size_t row = 0; row < rows; row++) {
        const double expected =
            number_at(longer, "/series/%s/%s/%zu", series, column, row * longer_points + points - 1);

        assert_near(number_at(own, "/series/%s/%s/%zu", series, column, (row + 1) * points - 1), expected,
                    tolerance * fmax(1, expected));
    }
}

TEST(a_chosen_top_does_not_bend_the_policy)
{
    const json_t *thrifty =
        economy("'market': 'none', 'prices': {'rate': 0.8}, 'period_years': 10, 'discount_factor': 1,"
                " 'risk_aversion': 1, 'life': {'profile': [1, 1, 1, 1, 1, 1, 1, 1]}");

    assert_top_bends_nothing(example("economy/aiyagari"), "policy", "consumption", 1e-4);
    assert_top_bends_nothing(thrifty, "policy", "consumption", 1e-4);
    assert_top_bends_nothing(changed(example("economy/huggett"), "/params/report", "{'prices': [0.2, 1]}"),
                             "policy", "consumption", 1e-4);
}

TEST(a_chosen_top_does_not_bend_the_gains)
{
    const json_t *boom = changed(example("economy/aiyagari"), "/params/transition",
                                 "{'periods': 60, 'productivity': [1.05, 1.04, 1.02]}");

    assert_top_bends_nothing(boom, "gains", "consumption_equivalent", 2e-5);
}

TEST(a_policy_that_no_grid_is_long_enough_for_is_warned_of)
{
    const json_t *summary =
        summary_of(changed(example("economy/huggett"), "/params/report", "{'prices': [1e-6]}"));

    assert_non_null(strstr(text_at(summary, "/warnings/0"), "report.prices"));
}

/* By the envelope theorem, a dearer bond costs the marginal utility of each that is bought. */
TEST(at_a_reported_price_the_value_is_that_prices_and_the_insolvent_have_no_policy)
{
    const double step = 1e-4;
    const size_t points = 2000;
    const json_t *spec = changed(example("economy/huggett"), "/params/grid",
                                 "{'points': %zu, 'max_assets': 4, 'curvature': 1}", points);
    const json_t *policy =
        at(run_job(shared_daemon(), changed(spec, "/params/report", "{'prices': [0.9, %.17g]}", 0.9 + step)),
           "/series/policy");

    for (size_t row = 0; row < 2 * points; row += 13) {
        const double income = row < points ? 0.1 : 1;
        const bool is_solvent = number_at(policy, "/assets/%zu", row) + income + 0.9 * 2 > 0;

        for (const char *const *column = LIST("consumption", "savings", "value", "mpc"); *column; column++)
            assert_true(json_is_number(at(policy, "/%s/%zu", *column, row)) == is_solvent);
    }
    for (size_t row = points; row < points + 300; row += 100) {
        const double cost =
            number_at(policy, "/savings/%zu", row) * pow(number_at(policy, "/consumption/%zu", row), -1.5);
        const double change =
            number_at(policy, "/value/%zu", row + 2 * points) - number_at(policy, "/value/%zu", row);

        assert_near(change / step, -cost, 0.02 * fabs(cost));
    }
}

/* The worst relative gap in the lowest income state from a grid with 20 times the points. */
static double error_among_the_poorest(const json_t *spec, const char *series, const char *column)
{
    const json_t *gridded =
        changed(spec, "/params/grid", "{'points': 401, 'max_assets': 14, 'curvature': 2.5}");
    const json_t *own = run_job(shared_daemon(), gridded);
    const json_t *finer = run_job(shared_daemon(), changed(gridded, "/params/grid/points", "8001"));
    double worst = 0;

    for (size_t point = 5; point < 20; point++)
        worst = fmax(worst, fabs(number_at(own, "/series/%s/%s/%zu", series, column, point) /
                                     number_at(finer, "/series/%s/%s/%zu", series, column, 20 * point) -
                                 1));
    return worst;
}

TEST(values_and_gains_are_right_with_next_to_nothing_to_live_on)
{
    const json_t *spec = economy(
        "'market': 'capital', 'income': {'levels': [0, 1], 'transition': [[0.5, 0.5], [0.05, 0.95]]}");
    const json_t *boom =
        changed(spec, "/params/transition", "{'periods': 30, 'productivity': [1.05, 1.05, 1.05]}");

    assert_near(error_among_the_poorest(spec, "policy", "value"), 0, 0.005);
    assert_near(error_among_the_poorest(changed(spec, "/params/income/levels/0", "1e-5"), "policy", "value"),
                0, 0.02);
    assert_near(error_among_the_poorest(boom, "gains", "consumption_equivalent"), 0, 0.02);
}

/* THRONG_TEST_DRAWS=200 makes a long run of it. */
TEST(default_answers_are_those_of_far_finer_and_wider_grids)
{
    const int draws = g_getenv("THRONG_TEST_DRAWS") ? atoi(g_getenv("THRONG_TEST_DRAWS"))
                      : g_getenv("THRONG_LANES")    ? 1
                                                    : 8;
    g_autoptr(GRand) random = g_rand_new_with_seed(14);
    double worst = 0;

    for (int draw = 0; draw < draws; draw++) {
        const json_t *spec = draw_economy(random);
        const json_t *summary = summary_of(spec);
        const double share = share_of_tolerance(summary, summary_of(on_a_far_finer_grid(spec, summary)));

        if (share > 1)
            fail_test("%s is off by %.2f times its tolerance", dumped(spec), share);
        worst = fmax(worst, share);
    }
    printf("the worst of %d economies took %.2f of its tolerance\n", draws, worst);
}

TEST(the_chosen_settings_give_the_same_answer_and_stay_out_of_the_spec)
{
    const json_t *spec =
        economy("'market': 'capital', 'income': {'std': 0.9, 'persistence': 0.97, 'states': 5}");
    const json_t *outcome = run_job(shared_daemon(), spec);
    const json_t *summary = at(outcome, "/summary");
    const json_t *again =
        summary_of(changed(spec, "/params/grid", "{'points': %g, 'max_assets': %g, 'curvature': %g}",
                           chosen(summary, "grid.points"), chosen(summary, "grid.max_assets"),
                           chosen(summary, "grid.curvature")));

    assert_json_equal(at(outcome, "/job/spec/params/grid"), json_of("{}"));
    assert_json_near(at(again, "/distribution"), at(summary, "/distribution"), 1e-5);
    assert_json_equal(at(again, "/warnings"), json_of("[]"));
    assert_json_equal(at(again, "/chosen"), json_of("{}"));
}

TEST(a_given_grid_is_kept_and_its_error_is_told)
{
    static const char *const cases[][2] = {{"{'points': 40, 'max_assets': 140}", "is too coarse"},
                                           {"{'max_assets': 12}", "ends where households would still save"}};
    const json_t *truth = summary_of(example("economy/aiyagari"));

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const json_t *summary =
            summary_of(changed(example("economy/aiyagari"), "/params/grid", "%s", cases[i][0]));
        const double error = fabs(number_at(summary, "/distribution/asset_gini") -
                                  number_at(truth, "/distribution/asset_gini"));

        assert_true(error > 0.02);
        assert_near(number_at(summary, "/accuracy/grid_error/asset_gini"), error, 0.006);
        assert_contains(text_at(summary, "/warnings/0"), cases[i][1]);
        assert_contains(text_at(summary, "/warnings/0"), "or give points");
    }
}

TEST(a_given_grid_warns_as_soon_as_it_is_past_a_tolerance)
{
    const json_t *spec =
        changed(example("economy/aiyagari"), "/params/grid", "{'max_assets': 60, 'curvature': 2}");
    const json_t *truth = summary_of(changed(spec, "/params/grid/points", "4000"));
    const json_t *just_past = summary_of(changed(spec, "/params/grid/points", "180"));
    const json_t *within = summary_of(changed(spec, "/params/grid/points", "240"));

    assert_near(share_of_tolerance(just_past, truth), 1.1, 0.1);
    assert_contains(text_at(just_past, "/warnings/0"), "top_1_share by about");
    assert_near(share_of_tolerance(within, truth), 0.6, 0.2);
    assert_json_equal(at(within, "/warnings"), json_of("[]"));
}

/* Debts of many times income make a roughly solved trial price err in the sign of its excess. */
TEST(a_bond_market_clears_at_a_deep_natural_limit)
{
    const json_t *summary = summary_of(economy(
        "'market': 'bond', 'discount_factor': 0.9874, 'risk_aversion': 4.9, 'borrowing_limit': 'natural',"
        " 'income': {'persistence': 0.22, 'std': 0.36, 'states': 2}"));

    assert_near(number_at(summary, "/assets"), 0, 1e-6);
    assert_json_equal(at(summary, "/warnings"), json_of("[]"));
}

/* Mean welfare is that of consuming a little less than the mean, whatever the corner's floor does. */
TEST(welfare_with_no_income_settles_or_is_withheld)
{
    const json_t *spec = economy("'market': 'capital', 'risk_aversion': 3, 'income': {'levels': [0, 1], "
                                 "'transition': [[0.5, 0.5], [0.05, 0.95]]}");
    const json_t *summary = summary_of(spec);
    const double even_share = pow(number_at(summary, "/consumption"), -2) / -2 / (1 - 0.96);
    const json_t *desperate =
        summary_of(changed(spec, "/params/income/transition", "[[0.97, 0.03], [0.05, 0.95]]"));

    assert_near(number_at(summary, "/welfare") / even_share, 1.1, 0.1);
    assert_json_near(at(summary, "/welfare"), at(summary_of(on_a_far_finer_grid(spec, summary)), "/welfare"),
                     0.004);
    assert_true(json_is_null(at(desperate, "/welfare")));
    assert_contains(text_at(desperate, "/warnings/0"), "minus infinity");
}

TEST(incomes_in_dollars_need_a_limit_in_dollars)
{
    const json_t *in_units =
        economy("'income': {'levels': [0.2, 1], 'transition': [[0.6, 0.4], [0.1, 0.9]]}");
    const json_t *in_dollars = changed(in_units, "/params/income/levels", "[1e4, 5e4]");

    assert_refused(shared_daemon(), in_dollars, "/params/borrowing_limit", "units of income");
    assert_near(
        number_at(summary_of(changed(in_dollars, "/params/borrowing_limit", "5e4")), "/interest_rate"),
        number_at(summary_of(in_units), "/interest_rate"), 1e-4);
}

TEST(a_limit_is_judged_at_the_equilibriums_own_rate)
{
    const json_t *spec = economy("'income': {'levels': [0.2, 1], 'transition': [[0.6, 0.4], [0.1, 0.9]]}, "
                                 "'borrowing_limit': 'natural'");
    const json_t *outcome = run_job(shared_daemon(), spec);
    const double natural = 0.2 / (1 - number_at(outcome, "/summary/price"));
    const json_t *tighter = summary_of(changed(spec, "/params/borrowing_limit", "%g", 0.98 * natural));

    assert_near(number_at(outcome, "/series/policy/assets/0"), -natural, 1e-9);
    assert_near(number_at(tighter, "/interest_rate"), number_at(outcome, "/summary/interest_rate"), 3e-4);
    assert_job_fails(shared_daemon(), changed(spec, "/params/borrowing_limit", "%g", 1.02 * natural),
                     "borrowing_limit is");

    /* The interest on this limit would be twice the lowest income at the rate of the economy without risk. */
    assert_true(
        number_at(summary_of(economy(
                      "'borrowing_limit': 2.5, 'income': {'persistence': 0.95, 'std': 0.9, 'states': 9}")),
                  "/interest_rate") < 0);
}

TEST(a_slow_transition_gets_the_periods_that_it_needs)
{
    const json_t *spec =
        economy("'market': 'capital', 'period_years': 0.125, 'income': {'states': 2, 'std': 0.5},"
                " 'government': {'capital_tax': 0.4}, 'transition': {'government': {'capital_tax': 0.1}}");
    const json_t *outcome = run_job(shared_daemon(), spec);
    const int periods = (int)chosen(at(outcome, "/summary"), "transition.periods");

    assert_true(periods > 300);
    assert_near(number_at(outcome, "/series/transition/interest_rate/%d", periods - 1),
                number_at(outcome, "/summary/transition/final/interest_rate"), 1e-4);
    assert_json_equal(at(outcome, "/summary/warnings"), json_of("[]"));
}

static json_t *deep_slumps(void)
{
    return economy(
        "'market': 'capital', 'macro': {'productivity': [0.8, 1], 'transition': [[0.8, 0.2], [0.05, 0.95]]},"
        " 'income': {'std': 0.5, 'states': 2}, 'simulation': {'periods': 800, 'burn_in': 100}, "
        "'discount_factor': 0.9");
}

TEST(capital_gets_nodes_wherever_it_goes)
{
    const json_t *outcome = run_job(shared_daemon(), deep_slumps());
    const json_t *nodes = at(outcome, "/series/policy/capital");
    const json_t *dense =
        summary_of(changed(deep_slumps(), "/params/grid", "{'capital_span': 0.6, 'capital_points': 121}"));
    const json_t *narrow = summary_of(changed(deep_slumps(), "/params/grid", "{'capital_span': 0.15}"));

    for (int t = 100; t < 800; t++) {
        const double capital = number_at(outcome, "/series/path/capital/%d", t);

        assert_true(number_at(nodes, "/0") < capital &&
                    capital < number_at(nodes, "/%zu", json_array_size(nodes) - 1));
    }
    assert_near(number_at(outcome, "/summary/interest_rate"), number_at(dense, "/interest_rate"), 1e-4);
    assert_json_equal(at(outcome, "/summary/warnings"), json_of("[]"));
    assert_contains(text_at(narrow, "/warnings/0"), "Leave grid.capital_span out");
}

TEST(a_rare_macro_state_gets_a_longer_path)
{
    const json_t *outcome =
        run_job(shared_daemon(),
                economy("'macro': {'productivity': [0.9, 1], 'transition': [[0.3, 0.7], [0.004, 0.996]]},"
                        " 'income': {'states': 2}, 'grid': {'points': 60}"));
    const json_t *states = at(outcome, "/series/path/macro_state");
    int visits = 0;

    for (size_t t = 500; t < json_array_size(states); t++)
        visits += number_at(states, "/%zu", t) == 0;
    assert_true(visits >= 50 && json_array_size(states) > 5000);
    assert_int_equal(chosen(at(outcome, "/summary"), "simulation.periods"), json_array_size(states));
}

TEST(agents_hold_the_capital_and_the_residual_is_theirs)
{
    const json_t *summary = summary_of(
        changed(example("economy/aiyagari"), "/params/simulation", "{'agents': 20000, 'periods': 1200}"));
    const double gap = number_at(summary, "/assets") / number_at(summary, "/capital") - 1;

    assert_near(gap, 0, 0.01);
    assert_near(number_at(summary, "/accuracy/market_residual"), fabs(gap), 0.1 * fabs(gap));
}

TEST(the_income_chain_is_shown_and_a_poor_one_is_warned_of)
{
    const json_t *spec = economy("'income': {'persistence': 0.99, 'std': 0.3, 'states': 5}");
    const json_t *exact = run_job(shared_daemon(), spec);
    const json_t *tauchen = summary_of(changed(spec, "/params/income/process", "'tauchen'"));

    assert_json_near(at(exact, "/summary/income"), json_of("{'persistence': 0.99, 'std': 0.3}"), 1e-12);
    assert_json_near(at(exact, "/series/income/share"), json_of("[0.0625, 0.25, 0.375, 0.25, 0.0625]"),
                     1e-12);
    assert_json_equal(at(exact, "/summary/warnings"), json_of("[]"));
    assert_true(number_at(tauchen, "/income/persistence") > 0.9999);
    assert_contains(text_at(tauchen, "/warnings/0"), "rouwenhorst");
}

TEST(the_default_economy_is_the_same_at_any_period_length)
{
    const double yearly = number_at(summary_of(economy("'market': 'capital'")), "/interest_rate");

    assert_near(number_at(summary_of(economy("'market': 'capital', 'period_years': 0.25")), "/interest_rate"),
                yearly, 5e-4);
}

TEST(loose_tolerances_do_not_spoil_the_answer)
{
    const json_t *loose = changed(example("economy/aiyagari"), "/params/solver",
                                  "{'policy_tolerance': 1e-3, 'market_tolerance': 0.01}");

    assert_true(share_of_tolerance(summary_of(loose), summary_of(example("economy/aiyagari"))) < 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chosen_top_does_not_bend_the_policy),
        cmocka_unit_test(a_chosen_top_does_not_bend_the_gains),
        cmocka_unit_test(a_policy_that_no_grid_is_long_enough_for_is_warned_of),
        cmocka_unit_test(at_a_reported_price_the_value_is_that_prices_and_the_insolvent_have_no_policy),
        cmocka_unit_test(values_and_gains_are_right_with_next_to_nothing_to_live_on),
        cmocka_unit_test(default_answers_are_those_of_far_finer_and_wider_grids),
        cmocka_unit_test(the_chosen_settings_give_the_same_answer_and_stay_out_of_the_spec),
        cmocka_unit_test(a_given_grid_is_kept_and_its_error_is_told),
        cmocka_unit_test(a_given_grid_warns_as_soon_as_it_is_past_a_tolerance),
        cmocka_unit_test(a_bond_market_clears_at_a_deep_natural_limit),
        cmocka_unit_test(welfare_with_no_income_settles_or_is_withheld),
        cmocka_unit_test(incomes_in_dollars_need_a_limit_in_dollars),
        cmocka_unit_test(a_limit_is_judged_at_the_equilibriums_own_rate),
        cmocka_unit_test(a_slow_transition_gets_the_periods_that_it_needs),
        cmocka_unit_test(capital_gets_nodes_wherever_it_goes),
        cmocka_unit_test(a_rare_macro_state_gets_a_longer_path),
        cmocka_unit_test(agents_hold_the_capital_and_the_residual_is_theirs),
        cmocka_unit_test(the_income_chain_is_shown_and_a_poor_one_is_warned_of),
        cmocka_unit_test(the_default_economy_is_the_same_at_any_period_length),
        cmocka_unit_test(loose_tolerances_do_not_spoil_the_answer),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
