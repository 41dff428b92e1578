/* Scenario files, and the rest of the market. */
#include <math.h>

#include "tests/models/annuity_specs.h"

static json_t *two_year_put(const char *scenarios)
{
    return annuity_spec(text_of("'steps_per_year': 1, 'mortality': {'multiplier': 0},"
                                "'plans': [{'rider': 'gmab', 'term_years': 2, 'rider_fee': 0}],"
                                "'policies': [{'age': 60, 'account_value': 100}],"
                                "'scenarios': {'model': 'file', 'periods_per_year': 1, %s}",
                                scenarios));
}

static const char WIDE[] = "'tables': {'equity': {'text': '-0.5,0.2\\n0.25,-0.4'},"
                           " 'rate': {'text': '0.01,0.02\\n0.04,0.06'}}";

TEST(each_form_of_a_scenario_file_gives_its_payoffs)
{
    const char *forms[] = {
        WIDE,
        "'columns': {'period': 'Year'}, 'table': {'text': 'scenario,Year,equity,rate,Weight,Deflator\\n"
        "1,1,-0.5,0.01,0.5,0.99\\n1,2,0.2,0.02,0.5,0.97\\n2,1,0.25,0.04,0.5,0.96\\n2,2,-0.4,0.06,0.5,0.9'}",
        "'values': 'index', 'tables': {'equity': {'text': '10;5;6\\r\\n2;2,5;1,5\\r\\n'},"
        " 'rate': {'text': '1%;2%\\r\\n4%;6%\\r\\n'}}",
        "'table': {'text': 'scenario,period,equity,rate\\nb,2,0.2,0.02\\na,1,0.25,0.04\\nb,1,-0.5,0.01\\n"
        "a,2,-0.4,0.06'}",
        "'values': 'factor', 'table': {'text': 'Trial,Period,Equity,Short Rate\\n1,0,,0.05\\n1,1,0.5,0.01\\n"
        "1,2,1.2,0.02\\n2,0,1,\\n2,1,1.25,0.04\\n2,2,0.6,0.06'}",
        text_of("'values': 'log_return', 'table': {'text': 'Scenario,Period,Equity,Rate\\n1,1,%.17g,0.01\\n"
                "1,2,%.17g,0.02\\n2,1,%.17g,0.04\\n2,2,%.17g,0.06'}",
                log(0.5), log(1.2), log(1.25), log(0.6)),
    };

    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        assert_json_near(at(annuity_run(two_year_put(forms[i])), "/series/scenarios/pv_net"),
                         json_of("[%.17g, %.17g]", 40 * exp(-0.03), 25 * exp(-0.1)), 1e-13);
}

/* Such accounts are near the ends of a double's range. One fund alone would need no division. */
TEST(wild_growth_in_many_scenarios_gives_each_its_own_payoff)
{
    for (int log_return = -400; log_return <= 400; log_return += 800) {
        g_autoptr(GString) rows = g_string_new("");

        for (int scenario = 0; scenario < 16; scenario++)
            g_string_append_printf(rows, "%d,0.01\\n", log_return);

        const char *scenarios = text_of("'values': 'log_return', 'tables': {'equity': {'text': '%s'},"
                                        " 'bond': {'text': '%s'}}",
                                        rows->str, rows->str);
        json_t *spec =
            changed(two_year_put(scenarios), "/params/funds", "[{'name': 'equity'}, {'name': 'bond'}]");
        spec = changed(spec, "/params/steps_per_year", "2");
        spec = changed(spec, "/params/scenarios/periods_per_year", "2");
        spec = changed(spec, "/params/plans/0/term_years", "1");
        assert_near(number_at(annuity_run(changed(spec, "/params/rate", "0")), "/summary/pv_net"),
                    log_return < 0 ? 100 : 0, 1e-12);
    }
}

TEST(scenarios_that_cannot_be_used_are_refused)
{
    static const char *const cases[][3] = {
        {"'table': {'text': 'scenario,period,equity\\n1,2,0.1'}", "table", "has no period 1"},
        {"'table': {'text': 'scenario,period,equity\\n1,1,0.1'}", "table", "scenarios.extend"},
        {"'table': {'text': 'scenario,period,equity\\n1,0,0.1\\n1,1,0.1\\n1,2,0'}", "table",
         "period 0 holds 0.1"},
        {"'columns': {'period': 'Quarter'}, 'table': {'text': 'scenario,Quarter,equity\\n1,1,0\\n1,2,0'}",
         "periods_per_year", "set it to 4"},
        {"'table': {'text': 'scenario,period,equity,Weight\\n1,1,0,9\\n1,2,0,9\\n2,1,0,1\\n2,2,0,1'}",
         "table", "equally likely"},
        {"'tables': {'equity': {'text': '0.1,-1'}}", "tables/equity", "no growth above 0"},
        {"'tables': {'equity': {'text': '1,2,3\\n0.1,0.1,0.1'}}", "tables/equity", "no header"},
        {"'tables': {'equity': {'text': '2026,2027,2028\\n0.1,0.1,0.1'}}", "tables/equity", "no header"},
        {"'tables': {'equity': {'text': '0,0.1,0.1\\n1,0.1,0.1'}}", "tables/equity", "numbers the scenarios"},
        {"'tables': {'equity': {'text': '501,0.1,0.1\\n502,0.1,0.1'}}", "tables/equity",
         "numbers the scenarios"},
        {"'tables': {'equity': {'text': '#DIV/0!,0.1\\n0.1,0.1'}}", "tables/equity", "row 1, column"},
        {"'tables': {'equity': {'text': '#N/A,#N/A\\n0.1,0.1'}}", "tables/equity", "row 1, column"},
        {"'tables': {'equity': {'text': '100,110,120,110'}}", "values", "for levels"},
        {"'count': 2, 'tables': {'equity': {'text': '0.1,0.1'}}", "count", "the file has 1"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        annuity_refused(two_year_put(cases[i][0]), text_of("/params/scenarios/%s", cases[i][1]), cases[i][2]);
    annuity_refused(changed(two_year_put("'tables': {'equity': {'text': '0.08,0.17,0.25\\n0,0,0'}}"),
                            "/params/scenarios/periods_per_year", "12"),
                    "/params/scenarios/tables/equity", "no header");
    annuity_refused(
        changed(two_year_put("'table': {'text': 'scenario,period,equity,Deflator\\n1,1,0,0.97\\n1,2,0,0.9'}"),
                "/params/rate", "0.03"),
        "/params/scenarios/table", "in a column rate");
    annuity_refused(changed(two_year_put(WIDE), "/params/greeks", "['rho']"), "/params/greeks/0", "built-in");
}

/* A put at the money for five years, on a wide file of monthly values. */
static json_t *five_year_put(const char *values, const char *file)
{
    const json_t *spec = changed(two_year_put(WIDE), "/params/plans/0/term_years", "5");

    spec = changed(spec, "/params/scenarios", "{'model': 'file', 'values': '%s', 'tables': {}}", values);
    return annuity_with_upload(changed(spec, "/params/rate", "0"), "/params/scenarios/tables/equity", file);
}

/* The same eight random paths in each form, after `start` if that is not NULL. Gives their payoffs too. */
static const char *random_paths(const char *form, const char *start, double spread, json_t *payoffs)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) file = g_string_new(NULL);

    for (int scenario = 0; scenario < 8; scenario++) {
        double level = 1;

        g_string_append(file, start ? start : "");
        for (int month = 0; month < 60; month++) {
            const double factor = exp(g_rand_double_range(random, -spread, spread));

            level *= factor;
            g_string_append_printf(file, "%s%.17g", month || start ? "," : "",
                                   g_str_equal(form, "index")        ? level
                                   : g_str_equal(form, "factor")     ? factor
                                   : g_str_equal(form, "log_return") ? log(factor)
                                                                     : factor - 1);
        }
        g_string_append_c(file, '\n');
        json_array_append_new(payoffs, json_real(100 * fmax(1 - level, 0)));
    }
    return text_of("%s", file->str);
}

TEST(period_0_is_recognised)
{
    static const char *const cases[][2] = {{"factor", NULL}, {"factor", "1"}, {"return", "1"},
                                           {"return", "0"},  {"index", "1"},  {"log_return", "0"}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_t *payoffs = kept_json(json_array());
        const json_t *outcome =
            annuity_run(five_year_put(cases[i][0], random_paths(cases[i][0], cases[i][1], 0.09, payoffs)));

        assert_json_near(at(outcome, "/series/scenarios/pv_net"), payoffs, 1e-12);
        assert_annuity_silent(outcome);
    }
}

TEST(a_first_column_of_zeros_is_never_guessed_at)
{
    const json_t *exact = two_year_put("'tables': {'equity': {'text': '0,-0.3'}}");
    const json_t *longer = two_year_put("'tables': {'equity': {'text': '0,-0.3,-0.5,0.1'}}");

    assert_near(number_at(annuity_run(exact), "/summary/pv_net"), 30 * exp(-0.06), 1e-12);
    assert_int_equal(number_at(annuity_run(exact), "/summary/chosen/scenarios.first_period"), 1);
    annuity_refused(longer, "/params/scenarios/tables/equity", "first_period");
    assert_near(
        number_at(annuity_run(changed(longer, "/params/scenarios/first_period", "0")), "/summary/pv_net"),
        65 * exp(-0.06), 1e-12);
}

TEST(data_that_does_not_look_like_its_values_is_refused)
{
    static const char *const cases[][3] = {
        {"factor", "index", "\"factor\""},      {"factor", "return", "\"factor\""},
        {"factor", "log_return", "\"factor\""}, {"index", "factor", "\"index\""},
        {"index", "return", "\"index\""},
    };
    json_t *unused = kept_json(json_array());

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        annuity_refused(five_year_put(cases[i][1], random_paths(cases[i][0], "1", 0.09, unused)),
                        "/params/scenarios/values", cases[i][2]);
    annuity_refused(two_year_put("'values': 'factor', 'tables': {'equity': {'text': '0.03,0.04,0.05,0.04'}}"),
                    "/params/scenarios/values", "\"return\"");

    /* Moves of a year's size. */
    const json_t *yearly = five_year_put("return", random_paths("return", NULL, 0.3, unused));
    annuity_refused(yearly, "/params/scenarios/periods_per_year", "volatility of");
    assert_annuity_silent(annuity_run(changed(yearly, "/params/scenarios/periods_per_year", "1")));
}

TEST(a_short_file_may_be_repeated)
{
    const json_t *spec = changed(two_year_put(WIDE), "/params/plans/0/term_years", "5");

    annuity_refused(spec, "/params/scenarios/tables/equity", "scenarios.extend");
    assert_json_near(
        at(annuity_run(changed(spec, "/params/scenarios/extend", "'repeat'")), "/series/scenarios/pv_net"),
        json_of("[%.17g, %.17g]", (100 - 100 * 0.6 * 0.6 * 0.5) * exp(-0.07),
                (100 - 100 * 0.75 * 0.75 * 1.25) * exp(-0.24)),
        1e-13);
    annuity_refused(
        two_year_put(
            "'extend': 'repeat', 'table': {'text': 'scenario,period,equity\\n1,1,0\\n1,2,0\\n2,1,0'}"),
        "/params/scenarios/table", "cut short");
}

TEST(a_term_may_end_inside_a_files_period)
{
    const json_t *outcome =
        annuity_run(changed(two_year_put(WIDE), "/params/policies/0",
                            "{'age': 60, 'duration_months': 9, 'account_value': 100, 'premium': 100}"));

    assert_near(number_at(outcome, "/series/scenarios/pv_net/0"),
                (100 - 50 * pow(1.2, 0.25)) * exp(-0.01 - 0.02 / 4), 1e-12);
    assert_annuity_warns(outcome, "end inside a period");
}

TEST(a_files_rate_is_never_passed_over)
{
    const json_t *spec =
        two_year_put("'table': {'text': 'scenario,period,equity,UST\\n1,1,-0.5,0.01\\n1,2,0.2,0.02'}");
    const json_t *mapped = changed(spec, "/params/scenarios/columns", "{'rate': 'UST'}");

    annuity_refused(spec, "/params/scenarios/table", "\"UST\": is not read, but could be \"rate\"");
    assert_near(number_at(annuity_run(mapped), "/summary/pv_net"), 40 * exp(-0.03), 1e-12);
    assert_near(number_at(annuity_run(changed(spec, "/params/rate", "0.05")), "/summary/pv_net"),
                40 * exp(-0.1), 1e-12);
    assert_near(number_at(annuity_run(changed(spec, "/params/scenarios/ignore_columns", "['ust']")),
                          "/summary/pv_net"),
                40 * exp(-0.06), 1e-12);
    assert_annuity_warns(annuity_run(changed(mapped, "/params/rate", "0.05")), "`rate` is not used");
}

TEST(a_high_rate_needs_its_percent_sign)
{
    const json_t *spec = two_year_put("'tables': {'equity': {'text': '-0.5,0.2'}}");
    const char *same[] = {"'25%'", "[{'time': 0, 'rate': 0.1}, {'time': 2, 'rate': '25%'}]"};

    annuity_refused(changed(spec, "/params/rate", "0.25"), "/params/rate", "would be 25%");
    annuity_refused(changed(spec, "/params/rate", "[{'time': 1, 'rate': 0.25}]"), "/params/rate",
                    "\"0.25%\" or 0.0025");
    annuity_refused(changed(spec, "/params/scenarios/tables/rate", "{'text': '0.25,0.93'}"),
                    "/params/scenarios", "mostly above 0.2");
    for (size_t i = 0; i < G_N_ELEMENTS(same); i++)
        assert_near(number_at(annuity_run(changed(spec, "/params/rate", "%s", same[i])), "/summary/pv_net"),
                    40 * exp(-0.5), 1e-12);
    assert_near(number_at(annuity_run(changed(spec, "/params/scenarios/tables/rate", "{'text': '0.1,0.4'}")),
                          "/summary/pv_net"),
                40 * exp(-0.5), 1e-12);
}

TEST(a_curve_in_months_needs_its_unit)
{
    const json_t *spec = two_year_put("'tables': {'equity': {'text': '-0.5,0.2'}}");
    const char *in_years[] = {"time,rate\n12M,1%\n24M,2%\n60M,3%",
                              "time,rate\n2,2%\n12,3%\n24,3%\n30,3%\n36,3%"};

    annuity_refused(annuity_with_upload(spec, "/params/rate", "time,rate\n6,1%\n12,1%\n24,2%\n60,3%"),
                    "/params/rate", "months");
    annuity_refused(annuity_with_upload(spec, "/params/rate", "time,rate\n30,1%\n730,2%"), "/params/rate",
                    "days");
    for (size_t i = 0; i < G_N_ELEMENTS(in_years); i++)
        assert_near(
            number_at(annuity_run(annuity_with_upload(spec, "/params/rate", in_years[i])), "/summary/pv_net"),
            40 * exp(-0.04), 1e-12);
}

/* Built-in models */

static json_t *two_funds(const char *more)
{
    return annuity_spec(text_of("'steps_per_year': 1, 'policies': [{'age': 60, 'fund_a': 1, 'fund_b': 1}],"
                                "'funds': [{'name': 'a'}, {'name': 'b', 'volatility_2': 0.3}], %s",
                                more));
}

TEST(several_funds_need_a_correlation)
{
    annuity_refused(two_funds("'scenarios': {'count': 1}"), "/params/correlation", "is required");
    assert_annuity_warns(annuity_run(two_funds("'correlation': 0, 'scenarios': {'count': 1}")),
                         "are not used");
}

/* The cube of the monthly matrix, by hand. */
TEST(the_default_regimes_last_as_long_whatever_the_period)
{
    const json_t *outcome = annuity_run(two_funds(
        "'correlation': 0, 'scenarios': {'count': 1, 'model': 'regime_switching', 'periods_per_year': 4}"));
    double second[2] = {0, 1}; /* the chance of being in regime 2, from each regime */

    for (int month = 0; month < 3; month++) {
        for (int from = 0; from < 2; from++)
            second[from] = second[from] * (1 - 0.3798) + (1 - second[from]) * 0.0398;
    }
    assert_json_near(at(outcome, "/summary/chosen/scenarios.switch"),
                     json_of("[%.17g, %.17g]", second[0], 1 - second[1]), 1e-14);
    assert_annuity_silent(outcome);
}

static double bytes_uploaded(const json_t *spec)
{
    return number_at(annuity_run(spec), "/job/stats/bytes_uploaded");
}

TEST(a_second_job_uploads_nothing_again)
{
    const json_t *twister = annuity_random_spec(31, 40, 64);
    const json_t *file =
        changed(two_year_put(WIDE), "/params/scenarios/tables/equity/text", "'0.11,0.12\\n0.13,0.14'");

    assert_true(bytes_uploaded(twister) > 0);
    assert_int_equal(bytes_uploaded(twister), 0);
    assert_true(bytes_uploaded(file) > 0);
    assert_int_equal(bytes_uploaded(file), 0);

    /* Another portfolio on the same basis brings only itself. */
    assert_in_range(bytes_uploaded(changed(twister, "/params/policies/0/count", "9")), 1, 150 * 40);
}

/* Under a new seed, only the scenarios are new. */
static double buffers_for_new_seed(int policies)
{
    const json_t *spec = changed(annuity_random_spec(30, policies, 1000), "/params/years", "7");

    annuity_run(spec);
    return number_at(annuity_run(changed(spec, "/seed", "%d", policies)), "/job/stats/buffers_allocated");
}

TEST(a_large_portfolio_reuses_the_memory_of_its_scenarios)
{
    assert_int_equal(buffers_for_new_seed(10), 1);
    assert_int_equal(buffers_for_new_seed(200), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_of_a_scenario_file_gives_its_payoffs),
        cmocka_unit_test(wild_growth_in_many_scenarios_gives_each_its_own_payoff),
        cmocka_unit_test(scenarios_that_cannot_be_used_are_refused),
        cmocka_unit_test(period_0_is_recognised),
        cmocka_unit_test(a_first_column_of_zeros_is_never_guessed_at),
        cmocka_unit_test(data_that_does_not_look_like_its_values_is_refused),
        cmocka_unit_test(a_short_file_may_be_repeated),
        cmocka_unit_test(a_term_may_end_inside_a_files_period),
        cmocka_unit_test(a_files_rate_is_never_passed_over),
        cmocka_unit_test(a_high_rate_needs_its_percent_sign),
        cmocka_unit_test(a_curve_in_months_needs_its_unit),
        cmocka_unit_test(several_funds_need_a_correlation),
        cmocka_unit_test(the_default_regimes_last_as_long_whatever_the_period),
        cmocka_unit_test(a_second_job_uploads_nothing_again),
        cmocka_unit_test(a_large_portfolio_reuses_the_memory_of_its_scenarios),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
