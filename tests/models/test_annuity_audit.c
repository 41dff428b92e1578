/* The audit's series, and its workbook as LibreOffice recalculates it. */
#include <math.h>
#include <string.h>
#include <zip.h>

#include "jobs/lib/table/cells.h"
#include "tests/models/annuity_specs.h"
#include "tests/support/upload.h"

enum {
    SUMMARY_POLICY = 1,
    SUMMARY_PV_NET = 4,
    SUMMARY_DIFFERENCE = 6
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

/* Copies the workbook without its formulas' results, so that whatever LibreOffice shows is its own. */
static const char *without_results(const char *path, const char *folder)
{
    const char *copy = text_of("%s/%s", folder, strrchr(path, '/') + 1);
    g_autoptr(GRegex) result = g_regex_new("</f><v>[^<]*</v>", G_REGEX_RAW, 0, NULL);
    zip_t *from = zip_open(path, ZIP_RDONLY, NULL);
    zip_t *to = zip_open(copy, ZIP_CREATE, NULL);
    zip_stat_t entry;

    for (zip_uint64_t i = 0; zip_stat_index(from, i, 0, &entry) == 0; i++) {
        g_autofree char *text = g_malloc0(entry.size + 1);
        zip_file_t *part = zip_fopen_index(from, i, 0);

        assert_int_equal(zip_fread(part, text, entry.size), entry.size);
        zip_fclose(part);

        const char *bare = kept(g_regex_replace_literal(result, text, -1, 0, "</f>", 0, NULL));
        zip_set_file_compression(
            to, zip_file_add(to, entry.name, zip_source_buffer(to, bare, strlen(bare), 0), 0), ZIP_CM_STORE,
            0);
    }
    zip_discard(from);
    assert_int_equal(zip_close(to), 0);
    return copy;
}

/* The stored values, as rows of numbers and texts. */
static json_t *sheet_of(const char *path, const char *name)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GBytes) content = g_mapped_file_get_bytes(file);
    Upload upload = {{fetch_upload}, content};
    Spec spec = {.files = &upload.files};
    g_auto(Error) err = {0};
    g_autoptr(CellReader) cells = cells_open(&spec, json_of("{'file': 'x', 'sheet': '%s'}", name), "", &err);
    json_t *rows = kept_json(json_array());

    if (!cells)
        fail_test("%s", error_detail(&err));
    for (const CellRow *row; (row = cells_next(cells, &err));) {
        json_t *values = json_array();

        for (char **cell = row->cells; cell < row->cells + row->width; cell++) {
            const char *text = g_str_equal(*cell, "TRUE") ? "1" : g_str_equal(*cell, "FALSE") ? "0" : *cell;
            char *end;
            const double number = g_ascii_strtod(text, &end);

            json_array_append_new(values, *end ? json_string(text) : json_real(number));
        }
        json_array_append_new(rows, values);
    }
    return rows;
}

static void assert_books_agree(const char *stored, const char *recalculated, const json_t *spec,
                               const json_t *outcome)
{
    const json_t *values = traced_values(outcome);
    const json_t *summary = sheet_of(recalculated, "Summary");

    assert_int_equal(json_array_size(summary), 1 + json_array_size(values));
    assert_string_equal(text_at(summary, "/1/%d", SUMMARY_POLICY), text_at(spec, "/params/audit/0/policy"));
    assert_json_near(sheet_of(stored, "Summary"), summary, 1e-9);
    for (size_t i = 0; i < json_array_size(values); i++) {
        const char *trace = text_of("Trace%zu", i + 1);
        const char *scenario = text_of("Scenario%g", number_at(summary, "/%zu/3", i + 1));

        assert_json_near(at(summary, "/%zu/%d", i + 1, SUMMARY_PV_NET), at(values, "/%zu", i), 1e-9);
        assert_near(number_at(summary, "/%zu/%d", i + 1, SUMMARY_DIFFERENCE), 0, 1e-9);
        if (i % 4 == 0) {
            assert_json_near(sheet_of(stored, trace), sheet_of(recalculated, trace), 1e-9);
            assert_json_near(sheet_of(stored, scenario), sheet_of(recalculated, scenario), 1e-9);
        }
    }
}

/* Its term ends in the middle of the file's fourth period. */
static json_t *file_of_scenarios(void)
{
    return annuity_spec(
        "'steps_per_year': 1, 'audit': [{'policy': '=1+1'}], 'compounding': 'annual', 'plans': "
        "[{'term_years': 2}],"
        "'policies': [{'id': '=1+1', 'age': 70, 'duration_months': 4, 'account_value': 16, 'benefit_base': "
        "100}],"
        "'scenarios': {'model': 'file', 'periods_per_year': 2,"
        " 'tables': {'equity': {'text': '0.1,-0.2,0.05,-0.3'}, 'rate': {'text': '0.01,0.02,0.04,0.03'}}}");
}

/* The fee empties the account after one cohort has begun and before another would, at a higher rate. */
static json_t *emptied_account(void)
{
    return annuity_spec(
        "'steps_per_year': 4, 'years': 12, 'audit': [{'policy': 'thin'}], 'scenarios': {'count': 1},"
        "'plans': [{'rider_fee': 0.03, 'rollup_rate': 0.05, 'income_age': 61, 'death_benefit': true}],"
        "'withdrawal_rates': [{'from_age': 0, 'rate': 0.04}, {'from_age': 66, 'rate': 0.06}],"
        "'cohorts': [{'wait_years': 2, 'utilization': 0.5, 'weight': 0.2}, {'wait_years': 8, 'weight': 0.3},"
        " {'never': true, 'weight': 0.5}],"
        "'policies': [{'id': 'thin', 'age': 60, 'account_value': 11, 'premium': 100}]");
}

/* The select rates run out, and then the scale's years. */
static json_t *select_and_improving(void)
{
    g_autoptr(GString) table =
        g_string_new("Table # ,1\nRow\\Column,1,2,3\n58,0.002,0.003,0.004\n59,0.003,0.004,0.005\n"
                     "Table # ,2\nRow\\Column,1\n");

    for (int age = 58; age < 100; age++)
        g_string_append_printf(table, "%d,%.5f\n", age, 0.006 * pow(1.1, age - 58));

    const json_t *spec =
        changed(annuity_hedged_spec(), "/params/mortality",
                "{'table_year': 2025, 'female_improvement': 0.01, 'male_improvement':"
                " {'text': 'age,2026,2027,2028\\n59,0.01,0.02,0.03\\n60,0.02,-0.01,0.015'}}");
    return annuity_with_upload(spec, "/params/mortality/table", table->str);
}

TEST(libreoffice_recalculates_the_stored_results_and_the_devices_numbers)
{
    const char *stored = scratch_folder();
    const char *bare = scratch_folder();
    const char *recalculated = scratch_folder();
    const json_t *specs[] = {audited(6, 40),        audited(9, 25),    audited(12, 4),
                             file_of_scenarios(),   emptied_account(), annuity_hedged_spec(),
                             select_and_improving()};
    const json_t *outcomes[G_N_ELEMENTS(specs)];
    const char *books[G_N_ELEMENTS(specs)];

    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        outcomes[i] = run_job(shared_daemon(), specs[i]);
        books[i] = without_results(save_workbook(outcomes[i], stored, i), bare);
    }

    expect_exit(0, run_program(LIST("soffice", text_of("-env:UserInstallation=file://%s/profile", bare),
                                    "--headless", "--convert-to", "xlsx", "--outdir", recalculated, books[0],
                                    books[1], books[2], books[3], books[4], books[5], books[6]),
                               LIST("LC_ALL=C.UTF-8")));
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++)
        assert_books_agree(text_of("%s/%zu.xlsx", stored, i), text_of("%s/%zu.xlsx", recalculated, i),
                           specs[i], outcomes[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_policys_traces_add_up_to_the_oracles_value),
        cmocka_unit_test(the_draws_are_the_standard_twisters),
        cmocka_unit_test(an_unknown_target_is_refused),
        cmocka_unit_test(libreoffice_recalculates_the_stored_results_and_the_devices_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
