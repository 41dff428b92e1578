/* What real policy files hold: mapped funds, a policy's own terms, maturity dates and income guarantees. */
#include <math.h>

#include "tests/models/annuity_specs.h"

/* Fund maps */

TEST(an_identity_fund_map_changes_nothing)
{
    for (unsigned seed = 1; seed <= 8; seed++) {
        json_t *spec = changed(annuity_random_spec(seed, 12, 20), "/params/stresses",
                               "[{'name': 'a', 'fund_f0': -0.2}]");
        json_t *mapped = changed(spec, "/params/fund_map", "[]");

        for (size_t i = 0; i < json_array_size(at(spec, "/params/funds")); i++)
            json_array_append(at(mapped, "/params/fund_map"), json_of("{'fund': 'f%zu', 'f%zu': 1}", i, i));
        assert_json_near(result_in(annuity_run(mapped)), result_in(annuity_run(spec)), 1e-11);
    }
}

/* The fund `m199` is a quarter stock, and the others are all bonds. */
static json_t *long_map(void)
{
    json_t *spec = annuity_spec(
        "'steps_per_year': 1, 'rate': 0, 'mortality': {'multiplier': 0}, 'funds': [{'name': 'stock', 'fee': "
        "0.02}, {'name': 'bond'}],"
        "'scenarios': {'model': 'file', 'periods_per_year': 2, 'tables': {'stock': {'text': '0.2,-0.3'}, "
        "'bond': {'text': '0.01,0.02'}}},"
        "'plans': [{'rider': 'gmab', 'term_years': 1, 'rider_fee': 0}], 'fund_map': [], 'columns': "
        "{'fund_m199': 'Value'},"
        "'policies': [{'age': 50, 'Value': 60, 'fund_m7': 40, 'premium': 200}], 'greeks': ['delta_stock']");

    for (int i = 0; i < 199; i++)
        json_array_append(at(spec, "/params/fund_map"), json_of("{'fund': 'm%d', 'bond': 1}", i));
    json_array_append(at(spec, "/params/fund_map"),
                      json_of("{'fund': 'm199', 'fee': 0.01, 'stock': '25%%', 'bond': 0.75}"));
    return spec;
}

TEST(a_mapped_fund_is_mixed_again_in_each_period)
{
    const double mixed =
        (0.25 * 1.2 * exp(-0.01) + 0.75 * 1.01) * (0.25 * 0.7 * exp(-0.01) + 0.75 * 1.02) * exp(-0.01);
    const json_t *summary = at(annuity_run(long_map()), "/summary");

    assert_near(number_at(summary, "/pv_claims"), 200 - 60 * mixed - 40 * 1.01 * 1.02, 1e-12);
    assert_near(number_at(summary, "/delta_stock"), -0.01 * 0.25 * 60 * mixed, 1e-12);
}

TEST(a_fund_map_that_would_lose_money_is_refused)
{
    annuity_refused(changed(long_map(), "/params/fund_map/3/bond", "0.9"), "/params/fund_map",
                    "add up to 0.9");
    annuity_refused(changed(long_map(), "/params/fund_map/3/fund", "'M 2'"), "/params/fund_map",
                    "earlier fund");
    annuity_refused(changed(long_map(), "/params/fund_map/3/fee", "0.75"), "/params/fund_map", "0.75%");
    annuity_refused(changed(long_map(), "/params/policies/0/fund_stock", "5"), "/params/policies",
                    "`fund_map`");
    annuity_refused(changed(long_map(), "/params/policies/0/Stock", "5"), "/params/policies", "`fund_map`");
}

/* A policy's own terms */

static json_t *own_terms(GRand *random)
{
    static const char *const fields[] = {"base_fee", "rider_fee", "withdrawal_rate", "rollup_rate"};
    json_t *terms = kept_json(json_object());

    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (g_rand_boolean(random))
            json_object_set_new(terms, fields[i], json_real(0.02 * g_rand_int_range(random, 0, 4)));
    }
    return terms;
}

/* The policy alone, with the terms written into its plan. */
static double plain_value(const json_t *spec, size_t policy, json_t *terms)
{
    json_t *alone =
        changed(spec, "/params/policies", "[%s]", dumped(at(spec, "/params/policies/%zu", policy)));

    json_object_update(at(alone, "/params/plans/%zu", policy % 6), terms);
    if (json_object_get(terms, "withdrawal_rate"))
        json_array_clear(at(alone, "/params/withdrawal_rates"));
    return number_at(annuity_oracle(alone, (AnnuityShift){0}), "/summary/pv_net");
}

/* With few scenarios, policies that look alike would share a vector if their terms were passed over. */
TEST(a_policys_own_terms_are_those_of_a_plan_of_its_own)
{
    for (unsigned seed = 1; seed <= 3; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const json_t *spec = annuity_with_lookalikes(annuity_random_spec(seed, 6, seed == 1 ? 20 : 1), 7);
        json_t *overridden = kept_json(json_deep_copy(spec));
        json_t *terms[48];

        for (size_t i = 0; i < G_N_ELEMENTS(terms); i++) {
            terms[i] = i % 4 ? kept_json(json_object()) : own_terms(random);
            json_object_update(at(overridden, "/params/policies/%zu", i), terms[i]);
        }

        const json_t *outcome = annuity_run(overridden);
        for (size_t i = 0; i < G_N_ELEMENTS(terms); i++)
            assert_near(number_at(outcome, "/series/policies/pv_net/%zu", i), plain_value(spec, i, terms[i]),
                        1e-9);
    }
}

/* Its account is empty, so its claim is its benefit base. */
static json_t *maturing(const char *date)
{
    return annuity_spec(text_of(
        "'steps_per_year': 1, 'valuation_date': '2026-01-01', 'rate': 0.03, 'mortality': {'multiplier': 0}, "
        "'scenarios': {'count': 16},"
        "'plans': [{'rider': 'gmab', 'term_years': 20, 'rollup_rate': 0.05}], 'policies': [{'issue_age': 50,"
        " 'issue_date': '2025-09-01', 'maturity_date': '%s', 'account_value': 0, 'premium': 100}]",
        date));
}

TEST(a_policys_own_term_under_another_header_is_not_dropped)
{
    static const char *const headers[][2] = {{"M&E Fee", "base_fee"},
                                             {"RiderCharge", "rider_fee"},
                                             {"GLWB fee", "rider_fee"},
                                             {"wd_pct", "withdrawal_rate"},
                                             {"Rollup", "rollup_rate"}};
    const json_t *spec = changed(maturing("2028-09-01"), "/params/policies/0/benefit_base", "100");
    const json_t *amounts = changed(changed(spec, "/params/policies/0/Rollup Amount", "120"),
                                    "/params/policies/0/Rider Charge YTD", "1.5");

    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        annuity_refused(changed(spec, text_of("/params/policies/0/%s", headers[i][0]), "0.02"),
                        "/params/policies", headers[i][1]);
    assert_near(number_at(annuity_run(amounts), "/summary/pv_claims"), 100 * pow(1.05, 3) * exp(-0.08),
                1e-11);
}

TEST(a_maturity_date_ends_the_term_with_only_the_anniversaries_before_it)
{
    const struct {
        const char *date;
        int months_left;
        int anniversaries;
    } cases[] = {{"2028-09-01", 32, 3}, {"2028-03-01", 26, 2}, {"2027-11-01", 22, 2}, {"2026-03-01", 2, 0}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_near(number_at(annuity_run(maturing(cases[i].date)), "/summary/pv_claims"),
                    100 * pow(1.05, cases[i].anniversaries) * exp(-0.03 * cases[i].months_left / 12), 1e-11);
    annuity_refused(maturing("2026-01-01"), "/params/policies", "its term has ended");
    annuity_refused(maturing("2024-01-01"), "/params/policies", "before the policy's issue");
    annuity_refused(changed(maturing("2028-09-01"), "/params/policies/0/term_years", "10"),
                    "/params/policies", "36 months after issue");
    annuity_refused(changed(maturing("2028-09-01"), "/params/policies/0/rider_fee", "0.95"),
                    "/params/policies", "0.95%");
}

/* Issued four months ago to a holder of 50, with an empty account, and maturing at the age of 95. */
static json_t *with_contract_maturity(const char *plan)
{
    return annuity_with_upload(changed(maturing(""), "/params/plans/0", "%s", plan), "/params/policies",
                               "issue_age,issue_date,Maturity Date,account_value,premium,benefit_base\n"
                               "50,2025-09-01,2070-09-01,0,100,100");
}

TEST(a_contracts_maturity_date_is_not_taken_for_the_riders)
{
    const json_t *gmab = with_contract_maturity("{'rider': 'gmab', 'term_years': 10}");
    const json_t *confirmed = changed(gmab, "/params/columns", "{'maturity_date': 'Maturity Date'}");
    const json_t *ignored = changed(gmab, "/params/ignore_columns", "['Maturity Date']");

    annuity_refused(gmab, "/params/policies", "the gmab at age 95");
    annuity_refused(with_contract_maturity("{'rider': 'gmwbl'}"), "/params/policies", "is for life");
    assert_near(number_at(annuity_run(ignored), "/summary/pv_claims"), 100 * exp(-0.03 * 116 / 12), 1e-11);
    assert_near(number_at(annuity_run(confirmed), "/summary/pv_claims"), 100 * exp(-0.03 * 536 / 12), 1e-11);
    assert_near(number_at(annuity_run(with_contract_maturity("{'rider': 'gmab'}")), "/summary/pv_claims"),
                100 * exp(-0.03 * 536 / 12), 1e-11);
}

TEST(a_0_that_would_undo_a_guarantee_is_refused)
{
    const json_t *spec = maturing("2028-09-01");
    const json_t *unfixed =
        annuity_with_upload(changed(spec, "/params/plans/0/rider", "'gmwb'"), "/params/policies",
                            "age,account_value,withdrawal_rate\n60,100,0");
    const char *header = "rider,rollup_rate,stop_age,rollup_years\n";

    annuity_refused(unfixed, "/params/policies", "allow no withdrawal");
    annuity_refused(annuity_with_upload(spec, "/params/plans", text_of("%sgmab,5%%,0,10", header)),
                    "/params/plans", "blank for no limit");
    annuity_refused(annuity_with_upload(spec, "/params/plans", text_of("%sgmab,5%%,85,0", header)),
                    "/params/plans", "130 for no limit");
    assert_near(
        number_at(annuity_run(annuity_with_upload(spec, "/params/plans", text_of("%sgmab,0,0,0", header))),
                  "/summary/pv_claims"),
        100 * exp(-0.08), 1e-11);
}

TEST(bounds_on_lapses_that_are_rates_and_not_factors_are_refused)
{
    const json_t *spec = maturing("2028-09-01");
    const json_t *bounded =
        annuity_with_upload(spec, "/params/plans", "rider,lapse_floor,lapse_cap\ngmab,2%,30%");

    annuity_refused(
        annuity_with_upload(spec, "/params/plans", "rider,lapse_rate,lapse_floor,lapse_cap\ngmab,5%,2%,30%"),
        "/params/plans", "are factors");
    annuity_refused(changed(bounded, "/params/lapse_rates", "[{'from_year': 1, 'rate': 0.05}]"),
                    "/params/plans", "are factors");
    annuity_refused(
        changed(spec, "/params/plans/0", "{'rider': 'gmab', 'lapse_rate': 0.05, 'lapse_floor': 1.2}"),
        "/params/plans", "between 1.2 and 1 times");
    assert_near(number_at(annuity_run(bounded), "/summary/pv_claims"), 100 * exp(-0.08), 1e-11);
}

static double claims_with_lapses(double rate, double factor)
{
    const json_t *spec = changed(maturing("2028-09-01"), "/params/plans/0",
                                 "{'rider': 'gmab', 'lapse_rate': %g, 'lapse_floor': %g, 'lapse_cap': %g}",
                                 rate, factor, factor);

    return number_at(annuity_run(changed(spec, "/params/policies/0/account_value", "50")),
                     "/summary/pv_claims");
}

TEST(a_low_cap_on_lapses_is_honoured_in_a_spec)
{
    assert_near(claims_with_lapses(0.1, 0.4), claims_with_lapses(0.04, 1), 1e-11);
    assert_true(claims_with_lapses(0.1, 0.4) > claims_with_lapses(0.1, 1));
}

TEST(a_curves_own_compounding_must_be_the_jobs)
{
    const json_t *spec =
        annuity_with_upload(changed(maturing("2028-09-01"), "/params/plans/0/rollup_rate", "0"),
                            "/params/rate", "Tenor,Rate,Compounding\n10Y,4%,Annual");

    annuity_refused(spec, "/params/rate", "compounded continuously");
    assert_near(
        number_at(annuity_run(changed(spec, "/params/compounding", "'annual'")), "/summary/pv_claims"),
        100 * pow(1.04, -32.0 / 12), 1e-11);
}

/* Income guarantees */

/* A tenth die in each year. */
static json_t *income(const char *date)
{
    json_t *spec = changed(maturing(date), "/params/plans/0",
                           "{'rider': 'gmib', 'income_rate': 0.06, 'election_rate': 0.8}");

    spec = changed(spec, "/params/mortality", "{'makeham': [%.17g, 0, 1]}", -log(0.9));
    return changed(spec, "/params/max_age", "70");
}

static double level_annuity(double rate, int payments)
{
    const double ratio = 0.9 * exp(-rate);

    return (1 - pow(ratio, payments)) / (1 - ratio);
}

TEST(a_gmib_pays_for_an_annuity_due_up_to_max_age)
{
    const json_t *spec = income("2028-03-01");
    const double reaching = 100 * 0.06 * 0.8 * pow(0.9, 26 / 12.0);
    const json_t *from_file =
        changed(spec, "/params/scenarios",
                "{'model': 'file', 'periods_per_year': 1, 'tables': {'equity': {'text': '0.1,0,0.1'},"
                " 'rate': {'text': '0.01,0.02,0.05'}}}");

    assert_near(number_at(annuity_run(spec), "/summary/pv_claims"),
                reaching * exp(-0.03 * 26 / 12) * level_annuity(0.03, 18), 1e-11);
    assert_near(number_at(annuity_run(from_file), "/summary/pv_claims"),
                reaching * exp(-0.03 - 0.05 / 6) * level_annuity(0.05, 18), 1e-11);
    annuity_refused(changed(spec, "/params/plans/0/income_rate", "null"), "/params/plans",
                    "needs a value for a gmib");
    annuity_refused(changed(spec, "/params/plans/0/rider", "'gmab'"), "/params/plans", "is for a gmib");
    annuity_refused(changed(spec, "/params/mortality",
                            "{'table': {'text': 'age,rate\\n50,0.1\\n51,0.1\\n52,0.1\\n53,0.1'}}"),
                    "/params/mortality/table", "ends at age 53");
}

/* With no account the claim is a sum of bonds, whose discounted prices must have the curve's mean. */
TEST(a_gmibs_bonds_under_hull_white_are_worth_the_curves)
{
    const json_t *spec = changed(income("2035-03-01"), "/params/rate",
                                 "[{'time': 2, 'rate': 0.01}, {'time': 15, 'rate': 0.05}]");
    const json_t *summary =
        at(annuity_run(changed(
               spec, "/params/scenarios",
               "{'count': 100000, 'rates': {'model': 'hull_white', 'reversion': 0.04, 'volatility': 0.02}}")),
           "/summary");

    assert_near(number_at(summary, "/pv_claims"), number_at(annuity_run(spec), "/summary/pv_claims"),
                4 * number_at(summary, "/pv_claims_stderr"));
}

TEST(a_gpu_would_compute_the_same)
{
    const json_t *spec =
        changed(changed(annuity_hedged_spec(), "/params/max_age", "68"), "/params/greeks", "['gamma']");

    assert_json_near(result_in(run_under_oclgrind(spec)), result_in(annuity_run(spec)), 1e-10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_identity_fund_map_changes_nothing),
        cmocka_unit_test(a_mapped_fund_is_mixed_again_in_each_period),
        cmocka_unit_test(a_fund_map_that_would_lose_money_is_refused),
        cmocka_unit_test(a_policys_own_terms_are_those_of_a_plan_of_its_own),
        cmocka_unit_test(a_policys_own_term_under_another_header_is_not_dropped),
        cmocka_unit_test(a_maturity_date_ends_the_term_with_only_the_anniversaries_before_it),
        cmocka_unit_test(a_contracts_maturity_date_is_not_taken_for_the_riders),
        cmocka_unit_test(a_0_that_would_undo_a_guarantee_is_refused),
        cmocka_unit_test(bounds_on_lapses_that_are_rates_and_not_factors_are_refused),
        cmocka_unit_test(a_low_cap_on_lapses_is_honoured_in_a_spec),
        cmocka_unit_test(a_curves_own_compounding_must_be_the_jobs),
        cmocka_unit_test(a_gmib_pays_for_an_annuity_due_up_to_max_age),
        cmocka_unit_test(a_gmibs_bonds_under_hull_white_are_worth_the_curves),
        cmocka_unit_test(a_gpu_would_compute_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
