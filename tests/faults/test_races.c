/* A cancel that lands at any moment of a job leaves it in one final state. */
#include <signal.h>

#include "tests/models/basket_specs.h"
#include "tests/support/samples.h"

enum {
    ROUNDS = 200
};

/* The delay grows after a cancel that won and shrinks after one that lost, so it hovers about the finish. */
TEST(a_cancel_races_the_finish)
{
    Daemon *daemon = daemon_start(LIST("--devices", "cpu"), LIST(TWO_DEVICES));
    const json_t *expected = basket_numbers(run_job(daemon, trivial_job()));
    double delay_microseconds = 100;
    int wins = 0;

    for (int round = 0; round < ROUNDS; round++) {
        const char *id = submit(daemon, trivial_job());

        g_usleep((gulong)delay_microseconds);

        const json_t *ended = cancel(daemon, id);
        const bool won = json_text_is(ended, "state", "cancelled");
        if (won)
            expect(409, GET(daemon, "/v1/jobs/%s/result", id));
        else
            assert_json_equal(basket_numbers(outcome_of(daemon, id)), expected);
        await_device(daemon, "idle");
        assert_string_equal(text_at(await_end(daemon, id), "/finished_at"), text_at(ended, "/finished_at"));
        wins += won;
        delay_microseconds *= won ? 1.5 : 1 / 1.5;
    }
    daemon_stop(daemon, SIGTERM);
    assert_true(wins < ROUNDS);
    assert_string_equal(daemon_query(daemon, "SELECT count(*) FROM jobs WHERE state = 'cancelled'"),
                        text_of("%d", wins));
    assert_string_equal(daemon_query(daemon, "SELECT count(*) FROM summaries"),
                        text_of("%d", 1 + ROUNDS - wins));
    assert_string_equal(daemon_query(daemon, "SELECT count(*) FROM blobs"), "0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cancel_races_the_finish),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
