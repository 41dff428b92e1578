/* The audit's series, and its workbook as LibreOffice recalculates it. */
#include <math.h>
#include <string.h>

#include "tests/models/annuity_specs.h"

enum {
    SUMMARY_POLICY = 1,
    SUMMARY_PV_NET = 4,
    SUMMARY_DIFFERENCE = 6,
    SUMMARY_COLUMNS
};

/* One policy of each plan, with all their cohorts. */
static json_t *audited(unsigned seed, int years)
{
    json_t *spec = changed(annuity_random_spec(seed, 6, 20), "/params/years", "%d", years);

    return changed(spec, "/params/audit",
                   "[{'policy': 'P0', 'scenario': 18}, {'policy': 'P1', 'scenario': 18}, {'policy': 'P2'},"
                   " {'policy': 'P3', 'scenario': 5}, {'policy': 'P4'}, {'policy': 'P5', 'scenario': 18}]");
}

/* Gives the present value of net for each trace. */
static json_t *traced_values(const json_t *outcome)
{
    const json_t *audit = at(outcome, "/series/audit");
    json_t *values = kept_json(json_array());

    for (size_t i = 0; i < json_array_size(at(audit, "/step")); i++) {
        const double net = number_at(audit, "/withdrawal_claims/%zu", i) +
                           number_at(audit, "/death_claims/%zu", i) +
                           number_at(audit, "/maturity_claims/%zu", i) - number_at(audit, "/fees/%zu", i);

        if (number_at(audit, "/step/%zu", i) == 1)
            json_array_append_new(values, json_real(0));

        json_t *last = json_array_get(values, json_array_size(values) - 1);
        json_real_set(last, json_real_value(last) + net * number_at(audit, "/discount/%zu", i));
    }
    return values;
}

TEST(a_policys_traces_add_up_to_the_oracles_value)
{
    for (unsigned seed = 1; seed <= 8; seed++) {
        const json_t *spec = changed(annuity_random_spec(seed, 1, 20), "/params/withdrawal_rates", "[]");
        const json_t *traces = traced_values(
            run_job(shared_daemon(), changed(spec, "/params/audit", "[{'policy': 'P0', 'scenario': 19}]")));
        double sum = 0;

        for (size_t i = 0; i < json_array_size(traces); i++)
            sum += number_at(traces, "/%zu", i);
        assert_near(sum, number_at(annuity_oracle(spec, (AnnuityShift){0}), "/series/scenarios/pv_net/18"),
                    1e-9);
    }
}

/* The C++ standard gives 4123659995 as the 10,000th output from the seed 5489. */
TEST(the_draws_are_the_standard_twisters)
{
    const json_t *spec = annuity_spec("'years': 10, 'steps_per_year': 1, 'audit': [{'policy': 1, 'scenario': "
                                      "1000}], 'scenarios': {'generator': 'mt19937'},"
                                      "'policies': [{'age': 60, 'account_value': 1}]");
    const json_t *draws = at(run_job(shared_daemon(), changed(spec, "/seed", "5489")), "/series/draws");

    assert_near(number_at(draws, "/uniform/9"), (4123659995 + 0.5) / 0x1p32, 0);
    assert_near(erfc(-number_at(draws, "/normal/9") / M_SQRT2) / 2, number_at(draws, "/uniform/9"), 1e-15);
    assert_true(json_is_null(at(draws, "/regime_uniform/9")));
}

TEST(an_unknown_target_is_refused)
{
    const json_t *spec = audited(1, 2);

    assert_refused(shared_daemon(), changed(spec, "/params/audit/2/policy", "'P9'"), "/params/audit/2/policy",
                   "P9");
    assert_refused(shared_daemon(), changed(spec, "/params/audit/2/scenario", "21"),
                   "/params/audit/2/scenario", "only 20");
    assert_refused(shared_daemon(), changed(spec, "/params/audit/2/cohort", "3"), "/params/audit/2/cohort",
                   "cohorts are 0");
}

/* The workbook */

static const char *save_workbook(const json_t *outcome, const char *folder, size_t number)
{
    const Reply reply = GET(shared_daemon(), "/v1/jobs/%s/artifacts/audit.xlsx", text_at(outcome, "/job/id"));
    const char *path = text_of("%s/%zu.xlsx", folder, number);

    assert_int_equal(reply.status, 200);
    assert_true(g_file_set_contents(path, reply.body, (gssize)reply.size, NULL));
    return path;
}

/* The workbook stores no results, so whatever a formula shows is LibreOffice's own. */
static void assert_summary_agrees(const char *path, const json_t *outcome, const char *first_id)
{
    const json_t *values = traced_values(outcome);
    g_autofree char *text = g_strdup(content_at(path));
    g_auto(GStrv) rows = g_strsplit(g_strchomp(text), "\n", 0);

    assert_int_equal(g_strv_length(rows), 1 + json_array_size(values));
    for (size_t i = 0; i < json_array_size(values); i++) {
        g_auto(GStrv) cells = g_strsplit(rows[1 + i], ",", 0);
        const double expected = number_at(values, "/%zu", i);

        assert_int_equal(g_strv_length(cells), SUMMARY_COLUMNS);
        if (i == 0)
            assert_string_equal(cells[SUMMARY_POLICY], first_id);
        assert_near(number_at(json_of("[%s]", cells[SUMMARY_PV_NET]), "/0"), expected,
                    1e-9 * (1 + fabs(expected)));
        assert_near(number_at(json_of("[%s]", cells[SUMMARY_DIFFERENCE]), "/0"), 0, 1e-9);
    }
}

static json_t *file_of_scenarios(void)
{
    return annuity_spec(
        "'steps_per_year': 1, 'years': 2, 'audit': [{'policy': '=1+1'}], 'compounding': 'annual',"
        "'policies': [{'id': '=1+1', 'age': 70, 'account_value': 6, 'benefit_base': 100}],"
        "'scenarios': {'model': 'file', 'periods_per_year': 2,"
        " 'tables': {'equity': {'text': '0.1,-0.2,0.05,-0.3'}, 'rate': {'text': '0.01,0.02,0.04,0.03'}}}");
}

TEST(libreoffice_recalculates_the_devices_numbers)
{
    const char *folder = scratch_folder();
    const json_t *specs[] = {audited(6, 40), audited(9, 25), audited(12, 4), file_of_scenarios()};
    const json_t *outcomes[G_N_ELEMENTS(specs)];
    const char *books[G_N_ELEMENTS(specs)];

    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        outcomes[i] = run_job(shared_daemon(), specs[i]);
        books[i] = save_workbook(outcomes[i], folder, i);
    }

    /* The last `false` asks for values in full, not as the cells show them. */
    const Ran ran =
        run_program(LIST("soffice", text_of("-env:UserInstallation=file://%s/profile", folder), "--headless",
                         "--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false",
                         "--outdir", folder, books[0], books[1], books[2], books[3]),
                    LIST("LC_ALL=C.UTF-8"));
    assert_int_equal(ran.status, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++)
        assert_summary_agrees(text_of("%s/%zu.csv", folder, i), outcomes[i],
                              text_at(specs[i], "/params/audit/0/policy"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_policys_traces_add_up_to_the_oracles_value),
        cmocka_unit_test(the_draws_are_the_standard_twisters),
        cmocka_unit_test(an_unknown_target_is_refused),
        cmocka_unit_test(libreoffice_recalculates_the_devices_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
