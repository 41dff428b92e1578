#include <signal.h>
#include <string.h>

#include "tests/support/samples.h"

TEST(run_gives_what_the_daemon_gives)
{
    const char *folder = text_of("%s/new/out", scratch_folder());
    const Ran ran = expect_exit(0, RUN_THRONG("run", spec_file(quick_job()), "--json", "--out", folder,
                                              "--set", "/params/risk_aversion=3", "--set", "/precision=f64"));
    const json_t *outcome = run_job(shared_daemon(), changed(quick_job(), "/params/risk_aversion", "3"));

    assert_json_equal(kept_json(json_loads(ran.out, 0, NULL)), result_in(outcome));
    assert_json_equal(kept_json(json_loads(content_of(folder, "summary.json"), 0, NULL)),
                      at(outcome, "/summary"));
    assert_string_equal(
        content_of(folder, "policy.csv"),
        GET(shared_daemon(), "/v1/jobs/%s/series/policy?format=csv", text_at(outcome, "/job/id")).body);
}

TEST(an_example_is_named_and_changed_by_dotted_names)
{
    const Ran ran =
        expect_exit(0, RUN_THRONG("check", "economy/aiyagari", "--json", "--set", "income.std=.3", "--set",
                                  "seed=7", "--set", "name=a=b.c", "--set", "params.risk_aversion=4"));
    const json_t *spec = at(kept_json(json_loads(ran.out, 0, NULL)), "/spec");

    assert_near(number_at(spec, "/params/income/std"), 0.3, 0);
    assert_near(number_at(spec, "/params/risk_aversion"), 4, 0);
    assert_near(number_at(spec, "/seed"), 7, 0);
    assert_string_equal(text_at(spec, "/name"), "a=b.c");
    assert_contains(expect_exit(2, RUN_THRONG("run", "economy/aiyagary")).err, "economy/aiyagari");
    assert_contains(expect_exit(2, RUN_THRONG("check", "basket/european", "--set", "assets.0.spot=-1")).err,
                    "/params/assets/0/spot");
    assert_contains(
        expect_exit(2, RUN_THRONG("check", "economy/aiyagari", "--vary", "seed=1", "--vary", "/seed=2")).err,
        "twice");
}

TEST(an_example_runs_from_a_pipe_in_any_folder_and_leaves_nothing)
{
    const char *folder = scratch_folder();
    const Ran ran =
        expect_exit(0, run_program(LIST("sh", "-c", "cd \"$1\" && \"$0\" example huggett | \"$0\" run -",
                                        throng_binary(), folder),
                                   LIST(text_of("TMPDIR=%s", folder))));

    assert_contains(ran.out, "1.0127");
    assert_string_equal(run_program(LIST("ls", "-A", folder), NULL).out, "");
    assert_contains(RUN_THRONG("example").out, "economy/paper");
    assert_contains(expect_exit(2, RUN_THRONG("example", "economy/papr")).err, "economy/paper");
}

TEST(the_exit_status_tells_a_failed_job_from_a_bad_spec)
{
    const char *path = spec_file(quick_job());

    assert_contains(expect_exit(1, RUN_THRONG("run", path, "--set", "/params/solver/max_iterations=2")).err,
                    "policy loop");
    assert_contains(expect_exit(2, RUN_THRONG("run", path, "--set", "/params/grid/points=3")).err,
                    "/params/grid/points: must be");
    assert_contains(expect_exit(2, RUN_THRONG("check", path, "--set", "/parms=1")).err, "params");
    assert_contains(expect_exit(0, RUN_THRONG("check", path)).out, "valid");
    assert_contains(
        expect_exit(2, RUN_THRONG("check", write_file(scratch_folder(), "wide", "\xFF\xFE{"))).err,
        "save it as UTF-8");
    expect_exit(2, RUN_THRONG("run", "no-such-file.json"));
    expect_exit(2, RUN_THRONG("run"));
    expect_exit(2, RUN_THRONG("rnu"));
}

TEST(output_lost_to_a_full_disk_is_a_failure)
{
    const Ran ran =
        run_program(LIST("sh", "-c", "\"$0\" example huggett > /dev/full", throng_binary()), NULL);

    assert_contains(expect_exit(1, ran).err, "No space left");
}

TEST(with_no_device_it_says_what_to_install)
{
    const char *const *bare = LIST(text_of("OCL_ICD_VENDORS=%s", scratch_folder()));

    assert_contains(RUN_THRONG("devices").out, "cpu0");
    assert_contains(expect_exit(1, run_program(LIST(throng_binary(), "devices"), bare)).err,
                    "pocl-opencl-icd");
    assert_contains(
        expect_exit(1, run_program(LIST(throng_binary(), "serve", "--data", scratch_folder()), bare)).err,
        "pocl-opencl-icd");
}

TEST(serve_refuses_what_it_cannot_do_safely)
{
    const char *data = scratch_folder();

    assert_contains(expect_exit(2, RUN_THRONG("serve", "--data", data, "--listen", "0.0.0.0:0")).err,
                    "--token-file");
    assert_contains(expect_exit(2, RUN_THRONG("serve", "--data", data, "--devices", "gpu9")).err, "gpu9");
    assert_contains(expect_exit(1, RUN_THRONG("serve", "--data", shared_daemon()->data)).err,
                    "another daemon");
    assert_contains(expect_exit(1, RUN_THRONG("serve", "--data", data, "--listen",
                                              shared_daemon()->url + strlen("http://")))
                        .err,
                    "in use");
}

TEST(a_backup_of_a_running_daemon_restores)
{
    const json_t *outcome = run_job(shared_daemon(), quick_job());
    const char *file = text_at(upload(shared_daemon(), "kept", 4), "/file");
    const char *copy = text_of("%s/throng.db", scratch_folder());

    expect_exit(0, RUN_THRONG("backup", "--data", shared_daemon()->data, copy));
    assert_contains(expect_exit(1, RUN_THRONG("backup", "--data", shared_daemon()->data, copy)).err,
                    "exists");

    Daemon *restored = daemon_start(LIST("--data", kept(g_path_get_dirname(copy))), NULL);
    assert_json_equal(outcome_of(restored, text_at(outcome, "/job/id")), outcome);
    assert_string_equal(GET(restored, "/v1/files/%s", file).body, "kept");
    daemon_stop(restored, SIGTERM);
}

static const char *run_script(const char *name, const char *first, const char *second)
{
    const char *url = text_of("THRONG_URL=%s", shared_daemon()->url);

    return expect_exit(0, run_program(LIST(text_of("clients/curl/%s", name), first, second), LIST(url))).out;
}

TEST(the_curl_scripts_carry_a_job_through)
{
    const char *id = g_strchomp((char *)run_script("submit", spec_file(quick_job()), NULL));

    assert_contains(run_script("follow", id, NULL), "market");
    assert_contains(run_script("result", id, NULL), "\"converged\": true");
    assert_true(
        g_str_has_prefix(run_script("series", id, "distribution"), "income_state,assets,mass,type\n"));
    assert_string_equal(run_script("cancel", occupy(shared_daemon()), NULL), "cancelled\n");

    const Ran refused =
        run_program(LIST("clients/curl/submit", spec_file(json_of("{'kind': 'economy', 'sed': 1}"))),
                    LIST(text_of("THRONG_URL=%s", shared_daemon()->url)));
    assert_contains(expect_exit(1, refused).err, "/sed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(run_gives_what_the_daemon_gives),
        cmocka_unit_test(an_example_is_named_and_changed_by_dotted_names),
        cmocka_unit_test(an_example_runs_from_a_pipe_in_any_folder_and_leaves_nothing),
        cmocka_unit_test(the_exit_status_tells_a_failed_job_from_a_bad_spec),
        cmocka_unit_test(output_lost_to_a_full_disk_is_a_failure),
        cmocka_unit_test(with_no_device_it_says_what_to_install),
        cmocka_unit_test(serve_refuses_what_it_cannot_do_safely),
        cmocka_unit_test(a_backup_of_a_running_daemon_restores),
        cmocka_unit_test(the_curl_scripts_carry_a_job_through),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
