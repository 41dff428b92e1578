/* What the command line does with a result: it shows every warning, and saves over no file of the user's. */
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "tests/program/programs.h"

#define REMOTE(...) RUN_THRONG(__VA_ARGS__, "--url", shared_daemon()->url)

static const char WARNING[] = "The column `ratio` of `ratios` is blank";
static const char DIVISORS[] = "/params/inputs/divisor=1,0,2,0";
static const char FAILING[] = "/params/inputs/divisor=-1";

/* It warns when the divisor is 0, and fails when it is negative. */
static const char *ratio_spec(const char *series, int divisor)
{
    const char *source = text_of("d = input(:divisor, Float)\nraise \"negative\" if d < 0\n"
                                 "record(:%s, ratio: 1 / d)\noutput(:divisor, d)",
                                 series);

    return spec_file(program_job_with(source, text_of("{'divisor': %d}", divisor)));
}

static const char *listing(const char *folder)
{
    const char *script = "cd \"$0\" && find . -mindepth 1 -printf '%P\\n' | LC_ALL=C sort | paste -s -d ' '";

    return g_strchomp((char *)run_program(LIST("sh", "-c", script, folder), NULL).out);
}

TEST(a_warning_is_on_standard_error_whatever_the_options)
{
    const char *spec = ratio_spec("ratios", 0);
    const char *id = g_strchomp((char *)REMOTE("submit", spec).out);
    const char *url = text_of("THRONG_URL=%s", shared_daemon()->url);
    const Ran ways[] = {
        RUN_THRONG("run", spec),
        RUN_THRONG("run", spec, "--json"),
        REMOTE("submit", spec, "--wait"),
        REMOTE("submit", spec, "--out", scratch_folder()),
        REMOTE("result", id, "--wait", "--json"),
        run_program(LIST("clients/curl/result", id), LIST(url)),
    };

    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        assert_contains(expect_exit(0, ways[i]).err, text_of("warning: %s", WARNING));
        assert_contains(ways[i].out, WARNING);
    }
    assert_non_null(kept_json(json_loads(ways[1].out, 0, NULL)));

    const char *both =
        run_program(LIST("sh", "-c", "\"$0\" run \"$1\" 2>&1", throng_binary(), spec), NULL).out;
    assert_ptr_equal(strstr(both, WARNING), g_strrstr(both, WARNING));
    assert_true(g_str_has_suffix(both, "where a blank is meant.\n"));
}

TEST(a_figure_that_does_not_apply_is_not_shown_as_a_no)
{
    const char *option = "{'kind': 'basket', 'params': {'assets': [{'spot': 100, 'volatility': 0.2}],"
                         " 'instruments': [{'strike': 100, 'maturity': 1}], 'paths': 128}}";
    const Ran ran = expect_exit(0, REMOTE("submit", spec_file(json_of("%s", option)), "--wait"));

    assert_true(g_regex_match_simple("^converged +n/a$", ran.out, G_REGEX_MULTILINE, 0));
    assert_contains(ran.out, "instruments (1 row)");
}

TEST(a_job_with_nothing_to_say_says_nothing)
{
    const char *spec = ratio_spec("ratios", 1);
    const Ran ways[] = {RUN_THRONG("run", spec), RUN_THRONG("run", spec, "--vary", "/seed=1,2"),
                        RUN_THRONG("run", spec, "--vary", "/seed=1,2", "--csv")};

    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        assert_string_equal(expect_exit(0, ways[i]).err, "");
        assert_null(strstr(ways[i].out, "warning"));
        assert_null(strstr(ways[i].out, "chose"));
    }
}

TEST(a_sweeps_table_has_its_warnings_whatever_its_columns)
{
    const char *id = g_strchomp((char *)REMOTE("submit", ratio_spec("ratios", 1), "--vary", DIVISORS).out);
    const char *folder = scratch_folder();
    const Ran plain = REMOTE("result", id, "--wait", "--columns", "outputs.divisor", "--out", folder);
    const Ran csv = REMOTE("result", id, "--columns", "outputs.divisor", "--csv");
    const json_t *table = expect(200, GET(shared_daemon(), "/v1/sweeps/%s?columns=outputs.divisor", id));

    assert_contains(expect_exit(0, plain).err, text_of("warning: rows 2, 4: %s", WARNING));
    assert_contains(plain.out, "succeeded  see below  0");
    assert_string_equal(expect_exit(0, csv).err, plain.err);
    assert_contains(csv.out, "state,error,warnings,outputs.divisor\n");
    assert_contains(csv.out, WARNING);
    assert_string_equal(content_of(folder, "sweep.csv"), csv.out);
    assert_true(json_is_null(at(table, "/columns/warnings/0")));
    assert_contains(text_at(table, "/columns/warnings/1"), WARNING);
}

TEST(a_file_of_the_users_is_never_replaced_and_the_result_is_not_lost)
{
    const char *folder = scratch_folder();
    const char *spec = ratio_spec("ratios", 4);

    write_file(folder, "ratios.csv", "mine");
    for (int attempt = 0; attempt < 2; attempt++) {
        const char *error = expect_exit(2, RUN_THRONG("run", spec, "--out", folder)).err;
        const char *subfolder = kept(g_strndup(strstr(error, "result-"), strlen("result-XXXXXX")));

        assert_contains(error, "ratios.csv is not a result");
        assert_string_equal(content_of(folder, "ratios.csv"), "mine");
        assert_string_equal(content_of(folder, text_of("%s/ratios.csv", subfolder)), "ratio\n0.25\n");
        assert_string_equal(listing(folder), text_of(".throng-results.json ratios.csv %s %s/kernels.csv "
                                                     "%s/ratios.csv %s/summary.json",
                                                     subfolder, subfolder, subfolder, subfolder));
    }
}

TEST(a_result_that_was_edited_or_linked_is_the_users)
{
    const char *folder = scratch_folder();
    const char *spec = ratio_spec("ratios", 4);
    const char *elsewhere = write_file(scratch_folder(), "ratios.csv", "ratio\n0.25\n");
    const char *series = text_of("%s/ratios.csv", folder);

    expect_exit(0, REMOTE("submit", spec, "--out", folder));
    assert_int_equal(unlink(series), 0);
    assert_int_equal(symlink(elsewhere, series), 0);
    expect_exit(2, REMOTE("submit", ratio_spec("ratios", 2), "--out", folder));
    assert_string_equal(content_at(series), "ratio\n0.25\n");

    assert_int_equal(unlink(series), 0);
    expect_exit(0, REMOTE("submit", spec, "--out", folder));
    assert_true(g_file_set_contents(text_of("%s/summary.json", folder), "edited", -1, NULL));
    assert_contains(expect_exit(2, REMOTE("submit", spec, "--out", folder)).err,
                    "summary.json is not a result");
    assert_string_equal(content_of(folder, "summary.json"), "edited");
    assert_string_equal(content_at(series), "ratio\n0.25\n");
}

TEST(earlier_results_are_replaced_whole)
{
    const char *folder = scratch_folder();
    const char *first = ratio_spec("first", 1);
    const char *second = ratio_spec("second", 1);

    write_file(folder, "notes.txt", "mine");
    expect_exit(0, REMOTE("submit", first, "--vary", "/seed=1,2,3", "--out", folder));
    expect_exit(1, REMOTE("submit", second, "--vary", "/params/inputs/divisor=-1,1", "--out", folder));
    assert_string_equal(
        listing(folder),
        ".throng-results.json 2 2/kernels.csv 2/second.csv 2/summary.json notes.txt sweep.csv");

    expect_exit(0, RUN_THRONG("run", first, "--out", folder));
    expect_exit(2, RUN_THRONG("run", second, "--set", "/seed=-1", "--out", folder));
    assert_string_equal(listing(folder), ".throng-results.json first.csv kernels.csv notes.txt summary.json");

    expect_exit(1, RUN_THRONG("run", second, "--set", FAILING, "--out", folder));
    assert_string_equal(listing(folder), "notes.txt");

    const char *failed = g_strchomp((char *)REMOTE("submit", second, "--set", FAILING).out);
    expect_exit(0, REMOTE("submit", first, "--out", folder));
    expect_exit(1, REMOTE("result", failed, "--out", folder));
    assert_string_equal(listing(folder), "notes.txt");
}

TEST(a_job_may_not_read_a_result_that_it_would_replace)
{
    const char *folder = scratch_folder();
    const json_t *reader =
        changed(program_job("record(:ratios, ratio: table(:t, ratio: Float)[0].ratio * 5)"), "/params/tables",
                "{'t': {'path': 'ratios.csv'}}");

    expect_exit(0, REMOTE("submit", ratio_spec("ratios", 4), "--out", folder));
    assert_contains(
        expect_exit(2, RUN_THRONG("run", write_file(folder, "spec.json", dumped(reader)), "--out", folder))
            .err,
        "the job reads");
    assert_string_equal(content_of(folder, "ratios.csv"), "ratio\n0.25\n");
}

TEST(a_manifest_reaches_nothing_outside_its_folder)
{
    const char *outside = scratch_folder();
    const char *folder = text_of("%s/out", outside);
    const char *mine = write_file(outside, "mine", "mine");
    const Digest digest = digest_of("mine", strlen("mine"));

    assert_int_equal(g_mkdir_with_parents(folder, 0777), 0);
    assert_int_equal(symlink(outside, text_of("%s/1", folder)), 0);
    write_file(folder, ".throng-results.json",
               dumped(json_of("{'../mine': '%s', '1/mine': '%s', '%s': '%s'}", digest.hex, digest.hex, mine,
                              digest.hex)));
    expect_exit(2, REMOTE("submit", ratio_spec("ratios", 1), "--vary", "/seed=1", "--out", folder));
    assert_string_equal(run_program(LIST("ls", outside), NULL).out, "mine\nout\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warning_is_on_standard_error_whatever_the_options),
        cmocka_unit_test(a_figure_that_does_not_apply_is_not_shown_as_a_no),
        cmocka_unit_test(a_job_with_nothing_to_say_says_nothing),
        cmocka_unit_test(a_sweeps_table_has_its_warnings_whatever_its_columns),
        cmocka_unit_test(a_file_of_the_users_is_never_replaced_and_the_result_is_not_lost),
        cmocka_unit_test(a_result_that_was_edited_or_linked_is_the_users),
        cmocka_unit_test(earlier_results_are_replaced_whole),
        cmocka_unit_test(a_job_may_not_read_a_result_that_it_would_replace),
        cmocka_unit_test(a_manifest_reaches_nothing_outside_its_folder),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
