/* Workers started through an operator's command. tests/deploy/slurm does the same on a real Slurm. */
#include <signal.h>

#include "tests/support/samples.h"

static const char *launcher(const char *script)
{
    return text_of("--worker-command=sh %s", write_file(scratch_folder(), "launch", script));
}

static json_t *await_trouble(Daemon *daemon, size_t index, const char *state)
{
    for (int i = 0; i < 6000; i++, g_usleep(10000)) {
        json_t *device = at(expect(200, GET(daemon, "/v1/devices")), "/devices/%zu", index);

        if (json_get_text(device, "detail") && json_text_is(device, "state", state))
            return device;
    }
    fail_test("device %zu was never %s with a reason", index, state);
}

TEST(launched_workers_give_a_local_runs_bits)
{
    Daemon *daemon = daemon_start(LIST(launcher("SLURMD_NODENAME=far exec \"$@\""), "--workers=2"), NULL);
    const json_t *outcome = run_job(daemon, quick_job());
    const json_t *device = await_device(daemon, "idle");

    assert_json_equal(result_in(outcome), result_in(run_job(shared_daemon(), quick_job())));
    assert_int_equal(json_array_size(at(GET(daemon, "/v1/devices").json, "/devices")), 2);
    assert_string_equal(text_at(device, "/id"), "node0");
    assert_string_equal(text_at(device, "/host"), "far");
    assert_string_equal(text_at(device, "/name"), text_at(outcome, "/job/provenance/device"));
    daemon_stop(daemon, SIGTERM);
}

TEST(a_daemon_that_only_launches_needs_no_opencl)
{
    const char *command = text_of("--worker-command=env -u OCL_ICD_VENDORS %s worker", throng_binary());
    Daemon *daemon = daemon_start(LIST(command), LIST(text_of("OCL_ICD_VENDORS=%s", scratch_folder())));

    run_job(daemon, quick_job());
    daemon_stop(daemon, SIGTERM);
}

TEST(a_failing_launcher_is_shown_and_retried_until_it_works)
{
    const char *folder = scratch_folder();
    const char *flag = launcher(text_of("test -e %s/up || exit 7; exec \"$@\"", folder));
    Daemon *daemon = daemon_start(LIST("--devices=cpu0", flag), NULL);
    const char *id = submit(daemon, changed(quick_job(), "/device", "'node0'"));
    const json_t *device = await_trouble(daemon, 1, "unhealthy");

    assert_contains(text_at(device, "/detail"), "launcher exited with status 7");
    assert_true(json_is_null(at(device, "/type")));
    write_file(folder, "up", "");
    assert_string_equal(text_at(outcome_of(daemon, id), "/job/devices/0"), "node0");
    assert_true(json_is_null(at(GET(daemon, "/v1/devices").json, "/devices/1/detail")));
    daemon_stop(daemon, SIGTERM);
}

TEST(an_allocation_that_never_comes_is_given_back)
{
    const char *folder = scratch_folder();
    const char *flag = launcher(text_of("trap 'echo freed >> %s/end' TERM; sleep 600 & wait", folder));
    Daemon *daemon = daemon_start(LIST("--devices=cpu0", flag, "--launch-seconds=1"), NULL);

    assert_contains(text_at(await_trouble(daemon, 1, "starting"), "/detail"),
                    "no worker answered within 1 s");
    assert_contains(content_of(folder, "end"), "freed");
    daemon_stop(daemon, SIGTERM);
}

TEST(what_is_not_this_builds_worker_is_named)
{
    const char *other = text_of("%s/throng", scratch_folder());

    expect_exit(
        0, run_program(LIST("sh", "-c", "cp \"$0\" \"$1\" && echo >> \"$1\"", throng_binary(), other), NULL));

    Daemon *daemon = daemon_start(LIST("--devices=cpu0", text_of("--worker-command=%s worker", other),
                                       launcher("echo Welcome to the cluster; exec \"$@\""),
                                       "--worker-command=no-such-launcher"),
                                  NULL);
    assert_contains(text_at(await_trouble(daemon, 1, "unhealthy"), "/detail"), "another build");
    assert_contains(text_at(await_trouble(daemon, 2, "unhealthy"), "/detail"), "not a frame");
    assert_contains(text_at(await_trouble(daemon, 3, "unhealthy"), "/detail"),
                    "cannot start no-such-launcher");
    daemon_stop(daemon, SIGTERM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launched_workers_give_a_local_runs_bits),
        cmocka_unit_test(a_daemon_that_only_launches_needs_no_opencl),
        cmocka_unit_test(a_failing_launcher_is_shown_and_retried_until_it_works),
        cmocka_unit_test(an_allocation_that_never_comes_is_given_back),
        cmocka_unit_test(what_is_not_this_builds_worker_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
