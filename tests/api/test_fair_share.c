/* One owner cannot starve another. */
#include <signal.h>
#include <string.h>

#include "tests/support/samples.h"

static Daemon *team_daemon(const char *flag)
{
    return daemon_start(LIST("--token-file", write_file(scratch_folder(), "tokens", "a ann\nb bob\n"), flag),
                        NULL);
}

static const char *submit_as(Daemon *daemon, const char *token, const json_t *spec)
{
    daemon->token = token;
    return submit(daemon, spec);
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

TEST(owners_take_turns_on_one_device)
{
    Daemon *daemon = team_daemon(NULL);
    const char *anns[2];
    const char *bobs[2];

    daemon->token = "a";
    const char *blocker = occupy(daemon);
    for (int i = 0; i < 2; i++)
        anns[i] = submit_as(daemon, "a", trivial_job());
    for (int i = 0; i < 2; i++)
        bobs[i] = submit_as(daemon, "b", trivial_job());
    daemon->token = "a";
    cancel(daemon, blocker);
    await_end(daemon, anns[1]);
    daemon_stop(daemon, SIGTERM);

    const char *journal = daemon_journal(daemon);
    assert_true(end_in(journal, bobs[0]) < end_in(journal, anns[0]));
    assert_true(end_in(journal, anns[0]) < end_in(journal, bobs[1]));
    assert_true(end_in(journal, bobs[1]) < end_in(journal, anns[1]));
}

TEST(the_highest_priority_cannot_hold_a_device_for_ever)
{
    Daemon *daemon = team_daemon("--turn-seconds=1");
    const char *hog = submit_as(daemon, "a", changed(endless_job_of_many_shards(), "/priority", "100"));

    await_progress(daemon, hog, -1);
    outcome_of(daemon, submit_as(daemon, "b", trivial_job()));
    daemon->token = "a";
    assert_near(number_at(await_progress(daemon, hog, -1), "/stats/retries"), 0, 0);
    daemon_stop(daemon, SIGTERM);
}

TEST(an_operator_can_bound_a_job_that_cannot_be_cut)
{
    Daemon *daemon = team_daemon("--max-run-seconds=1");

    daemon->token = "a";
    assert_job_fails(daemon, changed(endless_job(), "/timeout_seconds", "1e6"), "--max-run-seconds");
    daemon_stop(daemon, SIGTERM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(owners_take_turns_on_one_device),
        cmocka_unit_test(the_highest_priority_cannot_hold_a_device_for_ever),
        cmocka_unit_test(an_operator_can_bound_a_job_that_cannot_be_cut),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
