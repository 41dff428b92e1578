/* Mortality tables and improvement scales, as actuaries bring them. */
#include <math.h>
#include <string.h>

#include "tests/models/annuity_specs.h"

static json_t *centenarians(const char *mortality)
{
    return annuity_spec(
        text_of("'steps_per_year': 1, 'max_age': 102, 'scenarios': {'count': 16}, 'mortality': {%s},"
                "'policies': [{'sex': 'M', 'age': 100, 'account_value': 1},"
                " {'sex': 'F', 'age': 100, 'account_value': 1, 'count': 10}]",
                mortality));
}

static json_t *with_table(const json_t *spec, const char *file)
{
    return annuity_with_upload(spec, "/params/mortality/table", file);
}

/* One man and ten women, after a year. */
static void assert_first_rates(const json_t *spec, double male, double female)
{
    assert_near(number_at(annuity_run(spec), "/series/cashflows/in_force/1"), 11 - male - 10 * female, 1e-13);
}

static const char SOA_NOTES[] =
    "Table Name:,\"Invented \x96 Male\"\r\nComments:,\"Two\r\n\x93lines\x94\"\r\n\r\n"
    "Table # ,1\r\nScaling Factor:,0\r\n"
    "\"Row, Column (if applicable)->id:\",Age\r\n\r\n";

static const char RATES[] = "<Y t=\"100\">0.25</Y><Y t=\"101\">0.5</Y>";

static const char *xtbml_part(const char *metadata, const char *values)
{
    return text_of("<Table><MetaData><ScalingFactor>0</ScalingFactor><AxisDef id=\"Age\"/>%s</MetaData>\n"
                   "<Values><Axis>%s</Axis></Values></Table>",
                   metadata, values);
}

static const char *xtbml(const char *metadata, const char *values)
{
    return text_of("\xEF\xBB\xBF<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<XTbML>%s</XTbML>",
                   xtbml_part(metadata, values));
}

TEST(each_form_of_a_table_gives_its_survivors)
{
    const char *files[] = {
        "Age;Rate\n101;50%\n100;0,25\n",
        "x,qx,lx\n100,0.25,1000\n101,0.5,750\n",
        text_of("%sRow\\Column,1\r\n100,0.25\r\n101,0.5\r\n", SOA_NOTES),
        "Row\\Column,1,Note\n100,0.25,checked\n101,0.5,\n",
        "Table Name:;Saved again\r\n;\r\nRow\\Column;1\r\n100;0,25\r\n101;0,500\r\n",
        xtbml("", "<Y t=\"99\"/><Y t=\" 100  \">0.25</Y><Y t=\"101\"> 5E-1 </Y>"),
    };
    size_t size;
    g_autofree char *wide = g_convert("Table Name:\tInvented\r\nRow\\Column\t1\r\n100\t0.25\r\n101\t0.5\r\n",
                                      -1, "UTF-16", "UTF-8", NULL, &size, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_first_rates(with_table(centenarians(""), files[i]), 0.25, 0.25);
    assert_first_rates(changed(centenarians(""), "/params/mortality/table", "%s",
                               dumped(upload(shared_daemon(), wide, size))),
                       0.25, 0.25);
}

TEST(one_table_may_hold_both_sexes_per_mille_or_under_its_own_headers)
{
    const char *both = "{'text': 'Age,Male,Female\\n100,300,200\\n101,400,350'}";
    const char *loaded = "'table': {'text': 'Alter,Rate,Best\\n100,0.4,0.3\\n101,0.5,0.4'}";

    assert_first_rates(centenarians(text_of("'table': %s, 'per': 1000", both)), 0.3, 0.2);
    assert_first_rates(centenarians(text_of("'male': %s, 'female': %s, 'per': 1000", both, both)), 0.3, 0.2);
    assert_first_rates(centenarians(text_of("%s, 'columns': {'age': 'Alter', 'rate': 'Best'}", loaded)), 0.3,
                       0.3);
    annuity_refused(centenarians(text_of("'table': %s", both)), "/params/mortality/table", "mortality.per");
    annuity_refused(centenarians(text_of("%s, 'columns': {'age': 'Alter'}, 'per': 1000", loaded)),
                    "/params/mortality/table", "remove mortality.per");
    annuity_refused(centenarians(text_of("%s, 'columns': {'Alter': 'age'}", loaded)),
                    "/params/mortality/columns/Alter", "not a column of ours");
}

TEST(a_download_of_several_tables_needs_its_part)
{
    const char *files[] = {
        text_of("<XTbML>%s%s</XTbML>",
                xtbml_part("<TableDescription>Employees</TableDescription>", "<Y t=\"100\">0.1</Y>"),
                xtbml_part("", RATES)),
        "Table # ,1\nTable Description:,Employees\nRow\\Column,1\n100,0.1\n\nTable # "
        ",2\nRow\\Column,1\n100,0.25\n101,0.5\n",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const json_t *spec = with_table(centenarians(""), files[i]);

        annuity_refused(spec, "/params/mortality/table", "1 is \"Employees\"");
        annuity_refused(changed(spec, "/params/mortality/table/part", "3"), "/params/mortality/table",
                        "from 1 to 2");
        assert_first_rates(changed(spec, "/params/mortality/table/part", "2"), 0.25, 0.25);
    }
    annuity_refused(centenarians("'table': {'text': 'age,rate\\n100,0.1', 'part': 1}"),
                    "/params/mortality/table", "has a `part`");
}

static const char *table_from_60(int last, double first_rate, double ratio)
{
    g_autoptr(GString) file = g_string_new("age,rate\n");

    for (int age = 60; age <= last; age++)
        g_string_append_printf(file, "%d,%.6f\n", age, fmin(first_rate * pow(ratio, age - 60), 1));
    return text_of("%s", file->str);
}

TEST(what_is_not_a_table_of_death_rates_is_refused)
{
    const char *cases[][2] = {
        {text_of("%sRow\\Column,1,2\r\n100,0.1,0.2\r\n", SOA_NOTES), "select"},
        {xtbml("<AxisDef id=\"Duration\"/>", ""), "select"},
        {xtbml("", "<Y t=\"100\">0.25</Y><Y t=\"102\">0.5</Y>"), "no rate for age 101"},
        {xtbml("", "<Y t=\"100\">0.25"), "line 3"},
        {"Content Type:,Projection Scale\nRow\\Column,1\n100,0.01\n", "is an improvement scale"},
        {xtbml("<ContentType>Projection Scale</ContentType>", ""), "is an improvement scale"},
        {xtbml("<ContentType>Claim Incidence</ContentType>", RATES), "\"Claim Incidence\""},
        {table_from_60(110, 0.995, 0.99), "chance of surviving"},
        {table_from_60(110, 0.2, 0.95), "falls from 0.2 at age 60"},
        {"age,rate\n101,0.5\n", "starts at age 101"},
        {"age,rate\n100,250\n", "row 2"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        annuity_refused(with_table(centenarians(""), cases[i][0]), "/params/mortality/table", cases[i][1]);
    annuity_refused(annuity_with_upload(centenarians(""), "/params/mortality/male_improvement",
                                        xtbml("<ContentType>Annuitant Mortality</ContentType>", "")),
                    "/params/mortality/male_improvement", "holds death rates");
}

/* Select tables and scales by year */

/* The yearly death rates of one policy, from its trace. */
static json_t *death_rates(const char *policy, const char *table, const char *more)
{
    const json_t *spec =
        annuity_spec(text_of("'steps_per_year': 1, 'max_age': 64, 'valuation_date': '2026-06-30', "
                             "'scenarios': {'count': 16}, 'mortality': {%s},"
                             "'audit': [{'policy': 1}], 'policies': [{%s, 'sex': 'M', 'account_value': 1}]",
                             more, policy));

    return at(annuity_run(with_table(spec, table)), "/series/audit/death_rate");
}

static const char ULTIMATE[] = "<Y t=\"61\">0.21</Y><Y t=\"62\">0.22</Y><Y t=\"63\">0.23</Y>";

/* Two rows from age 60, each with two columns from `first`. */
static const char *xtbml_grid(const char *notes, const char *axis, int first, const double rates[4])
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (int row = 0; row < 2; row++)
        g_string_append_printf(text,
                               "<Axis t=\"%d\"><Axis><Y t=\"%d\">%g</Y><Y t=\"%d\">%g</Y></Axis></Axis>",
                               60 + row, first, rates[2 * row], first + 1, rates[2 * row + 1]);
    return text_of(
        "<Table><MetaData><TableDescription>%s</TableDescription><AxisDef id=\"Age\"/><AxisDef id=\"%s\"/>"
        "</MetaData><Values>%s</Values></Table>",
        notes, axis, text->str);
}

static const char *select_table(const char *notes, int first_duration)
{
    return text_of("<XTbML>%s%s</XTbML>",
                   xtbml_grid(notes, "Duration", first_duration, (double[]){0.1, 0.11, 0.12, 0.13}),
                   xtbml_part("", ULTIMATE));
}

TEST(select_rates_go_by_issue_age_and_policy_year_and_then_by_attained_age)
{
    const char *files[] = {
        select_table("", 1), select_table("", 0),
        "Table # ,1\n\"Row, Column->id:\",Age,Duration\nRow\\Column,1,2\n60,0.1,0.11\n61,0.12,0.13\n\n"
        "Table # ,2\n\"Row, Column->id:\",Age,Duration\nRow\\Column,3\n61,0.21\n62,0.22\n63,0.23\n"};

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        assert_json_near(death_rates("'issue_age': 60", files[i], ""), json_of("[0.1, 0.11, 0.22, 0.23]"),
                         1e-15);
        assert_json_near(death_rates("'issue_age': 61, 'duration_months': 12", files[i], ""),
                         json_of("[0.13, 0.23]"), 1e-15);
        assert_json_near(death_rates("'issue_age': 62", files[i], ""), json_of("[0.22, 0.23]"), 1e-15);
    }
    assert_json_near(death_rates("'issue_age': 60", select_table("values of q[x-t]+t", 1), ""),
                     json_of("[0.1, 0.13, 0.22, 0.23]"), 1e-15);
    annuity_refused(
        with_table(centenarians(""),
                   "Table # ,1\nRow\\Column,1,2\n60,0.1,0.1\n65,0.1,0.1\nTable # ,2\nRow\\Column,1\n100,1"),
        "/params/mortality/table", "issue ages 60 and 65");
    annuity_refused(with_table(centenarians(""), "Row\\Column,1,2,n/a\n60,0.1,0.1,0.1"),
                    "/params/mortality/table", "column 4");
}

TEST(a_scale_by_year_compounds_each_years_own_rate_and_its_last_ones_go_on)
{
    const char *download =
        text_of("<XTbML>%s</XTbML>", xtbml_grid("", "Year", 2026, (double[]){0.01, 0.02, 0.03, 0.04}));
    const char *files[] = {download, "Age,2026,2027+\n60,1%,2%\n61,3%,4%\n"};
    const json_t *expected = json_of("[%.17g, %.17g, %.17g, %.17g]", 0.1 * 0.99, 0.11 * 0.97 * 0.96,
                                     0.22 * 0.97 * pow(0.96, 2), 0.23 * 0.97 * pow(0.96, 3));

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const char *scale =
            text_of("'male_improvement': %s", dumped(upload(shared_daemon(), files[i], strlen(files[i]))));
        const json_t *spec = changed(centenarians(scale), "/params/valuation_date", "'2026-06-30'");

        assert_json_near(
            death_rates("'issue_age': 60", select_table("", 1), text_of("%s, 'table_year': 2025", scale)),
            expected, 1e-15);
        annuity_refused(spec, "/params/mortality/table_year", "is required");
        annuity_refused(changed(spec, "/params/mortality/table_year", "2020"), "/params/mortality/table_year",
                        "before 2026");
    }
    annuity_refused(with_table(centenarians(""), download), "/params/mortality/table", "many calendar years");
    annuity_refused(centenarians("'male_improvement': {'text': 'age,2026,2028\\n60,0.01,0.01'}"),
                    "/params/mortality/male_improvement", "age 60 in 2027");
}

TEST(a_download_given_for_the_other_sex_is_named)
{
    const char *female = xtbml("<TableDescription>Invented - Female, ANB</TableDescription>", RATES);
    const json_t *spec = annuity_with_upload(centenarians(""), "/params/mortality/female", female);

    assert_annuity_warns(annuity_run(annuity_with_upload(spec, "/params/mortality/male", female)),
                         "`mortality.male` is a table that describes itself as female");
    assert_annuity_warns(annuity_run(with_table(centenarians(""), female)), "serves male policyholders");
}

TEST(the_womens_column_is_never_passed_over)
{
    const json_t *spec = with_table(centenarians(""), "x,qx,qy\n100,0.3,0.2\n101,0.4,0.3");

    annuity_refused(spec, "/params/mortality/table", "could be \"female\"");
    assert_first_rates(changed(spec, "/params/mortality/columns", "{'male': 'qx', 'female': 'qy'}"), 0.3,
                       0.2);
}

TEST(percentages_do_not_pass_as_deaths_in_a_thousand)
{
    g_autoptr(GString) file = g_string_new("age,rate\n");

    for (int age = 50; age <= 102; age++)
        g_string_append_printf(file, "%d,%.4f\n", age, 30 * pow(1.1, age - 100));
    annuity_refused(with_table(centenarians("'per': 1000"), file->str), "/params/mortality/table",
                    "only 0.03 at age 100");
    assert_first_rates(with_table(centenarians("'per': 100"), file->str), 0.3, 0.3);
}

/* The holder is 100 years and 8 months old. */
TEST(a_birth_date_gives_the_age_that_the_download_goes_by)
{
    const char *nearest = xtbml("<TableDescription>Basis: Age Nearest Birthday</TableDescription>", RATES);
    const char *last = xtbml("<TableDescription>Basis: Age Last Birthday</TableDescription>", RATES);
    json_t *spec = changed(centenarians(""), "/params/valuation_date", "'2026-09-01'");

    spec = changed(spec, "/params/policies",
                   "[{'birth_date': '1926-01-01', 'duration_months': 0, 'account_value': 1}]");
    const json_t *outcome = annuity_run(with_table(spec, nearest));
    assert_string_equal(text_at(outcome, "/summary/chosen/age_basis"), "nearest");
    assert_int_equal(number_at(outcome, "/summary/steps"), 1);
    assert_int_equal(number_at(annuity_run(with_table(spec, last)), "/summary/steps"), 2);

    spec = changed(spec, "/params/age_basis", "'last'");
    assert_int_equal(number_at(annuity_run(with_table(spec, nearest)), "/summary/steps"), 2);
}

static json_t *sixty_year_old(const char *more, const char *table)
{
    const json_t *spec =
        annuity_spec(text_of("'steps_per_year': 1, 'scenarios': {'count': 16}, 'mortality': {},"
                             "'policies': [{'age': 60, 'account_value': 1000}]%s",
                             more));

    return with_table(spec, table);
}

/* At 10% a year, 0.9^43 is 1.08% and 0.9^44 is 0.97%. */
TEST(a_table_must_last_until_a_hundredth_of_the_lives_are_left)
{
    const char *to_85 = table_from_60(85, 0.01, 1.05);

    annuity_refused(sixty_year_old("", table_from_60(102, 0.1, 1)), "/params/mortality/table",
                    "set max_age to 103");
    assert_annuity_silent(annuity_run(sixty_year_old("", table_from_60(103, 0.1, 1))));
    assert_annuity_silent(annuity_run(sixty_year_old(", 'plans': [{'term_years': 26}]", to_85)));
    annuity_refused(sixty_year_old(", 'plans': [{'term_years': 27}]", to_85), "/params/mortality/table",
                    "ends at age 85");
    assert_annuity_warns(annuity_run(sixty_year_old(", 'max_age': 86", to_85)),
                         "`max_age` of 86 ends 1 of 1");
}

TEST(years_warns_of_what_it_cuts_off)
{
    const json_t *spec =
        sixty_year_old(", 'plans': [{'rider': 'gmab', 'term_years': 10}]", table_from_60(120, 0.1, 1));
    const json_t *outcome = annuity_run(changed(spec, "/params/years", "2"));

    assert_annuity_warns(outcome, "with 810 of their guarantees still in force");
    assert_annuity_warns(outcome, "cuts off 1 of their maturities");
    assert_annuity_warns(outcome, "`years` of 10 would");
    assert_annuity_silent(annuity_run(changed(spec, "/params/years", "10")));
}

TEST(improvement_runs_from_the_tables_year)
{
    const json_t *spec =
        with_table(centenarians("'male_improvement': 0.02, 'female_improvement': '15%'"), xtbml("", RATES));
    const json_t *dated = changed(changed(spec, "/params/valuation_date", "'2026-06-30'"),
                                  "/params/mortality/table_year", "2012");

    annuity_refused(spec, "/params/mortality", "improvement_years");
    assert_first_rates(changed(spec, "/params/mortality/improvement_years", "0"), 0.25, 0.25);
    assert_first_rates(dated, 0.25 * pow(0.98, 14), 0.25 * pow(0.85, 14));
    annuity_refused(changed(spec, "/params/mortality/table_year", "2012"), "/params/valuation_date",
                    "table_year");
    annuity_refused(changed(dated, "/params/mortality/improvement_years", "13"),
                    "/params/mortality/improvement_years", "14 years");
    annuity_refused(changed(dated, "/params/mortality/male_improvement", "0.75"),
                    "/params/mortality/male_improvement", "\"0.75%\" or 0.0075");
    annuity_refused(changed(dated, "/params/mortality/male_improvement", "[{'age': 90, 'rate': 0.5}]"),
                    "/params/mortality/male_improvement", "would be 50%");
    assert_annuity_warns(annuity_run(centenarians("'male_improvement': 0.01")),
                         "female death rates do not improve");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_of_a_table_gives_its_survivors),
        cmocka_unit_test(one_table_may_hold_both_sexes_per_mille_or_under_its_own_headers),
        cmocka_unit_test(a_download_of_several_tables_needs_its_part),
        cmocka_unit_test(what_is_not_a_table_of_death_rates_is_refused),
        cmocka_unit_test(select_rates_go_by_issue_age_and_policy_year_and_then_by_attained_age),
        cmocka_unit_test(a_scale_by_year_compounds_each_years_own_rate_and_its_last_ones_go_on),
        cmocka_unit_test(a_download_given_for_the_other_sex_is_named),
        cmocka_unit_test(the_womens_column_is_never_passed_over),
        cmocka_unit_test(percentages_do_not_pass_as_deaths_in_a_thousand),
        cmocka_unit_test(a_birth_date_gives_the_age_that_the_download_goes_by),
        cmocka_unit_test(a_table_must_last_until_a_hundredth_of_the_lives_are_left),
        cmocka_unit_test(years_warns_of_what_it_cuts_off),
        cmocka_unit_test(improvement_runs_from_the_tables_year),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
