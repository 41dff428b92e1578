#include <signal.h>
#include <string.h>

#include "tests/support/samples.h"

static json_t *sweep_of(const json_t *job, const char *rest)
{
    json_t *sweep = json_of("{%s}", rest);

    json_object_set(sweep, "job", (json_t *)job);
    return sweep;
}

static Reply post_sweep(Daemon *daemon, const json_t *sweep)
{
    return POST(daemon, dumped(sweep), "/v1/sweeps");
}

static const char *start_sweep(Daemon *daemon, const json_t *job, const char *rest)
{
    return text_at(expect(201, post_sweep(daemon, sweep_of(job, rest))), "/id");
}

static json_t *finished_table(Daemon *daemon, const char *id)
{
    json_t *sweep = expect(200, GET(daemon, "/v1/sweeps/%s?wait=300", id));

    assert_true(json_is_true(at(sweep, "/done")));
    return at(sweep, "/columns");
}

static size_t stored_jobs(Daemon *daemon)
{
    return json_array_size(at(expect(200, GET(daemon, "/v1/jobs?limit=1000")), "/jobs"));
}

static size_t jobs_on_device(Daemon *daemon)
{
    return json_array_size(at(expect(200, GET(daemon, "/v1/devices")), "/devices/0/jobs"));
}

/* Gives the id of an endless sweep of four, once its first job is under way and so many are on the device. */
static const char *await_together(Daemon *daemon, const json_t *job, size_t count)
{
    const char *id = start_sweep(daemon, job, "'vary': {'/seed': [1, 2, 3, 4]}");
    const json_t *table = at(expect(200, GET(daemon, "/v1/sweeps/%s", id)), "/columns");

    for (size_t row = 0; row < count; row++)
        await_progress(daemon, text_at(table, "/job/%zu", row), -1);
    g_usleep(600000); /* twice the time in which a free slot notices work */
    assert_int_equal(jobs_on_device(daemon), count);
    return id;
}

TEST(a_wide_device_runs_a_sweeps_small_jobs_together_in_half_of_its_places)
{
    Daemon *daemon =
        daemon_start(LIST("--jobs-per-device=6"), LIST("THRONG_LANES=1", "THRONG_SKIP_SELFTEST=1"));
    const json_t *small = changed(quick_job(), "/params/grid/points", "100");
    const json_t *endless =
        changed(small, "/params/simulation", "{'method': 'agents', 'agents': 1e5, 'periods': 1e5}");
    const json_t *alone = run_job(daemon, small);

    expect(200, POST(daemon, "", "/v1/sweeps/%s/cancel", await_together(daemon, endless, 3)));

    const json_t *table =
        finished_table(daemon, start_sweep(daemon, small, "'vary': {'/seed': [1, 2, 3, 4, 5, 6]}"));
    for (int row = 0; row < 6; row++)
        assert_json_equal(at(outcome_of(daemon, text_at(table, "/job/%d", row)), "/series"),
                          at(alone, "/series"));

    await_together(daemon, changed(endless, "/timeout_seconds", "1000"), 1);
    daemon_stop(daemon, SIGTERM);
}

TEST(a_cpu_of_several_cores_runs_two_of_a_sweeps_small_jobs_at_a_time)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    const double cores = number_at(expect(200, GET(daemon, "/v1/devices")), "/devices/0/compute_units");

    await_together(daemon, changed(endless_job(), "/params/simulation/periods", "1e5"), cores > 1 ? 2 : 1);
    daemon_stop(daemon, SIGTERM);
}

TEST(each_row_is_the_job_run_alone)
{
    Daemon *daemon = shared_daemon();
    const json_t *table =
        finished_table(daemon, start_sweep(daemon, quick_job(),
                                           "'cases': {'base': {}, 'loose': {'/params/borrowing_limit': 0.2}},"
                                           " 'vary': {'/params/risk_aversion': [1, 2, 3], '/seed': [5, 6]}"));

    assert_json_equal(json_object_get(table, "/params/risk_aversion"),
                      json_of("[1, 1, 2, 2, 3, 3, 1, 1, 2, 2, 3, 3]"));
    assert_json_equal(json_object_get(table, "/seed"), json_of("[5, 6, 5, 6, 5, 6, 5, 6, 5, 6, 5, 6]"));
    for (int row = 0; row < 12; row++) {
        const json_t *spec = changed(changed(quick_job(), "/params/risk_aversion", "%d", 1 + row / 2 % 3),
                                     "/params/borrowing_limit", row < 6 ? "0.1" : "0.2");
        const json_t *alone = run_job(daemon, spec);

        assert_string_equal(text_at(table, "/case/%d", row), row < 6 ? "base" : "loose");
        assert_string_equal(text_at(table, "/state/%d", row), "succeeded");
        assert_json_equal(at(table, "/distribution.asset_std/%d", row),
                          at(alone, "/summary/distribution/asset_std"));
        assert_json_equal(at(outcome_of(daemon, text_at(table, "/job/%d", row)), "/series"),
                          at(alone, "/series"));
    }
}

TEST(the_table_is_cut_by_rows_and_columns_and_keeps_text_as_text)
{
    Daemon *daemon = shared_daemon();
    const char *id = start_sweep(daemon, trivial_job(), "'vary': {'/name': ['a', '=1+1', 'c']}");
    const json_t *table = finished_table(daemon, id);

    assert_string_equal(GET(daemon, "/v1/sweeps/%s?format=csv&columns=delta&offset=1&limit=1", id).body,
                        text_of("job,/name,state,error,delta.0\n%s,'=1+1,succeeded,,%s\n",
                                text_at(table, "/job/1"), dumped(at(table, "/delta.0/1"))));
    assert_contains(dumped(expect(400, GET(daemon, "/v1/sweeps/%s?columns=detla", id))), "no column");
    assert_int_equal(json_array_size(at(expect(200, GET(daemon, "/v1/jobs?sweep=%s", id)), "/jobs")), 3);
    assert_string_equal(text_at(expect(200, GET(daemon, "/v1/sweeps?limit=1")), "/sweeps/0/id"), id);
}

TEST(a_sweep_sent_as_a_job_is_told_where_to_go)
{
    const json_t *sweep = json_of("{'job': {'kind': 'economy'}, 'vary': {'/seed': [1, 2]}}");

    assert_contains(dumped(expect(422, POST(shared_daemon(), dumped(sweep), "/v1/jobs"))), "POST /v1/sweeps");
}

TEST(a_failed_job_has_its_error_and_no_figures)
{
    Daemon *daemon = shared_daemon();
    const json_t *table = finished_table(
        daemon, start_sweep(daemon, brief_job(), "'vary': {'/timeout_seconds': [1e-6, null]}"));

    assert_json_equal(at(table, "/state"), json_of("['failed', 'succeeded']"));
    assert_contains(text_at(table, "/error/0"), "timed out");
    assert_true(json_is_null(at(table, "/distribution.asset_std/0")));
    assert_true(json_is_number(at(table, "/distribution.asset_std/1")));
}

TEST(one_bad_job_queues_none_and_is_traced_to_its_value)
{
    static const char *const refusals[][3] = {
        {"'vary': {'/params/discount_factor': [0.5, 0.6, 7]}", "/vary/~1params~1discount_factor/2", ":7}"},
        {"'cases': {'a': {}, 'b': {'/params/grid': {'points': -1}}}", "/cases/b/~1params~1grid/points",
         "\"b\""},
        {"'vary': {'/params/risk_avresion': [1]}", "/vary/~1params~1risk_avresion/0", "risk_aversion"},
        {"'vary': {'seed': [1]}", "/vary/seed/0", "starts with /"},
        {"'vary': {'/seed': []}", "/vary/~1seed", "at least 1"},
        {"'vary': {'/seed': [1]}, 'cases': {'a': {'/seed': 2}}", "/vary/~1seed/0", "undo"},
        {"'vary': {'/device': ['any', 'gpu9']}", "/job/device", "gpu9"},
        {"'varry': {}", "/varry", "vary"},
    };
    Daemon *daemon = shared_daemon();
    const size_t before = stored_jobs(daemon);

    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        const json_t *problem = expect(422, post_sweep(daemon, sweep_of(quick_job(), refusals[i][0])));

        assert_string_equal(text_at(problem, "/errors/0/pointer"), refusals[i][1]);
        assert_contains(text_at(problem, "/errors/0/detail"), refusals[i][2]);
    }
    assert_int_equal(stored_jobs(daemon), before);
}

TEST(limits_keys_and_cancel_hold_for_the_whole)
{
    Daemon *daemon = daemon_start(LIST("--max-sweep-jobs=3", "--max-queued-jobs=4"), NULL);
    const char *body = dumped(sweep_of(quick_job(), "'vary': {'/seed': [1, 2, 3]}"));
    const Call keyed = {"POST", "/v1/sweeps", body, .headers = LIST("Idempotency-Key: k")};

    occupy(daemon);
    assert_contains(
        dumped(expect(422, post_sweep(daemon, sweep_of(quick_job(), "'vary': {'/seed': [1, 2, 3, 4]}")))),
        "--max-sweep-jobs");

    const json_t *sweep = expect(201, daemon_call(daemon, keyed));
    const char *id = text_at(sweep, "/id");
    assert_json_equal(expect(200, daemon_call(daemon, keyed)), sweep);
    expect(429, POST(daemon, body, "/v1/sweeps"));
    assert_int_equal(stored_jobs(daemon), 4);

    expect(409, DELETE(daemon, "/v1/sweeps/%s", id));
    assert_int_equal(
        number_at(expect(200, POST(daemon, "", "/v1/sweeps/%s/cancel", id)), "/states/cancelled"), 3);
    expect(204, DELETE(daemon, "/v1/sweeps/%s", id));
    expect(404, GET(daemon, "/v1/sweeps/%s", id));
    assert_int_equal(stored_jobs(daemon), 1);
    expect(201, POST(daemon, body, "/v1/sweeps"));
    daemon_stop(daemon, SIGTERM);
}

TEST(a_sweep_and_its_files_outlive_the_daemon_and_belong_to_their_owner)
{
    static const char curve[] = "time,rate\n1,0.03\n2,0.04\n";
    Daemon *daemon =

        team_daemon(NULL);

    daemon->token = ANN;
    const json_t *file = upload(daemon, curve, strlen(curve));
    const char *blocker = occupy(daemon);
    const char *id =
        start_sweep(daemon, trivial_job(), text_of("'vary': {'/params/rate': [0.03, %s]}", dumped(file)));
    expect(409, DELETE(daemon, "/v1/files/%s", text_at(file, "/file")));

    daemon->token = BOB;
    expect(404, GET(daemon, "/v1/sweeps/%s", id));
    expect(404, POST(daemon, "", "/v1/sweeps/%s/cancel", id));
    expect(404, DELETE(daemon, "/v1/sweeps/%s", id));
    assert_json_equal(at(expect(200, GET(daemon, "/v1/sweeps")), "/sweeps"), json_of("[]"));

    daemon->token = ANN;
    daemon_stop(daemon, SIGKILL);
    daemon_resume(daemon);
    cancel(daemon, blocker);

    const json_t *table = finished_table(daemon, id);
    assert_near(number_at(table, "/price/1"), number_at(table, "/price/0"), 1e-12);
    daemon_stop(daemon, SIGTERM);
}

TEST(run_gives_the_daemons_table)
{
    Daemon *daemon = shared_daemon();
    const char *spec = spec_file(trivial_job());
    const char *folder = scratch_folder();
    const Ran ran =
        expect_exit(0, RUN_THRONG("run", spec, "--vary", "/params/instruments/0/strike=90,1e2", "--vary",
                                  "/params/sampler=random,sobol", "--json", "--out", folder));
    json_t *local = at(kept_json(json_loads(ran.out, 0, NULL)), "/columns");
    json_t *served = finished_table(daemon, start_sweep(daemon, trivial_job(),
                                                        "'vary': {'/params/instruments/0/strike': [90, 100],"
                                                        " '/params/sampler': ['random', 'sobol']}"));

    assert_contains(content_of(folder, "sweep.csv"), text_at(local, "/job/3"));
    assert_json_equal(at(kept_json(json_loads(content_of(folder, "4/summary.json"), 0, NULL)), "/price"),
                      at(local, "/price/3"));
    for (const char *const *name = LIST("job", "seconds"); *name; name++) {
        json_object_del(local, *name);
        json_object_del(served, *name);
    }
    assert_json_equal(local, served);
    assert_contains(expect_exit(0, RUN_THRONG("check", spec, "--vary", "/seed=[1,2,3]")).out,
                    "sweep of 3 jobs");
    assert_contains(expect_exit(2, RUN_THRONG("run", spec, "--vary", "/seed=1,-1")).err, "/vary/~1seed/1");
}

TEST(run_takes_lists_as_typed_and_loses_nothing_to_a_misspelt_column)
{
    const char *spec = spec_file(quick_job());
    const char *folder = scratch_folder();
    const char *factors = "/params/discount_factor=.5, .6";
    const Ran picked =
        expect_exit(0, RUN_THRONG("run", spec, "--vary", factors, "--csv", "--columns", "price, warnings"));
    const Ran misspelt =
        expect_exit(2, RUN_THRONG("run", spec, "--vary", factors, "--columns", "prise", "--out", folder));

    assert_contains(picked.out, "job,/params/discount_factor,state,error,warnings,price\n");
    assert_contains(picked.out, ",0.6,succeeded,");
    assert_contains(misspelt.err, "no column \"prise\"");
    assert_contains(misspelt.out, "price");
    assert_contains(content_of(folder, "2/summary.json"), "price");
    assert_contains(expect_exit(2, RUN_THRONG("check", spec, "--vary", "/seed=1", "--vary", "/seed=2")).err,
                    "varied twice");
}

TEST(a_change_that_no_job_would_keep_is_refused)
{
    const char *job = dumped(trivial_job());
    const char *varied = spec_file(json_of("{'job': %s, 'vary': {'/seed': [1, 2]}}", job));
    const char *cases =
        spec_file(json_of("{'job': %s, 'cases': {'a': {'/seed': 1, '/name': 'a'}, 'b': {'/seed': 2}}}", job));

    assert_contains(expect_exit(2, RUN_THRONG("check", varied, "--set", "seed=9")).err,
                    "would change nothing");
    assert_contains(expect_exit(2, RUN_THRONG("check", cases, "--set", "seed=9")).err,
                    "would change nothing");
    expect_exit(0, RUN_THRONG("check", cases, "--set", "name=b"));
}

TEST(a_tables_path_is_varied_and_never_taken_for_another_file)
{
    const char *folder = scratch_folder();
    const char *elsewhere = scratch_folder();
    const char *header = "from_node_id,to_node_id,length,free_speed\n";
    const char *spec = write_file(
        folder, "town.json",
        dumped(json_of("{'kind': 'traffic', 'params': {'ticks': 1, 'links': {'path': 'a.csv'}}}")));
    const char *run_in = "cd \"$1\" && \"$0\" run \"$2\" $3 $4 --json";

    write_file(folder, "a.csv", text_of("%s1,1,1,10\n", header));
    write_file(folder, "b.csv", text_of("%s1,1,1,20\n", header));
    write_file(elsewhere, "b.csv", text_of("%s1,1,1,30\n", header));

    const Ran ran = expect_exit(0, run_program(LIST("sh", "-c", run_in, throng_binary(), folder, spec,
                                                    "--vary", "links.path=b.csv,a.csv"),
                                               NULL));
    assert_json_near(at(kept_json(json_loads(ran.out, 0, NULL)), "/columns/car_mean_mph"),
                     json_of("[20, 10]"), 1e-9);
    for (const char *const *flag = LIST("--set", "--vary"); *flag; flag++)
        assert_contains(expect_exit(2, run_program(LIST("sh", "-c", run_in, throng_binary(), elsewhere, spec,
                                                        *flag, "links.path=b.csv"),
                                                   NULL))
                            .err,
                        "both here and beside the spec");
}

TEST(long_and_negative_ids_are_shown_as_given)
{
    const char *spec = spec_file(trivial_job());
    const Ran shown = expect_exit(0, RUN_THRONG("run", spec, "--vary", "seed=9007199254740993"));
    const Ran saved = expect_exit(0, RUN_THRONG("run", spec, "--vary", "name=\"-12\",\"-1+2\"", "--csv"));

    assert_contains(shown.out, "9007199254740993");
    assert_contains(saved.out, ",-12,succeeded");
    assert_contains(saved.out, ",'-1+2,succeeded");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_is_the_job_run_alone),
        cmocka_unit_test(a_wide_device_runs_a_sweeps_small_jobs_together_in_half_of_its_places),
        cmocka_unit_test(a_cpu_of_several_cores_runs_two_of_a_sweeps_small_jobs_at_a_time),
        cmocka_unit_test(the_table_is_cut_by_rows_and_columns_and_keeps_text_as_text),
        cmocka_unit_test(a_sweep_sent_as_a_job_is_told_where_to_go),
        cmocka_unit_test(a_failed_job_has_its_error_and_no_figures),
        cmocka_unit_test(one_bad_job_queues_none_and_is_traced_to_its_value),
        cmocka_unit_test(limits_keys_and_cancel_hold_for_the_whole),
        cmocka_unit_test(a_sweep_and_its_files_outlive_the_daemon_and_belong_to_their_owner),
        cmocka_unit_test(run_gives_the_daemons_table),
        cmocka_unit_test(run_takes_lists_as_typed_and_loses_nothing_to_a_misspelt_column),
        cmocka_unit_test(a_change_that_no_job_would_keep_is_refused),
        cmocka_unit_test(a_tables_path_is_varied_and_never_taken_for_another_file),
        cmocka_unit_test(long_and_negative_ids_are_shown_as_given),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
