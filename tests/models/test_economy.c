/* Economies against closed forms, published figures and a plain implementation. */
#include <math.h>

#include "tests/models/economy_oracle.h"
#include "tests/support/jobs.h"

static json_t *solve(const json_t *spec)
{
    return run_job(shared_daemon(), spec);
}

static json_t *small_economy(GRand *random, const char *market)
{
    const double stay = g_rand_double_range(random, 0.5, 0.9);

    return json_of(
        "{'kind': 'economy', 'params': {'market': '%s', 'discount_factor': %.4f, 'risk_aversion': %.1f,"
        " 'borrowing_limit': 0.3, 'macro': {'productivity': [1.1]}, 'income': {'levels': [%.2f, 1, 1.5],"
        " 'transition': [[%.17g, %.17g, 0], [0.2, 0.7, 0.1], [0.1, 0.3, 0.6]]},"
        " 'grid': {'points': %d, 'max_assets': 15, 'curvature': 2.5}, 'solver': {'market_tolerance': 1e-10, "
        "'policy_tolerance': 1e-12}}}",
        market, g_rand_double_range(random, 0.8, 0.9), g_rand_int_range(random, 2, 8) / 2.0,
        g_rand_double_range(random, 0.3, 0.7), stay, 1 - stay, g_rand_int_range(random, 30, 66));
}

static json_t *agent_economy(int agents)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    json_t *spec = changed(small_economy(random, "bond"), "/seed", "8589934597");

    spec = changed(spec, "/params/macro",
                   "{'productivity': [0.95, 1.05], 'transition': [[0.7, 0.3], [0.3, 0.7]]}");
    spec = changed(spec, "/params/simulation",
                   "{'method': 'agents', 'agents': %d, 'periods': 50, 'burn_in': 0, 'tracked': 100}", agents);
    return changed(spec, "/params/solver",
                   "{'initial_forecast': [0.95, 1], 'max_rounds': 1, 'allow_unconverged': true,"
                   " 'market_tolerance': 1e-11, 'policy_tolerance': 1e-12}");
}

/* The last two grids are fine enough that their mass is iterated, and not eliminated. */
TEST(stationary_economies_match_the_plain_implementation)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);

    for (int trial = 0; trial < 8; trial++) {
        const json_t *spec = small_economy(random, trial % 2 ? "capital" : "bond");
        const json_t *outcome = solve(trial < 6 ? spec : changed(spec, "/params/grid/points", "1000"));
        const json_t *expected = economy_oracle_stationary(at(outcome, "/job/spec"));

        assert_json_near(at(outcome, "/summary/price"), at(expected, "/price"), 1e-8);
        assert_json_near(at(outcome, "/summary/welfare"), at(expected, "/welfare"), 1e-7);
        assert_json_near(at(outcome, "/series/distribution/mass"), at(expected, "/mass"), 1e-6);
        assert_json_near(at(outcome, "/series/policy/consumption"), at(expected, "/consumption"), 1e-7);
    }
}

static void assert_agents_match(const json_t *spec)
{
    const json_t *outcome = solve(spec);
    const json_t *expected =
        economy_oracle_agents(at(outcome, "/job/spec"), at(outcome, "/series/path/macro_state"));

    assert_false(json_get_flag(at(outcome, "/summary"), "converged"));
    assert_json_near(at(outcome, "/series/path/price"), at(expected, "/price"), 1e-9);
    for (int i = 0; i < 100; i++)
        assert_near(number_at(outcome, "/series/panel/assets/%d", 49 * 100 + i),
                    number_at(expected, "/assets/%d", i), 1e-9);
}

/* The larger crowd is shared between teams, and neither fills its last block. */
TEST(agents_match_the_plain_implementation)
{
    assert_agents_match(agent_economy(131));
    assert_agents_match(agent_economy(17423));
}

TEST(agents_match_it_on_any_grid_and_with_any_incomes)
{
    static const char *const changes[][2] = {
        {"/params/grid/curvature", "1"},
        {"/params/grid/curvature", "8"},
        {"/params/grid/points", "600"}, /* on a GPU, teams share this market */
        {"/params/income", "{'levels': [0.4, 1.2], 'transition': [[0, 1], [0.2, 0.8]]}"},
        {"/params/income", "{'levels': [0.4, 1.2], 'transition': [[0.7, 0.3], [1, 0]]}"},
        {"/params/income", "{'levels': [0.4, 0.8, 1.2, 1.6], 'transition': [[0.5, 0, 0, 0.5], [1, 0, 0, 0],"
                           " [0.1, 0.2, 0.3, 0.4], [0, 0.3, 0.7, 0]]}"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++)
        assert_agents_match(changed(agent_economy(500), changes[i][0], "%s", changes[i][1]));
}

TEST(f32_only_rounds_what_agents_hold)
{
    const json_t *exact = at(solve(agent_economy(1000)), "/series/path/price");
    const json_t *rounded =
        at(solve(changed(agent_economy(1000), "/precision", "'f32'")), "/series/path/price");

    assert_false(json_equal(rounded, exact));
    assert_json_near(rounded, exact, 1e-6);
}

/* So few iterations do not converge, which spares the slow simulator a comparison with finer grids. */
TEST(the_shape_of_a_gpu_has_no_races_and_the_same_answers)
{
    json_t *spec = changed(agent_economy(131), "/params/grid/points", "16");

    spec = changed(spec, "/params/discount_factor", "0.5");
    spec = changed(spec, "/params/simulation",
                   "{'method': 'agents', 'agents': 131, 'periods': 20, 'burn_in': 0, 'tracked': 2}");
    spec = changed(spec, "/params/macro/transition", "[[0, 1], [1, 0]]");
    spec = changed(
        spec, "/params/solver",
        "{'max_rounds': 1, 'allow_unconverged': true, 'market_tolerance': 1e-3, 'max_iterations': 8}");
    assert_json_near(at(run_under_oclgrind(spec), "/series"), at(solve(spec), "/series"), 1e-6);
}

/* With teams of 32, two share each market. The bond's tolerance needs more trials than they make together. */
TEST(teams_share_a_market_without_races)
{
    const json_t *bond = json_of(
        "{'kind': 'economy', 'params': {'market': 'bond', 'discount_factor': 0.5, 'borrowing_limit': 0.1,"
        " 'macro': {'productivity': [0.95, 1.05], 'transition': [[0, 1], [1, 0]]},"
        " 'income': {'std': 0.8, 'persistence': 0, 'states': 2},"
        " 'grid': {'points': 30, 'max_assets': 3, 'curvature': 1},"
        " 'simulation': {'agents': 131, 'periods': 20, 'burn_in': 0, 'tracked': 2},"
        " 'solver': {'max_rounds': 1, 'allow_unconverged': true, 'market_tolerance': 1e-11,"
        " 'max_iterations': 2}}}");
    json_t *capital = changed(changed(bond, "/params/market", "'capital'"), "/params/borrowing_limit", "0");

    capital = changed(changed(capital, "/params/grid/capital_points", "3"), "/params/firm",
                      "{'depreciation_per_period': 0.5}");
    g_setenv("OCLGRIND_MAX_WGSIZE", "32", true);
    assert_json_near(at(run_under_oclgrind(bond), "/series/path"), at(solve(bond), "/series/path"), 1e-6);
    assert_json_near(at(run_under_oclgrind(capital), "/series/panel"), at(solve(capital), "/series/panel"),
                     1e-6);
    g_unsetenv("OCLGRIND_MAX_WGSIZE");
}

/* With next to no borrowing, the price is what the keenest saver would pay while consuming its income. */
TEST(autarky_has_its_closed_form_price)
{
    const json_t *spec = changed(example("economy/huggett"), "/params/borrowing_limit", "1e-6");

    assert_near(number_at(solve(changed(spec, "/params/grid/max_assets", "1e-4")), "/summary/price"),
                0.99322 * (0.925 + 0.075 * pow(0.1, -1.5)), 2e-3);
}

/* Brock and Mirman: with log utility and full depreciation, K' = alpha beta A K^alpha. */
TEST(the_forecast_finds_the_closed_form_law_of_motion)
{
    const json_t *summary =
        at(solve(json_of("{'kind': 'economy', 'params': {'market': 'capital', 'risk_aversion': 1,"
                         " 'discount_factor': 0.9, 'firm': {'depreciation_per_period': 1},"
                         " 'macro': {'productivity': [0.98, 1.02], 'transition': [[0.8, 0.2], [0.3, 0.7]]},"
                         " 'income': {'std': 0.02, 'persistence': 0, 'states': 2},"
                         " 'grid': {'points': 100, 'max_assets': 2}, 'simulation': {'periods': 800}}}")),
           "/summary");

    assert_json_near(at(summary, "/forecast/slope"), json_of("[0.36, 0.36]"), 2e-3);
    assert_json_near(at(summary, "/forecast/intercept"),
                     json_of("[%f, %f]", log(0.36 * 0.9 * 0.98), log(0.36 * 0.9 * 1.02)), 3e-3);
    assert_true(number_at(summary, "/accuracy/forecast_error_max") < 1e-4);
}

TEST(the_examples_meet_their_published_figures)
{
    assert_near(number_at(solve(example("economy/huggett")), "/summary/price"), 1.0124, 6e-4);
    assert_near(number_at(solve(example("economy/aiyagari")), "/summary/interest_rate"), 0.038767, 1e-4);

    const json_t *forecast = at(solve(example("economy/den-haan")), "/summary/forecast");
    assert_json_near(at(forecast, "/intercept"), json_of("[0.123815, 0.1378]"), 2e-3);
    assert_json_near(at(forecast, "/slope"), json_of("[0.965565, 0.963238]"), 5e-4);
}

TEST(the_bond_forecast_is_unbiased_and_every_period_clears)
{
    const json_t *outcome = solve(example("economy/paper"));

    assert_json_near(at(outcome, "/summary/forecast/price"), at(outcome, "/summary/by_state/price"), 1e-6);
    for (int t = 1; t < 1200; t++)
        assert_near(number_at(outcome, "/series/path/consumption/%d", t),
                    number_at(outcome, "/series/path/output/%d", t), 3e-7);
    for (const char *const *stage = LIST("policy", "market", "forecast"); *stage; stage++)
        assert_contains(dumped(at(outcome, "/log")), text_of("\"stage\":\"%s\"", *stage));
}

/* A given max_rounds this low keeps the histogram out. */
TEST(opening_with_a_histogram_leads_to_the_same_forecast)
{
    /* On a GPU so few agents take no longer than a histogram. */
    if (g_getenv("THRONG_LANES"))
        skip();

    json_t *spec = changed(agent_economy(5000), "/params/solver",
                           "{'forecast_tolerance': 1e-8, 'market_tolerance': 1e-10}");
    const json_t *opened = solve(spec);
    const json_t *plain = solve(changed(spec, "/params/solver/max_rounds", "30"));

    assert_contains(dumped(at(opened, "/log")), "histogram");
    assert_json_near(at(opened, "/summary/forecast"), at(plain, "/summary/forecast"), 1e-7);
}

/* Plain iteration from a coarse grid's policy takes over 200 steps here. The table is just large enough to be
 * shared between teams.
 */
TEST(a_coarse_grid_shortens_the_loops_of_a_fine_one)
{
    const json_t *spec = changed(example("economy/aiyagari"), "/params/income/states", "20");

    /* On a GPU a step of so small a table takes no longer than one of a coarse grid. */
    if (g_getenv("THRONG_LANES"))
        skip();

    const json_t *alone = solve(changed(spec, "/params/grid/points", "199"));
    const json_t *helped =
        solve(changed(spec, "/params/grid", "{'points': 1000, 'max_assets': 100, 'curvature': 2.5}"));
    const json_t *log = at(helped, "/log");
    int fine_trials = 0;

    assert_json_near(at(helped, "/summary/price"), at(alone, "/summary/price"), 1e-4);
    for (size_t i = 1; i < json_array_size(log); i++) {
        if (json_get_integer(json_array_get(log, i), "points") != 1000)
            continue;
        fine_trials++;
        assert_true(number_at(log, "/%zu/iteration", i - 1) < 150);
    }
    assert_in_range(fine_trials, 1, 7);
}

/* Next to nobody reaches the limit, where utility is -3e29. Inequality makes welfare only a little worse than
 * if all consumed the mean. */
TEST(welfare_is_not_swamped_by_a_trace_of_mass_with_no_income)
{
    const json_t *outcome =
        solve(json_of("{'kind': 'economy', 'params': {'market': 'capital', 'discount_factor': 0.989,"
                      " 'risk_aversion': 4, 'firm': {'depreciation_per_period': 0.02},"
                      " 'income': {'levels': [0, 1], 'transition': [[0.4, 0.6], [0.05, 0.95]]},"
                      " 'grid': {'points': 500, 'curvature': 8}}}"));
    const double even_share = pow(number_at(outcome, "/summary/consumption"), -3) / -3 / (1 - 0.989);
    const double ratio = number_at(outcome, "/summary/welfare") / even_share;

    assert_true(1 < ratio && ratio < 1.5);
}

TEST(inequality_and_income_have_their_closed_forms)
{
    const json_t *two = solve(example("economy/huggett"));
    const double poor = 0.075 / 0.575;
    const json_t *process =
        solve(json_of("{'kind': 'economy', 'params': {'income': {'states': 2, 'std': 0.3}}}"));

    assert_near(number_at(two, "/summary/distribution/income_gini"),
                poor * (1 - poor) * 0.9 / (1 - 0.9 * poor), 1e-9);
    assert_near(number_at(process, "/summary/distribution/income_gini"), tanh(0.3) / 2, 1e-9);
    assert_near(number_at(process, "/summary/output"), 1, 1e-9);
}

TEST(a_number_of_agents_asks_for_agents)
{
    const json_t *spec =
        changed(example("economy/huggett"), "/params/simulation", "{'agents': 500, 'periods': 100}");
    const json_t *outcome = solve(spec);
    const json_t *ignored = solve(changed(spec, "/params/simulation/method", "'histogram'"));

    assert_int_equal(json_array_size(at(outcome, "/series/path/period")), 100);
    assert_json_equal(at(outcome, "/summary/warnings"), json_of("[]"));
    assert_contains(text_at(ignored, "/summary/warnings/0"), "simulation.agents had no effect");
}

TEST(a_missed_stop_fails_the_job_and_keeps_its_log)
{
    const json_t *job =
        assert_job_fails(shared_daemon(), changed(example("economy/paper"), "/params/solver/max_rounds", "1"),
                         "the forecast loop did not converge: its residual is");

    assert_contains(GET(shared_daemon(), "/v1/jobs/%s/log", text_at(job, "/id")).body, "forecast");
}

TEST(impossible_economies_are_refused_at_the_field)
{
    static const char *const cases[][4] = {
        {"/params/borrowing_limit", "'natural'", "/params/borrowing_limit", "macro path"},
        {"/params/borrowing_limit", "0", "/params/borrowing_limit", "at least"},
        {"/params/macro/transition/1", "[0.5, 0.6]", "/params/macro/transition/1", "sum to 1"},
        {"/params/macro/transition/0", "[1.1, -0.1]", "/params/macro/transition/0", "negative"},
        {"/params/macro/transition/1", "[0, 1]", "/params/macro/transition", "state 1 cannot reach state 0"},
        {"/params/macro/transition/0", "[0.8, 0.2]", "/params/income/transition", "macro.transition gives"},
        {"/params/macro", "{'productivity': [1, 2]}", "/params/macro/transition", "a row for each"},
        {"/params/macro/path", "[0,1,0,1,0,1,0,1,0,1,0,1,0,1,0,1,0,1,0,1]", "/params/macro/path",
         "20 periods"},
        {"/params/income/levels", "[0, 0]", "/params/income/levels", "above 0"},
        {"/params/income/levels", "[[1, 2], 3]", "/params/income/levels", "equally long"},
        {"/params/income/std", "0.2", "/params/income/std", "AR(1)"},
        {"/params/firm", "{}", "/params/firm", "no firm"},
        {"/params/simulation/method", "'histogram'", "/params/simulation/tracked", "no agents"},
        {"/params/simulation/burn_in", "1200", "/params/simulation/burn_in", "less than"},
        {"/params/simulation/burn_in", "1195", "/params/simulation/periods", "are needed"},
        {"/params/solver/initial_forecast", "[1]", "/params/solver/initial_forecast", "each of the 2"},
        {"/params/government", "{}", "/params/government", "one macro state"},
        {"/params/transition", "{}", "/params/transition", "one macro state"},
        {"/params/labor", "{'frisch': 1}", "/params/labor", "one macro state"},
        {"/params/types", "[{'share': 1}]", "/params/types", "one macro state"},
        {"/params/jacobians", "{}", "/params/jacobians", "one macro state"},
        {"/params/prices", "{'rate': 0}", "/params/prices", "finds its own"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(shared_daemon(), changed(example("economy/paper"), cases[i][0], "%s", cases[i][1]),
                       cases[i][2], cases[i][3]);
    assert_refused(
        shared_daemon(),
        changed(example("economy/den-haan"), "/params/grid", "{'points': 65536, 'capital_points': 65}"),
        "/params/grid/points", "cells");
    assert_refused(shared_daemon(), changed(example("economy/aiyagari"), "/params/grid/max_assets", "5"),
                   "/params/grid/max_assets", "without risk");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stationary_economies_match_the_plain_implementation),
        cmocka_unit_test(agents_match_the_plain_implementation),
        cmocka_unit_test(agents_match_it_on_any_grid_and_with_any_incomes),
        cmocka_unit_test(f32_only_rounds_what_agents_hold),
        cmocka_unit_test(the_shape_of_a_gpu_has_no_races_and_the_same_answers),
        cmocka_unit_test(teams_share_a_market_without_races),
        cmocka_unit_test(autarky_has_its_closed_form_price),
        cmocka_unit_test(the_forecast_finds_the_closed_form_law_of_motion),
        cmocka_unit_test(the_examples_meet_their_published_figures),
        cmocka_unit_test(the_bond_forecast_is_unbiased_and_every_period_clears),
        cmocka_unit_test(opening_with_a_histogram_leads_to_the_same_forecast),
        cmocka_unit_test(a_coarse_grid_shortens_the_loops_of_a_fine_one),
        cmocka_unit_test(welfare_is_not_swamped_by_a_trace_of_mass_with_no_income),
        cmocka_unit_test(inequality_and_income_have_their_closed_forms),
        cmocka_unit_test(a_number_of_agents_asks_for_agents),
        cmocka_unit_test(a_missed_stop_fails_the_job_and_keeps_its_log),
        cmocka_unit_test(impossible_economies_are_refused_at_the_field),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
