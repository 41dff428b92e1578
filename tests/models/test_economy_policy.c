/* Governments, welfare and transitions. */
#include <math.h>

#include "tests/support/jobs.h"

static json_t *solve(const json_t *spec)
{
    return run_job(shared_daemon(), spec);
}

static json_t *reform(void)
{
    const json_t *spec = changed(example("economy/tax-reform"), "/params/transition/periods", "300");

    return changed(spec, "/params/grid", "{'points': 300, 'max_assets': 100, 'curvature': 2.5}");
}

TEST(a_transition_meets_the_resource_constraint_and_arrives)
{
    const json_t *outcome = solve(changed(reform(), "/params/transition/productivity", "[0.95, 0.97]"));
    const json_t *path = at(outcome, "/series/transition");

    assert_json_equal(at(path, "/capital/0"), at(outcome, "/summary/capital"));
    for (int t = 0; t < 299; t++) {
        const double invested =
            number_at(path, "/capital/%d", t + 1) - 0.92 * number_at(path, "/capital/%d", t);
        assert_near(number_at(path, "/consumption/%d", t) + invested + 0.28, number_at(path, "/output/%d", t),
                    2e-6);
    }
    assert_json_near(at(path, "/capital/299"), at(outcome, "/summary/transition/final/capital"), 1e-5);
    assert_json_equal(at(outcome, "/summary/warnings"), json_of("[]"));
    assert_contains(dumped(at(outcome, "/log")), "\"stage\":\"transition\"");
}

TEST(a_bond_transition_consumes_what_the_government_leaves)
{
    const json_t *path =
        at(solve(json_of(
               "{'kind': 'economy', 'params': {'grid': {'points': 100},"
               " 'government': {'labor_tax': 0.2, 'debt': 0.5, 'spending': 0.1},"
               " 'transition': {'periods': 101, 'government': {'spending': 0.15}, 'productivity': [0.9]}}}")),
           "/series/transition");

    for (int t = 0; t < 101; t++)
        assert_near(number_at(path, "/consumption/%d", t), (t ? 1 : 0.9) - 0.15, 3e-7);
}

TEST(a_transition_with_no_change_stays_put)
{
    const json_t *outcome = solve(changed(reform(), "/params/transition", "{'periods': 300}"));

    for (int t = 0; t < 300; t++)
        assert_json_near(at(outcome, "/series/transition/price/%d", t), at(outcome, "/summary/price"), 1e-8);
    assert_near(number_at(outcome, "/summary/transition/consumption_equivalent"), 0, 1e-9);
    assert_near(number_at(outcome, "/summary/transition/winners_share"), 0, 0);
}

TEST(keeping_todays_taxes_has_no_winners)
{
    const json_t *outcome = solve(json_of(
        "{'kind': 'economy', 'params': {'market': 'capital', 'risk_aversion': 1, 'labor': {'frisch': 0.7, "
        "'disutility': 1.3},"
        " 'income': {'std': 0.5, 'states': 3}, 'government': {'labor_tax': 0.25, 'capital_tax': 0.3, 'debt': "
        "1, 'spending': 0.2},"
        " 'transition': {'government': {'capital_tax': 0.30000000000000004}, 'productivity': [1]}}}"));

    assert_near(number_at(outcome, "/summary/transition/winners_share"), 0, 0);
}

/* With log utility and full depreciation, K' = alpha beta A K^alpha whatever is foreseen. A rise of x in ln A
 * then adds x alpha^t to ln C at t, which is worth (1 - beta) x / (1 - alpha beta) of consumption for ever.
 */
TEST(a_windfall_has_its_closed_form_path_and_worth)
{
    const json_t *outcome =
        solve(json_of("{'kind': 'economy', 'params': {'market': 'capital', 'risk_aversion': 1,"
                      " 'discount_factor': 0.9, 'firm': {'depreciation_per_period': 1},"
                      " 'income': {'std': 0.02, 'persistence': 0, 'states': 2}, 'grid': {'max_assets': 2},"
                      " 'transition': {'periods': 30, 'productivity': [1.1]}}}"));
    const double capital = number_at(outcome, "/summary/capital");

    assert_near(capital, pow(0.36 * 0.9, 1 / 0.64), 1e-4);
    for (int t = 1; t < 30; t++)
        assert_near(log(number_at(outcome, "/series/transition/capital/%d", t) / capital),
                    log(1.1) * pow(0.36, t - 1), 2e-4);
    assert_near(number_at(outcome, "/summary/transition/consumption_equivalent"),
                expm1(0.1 * log(1.1) / (1 - 0.36 * 0.9)), 2e-5);
    assert_near(number_at(outcome, "/summary/transition/winners_share"), 1, 1e-9);
}

TEST(risk_aversion_a_rounding_away_from_one_gives_the_gains_of_log_utility)
{
    const json_t *exact = solve(changed(reform(), "/params/risk_aversion", "1"));
    const json_t *rounded = solve(changed(reform(), "/params/risk_aversion", "0.9999999999999999"));

    assert_json_near(at(rounded, "/summary/transition"), at(exact, "/summary/transition"), 1e-9);
}

TEST(a_transition_leaves_the_initial_equilibrium_as_it_is)
{
    json_t *passing = changed(reform(), "/params/transition", "{'periods': 10, 'productivity': [0.9]}");
    const json_t *with = solve(passing);

    json_object_del(at(passing, "/params"), "transition");
    assert_json_equal(at(with, "/series/policy"), at(solve(passing), "/series/policy"));
    assert_contains(text_at(with, "/summary/warnings/0"), "has not settled after 10 periods");
}

TEST(the_rich_gain_from_a_cut_in_the_capital_tax_and_the_poor_lose)
{
    const json_t *gains = at(solve(reform()), "/series/gains/consumption_equivalent");

    assert_true(number_at(gains, "/0") < 0);
    assert_true(number_at(gains, "/240") > 0);
}

/* So few iterations do not converge, which spares the slow simulator a comparison with finer grids. */
TEST(the_shape_of_a_gpu_has_no_races_and_the_same_answers)
{
    const json_t *spec =
        json_of("{'kind': 'economy', 'params': {'market': 'capital', 'discount_factor': 0.5,"
                " 'income': {'states': 2, 'persistence': 0, 'std': 0.5},"
                " 'grid': {'points': 16, 'max_assets': 2, 'curvature': 2},"
                " 'transition': {'periods': 10, 'productivity': [1.02]},"
                " 'solver': {'market_tolerance': 0.01, 'max_iterations': 8, 'allow_unconverged': true}}}");

    assert_json_near(at(run_under_oclgrind(spec), "/series/transition"),
                     at(solve(spec), "/series/transition"), 1e-6);
}

TEST(a_government_that_starves_households_fails_naming_the_transfer)
{
    assert_job_fails(shared_daemon(), changed(reform(), "/params/government/spending", "1.2"), "transfer");
    assert_refused(shared_daemon(), changed(reform(), "/params/market", "'bond'"),
                   "/params/government/capital_tax", "no capital");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_transition_meets_the_resource_constraint_and_arrives),
        cmocka_unit_test(a_bond_transition_consumes_what_the_government_leaves),
        cmocka_unit_test(a_transition_with_no_change_stays_put),
        cmocka_unit_test(keeping_todays_taxes_has_no_winners),
        cmocka_unit_test(a_windfall_has_its_closed_form_path_and_worth),
        cmocka_unit_test(risk_aversion_a_rounding_away_from_one_gives_the_gains_of_log_utility),
        cmocka_unit_test(a_transition_leaves_the_initial_equilibrium_as_it_is),
        cmocka_unit_test(the_rich_gain_from_a_cut_in_the_capital_tax_and_the_poor_lose),
        cmocka_unit_test(the_shape_of_a_gpu_has_no_races_and_the_same_answers),
        cmocka_unit_test(a_government_that_starves_households_fails_naming_the_transfer),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
