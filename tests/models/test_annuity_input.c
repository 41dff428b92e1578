/* An annuity's files, as actuaries bring them. */
#include <math.h>
#include <string.h>

#include "tests/models/annuity_specs.h"

static json_t *run(const json_t *spec)
{
    return run_job(shared_daemon(), spec);
}

static json_t *refused(const json_t *spec, const char *pointer, const char *words)
{
    return assert_refused(shared_daemon(), spec, pointer, words);
}

static json_t *with_upload(const json_t *spec, const char *pointer, const char *bytes)
{
    return changed(spec, pointer, "%s", dumped(upload(shared_daemon(), bytes, strlen(bytes))));
}

/* The in-force file */

static json_t *in_force(const char *file)
{
    const json_t *spec = annuity_spec("'valuation_date': '2026-02-28', 'scenarios': {'count': 16},"
                                      "'plans': [{'plan': 'life'}, {'plan': 'ten', 'rider': 'gmab', "
                                      "'term_years': 10}]");

    return with_upload(spec, "/params/policies", file);
}

/* The first policy's last month is complete, since February has no 31st. */
static json_t *clean_result(void)
{
    return result_in(run(in_force("id,plan,sex,qualified,issue_age,duration_months,account_value\n"
                                  "007,life,F,true,64,71,125000.5\n"
                                  "Jürgen,ten,M,false,59,27,1250\n")));
}

TEST(a_spreadsheets_file_gives_the_clean_files_result)
{
    static const char *const files[] = {
        "\xEF\xBB\xBF"
        "Bestand Februar;;;;;;\r\n;;;;;;\r\nID;Plan;Sex;Qualified;Birth Date;Issue Date;Account Value\r\n"
        "007;life;f;WAHR;01.06.1955;31.03.2020;125.000,50 €\r\n"
        "Jürgen;ten;m;FALSCH;05.11.1963;04.11.2023;1.250\r\n;;;;;;\r\n",

        "In force,,,,,,,\r\nAgent,id,plan,sex,qualified,birth_date,issue_date,account_value\r\n"
        "\"Lee, A\",007,life,Female,Y,6/1/1955,3/31/2020,\"$125,000.50\"\r\n"
        ",Jürgen,ten,Male,N,11/5/1963,11/4/2023,\"1,250\"",

        "id\tplan\tsex\tqualified\tbirthDate\tissueDate\tfund_equity\n\n"
        "007\t life \tF\t1\t01-Jun-1955\t2020-03-31 00:00:00\t125000.5\n"
        "Jürgen\tten\t\t\t19631105\tNovember 4, 2023\t1.25E+03\n",

        "id,plan,sex,qualified,age,duration_months,account_value\n"
        "007,life,F,yes,69,71,125000.5\nJürgen,ten,M,no,61,27,1250\n",
    };
    const json_t *clean = clean_result();

    assert_json_equal(at(clean, "/series/policies/id"), json_of("['007', 'Jürgen']"));
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_json_equal(result_in(run(in_force(files[i]))), clean);
}

TEST(settings_name_the_headers_and_settle_the_dates)
{
    json_t *spec = in_force("Nr,Tarif,Geboren,Beginn,Guthaben\nA,life,01/09/1960,03/04/2020,100\n");

    refused(spec, "/params/policies", "`columns`");
    spec = changed(spec, "/params/columns",
                   "{'id': 'Nr', 'plan': 'Tarif', 'birth_date': 'Geboren', 'issue_date': 'Beginn',"
                   " 'account_value': 'Guthaben'}");
    refused(spec, "/params/policies", "date_order");
    assert_int_equal(number_at(run(changed(spec, "/params/date_order", "'mdy'")), "/summary/steps"),
                     12 * (120 - 60) - 71);

    spec = changed(spec, "/params/date_order", "'dmy'");
    assert_int_equal(number_at(run(spec), "/summary/steps"), 12 * (120 - 59) - 70);
    assert_int_equal(number_at(run(changed(spec, "/params/age_basis", "'nearest'")), "/summary/steps"),
                     12 * (120 - 60) - 70);
}

TEST(a_bad_row_is_refused_with_its_place)
{
    static const struct {
        const char *row, *column, *words;
    } cases[] = {
        {"B,lfie,60,,,100,,", "plan", "nearest is \"life\""},
        {"A,life,60,,,100,,", "id", "also the id in row 3"},
        {"B,life,,,,100,,", "issue_age", "needs a value"},
        {"B,life,60,,,,,", "account_value", "needs a value"},
        {"B,life,60,,,-5,,", "account_value", "-5"},
        {"B,life,60,,,100,99,", "account_value", "add up to 99"},
        {"B,life,60,,,100,,7", "fund_gold", "names no fund"},
        {"B,life,60,,2026-03-01,100,,", "issue_date", "after the valuation date"},
        {"B,life,,2021-01-01,2020-01-01,100,,", "birth_date", "after the issue date"},
        {"B,ten,60,,2016-02-28,100,,", "term_years", "skip_expired"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *file = text_of("Title\nid,plan,issue_age,birth_date,issue_date,account_value,fund_equity,"
                                   "fund_gold\nA,life,60,,,100,,\n\n%s\n",
                                   cases[i].row);
        const json_t *fault = refused(in_force(file), "/params/policies", cases[i].words);

        assert_int_equal(number_at(fault, "/row"), 5);
        assert_string_equal(text_at(fault, "/column"), cases[i].column);
    }
}

static json_t *with_fifth_row(const char *row)
{
    return in_force(
        text_of("Title\nregion,id,age,account_value\nEast,A,60,100\nEast,B,60,200\n%s\nWest,C,60,50\n", row));
}

TEST(a_total_among_the_policies_is_valued_and_named)
{
    static const char *const totals[] = {"Total,,60,300", ",Subtotal:,60,300", "East,East Total,60,300",
                                         "East,Summe Ost,60,300"};

    for (size_t i = 0; i < G_N_ELEMENTS(totals); i++) {
        const json_t *outcome = run(with_fifth_row(totals[i]));

        assert_int_equal(number_at(outcome, "/summary/account_value"), 650);
        assert_int_equal(json_array_size(at(outcome, "/summary/warnings")), 1);
        assert_non_null(strstr(text_at(outcome, "/summary/warnings/0"), "row 5 of policies"));
    }
    assert_json_equal(at(run(with_fifth_row("Sumatra,Totally new,60,300")), "/summary/warnings"),
                      json_of("[]"));
}

TEST(only_the_first_totals_are_named)
{
    g_autoptr(GString) file = g_string_new("id,age,account_value\n");

    for (int group = 0; group < 12; group++)
        g_string_append_printf(file, "%d Total,60,100\nP%d,60,100\n", group, group);

    const json_t *outcome = run(in_force(file->str));
    assert_int_equal(json_array_size(at(outcome, "/summary/warnings")), 11);
    assert_non_null(strstr(text_at(outcome, "/summary/warnings/10"), "12 rows"));
}

TEST(expired_policies_are_listed_when_skipped)
{
    const json_t *spec = in_force("id,plan,issue_age,duration_months,account_value\n"
                                  "A,ten,60,120,1\nB,ten,60,119,1\nC,life,120,0,1\n");
    const json_t *series = at(run(changed(spec, "/params/skip_expired", "true")), "/series");

    assert_json_equal(at(series, "/policies/id"), json_of("['B']"));
    assert_json_equal(at(series, "/excluded/id"), json_of("['A', 'C']"));
    assert_json_equal(at(series, "/excluded/row"), json_of("[2, 4]"));
}

/* Mortality */

static json_t *centenarian(void)
{
    return annuity_spec("'steps_per_year': 1, 'scenarios': {'count': 16}, 'mortality': {},"
                        "'policies': [{'age': 100, 'account_value': 1}]");
}

static const char SOA_NOTES[] =
    "Table Name:,\"Invented \x96 Male\"\r\nComments:,\"Two\r\n\x93lines\x94\"\r\n\r\n"
    "Table # ,1\r\nScaling Factor:,0\r\n"
    "\"Row, Column (if applicable)->id:\",Age\r\n\r\n";

static const char *xtbml(const char *axes, const char *values)
{
    return text_of("\xEF\xBB\xBF<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<XTbML><Table><MetaData>"
                   "<ScalingFactor>0</ScalingFactor><AxisDef id=\"Age\"/>%s</MetaData>\n"
                   "<Values><Axis>%s</Axis></Values></Table></XTbML>",
                   axes, values);
}

TEST(each_form_of_a_mortality_table_gives_its_survivors)
{
    const char *files[] = {
        "Age;Rate\n101;50%\n100;0,25\n",
        text_of("%sRow\\Column,1\r\n100,0.25\r\n101,0.5\r\n", SOA_NOTES),
        "Table Name:;Saved again\r\n;\r\nRow\\Column;1\r\n100;0,25\r\n101;0,500\r\n",
        xtbml("", "<Y t=\"100\">0.25</Y><Y t=\"101\"> 5E-1 </Y>"),
    };

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const json_t *outcome = run(with_upload(centenarian(), "/params/mortality/table", files[i]));
        const double survivors[] = {1, 0.75, 0.375, 0};

        for (size_t year = 0; year < G_N_ELEMENTS(survivors); year++)
            assert_near(number_at(outcome, "/series/cashflows/in_force/%zu", year), survivors[year], 1e-15);
    }
}

TEST(mortality_that_cannot_be_used_is_refused)
{
    const char *cases[][2] = {
        {text_of("%sRow\\Column,1,2\r\n100,0.1,0.2\r\n", SOA_NOTES), "select"},
        {xtbml("<AxisDef id=\"Duration\"/>", ""), "select"},
        {xtbml("", "<Y t=\"100\">0.25</Y><Y t=\"102\">0.5</Y>"), "no rate for age 101"},
        {xtbml("", "<Y t=\"100\">0.25"), "line 3"},
        {"Content Type:,Projection Scale\nRow\\Column,1\n100,0.01\n", "is an improvement scale"},
        {xtbml("<ContentType>Projection Scale</ContentType>", ""), "is an improvement scale"},
        {"age,rate\n101,0.5\n", "starts at age 101"},
        {"age,rate\n100,250\n", "row 2"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        refused(with_upload(centenarian(), "/params/mortality/table", cases[i][0]), "/params/mortality/table",
                cases[i][1]);
    refused(with_upload(centenarian(), "/params/mortality/male_improvement",
                        xtbml("<ContentType>Annuitant Mortality</ContentType>", "")),
            "/params/mortality/male_improvement", "holds death rates");
}

TEST(a_download_saved_again_as_utf16_is_read)
{
    size_t size;
    g_autofree char *wide = g_convert("Table Name:\tInvented\r\nRow\\Column\t1\r\n100\t0.25\r\n", -1,
                                      "UTF-16", "UTF-8", NULL, &size, NULL);
    const json_t *spec =
        changed(centenarian(), "/params/mortality/table", "%s", dumped(upload(shared_daemon(), wide, size)));

    assert_near(number_at(run(spec), "/series/cashflows/in_force/1"), 0.75, 1e-15);
}

/* Scenario files */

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
        "'values': 'index', 'tables': {'equity': {'text': '10;5;6\\r\\n2;2,5;1,5\\r\\n'},"
        " 'rate': {'text': '1%;2%\\r\\n4%;6%\\r\\n'}}",
        "'table': {'text': 'scenario,period,equity,rate\\nb,2,0.2,0.02\\na,1,0.25,0.04\\nb,1,-0.5,0.01\\n"
        "a,2,-0.4,0.06'}",
        text_of("'values': 'log_return', 'table': {'text': 'Scenario,Period,Equity,Rate\\n1,1,%.17g,0.01\\n"
                "1,2,%.17g,0.02\\n2,1,%.17g,0.04\\n2,2,%.17g,0.06'}",
                log(0.5), log(1.2), log(1.25), log(0.6)),
    };

    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        assert_json_near(at(run(two_year_put(forms[i])), "/series/scenarios/pv_net"),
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
        assert_near(number_at(run(changed(spec, "/params/rate", "0")), "/summary/pv_net"),
                    log_return < 0 ? 100 : 0, 1e-12);
    }
}

TEST(scenarios_that_cannot_be_used_are_refused)
{
    static const char *const cases[][3] = {
        {"'table': {'text': 'scenario,period,equity\\n1,2,0.1'}", "table", "has no period 1"},
        {"'table': {'text': 'scenario,period,equity\\n1,1,0.1'}", "table", "set `years` to 1"},
        {"'tables': {'equity': {'text': '0.1,-1'}}", "tables/equity", "no growth above 0"},
        {"'tables': {'equity': {'text': '1,2,3\\n0.1,0.1,0.1'}}", "tables/equity", "no header"},
        {"'tables': {'equity': {'text': '#DIV/0!,0.1\\n0.1,0.1'}}", "tables/equity", "row 1, column"},
        {"'tables': {'equity': {'text': '#N/A,#N/A\\n0.1,0.1'}}", "tables/equity", "row 1, column"},
        {"'tables': {'equity': {'text': '1,1.1,1.2,1.1,1,0.9,0.8,0.9,1,1.1,1.2,1.3'}}", "values",
         "for levels"},
        {"'count': 2, 'tables': {'equity': {'text': '0.1,0.1'}}", "count", "the file has 1"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        refused(two_year_put(cases[i][0]), text_of("/params/scenarios/%s", cases[i][1]), cases[i][2]);
    refused(changed(two_year_put(WIDE), "/params/greeks", "['rho']"), "/params/greeks/0", "built-in");
}

/* The rest */

TEST(a_basis_that_does_not_hold_together_is_refused)
{
    const json_t *spec = annuity_random_spec(2, 6, 16);

    refused(changed(spec, "/params/cohorts", "[{'weight': 0.5}, {'weight': 0.4}]"), "/params/cohorts",
            "add up to 0.9");
    refused(changed(spec, "/params/correlation", "-0.6"), "/params/correlation", "positive");
    refused(changed(spec, "/params/plans/0/rider", "'gmab'"), "/params/plans", "needs a term");
}

static double bytes_uploaded(const json_t *spec)
{
    return number_at(run(spec), "/job/stats/bytes_uploaded");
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
    assert_in_range(bytes_uploaded(changed(twister, "/params/policies/0/count", "9")), 1, 100 * 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spreadsheets_file_gives_the_clean_files_result),
        cmocka_unit_test(settings_name_the_headers_and_settle_the_dates),
        cmocka_unit_test(a_bad_row_is_refused_with_its_place),
        cmocka_unit_test(a_total_among_the_policies_is_valued_and_named),
        cmocka_unit_test(only_the_first_totals_are_named),
        cmocka_unit_test(expired_policies_are_listed_when_skipped),
        cmocka_unit_test(each_form_of_a_mortality_table_gives_its_survivors),
        cmocka_unit_test(mortality_that_cannot_be_used_is_refused),
        cmocka_unit_test(a_download_saved_again_as_utf16_is_read),
        cmocka_unit_test(each_form_of_a_scenario_file_gives_its_payoffs),
        cmocka_unit_test(wild_growth_in_many_scenarios_gives_each_its_own_payoff),
        cmocka_unit_test(scenarios_that_cannot_be_used_are_refused),
        cmocka_unit_test(a_basis_that_does_not_hold_together_is_refused),
        cmocka_unit_test(a_second_job_uploads_nothing_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
