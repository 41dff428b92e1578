/* Two hundred kills, of the daemon or a worker, at random moments of a steady load. */
#include <signal.h>

#include "tests/models/basket_specs.h"
#include "tests/support/samples.h"

enum {
    KILLS = 200,
    SPECS = 6,
    BACKLOG = 6,
    LONGEST_PAUSE_MICROSECONDS = 400000
};

static json_t *spec_of(size_t index)
{
    const json_t *sharded = changed(basket_random_job(2), "/params/paths", "60000");
    const json_t *sorts[] = {trivial_job(), quick_job(), sharded};

    return changed(sorts[index % G_N_ELEMENTS(sorts)], "/seed", "%zu", index % SPECS);
}

static const json_t *jobs_in(Daemon *daemon, const char *state)
{
    return at(expect(200, GET(daemon, "/v1/jobs?state=%s", state)), "/jobs");
}

/* Three lost workers fail a job by design, so one that has lost two is let finish. */
static void spare_last_tries(Daemon *daemon)
{
    const json_t *jobs = at(expect(200, GET(daemon, "/v1/jobs?limit=50")), "/jobs");

    for (size_t i = 0; i < json_array_size(jobs); i++) {
        if (number_at(jobs, "/%zu/stats/retries", i) >= 2)
            await_end(daemon, text_at(jobs, "/%zu/id", i));
    }
}

/* Device workers and host workers alike. */
static void kill_some_worker(const Daemon *daemon, GRand *random)
{
    const Ran listed = run_program(LIST("pgrep", "-P", text_of("%d", daemon->pid)), NULL);
    g_auto(GStrv) pids = g_strsplit(g_strchomp((char *)listed.out), "\n", 0);

    assert_true(g_strv_length(pids) > 0);
    kill((pid_t)g_ascii_strtoll(pids[g_rand_int_range(random, 0, (int)g_strv_length(pids))], NULL, 10),
         SIGKILL);
}

TEST(every_accepted_job_ends_once_with_the_undisturbed_result)
{
    Daemon *daemon = daemon_start(LIST("--devices", "cpu"), LIST(TWO_DEVICES));
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const json_t *expected[SPECS];

    for (size_t i = 0; i < SPECS; i++)
        expected[i] = basket_numbers(run_job(daemon, spec_of(i)));
    for (int kills = 0; kills < KILLS; kills++) {
        for (size_t waiting = json_array_size(jobs_in(daemon, "queued")); waiting < BACKLOG; waiting++)
            g_ptr_array_add(ids, (char *)submit(daemon, spec_of(ids->len)));
        g_usleep((gulong)g_rand_int_range(random, 0, LONGEST_PAUSE_MICROSECONDS));
        spare_last_tries(daemon);
        if (g_rand_int_range(random, 0, 3) > 0) {
            kill_some_worker(daemon, random);
        } else {
            daemon_stop(daemon, SIGKILL);
            daemon_resume(daemon);
        }
    }
    for (guint i = 0; i < ids->len; i++)
        assert_json_equal(basket_numbers(outcome_of(daemon, ids->pdata[i])), expected[i % SPECS]);
    daemon_stop(daemon, SIGTERM);
    assert_string_equal(daemon_query(daemon, "PRAGMA integrity_check"), "ok");
    assert_string_equal(daemon_query(daemon, "SELECT count(*) FROM jobs"), text_of("%u", SPECS + ids->len));
    print_message("%u jobs went through %d kills, with %s retries\n", ids->len, KILLS,
                  daemon_query(daemon, "SELECT sum(retries) FROM jobs"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_accepted_job_ends_once_with_the_undisturbed_result),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
