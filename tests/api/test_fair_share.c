/* One owner cannot hold up another. */
#include <signal.h>
#include <string.h>

#include "tests/support/samples.h"

static const char *submit_as(Daemon *daemon, const char *token, const json_t *spec)
{
    daemon->token = token;
    return submit(daemon, spec);
}

static const json_t *job_now(Daemon *daemon, const char *token, const char *id)
{
    daemon->token = token;
    return expect(200, GET(daemon, "/v1/jobs/%s", id));
}

/* Its place in the journal, since several jobs may end in one millisecond. */
static const char *end_in(const char *journal, const char *id)
{
    const char *end = strstr(journal, text_of("\"job\":\"%s\",\"state\":\"succeeded\"", id));

    assert_non_null(end);
    return end;
}

static json_t *endless_job_of_many_shards(void)
{
    return changed(changed(trivial_job(), "/params/paths", "1e9"), "/params/steps_per_year", "1000");
}

static json_t *endless_program(void)
{
    return json_of(
        "{'kind': 'program', 'params': {'source': 'n = 0\\nwhile true\\n  n = (n + 1) %% 7\\nend'}}");
}

static json_t *urgent(const json_t *spec)
{
    return changed(spec, "/priority", "100");
}

TEST(tiny_jobs_pass_another_owners_endless_job_which_is_not_disturbed)
{
    Daemon *daemon = team_daemon(NULL);
    const json_t *endless[] = {endless_job(), endless_job_of_many_shards(), endless_program()};

    for (size_t i = 0; i < G_N_ELEMENTS(endless); i++) {
        const char *hog = submit_as(daemon, ANN, urgent(endless[i]));

        await_progress(daemon, hog, -1);
        daemon->token = BOB;
        for (int job = 0; job < 20; job++)
            run_job(daemon, trivial_job());
        assert_string_equal(text_at(job_now(daemon, ANN, hog), "/state"), "running");
        assert_null(strstr(daemon_journal(daemon), text_of("\"job\":\"%s\",\"state\"", hog)));
        cancel(daemon, hog);
    }
    daemon_stop(daemon, SIGTERM);
}

TEST(a_job_has_the_same_bits_beside_another)
{
    Daemon *daemon = team_daemon(NULL);

    daemon->token = BOB;
    const json_t *alone = run_job(daemon, brief_job());

    daemon->token = ANN;
    occupy(daemon);
    daemon->token = BOB;
    assert_json_equal(result_in(run_job(daemon, brief_job())), result_in(alone));
    daemon_stop(daemon, SIGTERM);
}

TEST(an_owners_equal_jobs_wait_in_order_and_say_so)
{
    Daemon *daemon = team_daemon(NULL);

    daemon->token = ANN;
    const char *hog = occupy(daemon);
    const char *first = submit(daemon, trivial_job());
    const char *second = submit(daemon, trivial_job());

    run_job(daemon, urgent(trivial_job()));
    assert_json_equal(at(job_now(daemon, ANN, first), "/queue"),
                      json_of("{'place': 1, 'waits_for': 'your running job to end'}"));
    assert_json_equal(at(job_now(daemon, ANN, second), "/queue"),
                      json_of("{'place': 2, 'waits_for': 'your earlier jobs'}"));
    assert_json_equal(at(await_device(daemon, "busy"), "/jobs/0"), json_of("'%s'", hog));
    assert_true(json_is_null(at(cancel(daemon, hog), "/queue")));
    await_end(daemon, second);
    daemon_stop(daemon, SIGTERM);
    assert_true(end_in(daemon_journal(daemon), first) < end_in(daemon_journal(daemon), second));
}

TEST(a_job_that_memory_has_no_room_for_waits_and_smaller_ones_pass)
{
    Daemon *daemon = daemon_start(LIST("--token-file", team_tokens()), LIST("POCL_MEMORY_LIMIT=1"));
    const json_t *large = changed(endless_job(), "/params/simulation/agents", "2e7");
    const char *hog = submit_as(daemon, ANN, large);

    await_progress(daemon, hog, -1);
    await_progress(daemon, submit_as(daemon, ADMIN, large), -1);

    const char *waiting = submit_as(daemon, BOB, large);
    run_job(daemon, urgent(trivial_job()));
    assert_string_equal(text_at(job_now(daemon, BOB, waiting), "/queue/waits_for"),
                        "room in a device's memory");
    daemon_stop(daemon, SIGTERM);
}

TEST(only_an_admins_priority_passes_an_owner_who_has_used_less)
{
    Daemon *daemon = team_daemon("--jobs-per-device=1");

    daemon->token = ANN;
    const char *hog = occupy(daemon);
    const char *anns = submit_as(daemon, ANN, urgent(trivial_job()));
    const char *bobs = submit_as(daemon, BOB, trivial_job());
    const char *admins = submit_as(daemon, ADMIN, changed(trivial_job(), "/priority", "1"));

    cancel(daemon, hog);
    await_end(daemon, anns);
    daemon_stop(daemon, SIGTERM);

    const char *journal = daemon_journal(daemon);
    assert_true(end_in(journal, admins) < end_in(journal, bobs));
    assert_true(end_in(journal, bobs) < end_in(journal, anns));
}

TEST(with_one_worker_a_job_of_many_shards_gives_way_for_as_long_as_it_has_had)
{
    Daemon *daemon = team_daemon("--jobs-per-device=1");
    const json_t *sweep = json_of("{'vary': {'/seed': [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}}");

    daemon->token = BOB;
    run_job(daemon, trivial_job());

    const char *hog = submit_as(daemon, ANN, urgent(endless_job_of_many_shards()));
    await_progress(daemon, hog, 0);
    daemon->token = BOB;
    expect(201,
           POST(daemon, dumped(changed(sweep, "/job", "%s", dumped(trivial_job()))), "/v1/sweeps?wait=300"));
    daemon->token = ANN;
    assert_near(number_at(await_progress(daemon, hog, -1), "/stats/retries"), 0, 0);
    daemon_stop(daemon, SIGTERM);

    /* It left the device far less often than once for each job. */
    g_auto(GStrv) stints =
        g_strsplit(daemon_journal(daemon), text_of("\"job\":\"%s\",\"state\":\"queued\"", hog), 0);
    assert_in_range(g_strv_length(stints), 3, 6);
}

TEST(an_operator_can_bound_a_job_that_cannot_be_cut)
{
    Daemon *daemon = team_daemon("--max-run-seconds=1");

    daemon->token = ANN;
    assert_job_fails(daemon, changed(endless_job(), "/timeout_seconds", "1e6"), "--max-run-seconds");
    daemon_stop(daemon, SIGTERM);
}

TEST(rising_priorities_do_not_give_one_owner_the_whole_device)
{
    Daemon *daemon = team_daemon("--jobs-per-device=2");

    daemon->token = ANN;
    occupy(daemon);

    const char *second = submit(daemon, urgent(endless_job()));
    assert_string_equal(text_at(job_now(daemon, ANN, second), "/queue/waits_for"), "your running job to end");
    daemon->token = BOB;
    run_job(daemon, trivial_job());
    assert_string_equal(text_at(job_now(daemon, ANN, second), "/state"), "queued");
    daemon_stop(daemon, SIGTERM);
}

/* Five of Bob's jobs take more than a newcomer's head start of 2 s, and less than Ann has had. */
TEST(time_on_a_device_that_nobody_else_wanted_is_not_held_against_an_owner)
{
    Daemon *daemon = team_daemon("--jobs-per-device=1");

    daemon->token = ANN;
    run_job(daemon, trivial_job());

    const char *long_job = occupy(daemon);
    const char *anns = submit(daemon, trivial_job());
    const char *bobs = NULL;

    g_usleep(4 * (gulong)G_USEC_PER_SEC);
    for (int i = 0; i < 6; i++)
        bobs = submit_as(daemon, BOB, changed(endless_job(), "/timeout_seconds", "0.6"));
    daemon->token = ADMIN;
    cancel(daemon, long_job);
    await_end(daemon, anns);
    await_end(daemon, bobs);
    daemon_stop(daemon, SIGTERM);

    const char *after_anns = end_in(daemon_journal(daemon), anns);
    assert_contains(after_anns, text_of("\"job\":\"%s\",\"state\":\"failed\"", bobs));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiny_jobs_pass_another_owners_endless_job_which_is_not_disturbed),
        cmocka_unit_test(a_job_has_the_same_bits_beside_another),
        cmocka_unit_test(an_owners_equal_jobs_wait_in_order_and_say_so),
        cmocka_unit_test(a_job_that_memory_has_no_room_for_waits_and_smaller_ones_pass),
        cmocka_unit_test(only_an_admins_priority_passes_an_owner_who_has_used_less),
        cmocka_unit_test(with_one_worker_a_job_of_many_shards_gives_way_for_as_long_as_it_has_had),
        cmocka_unit_test(an_operator_can_bound_a_job_that_cannot_be_cut),
        cmocka_unit_test(rising_priorities_do_not_give_one_owner_the_whole_device),
        cmocka_unit_test(time_on_a_device_that_nobody_else_wanted_is_not_held_against_an_owner),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
