/* Hours, types, the life cycle, calibration and Jacobians, against closed forms and each other. */
#include <math.h>
#include <string.h>

#include "tests/support/jobs.h"

static json_t *economy(const char *params)
{
    return json_of("{'kind': 'economy', 'params': {%s}}", params);
}

static json_t *solve(const json_t *spec)
{
    return run_job(shared_daemon(), spec);
}

static double figure(const json_t *outcome, const char *name)
{
    return number_at(outcome, "/summary/%s", name);
}

/* Some have hours, and some two types. The grid is given, so that two such jobs share it. */
static json_t *draw_economy(GRand *random, const char *market, int draw)
{
    const double patience = g_rand_double_range(random, 0.8, 0.88);
    const double risk_aversion = g_rand_int_range(random, 2, 7) / 2.0;
    const double std = g_rand_double_range(random, 0.3, 0.6);
    json_t *spec = economy(
        text_of("'market': '%s', 'discount_factor': %.3f, 'risk_aversion': %g, 'borrowing_limit': 0.2,"
                " 'income': {'persistence': 0.7, 'std': %.2f, 'states': 3}, 'grid': {'points': 150, "
                "'max_assets': 30, 'curvature': 2.5},"
                " 'solver': {'market_tolerance': 1e-11, 'policy_tolerance': 1e-13}",
                market, patience, risk_aversion, std));

    if (draw % 2)
        spec = changed(spec, "/params/labor", "{'frisch': %.2f, 'disutility': 1.3}",
                       g_rand_double_range(random, 0.3, 1.5));
    if (draw % 4 >= 2)
        spec = changed(spec, "/params/types",
                       "[{'share': 0.6, 'discount_factor': 0.75}, {'share': 0.4, 'productivity': 1.5}]");
    return spec;
}

/* Hours */

/* With no risk to speak of and β (1 + rate) < 1, everyone stays at the limit. */
TEST(hours_at_the_limit_have_their_closed_form)
{
    const json_t *outcome =
        solve(economy("'market': 'none', 'prices': {'rate': 0, 'wage': 2}, 'risk_aversion': 3,"
                      " 'labor': {'frisch': 0.5, 'disutility': 4}, 'income': {'std': 0.001, 'states': 2}"));
    const double hours = pow(pow(2, -2) / 4, 1 / (2.0 + 3));

    assert_near(figure(outcome, "hours"), hours, 1e-6);
    assert_near(figure(outcome, "consumption"), 2 * hours, 1e-6);
    assert_near(figure(outcome, "welfare"), (pow(2 * hours, -2) / -2 - 4 * pow(hours, 3) / 3) / (1 - 0.96),
                1e-4);
    assert_near(number_at(outcome, "/series/policy/mpc/0"), 1 / (1 + 3 * 0.5), 1e-6);
}

TEST(hours_meet_their_condition_and_the_goods_market_clears)
{
    const json_t *outcome = solve(economy(
        "'market': 'capital', 'labor': {'frisch': 0.7, 'disutility': 2}, 'income': {'std': 0.5, 'states': 3},"
        " 'government': {'labor_tax': 0.2, 'capital_tax': 0.3, 'debt': 0.4, 'spending': 0.15}"));
    const json_t *policy = at(outcome, "/series/policy");

    for (size_t row = 0; row < json_array_size(at(policy, "/hours")); row += 7) {
        const double pay =
            0.8 * figure(outcome, "wage") *
            number_at(outcome, "/series/income/level/%d", (int)number_at(policy, "/income_state/%zu", row));
        const double wanted = pow(pay * pow(number_at(policy, "/consumption/%zu", row), -2) / 2, 0.7);

        assert_near(number_at(policy, "/hours/%zu", row) / wanted, 1, 1e-4);
    }
    assert_near(figure(outcome, "consumption") + 0.08 * figure(outcome, "capital") + 0.15,
                figure(outcome, "output"), 1e-6);
    assert_near(figure(outcome, "output"),
                pow(figure(outcome, "capital"), 0.36) * pow(figure(outcome, "labor"), 0.64), 1e-12);
    assert_true(figure(outcome, "accuracy/euler_error_mean") < 1e-4);
}

/* Types */

TEST(identical_types_give_the_result_of_one)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(21);

    for (int draw = 0; draw < 4; draw++) {
        const json_t *spec =
            changed(draw_economy(random, draw < 2 ? "capital" : "bond", draw % 2), "/params/transition",
                    "{'periods': 30, 'government': {'labor_tax': 0.1}}");
        const json_t *one = solve(spec);
        const json_t *three =
            solve(changed(spec, "/params/types", "[{'share': 0.2}, {'share': 0.5}, {'share': 0.3}]"));

        for (const char *const *name =
                 LIST("price", "welfare", "labor", "distribution", "transition/consumption_equivalent");
             *name; name++)
            assert_json_near(at(three, "/summary/%s", *name), at(one, "/summary/%s", *name), 1e-8);
        assert_json_near(at(three, "/series/transition"), at(one, "/series/transition"), 1e-8);
    }
}

TEST(at_given_prices_each_type_lives_as_it_would_alone)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(22);
    json_t *spec =
        changed(draw_economy(random, "none", 3), "/params/prices", "{'rate': 0.1, 'transfer': 0.1}");
    const json_t *both = solve(spec);

    json_object_del(at(spec, "/params"), "types");
    const json_t *alone[] = {solve(changed(spec, "/params/discount_factor", "0.75")),
                             solve(changed(spec, "/params/prices/wage", "1.5"))};
    for (const char *const *name = LIST("assets", "consumption", "hours", "welfare"); *name; name++) {
        assert_json_near(at(both, "/summary/by_type/%s", *name),
                         json_of("[%.17g, %.17g]", figure(alone[0], *name), figure(alone[1], *name)), 1e-9);
        assert_near(figure(both, *name), 0.6 * figure(alone[0], *name) + 0.4 * figure(alone[1], *name), 1e-8);
    }
}

/* The life cycle */

/* Diamond (1965): the young save β / (1 + β) of their wage. */
TEST(two_generations_have_their_closed_form_capital)
{
    const json_t *outcome = solve(economy("'market': 'capital', 'risk_aversion': 1, 'discount_factor': 0.6, "
                                          "'firm': {'depreciation_per_period': 1},"
                                          " 'income': {'std': 0.3, 'states': 2}, 'life': {'profile': [1], "
                                          "'retired_periods': 1, 'population_growth': 0.5}"));

    assert_near(figure(outcome, "capital") / figure(outcome, "labor"), pow(0.6 / 1.6 * 0.64 / 1.5, 1 / 0.64),
                1e-7);
    assert_json_near(at(outcome, "/series/ages/mass"), json_of("[0.6, 0.4]"), 1e-12);
}

TEST(the_yearly_defaults_hold_for_a_generation_and_for_a_day)
{
    const double patience = pow(0.96, 30);
    const double depreciation = 1 - pow(0.92, 30);
    const json_t *diamond = solve(economy("'market': 'capital', 'risk_aversion': 1, 'period_years': 30,"
                                          " 'life': {'profile': [1], 'retired_periods': 1}"));
    const json_t *daily = economy("'market': 'none', 'prices': {'rate': 0}, 'period_years': 0.004,"
                                  " 'life': {'profile': [1, 1]}");

    assert_near(1 / figure(diamond, "price"), 1 + 0.36 / 0.64 * (1 + patience) / patience - depreciation,
                1e-5);
    assert_near(figure(solve(daily), "income/persistence"), pow(0.9, 0.004), 1e-9);
    assert_refused(shared_daemon(), changed(daily, "/params/period_years", "0.001"), "/params/period_years",
                   "discount_factor");
}

/* With β (1 + rate) = 1, no risk and free borrowing, consumption is the annuity of lifetime income. */
TEST(a_life_with_the_natural_limit_consumes_its_annuity)
{
    const json_t *outcome = solve(economy(
        "'market': 'none', 'prices': {'rate': 0.25}, 'discount_factor': 0.8, 'borrowing_limit': 'natural',"
        " 'income': {'std': 0.001, 'states': 2}, 'life': {'profile': [0.2, 1, 3], 'retired_periods': 2, "
        "'pension': 0.3}"));
    const double pension = 0.3 * 4.2 / 3;
    const double income = 0.8 * (0.2 + 0.8 + 3 * 0.64) + pension * (0.512 + 0.4096);
    const double lifetime = 1 + 0.8 + 0.64 + 0.512 + 0.4096;

    assert_near(figure(outcome, "payroll_tax"), 0.2, 1e-12);
    for (int age = 0; age < 5; age++)
        assert_near(number_at(outcome, "/series/ages/consumption/%d", age), income / lifetime, 1e-4);
    assert_true(number_at(outcome, "/series/ages/assets/1") < -0.5);
    assert_near(figure(outcome, "welfare"), -lifetime * lifetime / income, 1e-3);
}

TEST(with_early_deaths_and_growth_the_goods_market_clears)
{
    const json_t *outcome =
        solve(economy("'market': 'capital', 'discount_factor': 1.01, 'borrowing_limit': 0.1, 'income': "
                      "{'std': 0.5, 'states': 3},"
                      " 'types': [{'share': 0.5}, {'share': 0.5, 'productivity': 2, 'discount_factor': 0.9}],"
                      " 'life': {'profile': [1, 1.5, 2, 1.8], 'retired_periods': 2, 'pension': 0.3, "
                      "'population_growth': 0.1,"
                      " 'survival': [0.99, 0.98, 0.95, 0.8, 0.6]}"));

    assert_near(figure(outcome, "consumption") + (0.08 + 0.1) * figure(outcome, "capital"),
                figure(outcome, "output"), 1e-6);
    assert_true(figure(outcome, "bequest") > 0.01);
    assert_true(figure(outcome, "accuracy/euler_error_mean") < 1e-4);
}

/* Calibration */

TEST(a_calibration_finds_the_parameters_that_made_its_targets)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(23);

    for (int draw = 0; draw < 4; draw++) {
        const json_t *truth = draw_economy(random, "capital", draw);
        const json_t *outcome = solve(truth);
        json_t *spec =
            changed(changed(truth, "/params/discount_factor", "0.9"), "/params/income/std", "0.25");

        spec = changed(spec, "/params/calibrate",
                       "[{'parameter': 'discount_factor', 'target': 'interest_rate', 'value': %.17g},"
                       " {'parameter': 'income.std', 'target': 'distribution.income_gini', 'value': %.17g}]",
                       figure(outcome, "interest_rate"), figure(outcome, "distribution/income_gini"));

        const json_t *found = solve(spec);
        assert_json_near(at(found, "/summary/calibrated"),
                         json_of("[%.17g, %.17g]", number_at(truth, "/params/discount_factor"),
                                 number_at(truth, "/params/income/std")),
                         1e-6);
        assert_json_near(at(found, "/summary/income"), at(outcome, "/summary/income"), 1e-6);
        assert_near(figure(found, "interest_rate"), figure(outcome, "interest_rate"), 1e-8);
    }
}

TEST(a_target_far_past_the_first_grid_is_met_and_one_out_of_reach_fails)
{
    const json_t *spec =
        economy("'market': 'none', 'prices': {'rate': 0.02}, 'discount_factor': 0.9, 'income': {'std': 0.7, "
                "'states': 3},"
                " 'calibrate': [{'parameter': 'discount_factor', 'target': 'assets', 'value': 40}]");

    assert_near(figure(solve(spec), "assets"), 40, 4e-7);
    assert_job_fails(shared_daemon(), changed(spec, "/params/calibrate/0/value", "-1"),
                     "the nearest that it came was assets = ");
    assert_refused(shared_daemon(), changed(spec, "/params/calibrate/0/target", "'distribution.asset_gin'"),
                   "/params/calibrate/0/target", "distribution.asset_gini");
    assert_refused(shared_daemon(), changed(spec, "/params/calibrate/0/parameter", "'labor.frisch'"),
                   "/params/calibrate/0/parameter", "first guess");
    assert_refused(shared_daemon(), changed(spec, "/params/calibrate/0/parameter", "'income.states'"),
                   "/params/calibrate/0/parameter", "smoothly");
}

static json_t *savers_with_target(const char *target, double value)
{
    return economy(text_of("'market': 'none', 'prices': {'rate': 0.01}, 'discount_factor': 0.95,"
                           " 'income': {'std': 0.7},"
                           " 'calibrate': [{'parameter': 'discount_factor', 'target': '%s', 'value': %g}]",
                           target, value));
}

TEST(median_wealth_is_a_target_like_any_other)
{
    const json_t *outcome = solve(savers_with_target("distribution.asset_quantiles.p50", 1.54));
    const json_t *cells = at(outcome, "/series/distribution");
    double poorer = 0;

    for (size_t row = 0; row < json_array_size(at(cells, "/mass")); row++)
        poorer += number_at(cells, "/assets/%zu", row) < 1.54 ? number_at(cells, "/mass/%zu", row) : 0;
    assert_near(figure(outcome, "distribution/asset_quantiles/p50"), 1.54, 0.02);
    assert_near(poorer, 0.5, 0.005);
}

TEST(a_small_share_is_met_to_a_part_of_itself)
{
    assert_near(figure(solve(savers_with_target("distribution.mpc", 0.02)), "distribution/mpc"), 0.02, 2e-4);
    assert_near(figure(solve(savers_with_target("distribution.constrained_share", 0.001)),
                       "distribution/constrained_share"),
                0.001, 1e-5);
}

TEST(the_length_of_a_period_cannot_be_calibrated)
{
    assert_refused(
        shared_daemon(),
        economy("'market': 'capital',"
                " 'calibrate': [{'parameter': 'period_years', 'target': 'interest_rate', 'value': 0.03}]"),
        "/params/calibrate/0/parameter", "not a parameter");
}

TEST(a_parameter_that_no_type_uses_is_refused)
{
    assert_refused(
        shared_daemon(),
        changed(savers_with_target("assets", 3), "/params/types", "[{'share': 1, 'discount_factor': 0.9}]"),
        "/params/calibrate/0/parameter", "types.0.discount_factor");
}

/* Jacobians */

enum {
    PERIODS = 80
};

static double jacobian_at(const json_t *outcome, const char *output, const char *input, int t, int s)
{
    return number_at(outcome, "/series/jacobians/%s_by_%s/%d", output, input, t * PERIODS + s);
}

/* The change in an input of the households' budget in a period of the transition. A bond bought dearer lowers
 * the rate of the period after. */
static double input_change(const json_t *outcome, const char *input, int s, bool has_capital)
{
    const json_t *path = at(outcome, "/series/transition");

    if (input[0] == 't')
        return number_at(path, "/transfer/%d", s) - figure(outcome, "transfer");
    if (input[0] == 'w')
        return 0.8 *
               (number_at(path, "/output/%d", s) / number_at(path, "/labor/%d", s) -
                figure(outcome, "output") / figure(outcome, "labor")) *
               (has_capital ? 0.64 : 1);
    return has_capital || s > 0
               ? 1 / number_at(path, "/price/%d", has_capital ? s : s - 1) - 1 / figure(outcome, "price")
               : 0;
}

TEST(jacobians_give_the_nonlinear_path_of_a_small_shock)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(24);

    for (int draw = 0; draw < 4; draw++) {
        json_t *spec = changed(draw_economy(random, draw == 2 ? "bond" : "capital", draw),
                               "/params/jacobians/periods", "%d", PERIODS);

        /* A bond's limit is on its face value, so it moves with the rate unless it is 0. */
        spec = changed(changed(spec, "/params/borrowing_limit", "0"), "/params/government",
                       "{'labor_tax': 0.2, 'debt': 0.8}");
        const json_t *outcome =
            solve(changed(spec, "/params/transition",
                          "{'periods': %d, 'productivity': [1, 1, 1.00001, 0.99998]}", PERIODS));
        for (const char *const *output =
                 LIST("consumption", draw == 2 ? NULL : "assets", draw % 2 ? "hours" : NULL, "labor");
             *output; output++) {
            for (int t = 0; t < 12; t++) {
                double predicted = 0;

                for (const char *const *input = LIST("rate", "wage", "transfer"); *input; input++) {
                    for (int s = 0; s < PERIODS; s++)
                        predicted += jacobian_at(outcome, *output, *input, t, s) *
                                     input_change(outcome, *input, s, draw != 2);
                }
                assert_near(predicted,
                            number_at(outcome, "/series/transition/%s/%d", *output, t) -
                                figure(outcome, *output),
                            1e-8);
            }
        }
    }
}

/* Far from both ends, a row sums to the effect of a lasting change. In present value, a column keeps to the
 * budget. */
TEST(jacobians_give_the_long_run_and_keep_to_the_budget)
{
    static const char *const inputs[][2] = {{"rate", "prices/rate"},
                                            {"wage", "prices/wage"},
                                            {"transfer", "prices/transfer"},
                                            {"discount_factor", "discount_factor"}};
    g_autoptr(GRand) random = g_rand_new_with_seed(25);
    const json_t *spec = changed(draw_economy(random, "none", 1), "/params/prices",
                                 "{'rate': 0.05, 'wage': 1.2, 'transfer': 0.1, 'transfer_rule': 'income'}");
    const json_t *outcome = solve(changed(spec, "/params/jacobians/periods", "%d", PERIODS));
    const double direct[] = {figure(outcome, "assets"), figure(outcome, "labor"), 1, 0};

    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        const char *pointer = text_of("/params/%s", inputs[i][1]);
        const json_t *raised = solve(changed(spec, pointer, "%.17g", number_at(spec, "%s", pointer) + 1e-6));
        double spent = 0;

        for (const char *const *output = LIST("assets", "consumption", "hours", "labor"); *output; output++) {
            const double lasting = (figure(raised, *output) - figure(outcome, *output)) / 1e-6;
            double sum = 0;

            for (int s = 0; s < PERIODS; s++)
                sum += jacobian_at(outcome, *output, inputs[i][0], 55, s);
            assert_near(sum, lasting, 1e-3 * (1 + fabs(lasting)));
        }
        for (int t = 0; t < PERIODS; t++)
            spent += (jacobian_at(outcome, "consumption", inputs[i][0], t, 5) -
                      1.2 * jacobian_at(outcome, "labor", inputs[i][0], t, 5)) *
                     pow(1.05, 5 - t);
        assert_near(spent, direct[i], 1e-6);
    }
}

/* An entry does not depend on the horizon, though the dates that stand for a span of news or effects do. */
TEST(jacobians_are_the_same_whichever_dates_of_news_are_kept)
{
    const json_t *spec = economy("'market': 'none', 'prices': {'rate': 0.02}, 'labor': {'frisch': 0.5},"
                                 " 'grid': {'points': 60, 'max_assets': 40}");
    const json_t *longest = solve(changed(spec, "/params/jacobians/periods", "%d", PERIODS));

    for (int periods = 10; periods < PERIODS; periods += 57) {
        const json_t *shorter = solve(changed(spec, "/params/jacobians/periods", "%d", periods));

        for (const char *const *output = LIST("assets", "hours"); *output; output++) {
            for (int at = 0; at < periods * periods; at += 7)
                assert_near(number_at(shorter, "/series/jacobians/%s_by_rate/%d", *output, at),
                            jacobian_at(longest, *output, "rate", at / periods, at % periods), 1e-8);
        }
    }
}

/* At the natural limit, households with a sure income of 0.5 live as those with none who cannot borrow. */
TEST(where_the_limit_never_binds_news_from_far_ahead_still_counts)
{
    const json_t *spec =
        economy(text_of("'market': 'none', 'prices': {'rate': 0.02}, 'jacobians': {'periods': %d},"
                        " 'income': {'levels': [0, 1], 'transition': [[0.5, 0.5], [0.05, 0.95]]}",
                        PERIODS));
    const json_t *jobless = solve(spec);
    const json_t *indebted = solve(changed(changed(spec, "/params/income/levels", "[0.5, 1.5]"),
                                           "/params/borrowing_limit", "'natural'"));

    for (int s = 0; s < PERIODS; s++) {
        const double of_sure_income = figure(jobless, "distribution/mpc") * pow(1.02, -s);

        assert_near(jacobian_at(jobless, "consumption", "transfer", 0, s), of_sure_income, 1e-6);
        assert_near(jacobian_at(indebted, "consumption", "wage", 0, s),
                    jacobian_at(jobless, "consumption", "wage", 0, s) + 0.5 * of_sure_income, 1e-4);
        assert_near(jacobian_at(indebted, "consumption", "rate", 0, s),
                    jacobian_at(jobless, "consumption", "rate", 0, s) - 25 * of_sure_income, 1e-3);
    }
}

/* The natural limit is 2.4, or 1.2 with the poorer type. A richer type cannot fall to the lowest income, and
 * in the second chain nor can the richest at once. The last limit is the natural one as a user might round
 * it, and stays put. */
TEST(a_limit_that_leaves_nothing_has_the_long_run_of_its_steady_states)
{
    static const char *const cases[][2] = {
        {"/params/types", "[{'share': 0.5, 'productivity': 0.5}, {'share': 0.5, 'discount_factor': 0.6}]"},
        {"/params/income/transition", "[[0.8, 0.2, 0], [0.1, 0.8, 0.1], [0, 0.2, 0.8]]"},
        {"/params/borrowing_limit", "2.399999"},
    };
    const json_t *natural = economy(
        "'market': 'none', 'prices': {'rate': 0.25}, 'discount_factor': 0.7, 'borrowing_limit': 'natural',"
        " 'income': {'levels': [0.6, 1, 2], 'transition': [[0.5, 0.4, 0.1], [0.2, 0.6, 0.2], [0.1, 0.4, "
        "0.5]]},"
        " 'grid': {'points': 400, 'max_assets': 20, 'curvature': 3}");

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const json_t *spec = changed(natural, cases[i][0], "%s", cases[i][1]);
        const json_t *outcome = solve(changed(spec, "/params/jacobians/periods", "%d", PERIODS));
        const json_t *cheaper = solve(changed(spec, "/params/prices/rate", "0.2499999"));
        const double lasting = (figure(outcome, "assets") - figure(cheaper, "assets")) / 1e-7;
        double sum = 0;

        for (int s = 0; s < PERIODS; s++)
            sum += jacobian_at(outcome, "assets", "rate", 40, s);
        assert_near(sum, lasting, 0.01 * fabs(lasting));
    }
}

/* Those with the highest income cannot lose it all at once, but they save, so the limit binds on nobody. */
TEST(a_far_transfer_counts_in_full_though_only_some_risk_losing_all)
{
    const json_t *outcome = solve(economy(text_of(
        "'market': 'none', 'prices': {'rate': 0.03}, 'discount_factor': 0.94, 'jacobians': {'periods': %d},"
        " 'income': {'levels': [0, 1, 2], 'transition': [[0.5, 0.5, 0], [0.05, 0.85, 0.1], [0, 0.2, 0.8]]}",
        PERIODS)));

    for (int s = 0; s < PERIODS; s++)
        assert_near(jacobian_at(outcome, "consumption", "transfer", 0, s),
                    figure(outcome, "distribution/mpc") * pow(1.03, -s), 1e-5);
}

TEST(the_shape_of_a_gpu_has_no_races_and_the_same_answers)
{
    const json_t *spec = economy("'market': 'none', 'prices': {'rate': 0.5}, 'discount_factor': 0.5, "
                                 "'types': [{'share': 0.5}, {'share': 0.5, 'productivity': 2}],"
                                 " 'income': {'states': 2, 'persistence': 0, 'std': 0.8}, 'grid': {'points': "
                                 "16, 'max_assets': 9, 'curvature': 2},"
                                 " 'solver': {'max_iterations': 12, 'allow_unconverged': true}");
    const json_t *working =
        changed(changed(spec, "/params/labor/frisch", "1"), "/params/jacobians/periods", "10");

    assert_json_near(at(run_under_oclgrind(working), "/series/jacobians"),
                     at(solve(working), "/series/jacobians"), 1e-6);
}

TEST(what_cannot_be_solved_is_refused_at_the_field)
{
    static const char *const cases[][4] = {
        {"/params/prices/rate", "0.05", "/params/prices/rate", "without end"},
        {"/params/discount_factor", "1.01", "/params/discount_factor", "live for ever"},
        {"/params/government", "{}", "/params/government", "a market that clears"},
        {"/params/borrowing_limit", "'natural'", "/params/borrowing_limit", "hours are chosen"},
        {"/params/macro/productivity", "[2]", "/params/macro/productivity", "prices.wage"},
        {"/params/types", "[{'share': 0.5}]", "/params/types", "sum to 1"},
        {"/params/life", "{'profile': [1, 1]}", "/params/labor", "beside `life`"},
        {"/params/life", "{'profile': [1, 1], 'survival': [1, 1]}", "/params/life/survival", "but the last"},
        {"/params/life", "{'profile': [1], 'retired_periods': 2, 'pension': 0.6}", "/params/life/pension",
         "below 0.5"},
        {"/params/life", "{'profile': [1, 0], 'pension': 0.4}", "/params/life/pension", "retired_periods"},
        {"/params/income", "{'levels': [1, 2], 'transition': [[1, 0], [0, 1]]}", "/params/income/transition",
         "types"},
    };
    const json_t *spec = economy("'market': 'none', 'prices': {'rate': 0.01}, 'labor': {'frisch': 1}");

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(shared_daemon(), changed(spec, cases[i][0], "%s", cases[i][1]), cases[i][2],
                       cases[i][3]);
    assert_refused(shared_daemon(), economy("'market': 'none'"), "/params/prices", "are needed");
}

/* Sixty years of adult life, with a death rate that grows from 0.001 to 0.1. */
static json_t *life_with(double (*entry)(double death_rate, double alive))
{
    json_t *spec = economy("'market': 'none', 'prices': {'rate': 0.02}, 'income': {'std': 0.3, 'states': 2},"
                           " 'grid': {'points': 100, 'max_assets': 60, 'curvature': 2.5},"
                           " 'life': {'profile': [], 'survival': [], 'retired_periods': 20, 'pension': 0.4}");
    double alive = 1;

    for (int age = 0; age < 59; age++) {
        const double death_rate = 0.001 * pow(100, age / 58.0);

        alive *= 1 - death_rate;
        json_array_append_new(at(spec, "/params/life/survival"), json_real(entry(death_rate, alive)));
        if (age < 40)
            json_array_append_new(at(spec, "/params/life/profile"), json_real(1));
    }
    return spec;
}

static double chance_of_living(double death_rate, double alive G_GNUC_UNUSED)
{
    return 1 - death_rate;
}

static double chance_of_dying(double death_rate, double alive G_GNUC_UNUSED)
{
    return death_rate;
}

static double share_alive(double death_rate G_GNUC_UNUSED, double alive)
{
    return alive;
}

static const char *warnings_of(const json_t *spec)
{
    return dumped(at(solve(spec), "/summary/warnings"));
}

TEST(deaths_survivors_and_percentages_in_a_life_cycle_are_named)
{
    const json_t *sound = life_with(chance_of_living);

    assert_null(strstr(warnings_of(sound), "`life."));
    assert_refused(shared_daemon(), life_with(chance_of_dying), "/params/life/survival", "a death rate");
    assert_contains(warnings_of(life_with(share_alive)), "share still alive");
    assert_contains(warnings_of(changed(sound, "/params/life/population_growth", "0.5")), "give 0.005");
    assert_contains(warnings_of(changed(sound, "/params/prices/rate", "0.25")), "give 0.0025");
}

TEST(a_width_without_tauchens_process_is_named)
{
    const json_t *spec = economy("'market': 'none', 'prices': {'rate': 0.02}, 'income': {'width': 2.5}");

    assert_contains(warnings_of(spec), "income.width had no effect");
    assert_null(strstr(warnings_of(changed(spec, "/params/income/process", "'tauchen'")), "no effect"));
}

TEST(a_large_interest_rate_is_a_target_only_with_its_percent_sign)
{
    const json_t *spec =
        economy("'market': 'capital', 'discount_factor': 0.78, 'income': {'std': 0.3, 'states': 3},"
                " 'calibrate': [{'parameter': 'discount_factor', 'target': 'interest_rate', 'value': 3}]");

    assert_refused(shared_daemon(), spec, "/params/calibrate/0/value", "\"3%\" or 0.03");
    assert_near(figure(solve(changed(spec, "/params/calibrate/0/value", "'25%%'")), "interest_rate"), 0.25,
                1e-7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hours_at_the_limit_have_their_closed_form),
        cmocka_unit_test(hours_meet_their_condition_and_the_goods_market_clears),
        cmocka_unit_test(identical_types_give_the_result_of_one),
        cmocka_unit_test(at_given_prices_each_type_lives_as_it_would_alone),
        cmocka_unit_test(two_generations_have_their_closed_form_capital),
        cmocka_unit_test(the_yearly_defaults_hold_for_a_generation_and_for_a_day),
        cmocka_unit_test(a_life_with_the_natural_limit_consumes_its_annuity),
        cmocka_unit_test(with_early_deaths_and_growth_the_goods_market_clears),
        cmocka_unit_test(a_calibration_finds_the_parameters_that_made_its_targets),
        cmocka_unit_test(a_target_far_past_the_first_grid_is_met_and_one_out_of_reach_fails),
        cmocka_unit_test(median_wealth_is_a_target_like_any_other),
        cmocka_unit_test(a_small_share_is_met_to_a_part_of_itself),
        cmocka_unit_test(the_length_of_a_period_cannot_be_calibrated),
        cmocka_unit_test(a_parameter_that_no_type_uses_is_refused),
        cmocka_unit_test(jacobians_give_the_nonlinear_path_of_a_small_shock),
        cmocka_unit_test(jacobians_give_the_long_run_and_keep_to_the_budget),
        cmocka_unit_test(jacobians_are_the_same_whichever_dates_of_news_are_kept),
        cmocka_unit_test(where_the_limit_never_binds_news_from_far_ahead_still_counts),
        cmocka_unit_test(a_limit_that_leaves_nothing_has_the_long_run_of_its_steady_states),
        cmocka_unit_test(a_far_transfer_counts_in_full_though_only_some_risk_losing_all),
        cmocka_unit_test(the_shape_of_a_gpu_has_no_races_and_the_same_answers),
        cmocka_unit_test(what_cannot_be_solved_is_refused_at_the_field),
        cmocka_unit_test(deaths_survivors_and_percentages_in_a_life_cycle_are_named),
        cmocka_unit_test(a_width_without_tauchens_process_is_named),
        cmocka_unit_test(a_large_interest_rate_is_a_target_only_with_its_percent_sign),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
