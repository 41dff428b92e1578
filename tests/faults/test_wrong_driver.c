/* A driver that compiles a kernel wrongly, which trap.so stands in for. */
#include <signal.h>

#include "jobs/catalog.h"
#include "tests/support/samples.h"

#define WRONG_EXPONENTIALS "THRONG_TEST_MISCOMPILE=(exp_remainder(r)|(3*exp_remainder(r)"

static const char *preload(void)
{
    return text_of("LD_PRELOAD=%s/trap.so", (char *)kept(g_path_get_dirname(throng_binary())));
}

static const char *new_cache(void)
{
    return text_of("XDG_CACHE_HOME=%s", scratch_folder());
}

/* The driver's own cache stays where it is, so that only the wrong programs are built. */
static const char *driver_cache(void)
{
    return text_of("POCL_CACHE_DIR=%s/pocl/kcache", g_get_user_cache_dir());
}

#define ON_WRONG_DRIVER(cache) \
    cache, driver_cache(), preload(), WRONG_EXPONENTIALS, "ASAN_OPTIONS=verify_asan_link_order=0"

TEST(a_wrong_driver_fails_the_job_and_is_remembered_until_it_passes)
{
    const char *cache = new_cache();
    Daemon *daemon = daemon_start(NULL, LIST(ON_WRONG_DRIVER(cache)));
    const json_t *job = assert_job_fails(daemon, trivial_job(), "failed the self-test basket/");

    assert_contains(text_at(job, "/error/detail"), text_at(job, "/provenance/driver"));
    assert_job_fails(daemon, trivial_job(), "failed the self-test");
    assert_contains(text_at(await_device(daemon, "idle"), "/unfit/basket"), "should be");
    daemon_stop(daemon, SIGTERM);
    assert_contains(daemon_journal(daemon), "device_unfit");

    const char *const *mended = LIST(cache, driver_cache());
    const char *const *run = LIST(throng_binary(), "run", spec_file(trivial_job()));
    assert_contains(expect_exit(1, run_program(run, mended)).err, "failed the self-test");
    expect_exit(0, run_program(LIST(throng_binary(), "run", spec_file(quick_job())), mended));
    expect_exit(0, run_program(LIST(throng_binary(), "selftest", "basket/european"), mended));
    expect_exit(0, run_program(run, mended));
}

TEST(the_command_says_which_check_failed)
{
    const Ran ran =
        run_program(LIST(throng_binary(), "selftest", "basket/european"), LIST(ON_WRONG_DRIVER(new_cache())));

    assert_contains(expect_exit(1, ran).out, "FAILED");
    assert_contains(ran.err, "failed 1 of 1");
    expect_exit(2, RUN_THRONG("selftest", "baskets"));
}

TEST(the_job_goes_to_a_device_that_is_right)
{
    const char *launcher = kept(g_strjoinv(" ", (char **)LIST("env", ON_WRONG_DRIVER(new_cache()))));
    Daemon *daemon = daemon_start(LIST("--devices=cpu0", "--worker-command", launcher), NULL);
    const json_t *right = run_job(daemon, changed(trivial_job(), "/device", "'cpu0'"));
    const char *blocker = submit(daemon, changed(endless_job(), "/device", "'cpu0'"));

    await_progress(daemon, blocker, 0);

    const char *id = submit(daemon, trivial_job());
    while (!json_object_get(at(expect(200, GET(daemon, "/v1/devices")), "/devices/1/unfit"), "basket"))
        g_usleep(10000);
    cancel(daemon, blocker);
    assert_json_equal(at(outcome_of(daemon, id), "/summary/price"), at(right, "/summary/price"));
    daemon_stop(daemon, SIGTERM);
}

static const json_t *job_of(const char *check)
{
    return at(json_object_get(catalog_checks(), check), "/spec");
}

/* PoCL 7.1 once compiled this loop so that households moved twice in each period. */
#define MOVING_TWICE                                                                              \
    "THRONG_TEST_MISCOMPILE=setting->periods)\n            continue;|setting->periods) continue;" \
    "FOR_EACH_OF_TEAM (item, shape.incomes * runs_in_row(shape))"                                 \
    "    spread_item(shape, min(market.occupied, shape.points), item, simulation.places,"         \
    "simulation.mass,"                                                                            \
    "simulation.spare);"                                                                          \
    "team_sync();"                                                                                \
    "FOR_EACH_OF_TEAM (item, strips_of(simulation.shape))"                                        \
    "    mix_item(shape, income_moves(households, state, simulation.path[t + 1]), false, item,"   \
    "simulation.spare, simulation.mass);"                                                         \
    "team_sync();"

TEST(a_kernel_that_repeats_itself_keeps_only_its_kind_off_the_device)
{
    Daemon *daemon = daemon_start(NULL, LIST(new_cache(), driver_cache(), preload(), MOVING_TWICE,
                                             "ASAN_OPTIONS=verify_asan_link_order=0"));

    assert_job_fails(daemon, job_of("economy/histogram"), "failed the self-test economy/histogram");
    assert_job_fails(daemon, job_of("economy/stationary"), "failed the self-test economy/histogram");
    run_job(daemon, trivial_job());
    daemon_stop(daemon, SIGTERM);
}

/* The job of a check, on a driver that has not been checked and makes that change in a kernel. */
static void assert_breaks_identity(const char *check, const char *change, const char *identity)
{
    const Ran ran =
        run_program(LIST(throng_binary(), "run", spec_file(job_of(check))),
                    LIST(preload(), text_of("THRONG_TEST_MISCOMPILE=%s", change), "THRONG_LANES=8",
                         "THRONG_SKIP_SELFTEST=1", "ASAN_OPTIONS=verify_asan_link_order=0"));

    assert_contains(expect_exit(1, ran).err, identity);
}

TEST(an_annuity_whose_accounts_do_not_balance_fails)
{
    assert_breaks_identity("annuity/riders",
                           "(Moments){first[which] + shift|(Moments){first[which] + 0.999 * shift",
                           "the value by policy must be");
    assert_breaks_identity("annuity/riders",
                           "post(books, flow, present[flow])|post(books, flow, 1.001 * present[flow])",
                           "the ledger's net flow must be");
}

TEST(traffic_that_loses_an_agent_fails)
{
    assert_breaks_identity("traffic/town", "bins[key]++|bins[key] += i != 5",
                           "on the streets must stay the same");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_driver_fails_the_job_and_is_remembered_until_it_passes),
        cmocka_unit_test(the_command_says_which_check_failed),
        cmocka_unit_test(the_job_goes_to_a_device_that_is_right),
        cmocka_unit_test(a_kernel_that_repeats_itself_keeps_only_its_kind_off_the_device),
        cmocka_unit_test(an_annuity_whose_accounts_do_not_balance_fails),
        cmocka_unit_test(traffic_that_loses_an_agent_fails),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
