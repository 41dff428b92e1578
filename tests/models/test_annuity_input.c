/* An annuity's policies, plans and cohorts, as actuaries bring them. */
#include <math.h>

#include "tests/models/annuity_specs.h"

/* The in-force file */

static json_t *in_force(const char *file)
{
    const json_t *spec = annuity_spec("'valuation_date': '2026-02-28', 'scenarios': {'count': 16},"
                                      "'plans': [{'plan': 'life'}, {'plan': 'ten', 'rider': 'gmab', "
                                      "'term_years': 10}]");

    return annuity_with_upload(spec, "/params/policies", file);
}

/* The first policy's last month is complete, since February has no 31st. */
static json_t *clean_result(void)
{
    return result_in(annuity_run(in_force("id,plan,sex,qualified,issue_age,duration_months,account_value\n"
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

        "Policy No,Product,Gender,Tax Qualified,DOB,Policy Date,Equity\n"
        "007,LIFE,F,Y,20241,43921,125000.5\nJürgen,ten,M,N,23320,45234,1250\n",

        "id,plan,sex,qualified,birth_date,duration_months,account_value\n"
        "007,life,F,yes,1955-06-01,71,125000.5\nJürgen,ten,M,no,1963-12-05,27,1250\n",

        "id,plan,sex,qualified,age,duration_months,account_value\n"
        "007,life,F,yes,69,71,125000.5\nJürgen,ten,M,no,61,27,1250\n",
    };
    const json_t *clean = clean_result();

    assert_json_equal(at(clean, "/series/policies/id"), json_of("['007', 'Jürgen']"));
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_json_equal(result_in(annuity_run(in_force(files[i]))), clean);
}

TEST(settings_name_the_headers_and_settle_the_dates)
{
    json_t *spec = in_force("Nr,Tarif,Geboren,Beginn,Guthaben\nA,life,01/09/1960,03/04/2020,100\n");

    annuity_refused(spec, "/params/policies", "`columns`");
    spec = changed(spec, "/params/columns",
                   "{'id': 'Nr', 'plan': 'Tarif', 'birth_date': 'Geboren', 'issue_date': 'Beginn',"
                   " 'account_value': 'Guthaben'}");
    annuity_refused(spec, "/params/policies", "date_order");
    assert_int_equal(number_at(annuity_run(changed(spec, "/params/date_order", "'mdy'")), "/summary/steps"),
                     12 * (120 - 60) - 71);

    spec = changed(spec, "/params/date_order", "'dmy'");
    assert_int_equal(number_at(annuity_run(spec), "/summary/steps"), 12 * (120 - 59) - 70);
    assert_int_equal(
        number_at(annuity_run(changed(spec, "/params/age_basis", "'nearest'")), "/summary/steps"),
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
        {"B,,60,,,100,,", "plan", "there are 2 plans"},
        {"B,life,60,1956-01-01,2020-01-01,100,,", "issue_age", "\"birth_date\" gives 64"},
        {"B,life,60,1956-01-01,,100,,", "issue_age", "give an issue_date"},
        {"B,life,60,,,100,,0", "withdrawal_age", "leave it blank"},
        {"B,life,60,,2026-03-01,100,,", "issue_date", "after the valuation date"},
        {"B,life,,2021-01-01,2020-01-01,100,,", "birth_date", "after the issue date"},
        {"B,ten,60,,2016-02-28,100,,", "term_years", "skip_expired"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *file = text_of("Title\nid,plan,issue_age,birth_date,issue_date,account_value,fund_equity,"
                                   "withdrawal_age\nA,life,60,,,100,,\n\n%s\n",
                                   cases[i].row);
        const json_t *fault = annuity_refused(in_force(file), "/params/policies", cases[i].words);

        assert_int_equal(number_at(fault, "/row"), 5);
        assert_string_equal(text_at(fault, "/column"), cases[i].column);
    }
}

/* Under the one default plan, unless `more` has others. */
static json_t *file_under(const char *more, const char *file)
{
    const json_t *spec = annuity_spec(text_of("'steps_per_year': 1, 'scenarios': {'count': 16}%s", more));

    return annuity_with_upload(spec, "/params/policies", file);
}

static double value_of(const json_t *spec)
{
    return number_at(annuity_run(spec), "/summary/pv_net");
}

TEST(ages_may_disagree_by_a_year_and_no_more)
{
    static const char header[] = "issue_age,age,duration_months,issue_date,account_value\n";
    const char *dated = ", 'valuation_date': '2026-02-28'";

    annuity_refused(file_under("", text_of("%s60,70,,,1", header)), "/params/policies",
                    "give an issue_date or duration_months");
    annuity_refused(file_under("", text_of("%s60,72,121,,1", header)), "/params/policies",
                    "is 72, but the issue_age is 60");
    annuity_refused(file_under(dated, text_of("%s60,,10,2016-02-28,1", header)), "/params/policies",
                    "120 months before");
    assert_int_equal(
        number_at(annuity_run(file_under("", text_of("%s60,71,119,,1", header))), "/summary/steps"), 51);
}

TEST(the_users_names_win_over_ours)
{
    const double expected = value_of(file_under("", "issue_age,duration_months,account_value\n60,120,100"));

    assert_near(value_of(file_under(", 'columns': {'issue_age': 'age'}",
                                    "age,duration_months,account_value\n60,120,100")),
                expected, 0);
    assert_near(value_of(file_under(
                    ", 'columns': {'account_value': 'Equity'}, 'ignore_columns': ['premium', 'Gender']",
                    "issue_age,duration_months,Equity,premium,Gender\n60,120,100,7,?")),
                expected, 0);
    annuity_refused(in_force("Product,Plan Code,age,account_value\nlife,ten,60,1"), "/params/policies",
                    "could each be \"plan\"");
}

TEST(an_unread_column_that_could_decide_the_value_is_refused_until_ignored)
{
    static const char *const cases[][4] = {
        {"", "gbAmt", "61000", "benefit_base"},
        {"", "duration_mth", "48", "issue_date"},
        {"", "Effective", "2020-01-31", "issue_date"},
        {"", "Lives", "1000", "count"},
        {"", "FundNum1", "700", "names no fund"},
        {"", "Premium (%)", "2.5%", "looks like \"premium\""},
        {"", "Lapse Rate", "1.5%", "only from `plans`"},
        {"", "Rider", "gmab", "only from `plans`"},
        {"", "death_base", "61000", "no plan has a death_benefit"},
        {", 'mortality': {'male_improvement': 0.01}", "Geschlecht", "W", "\"sex\""},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *const *one = cases[i];
        const json_t *spec =
            file_under(one[0], text_of("age,account_value,Agent,%s\n60,500000,Lee,%s", one[1], one[2]));
        const json_t *fault = annuity_refused(spec, "/params/policies", one[3]);

        assert_string_equal(text_at(fault, "/column"), one[1]);
        assert_near(value_of(changed(spec, "/params/ignore_columns", "['%s']", one[1])),
                    value_of(file_under(one[0], "age,account_value\n60,500000")), 0);
    }
    annuity_refused(in_force("plan_id,age,account_value\nten,60,1"), "/params/policies",
                    "\"plan_id\": is not read, but could be \"plan\"");
    assert_annuity_silent(
        annuity_run(file_under(", 'ignore_columns': true", "age,account_value,gbAmt,Lives\n60,500,600,2")));
}

TEST(unread_columns_that_decide_nothing_are_left_alone)
{
    assert_annuity_silent(annuity_run(file_under(
        "", "age,duration_months,account_value,premium,benefit_base,Product,Sex Code,Zip,Country,Agent Age\n"
            "60,30,50000,48000,48000,VA1,F,10001,44,58")));
}

static json_t *file_by_fund(const char *headers, const char *cells)
{
    return file_under(
        "", text_of("age,premium,benefit_base,fund_equity,%s\n60,90000,90000,70000,%s", headers, cells));
}

TEST(an_unread_amount_may_be_a_fund_unless_the_funds_add_up)
{
    const double expected = value_of(file_by_fund("count", "1"));

    for (const char *const *header = LIST("VMFXX", "Hybrid", "Total Bond Market"); *header; header++) {
        const json_t *lost = file_by_fund(*header, "30000");

        annuity_refused(lost, "/params/policies", "could be a fund's value");
        assert_near(value_of(changed(lost, "/params/ignore_columns", "['%s']", *header)), expected, 0);
    }
    assert_near(value_of(file_by_fund("account_value,VMFXX", "70000,30000")), expected, 0);
    assert_near(value_of(file_by_fund("Zip,AgentID,Surrender Value", "60614,5012,68000")), expected, 0);
    assert_near(value_of(file_by_fund("Cost Basis,RMD Amount", "65000,4000")), expected, 0);
}

TEST(a_default_that_decides_the_value_is_refused_in_a_file_and_named_inline)
{
    static const char *const cases[][2] = {
        {", 'max_age': 61, 'mortality': {'table': [{'age': 60, 'male': 0.02, 'female': 0.01}]}",
         "male death rates stand in"},
        {", 'cohorts': [{'qualified': true, 'weight': 1}, {'qualified': false, 'weight': 1}]",
         "not qualified stand in"},
        {", 'funds': [{'name': 'a'}, {'name': 'b'}], 'correlation': 0", "all in the first fund"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const json_t *spec = file_under(cases[i][0], "age,account_value\n60,1");

        annuity_refused(spec, "/params/policies", cases[i][1]);
        assert_annuity_warns(
            annuity_run(changed(spec, "/params/policies", "[{'age': 60, 'account_value': 1}]")), cases[i][1]);
    }
    assert_annuity_warns(annuity_run(file_under(cases[2][0], "age,fund_a\n60,1")), "no column fund_b");
}

TEST(accounts_in_other_units_than_their_guarantees_are_named)
{
    assert_annuity_warns(
        annuity_run(file_under("", "age,account_value,premium\n60,90,100000\n61,55,50000\n62,70,80000")),
        "under 1/20");
    annuity_refused(file_under("", "age,account_value,premium\n60,90000,100\n61,55000,50\n62,70000,80"),
                    "/params/policies", "same units");
}

static json_t *with_fifth_row(const char *row)
{
    return file_under(
        "", text_of("Title\nregion,id,age,account_value,count\nEast,A,60,100,2\nEast,B,60,200,1\n%s\n"
                    "West,C,60,50,1\nWest,D,60,25,1\n",
                    row));
}

TEST(a_total_among_the_policies_is_refused)
{
    static const char *const totals[] = {
        "Total,,60,375,",          ",Subtotal:,60,300,", "East,East Total,60,400,3", "West,Summe West,60,75,",
        "East Total,7,60,300.01,", "East,,60,300,",      "East,Subtotal,,123,"};

    for (size_t i = 0; i < G_N_ELEMENTS(totals); i++)
        assert_int_equal(
            number_at(annuity_refused(with_fifth_row(totals[i]), "/params/policies", "total"), "/row"), 5);
}

TEST(a_policy_may_be_called_total)
{
    const json_t *last = annuity_run(file_under("", "id,age,account_value\nA,60,100\nB,61,200\nSum,62,150"));

    assert_int_equal(number_at(last, "/summary/account_value"), 450);
    assert_annuity_silent(last);
    assert_annuity_silent(annuity_run(with_fifth_row("Sumatra,Totally new,60,300,1")));
    assert_annuity_warns(annuity_run(with_fifth_row("East,Total,60,999,")), "Row 5 of `policies`");
}

TEST(expired_policies_are_listed_when_skipped)
{
    const json_t *spec = in_force("id,plan,issue_age,duration_months,account_value\n"
                                  "A,ten,60,120,1\nB,ten,60,119,1\nC,life,120,0,1\n");
    const json_t *series = at(annuity_run(changed(spec, "/params/skip_expired", "true")), "/series");

    assert_json_equal(at(series, "/policies/id"), json_of("['B']"));
    assert_json_equal(at(series, "/excluded/id"), json_of("['A', 'C']"));
    assert_json_equal(at(series, "/excluded/row"), json_of("[2, 4]"));
}

/* Plans and cohorts */

static json_t *under_plan(const char *plan)
{
    return file_under(text_of(", 'plans': [%s]", plan), "age,account_value\n70,100");
}

TEST(a_plans_blanks_follow_from_its_other_terms)
{
    static const char *const alike[][2] = {
        {"{'rider': 'none', 'death_benefit': true}",
         "{'rider': 'none', 'death_benefit': true, 'rider_fee': 0}"},
        {"{'death_ratchet': true}", "{'death_ratchet': true, 'death_benefit': true}"},
        {"{'death_rollup_rate': 0.05}", "{'death_rollup_rate': 0.05, 'death_benefit': true}"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(alike); i++) {
        const json_t *outcome = annuity_run(under_plan(alike[i][0]));

        assert_true(number_at(outcome, "/summary/pv_death_claims") > 0);
        assert_json_equal(result_in(outcome), result_in(annuity_run(under_plan(alike[i][1]))));
    }
}

TEST(a_term_under_any_other_header_is_refused_until_ignored)
{
    static const char *const cases[][3] = {
        {"plans", "base_fee,Admin\n1%,0.15%", "Admin"},
        {"plans", "base_fee,Surrender\n1%,0.04", "Surrender"},
        {"plans", "base_fee,Keep Mix\n1%,Yes", "Keep Mix"},
        {"plans", "base_fee,Step-up\n1%,Annual", "Step-up"},
        {"plans", "base_fee,Levied on\n1%,Account value", "Levied on"},
        {"funds", "name,Risk\nequity,0.3", "Risk"},
        {"cohorts", "weight,Year\n0.5,1\n0.5,2", "Year"},
    };
    const json_t *basis = file_under("", "age,account_value\n60,100");

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *pointer = text_of("/params/%s", cases[i][0]);
        const json_t *spec = annuity_with_upload(basis, pointer, cases[i][1]);

        assert_string_equal(text_at(annuity_refused(spec, pointer, "is not read"), "/column"), cases[i][2]);
        assert_annuity_silent(annuity_run(changed(spec, "/params/ignore_columns", "['%s']", cases[i][2])));
    }
    assert_near(value_of(annuity_with_upload(basis, "/params/plans",
                                             ",rider,Form ID,Launched,Notes\n1,gmwbl,7,2015,Closed")),
                value_of(basis), 0);
}

TEST(policies_that_have_ended_or_have_other_riders_are_not_valued_unawares)
{
    const char *mixed = "age,account_value,Policy Status\n60,100,Active\n60,100,Lapsed";
    const double both = value_of(file_under("", "age,account_value,count\n60,100,2"));

    annuity_refused(file_under("", mixed), "/params/policies", "\"Lapsed\" here and \"Active\" in row 2");
    assert_near(value_of(file_under(", 'ignore_columns': true", mixed)), both, 1e-12);
    assert_near(value_of(file_under("", "age,account_value,Status\n60,100,IF\n60,100,if")), both, 1e-12);
    annuity_refused(file_under("", "age,account_value,Product\n60,100,GMAB"), "/params/policies",
                    "names riders");
    annuity_refused(file_under("", "age,account_value,In Payout\n60,100,Y"), "/params/policies",
                    "could be \"withdrawal_age\"");
    annuity_refused(file_under("", "age,account_value,pol_cnt\n60,100,2"), "/params/policies",
                    "could be \"count\"");
}

TEST(lapse_rates_counted_from_year_0_are_refused)
{
    annuity_refused(
        file_under(", 'lapse_rates': [{'from_year': 0, 'rate': 0.01}, {'from_year': 1, 'rate': 0.2}]",
                   "age,account_value\n60,100"),
        "/params/lapse_rates", "add 1 to each");
}

TEST(a_plan_that_would_be_misread_is_refused)
{
    static const char *const cases[][2] = {
        {"{'rider_fee': 0.95}", "write \"95%\" if that is meant, and otherwise \"0.95%\" or 0.0095"},
        {"{'base_fee': 0.25}", "would be 25%"},
        {"{'rollup_rate': 1}", "would be 100%"},
        {"{'death_ratchet': true, 'death_benefit': false}", "has a death_ratchet"},
        {"{'credit_multiple': 3}", "needs a credit_year"},
        {"{'Type': 'GMAB'}", "could be \"rider\""},
        {"{'Rider Charge': '1.2%'}", "could be \"rider_fee\""},
    };
    const json_t *costly = annuity_run(under_plan("{'rider': 'gmab', 'term_years': 1, 'rider_fee': '25%'}"));

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        annuity_refused(under_plan(cases[i][0]), "/params/plans", cases[i][1]);
    assert_near(number_at(costly, "/summary/pv_fees"), 25 * exp(-0.03), 1e-12);
    assert_true(number_at(annuity_run(changed(under_plan("{'Type': 'GMAB', 'term_years': 9}"),
                                              "/params/columns", "{'rider': 'Type'}")),
                          "/summary/pv_maturity_claims") > 0);
}

TEST(settings_that_spoil_a_plan_are_named)
{
    assert_annuity_warns(annuity_run(under_plan("{'ratchet_months': 3}")), "only 1 of its 4 ratchets");
    assert_annuity_warns(annuity_run(changed(under_plan("{}"), "/params/withdrawal_rates",
                                             "[{'from_age': 75, 'rate': 0.06}]")),
                         "withdraw from 70, at the default of 5%");
}

TEST(a_policy_needs_cohorts_that_cover_it_though_they_may_have_passed)
{
    const char *file = "issue_age,duration_months,account_value,premium\n60,120,100,100";

    annuity_refused(file_under(", 'cohorts': {'text': 'weight'}", file), "/params/cohorts", "has no rows");
    annuity_refused(file_under(", 'cohorts': [{'issue_age_max': 59, 'weight': 1}]", file), "/params/cohorts",
                    "no cohort covers");
    assert_near(value_of(file_under(", 'cohorts': [{'wait_years': 5, 'weight': 1}]", file)),
                value_of(file_under("", file)), 0);
}

TEST(a_basis_that_does_not_hold_together_is_refused)
{
    const json_t *spec = annuity_random_spec(2, 6, 16);

    annuity_refused(changed(spec, "/params/cohorts", "[{'weight': 0.5}, {'weight': 0.4}]"), "/params/cohorts",
                    "add up to 0.9");
    annuity_refused(changed(spec, "/params/correlation", "-0.6"), "/params/correlation", "positive");
    annuity_refused(changed(spec, "/params/plans/0/rider", "'gmab'"), "/params/plans", "needs a term");
}

static const char mid_year[] = ", 'valuation_date': '2026-06-30'";

static json_t *pair_with(const char *header, const char *first, const char *second)
{
    return file_under(mid_year, text_of("age,account_value,%s\n60,100,%s\n60,100,%s", header, first, second));
}

TEST(a_column_that_tells_of_exits_second_lives_or_other_currencies_is_refused_until_ignored)
{
    static const char *const refused[][4] = {
        {"Rider Status", "Active", "Terminated", "its plan's rider"},
        {"GLWB_STATUS", "A", "T", "its plan's rider"},
        {"Rider Active", "Y", "N", "its plan's rider"},
        {"Withdrawal Status", "", "Deferred", "withdraws at once"},
        {"Income Phase", "", "Withdrawing", "have begun"},
        {"GLWB Status", "Deferred", "Deferred", "withdraws at once"},
        {"GAWA %", "5", "5.5", "withdrawal_rate"},
        {"Roll-up (%)", "5", "6", "rollup_rate"},
        {"Joint", "N", "Y", "one life"},
        {"Spouse DOB", "", "1963-01-01", "one life"},
        {"Coverage", "Single", "Joint Life", "one life"},
        {"Termination Date", "", "2025-01-01", "in force"},
        {"Date of Death", "", "2026-06-30", "in force"},
        {"Status", "Lapsed", "Lapsed", "in force"},
        {"Deceased", "N", "Y", "in force"},
        {"Active", "Y", "N", "in force"},
        {"Currency", "USD", "JPY", "one currency"},
        {"Reinsurance Pct", "0", "50%", "gross of reinsurance"},
    };
    static const char *const harmless[][3] = {
        {"Rider Status", "Active", "active"},
        {"GMDB Status", "Active", "Terminated"},
        {"Free Withdrawal %", "0.1", "0.1"},
        {"Premium Bonus %", "0.03", "0.04"},
        {"Joint", "N", ""},
        {"Joint Age", "-", "NULL"},
        {"Spouse DOB", "1900-01-01", "#N/A"},
        {"Lapsed", "NULL", "-"},
        {"Status", "Death Benefit Only", "Death Benefit Only"},
        {"Account Type", "IRA", "Spousal IRA"},
        {"Beneficiary Type", "Estate", "Spousal"},
        {"Termination Date", "1900-01-01", "9999-12-31"},
        {"Lapse Date", "01/12/2026", "31/12/2026"},
        {"Last Partial Surrender Date", "", "2025-01-01"},
        {"Currency", "USD", "usd"},
        {"Ceded %", "0.00%", ""},
        {"Reinsurer", "Acme Re", ""},
        {"As Of Date", "2026-06-30", "30/06/2026"},
    };
    const double both = value_of(pair_with("count", "1", "1"));

    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        const json_t *spec = pair_with(refused[i][0], refused[i][1], refused[i][2]);

        assert_string_equal(text_at(annuity_refused(spec, "/params/policies", refused[i][3]), "/column"),
                            refused[i][0]);
        assert_near(value_of(changed(spec, "/params/ignore_columns", "['%s']", refused[i][0])), both, 0);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
        assert_annuity_silent(annuity_run(
            file_under(mid_year, text_of("age,duration_months,account_value,%s\n60,0,100,%s\n60,0,100,%s",
                                         harmless[i][0], harmless[i][1], harmless[i][2]))));
}

/* Two policies, each given as its plan, withdrawal_age and status. */
static json_t *statuses_under(const char *header, const char *first, const char *second)
{
    return file_under(
        ", 'cohorts': [{'weight': 1, 'wait_years': 5}], 'plans': [{'plan': 'life'},"
        " {'plan': 'sum', 'rider': 'gmab', 'term_years': 10},"
        " {'plan': 'death', 'rider': 'none', 'death_benefit': true}]",
        text_of("age,account_value,plan,withdrawal_age,%s\n60,100,%s\n60,100,%s", header, first, second));
}

TEST(a_status_is_refused_only_where_the_policys_own_plan_contradicts_it)
{
    static const char *const sound[][3] = {
        {"Rider Status", "life,,Active", "death,,Terminated"},
        {"Rider Active", "life,,Y", "death,,N"},
        {"GLWB Status", "life,,A", "sum,,Not Elected"},
        {"GLWB Status", "life,,Deferred", "life,60,Withdrawing"},
        {"GLWB Status", "life,,Not Started", "life,60,Active"},
        {"Withdrawal Status", "life,,No Withdrawals", "sum,,Systematic"},
    };
    static const char *const refused[][4] = {
        {"Rider Status", "death,,Terminated", "sum,,Terminated", "its plan's rider"},
        {"GMDB Status", "life,,Active", "death,,Terminated", "its plan's rider"},
        {"GMAB Status", "life,,Active", "sum,,Dropped", "its plan's rider"},
        {"GLWB Status", "life,60,A", "life,60,T", "another status"},
        {"GLWB Status", "life,,Deferred", "life,,Active", "another status"},
        {"GLWB Status", "life,,Withdrawing", "life,,Withdrawing", "have begun"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(sound); i++)
        assert_near(value_of(statuses_under(sound[i][0], sound[i][1], sound[i][2])),
                    value_of(statuses_under("note", sound[i][1], sound[i][2])), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        annuity_refused(statuses_under(refused[i][0], refused[i][1], refused[i][2]), "/params/policies",
                        refused[i][3]);
}

TEST(a_file_of_another_date_or_with_gaps_among_its_amounts_is_named)
{
    assert_annuity_warns(annuity_run(file_under(
                             mid_year, "age,duration_months,account_value,As Of Date\n60,0,100,2025-12-31")),
                         "2025-12-31, which is not the valuation_date");
    assert_annuity_warns(annuity_run(pair_with("Benefit Base", "150", "")),
                         "no Benefit Base for 1 of its 2 policies");
    assert_annuity_warns(annuity_run(pair_with("count", "", "40")), "no count for 1 of its 2 policies");
    assert_annuity_silent(annuity_run(pair_with("Benefit Base", "100", "")));
}

TEST(a_column_given_in_another_form_is_not_listed_as_defaulted)
{
    const json_t *dated =
        annuity_run(file_under(mid_year, "DOB,Issue Date,Account Value\n1960-01-01,2026-06-30,100"));
    const json_t *undated = annuity_run(file_under("", "age,fund_equity\n60,100"));
    const char *rest = "'id', 'plan', 'count', 'sex', 'qualified', 'term_years', 'premium', 'benefit_base', "
                       "'balance', 'death_base', 'withdrawal_age', 'utilization'";

    assert_json_equal(at(dated, "/job/tables/0/defaulted_columns"), json_of("[%s]", rest));
    assert_json_equal(at(undated, "/job/tables/0/defaulted_columns"), json_of("[%s, 'issue_date']", rest));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spreadsheets_file_gives_the_clean_files_result),
        cmocka_unit_test(settings_name_the_headers_and_settle_the_dates),
        cmocka_unit_test(a_bad_row_is_refused_with_its_place),
        cmocka_unit_test(ages_may_disagree_by_a_year_and_no_more),
        cmocka_unit_test(the_users_names_win_over_ours),
        cmocka_unit_test(an_unread_column_that_could_decide_the_value_is_refused_until_ignored),
        cmocka_unit_test(unread_columns_that_decide_nothing_are_left_alone),
        cmocka_unit_test(an_unread_amount_may_be_a_fund_unless_the_funds_add_up),
        cmocka_unit_test(a_default_that_decides_the_value_is_refused_in_a_file_and_named_inline),
        cmocka_unit_test(accounts_in_other_units_than_their_guarantees_are_named),
        cmocka_unit_test(a_total_among_the_policies_is_refused),
        cmocka_unit_test(a_policy_may_be_called_total),
        cmocka_unit_test(expired_policies_are_listed_when_skipped),
        cmocka_unit_test(a_plans_blanks_follow_from_its_other_terms),
        cmocka_unit_test(a_term_under_any_other_header_is_refused_until_ignored),
        cmocka_unit_test(policies_that_have_ended_or_have_other_riders_are_not_valued_unawares),
        cmocka_unit_test(lapse_rates_counted_from_year_0_are_refused),
        cmocka_unit_test(a_plan_that_would_be_misread_is_refused),
        cmocka_unit_test(settings_that_spoil_a_plan_are_named),
        cmocka_unit_test(a_policy_needs_cohorts_that_cover_it_though_they_may_have_passed),
        cmocka_unit_test(a_basis_that_does_not_hold_together_is_refused),
        cmocka_unit_test(
            a_column_that_tells_of_exits_second_lives_or_other_currencies_is_refused_until_ignored),
        cmocka_unit_test(a_status_is_refused_only_where_the_policys_own_plan_contradicts_it),
        cmocka_unit_test(a_file_of_another_date_or_with_gaps_among_its_amounts_is_named),
        cmocka_unit_test(a_column_given_in_another_form_is_not_listed_as_defaulted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
