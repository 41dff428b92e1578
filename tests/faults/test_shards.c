/* A job of many shards gives the same bits however it is shared out or interrupted. */
#include <signal.h>

#include "tests/models/basket_specs.h"

/* Two passes, which take a few seconds of one core. */
static json_t *long_job(void)
{
    const json_t *job = changed(basket_random_job(2), "/params/objective", "'square'");

    return changed(changed(job, "/params/steps_per_year", "100"), "/params/paths", "1000000");
}

static const json_t *undisturbed(void)
{
    static const json_t *outcome;

    if (!outcome)
        outcome = run_job(shared_daemon(), long_job());
    return outcome;
}

static double shards_of(const json_t *outcome)
{
    return number_at(outcome, "/job/stats/shards");
}

static void assert_same_bits(const json_t *outcome)
{
    assert_json_equal(basket_numbers(outcome), basket_numbers(undisturbed()));
}

/* One thread, so that the job lasts long enough to be disturbed on any machine. */
static Daemon *slow_daemon(void)
{
    return daemon_start(NULL, LIST("POCL_MAX_PTHREAD_COUNT=1"));
}

TEST(two_devices_share_a_job)
{
    Daemon *daemon = daemon_start(LIST("--devices", "cpu"), LIST(TWO_DEVICES));
    const json_t *outcome = run_job(daemon, long_job());

    assert_int_equal(json_array_size(at(outcome, "/job/devices")), 2);
    assert_same_bits(outcome);
    daemon_stop(daemon, SIGTERM);
}

TEST(a_killed_worker_costs_only_its_shards)
{
    Daemon *daemon = slow_daemon();
    const char *id = submit(daemon, long_job());

    await_progress(daemon, id, 0.4);
    assert_int_equal(
        kill((pid_t)number_at(expect(200, GET(daemon, "/v1/devices")), "/devices/0/worker_pid"), SIGKILL), 0);

    const json_t *outcome = outcome_of(daemon, id);
    assert_int_equal(number_at(outcome, "/job/stats/retries"), 1);
    assert_true(shards_of(outcome) < 1.3 * shards_of(undisturbed()));
    assert_same_bits(outcome);
    daemon_stop(daemon, SIGTERM);
}

static size_t first_rounds_logged(const json_t *outcome)
{
    size_t count = 0;
    json_t *entry;
    size_t i;

    json_array_foreach (at(outcome, "/log"), i, entry)
        count += json_text_is(entry, "stage", "simulate") && json_get_integer(entry, "iteration") == 1;
    return count;
}

/* The clean stop makes sure of a checkpoint for the kill to fall back on. */
TEST(a_stopped_and_then_killed_daemon_resumes)
{
    Daemon *daemon = slow_daemon();
    const char *id = submit(daemon, long_job());

    await_progress(daemon, id, 0.15);
    daemon_stop(daemon, SIGTERM);
    daemon_resume(daemon);
    await_progress(daemon, id, 0.5);
    daemon_stop(daemon, SIGKILL);
    daemon_resume(daemon);

    const json_t *outcome = outcome_of(daemon, id);
    assert_int_equal(number_at(outcome, "/log/%zu/attempt", json_array_size(at(outcome, "/log")) - 1), 3);
    assert_int_equal(first_rounds_logged(outcome), 1);
    assert_same_bits(outcome);
    daemon_stop(daemon, SIGTERM);
}

TEST(an_urgent_job_overtakes_a_long_one)
{
    Daemon *daemon = slow_daemon();
    const char *id = submit(daemon, long_job());

    await_progress(daemon, id, -1);

    const json_t *urgent = run_job(daemon, changed(basket_random_job(3), "/priority", "10"));
    const json_t *outcome = outcome_of(daemon, id);
    assert_true(g_strcmp0(text_at(urgent, "/job/finished_at"), text_at(outcome, "/job/finished_at")) < 0);
    assert_int_equal(first_rounds_logged(outcome), 1);
    assert_same_bits(outcome);
    daemon_stop(daemon, SIGTERM);
}

/* Tiny shards would lead the scheduler to hand out many full ones at once, ahead of an urgent job. */
TEST(the_small_rounds_are_one_shard)
{
    const json_t *outcome = run_job(shared_daemon(), changed(basket_random_job(2), "/params/paths", "65536"));

    assert_int_equal(json_array_size(at(outcome, "/log")), 4);
    assert_int_equal(shards_of(outcome), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_devices_share_a_job),
        cmocka_unit_test(a_killed_worker_costs_only_its_shards),
        cmocka_unit_test(a_stopped_and_then_killed_daemon_resumes),
        cmocka_unit_test(an_urgent_job_overtakes_a_long_one),
        cmocka_unit_test(the_small_rounds_are_one_shard),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
