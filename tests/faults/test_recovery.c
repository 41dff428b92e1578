/* Jobs of one shard, through the death of the daemon or of a worker. */
#include <signal.h>
#include <sys/resource.h>

#include "tests/support/samples.h"

static json_t *seeded(int seed)
{
    return changed(brief_job(), "/seed", "%d", seed);
}

static json_t *undisturbed(int seed)
{
    return result_in(run_job(shared_daemon(), seeded(seed)));
}

static pid_t busy_worker(Daemon *daemon)
{
    return (pid_t)number_at(await_device(daemon, "busy"), "/worker_pid");
}

TEST(a_killed_daemon_loses_no_job)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    const char *ids[3];

    for (int i = 0; i < 3; i++)
        ids[i] = submit(daemon, seeded(i + 1));
    for (int i = 0; i < 2; i++) {
        await_progress(daemon, ids[i], -1);

        const pid_t worker = busy_worker(daemon);
        daemon_stop(daemon, SIGKILL);
        while (g_file_test(text_of("/proc/%d/fd/0", worker), G_FILE_TEST_EXISTS))
            g_usleep(1000);
        assert_string_equal(daemon_query(daemon, "PRAGMA integrity_check"), "ok");
        daemon_resume(daemon);
    }
    for (int i = 0; i < 3; i++) {
        const json_t *outcome = outcome_of(daemon, ids[i]);

        assert_json_equal(result_in(outcome), undisturbed(i + 1));
        assert_near(number_at(outcome, "/job/stats/retries"), 0, 0);
    }
    daemon_stop(daemon, SIGTERM);
}

TEST(a_stopped_daemon_resumes_under_another_build)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    const char *id = submit(daemon, seeded(1));

    await_progress(daemon, id, -1);
    daemon_stop(daemon, SIGTERM);
    assert_string_equal(daemon_query(daemon, "SELECT state FROM jobs"), "queued");
    daemon_query(daemon, "UPDATE jobs SET plan_build = 'older', pin = 'gone'");
    daemon_query(daemon, "UPDATE pieces SET data = zeroblob(length(data))");
    daemon_resume(daemon);
    assert_json_equal(result_in(outcome_of(daemon, id)), undisturbed(1));
    daemon_stop(daemon, SIGTERM);
}

TEST(a_killed_worker_costs_one_retry)
{
    Daemon *daemon = shared_daemon();
    const char *id = submit(daemon, seeded(1));
    const char *next = submit(daemon, quick_job());

    await_progress(daemon, id, -1);
    kill(busy_worker(daemon), SIGKILL);

    const json_t *outcome = outcome_of(daemon, id);
    assert_near(number_at(outcome, "/job/stats/retries"), 1, 0);
    assert_near(number_at(outcome_of(daemon, next), "/job/stats/retries"), 0, 0);
    assert_json_equal(result_in(outcome), undisturbed(1));
}

TEST(a_worker_that_dies_idle_costs_nothing)
{
    Daemon *daemon = shared_daemon();
    const pid_t worker = (pid_t)number_at(await_device(daemon, "idle"), "/worker_pid");

    kill(worker, SIGKILL);
    while (g_file_test(text_of("/proc/%d", worker), G_FILE_TEST_EXISTS))
        g_usleep(1000);
    assert_near(number_at(run_job(daemon, quick_job()), "/job/stats/retries"), 0, 0);
}

TEST(three_lost_workers_fail_the_job_and_not_the_device)
{
    Daemon *daemon = shared_daemon();
    const char *id = submit(daemon, endless_job());
    pid_t killed = 0;

    for (int deaths = 0; deaths < 3; deaths++) {
        while (busy_worker(daemon) == killed)
            g_usleep(1000);
        killed = busy_worker(daemon);
        kill(killed, SIGKILL);
    }
    assert_contains(text_at(await_end(daemon, id), "/error/detail"), "3 times");
    run_job(daemon, quick_job());
}

TEST(a_hung_worker_is_replaced_and_a_cancel_does_not_wait_for_it)
{
    Daemon *daemon = daemon_start(LIST("--hang-seconds=2"), NULL);
    const char *id = occupy(daemon);
    const pid_t first = busy_worker(daemon);

    kill(first, SIGSTOP);
    while (busy_worker(daemon) == first)
        g_usleep(10000);
    assert_contains(daemon_journal(daemon), "hung");
    kill(busy_worker(daemon), SIGSTOP);
    assert_near(number_at(cancel(daemon, id), "/stats/retries"), 1, 0);
    await_device(daemon, "idle");
    daemon_stop(daemon, SIGTERM);
}

TEST(a_job_that_keeps_killing_the_daemon_is_given_up)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    const char *id = submit(daemon, endless_job());

    for (int deaths = 0; deaths < 10; deaths++) {
        await_progress(daemon, id, -1);
        daemon_stop(daemon, SIGKILL);
        daemon_resume(daemon);
    }
    assert_contains(text_at(await_end(daemon, id), "/error/detail"), "10 times");
    daemon_stop(daemon, SIGTERM);
}

/* A limit on the size of the daemon's files stands in for a full disk. */
TEST(a_full_disk_is_a_clear_error_and_leaves_the_store_whole)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    const json_t *before = run_job(daemon, quick_job());
    const size_t size = 8 << 20;

    assert_int_equal(prlimit(daemon->pid, RLIMIT_FSIZE, &(struct rlimit){2 << 20, RLIM_INFINITY}, NULL), 0);
    assert_job_fails(daemon, changed(quick_job(), "/params/grid/points", "40000"), "is full");
    assert_contains(text_at(expect(507, daemon_call(daemon, (Call){"POST", "/v1/files", kept(g_malloc0(size)),
                                                                   .size = size})),
                            "/detail"),
                    "full");
    assert_int_equal(prlimit(daemon->pid, RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}, NULL),
                     0);

    assert_json_equal(outcome_of(daemon, text_at(before, "/job/id")), before);
    run_job(daemon, quick_job());
    daemon_stop(daemon, SIGTERM);
    assert_string_equal(daemon_query(daemon, "PRAGMA integrity_check"), "ok");
}

TEST(a_store_from_a_newer_version_is_refused_untouched)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    const char *const *digest = LIST("sha256sum", text_of("%s/throng.db", daemon->data));

    daemon_stop(daemon, SIGTERM);
    daemon_query(daemon, "PRAGMA user_version = 999");

    const char *before = run_program(digest, NULL).out;
    assert_contains(RUN_THRONG("serve", "--data", daemon->data).err, "newer");
    assert_string_equal(run_program(digest, NULL).out, before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_daemon_loses_no_job),
        cmocka_unit_test(a_stopped_daemon_resumes_under_another_build),
        cmocka_unit_test(a_killed_worker_costs_one_retry),
        cmocka_unit_test(a_worker_that_dies_idle_costs_nothing),
        cmocka_unit_test(three_lost_workers_fail_the_job_and_not_the_device),
        cmocka_unit_test(a_hung_worker_is_replaced_and_a_cancel_does_not_wait_for_it),
        cmocka_unit_test(a_job_that_keeps_killing_the_daemon_is_given_up),
        cmocka_unit_test(a_full_disk_is_a_clear_error_and_leaves_the_store_whole),
        cmocka_unit_test(a_store_from_a_newer_version_is_refused_untouched),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
