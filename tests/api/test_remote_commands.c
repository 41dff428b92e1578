/* `throng submit`, `jobs`, `logs`, `result` and `cancel`, against a daemon. */
#include <signal.h>
#include <string.h>

#include "tests/support/samples.h"

#define REMOTE(...) RUN_THRONG(__VA_ARGS__, "--url", shared_daemon()->url)

static const char *id_in(Ran ran)
{
    return g_strchomp(kept(g_strdup(expect_exit(0, ran).out)));
}

TEST(a_submitted_job_gives_what_run_gives)
{
    const char *folder = scratch_folder();
    const json_t *job = changed(trivial_job(), "/params/rate", "{'path': 'rates.csv'}");
    const char *spec = write_file(folder, "spec.json", dumped(job));

    write_file(folder, "rates.csv", "time;rate\r\n1;3,5%\r\n");

    const char *id = id_in(REMOTE("submit", spec, "--set", "/seed=9"));
    const Ran remote =
        expect_exit(0, REMOTE("result", id, "--wait", "--json", "--out", text_of("%s/far", folder)));
    const Ran local = expect_exit(
        0, RUN_THRONG("run", spec, "--set", "/seed=9", "--json", "--out", text_of("%s/near", folder)));

    for (const char *const *part = LIST("/summary/price", "/series"); *part; part++)
        assert_json_equal(at(kept_json(json_loads(remote.out, 0, NULL)), "%s", *part),
                          at(kept_json(json_loads(local.out, 0, NULL)), "%s", *part));
    assert_string_equal(content_of(folder, "far/instruments.csv"),
                        content_of(folder, "near/instruments.csv"));
}

TEST(the_log_is_followed_to_its_end)
{
    const char *id = id_in(REMOTE("submit", spec_file(brief_job())));
    g_auto(GStrv) lines = g_strsplit(expect_exit(0, REMOTE("logs", "-f", "--json", id)).out, "\n", 0);
    const json_t *log = at(outcome_of(shared_daemon(), id), "/log");

    assert_int_equal(g_strv_length(lines), json_array_size(log) + 1);
    for (size_t i = 0; i < json_array_size(log); i++)
        assert_json_equal(kept_json(json_loads(lines[i], 0, NULL)), json_array_get(log, i));
    assert_contains(expect_exit(0, REMOTE("logs", id)).out, "residual=");
}

TEST(jobs_and_sweeps_are_listed_and_cancelled)
{
    const char *id = id_in(REMOTE("submit", spec_file(changed(endless_job(), "/name", "'a\\u001b[2Jb'"))));
    const char *sweep = id_in(REMOTE("submit", spec_file(quick_job()), "--vary", "/seed=1,2"));

    assert_contains(expect_exit(0, REMOTE("jobs")).out, "a [2Jb");
    assert_int_equal(
        json_array_size(kept_json(json_loads(REMOTE("jobs", "--json", "--sweep", sweep).out, 0, NULL))), 2);
    assert_contains(expect_exit(1, REMOTE("result", id)).err, "--wait");
    assert_contains(expect_exit(0, REMOTE("cancel", sweep, id)).out, "2 of 2 jobs cancelled");
    assert_contains(expect_exit(1, REMOTE("logs", "-f", id)).err, "cancelled");
    assert_contains(expect_exit(1, REMOTE("result", sweep, "--csv")).out, ",2,cancelled");
}

TEST(what_has_ended_is_deleted_by_the_start_of_its_id)
{
    const char *id = id_in(REMOTE("submit", spec_file(endless_job())));
    const char *sweep = id_in(REMOTE("submit", spec_file(quick_job()), "--vary", "seed=1,2"));
    const char *start = text_of("%.8s", id);

    assert_contains(expect_exit(1, REMOTE("delete", start)).err, "cancel it first");
    assert_contains(expect_exit(0, REMOTE("cancel", start)).out, text_of("%s: cancelled", id));
    expect_exit(0, REMOTE("logs", start));
    expect_exit(0, REMOTE("result", text_of("%.8s", sweep), "--wait"));
    assert_contains(expect_exit(2, REMOTE("delete", "")).err, "not an id");
    assert_contains(expect_exit(2, REMOTE("delete", text_of("%s/log", id))).err, "not an id");

    const Ran ran = expect_exit(2, REMOTE("delete", start, "absent", text_of("%.8s", sweep)));
    assert_string_equal(ran.out, text_of("%s: job deleted\n%s: sweep deleted\n", id, sweep));
    assert_contains(ran.err, "there is no job absent");
    expect(404, GET(shared_daemon(), "/v1/jobs/%s", id));
    expect(404, GET(shared_daemon(), "/v1/sweeps/%s", sweep));
}

TEST(faults_are_named)
{
    const char *tokens = write_file(scratch_folder(), "tokens", ANN " ann\n");
    Daemon *guarded = daemon_start(LIST("--token-file", tokens), NULL);

    assert_contains(expect_exit(2, REMOTE("submit", spec_file(changed(quick_job(), "/seed", "-1")))).err,
                    "/seed");
    assert_contains(expect_exit(2, REMOTE("result", "no such?id")).err, "there is no job no such?id");
    assert_contains(expect_exit(2, RUN_THRONG("jobs", "--url", guarded->url)).err, "THRONG_TOKEN");
    expect_exit(0, RUN_THRONG("jobs", "--url", guarded->url, "--token-file", tokens));
    expect_exit(0, run_program(LIST(throng_binary(), "jobs"),
                               LIST(text_of("THRONG_URL=%s/", guarded->url), "THRONG_TOKEN=" ANN)));
    daemon_stop(guarded, SIGTERM);
    assert_contains(expect_exit(1, RUN_THRONG("jobs", "--url", guarded->url)).err, "no daemon answers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_submitted_job_gives_what_run_gives),
        cmocka_unit_test(the_log_is_followed_to_its_end),
        cmocka_unit_test(jobs_and_sweeps_are_listed_and_cancelled),
        cmocka_unit_test(what_has_ended_is_deleted_by_the_start_of_its_id),
        cmocka_unit_test(faults_are_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
