/* The checks of `throng selftest`: that they pass, reach every kernel, fall due, and hold right answers. */
#include <math.h>
#include <string.h>

#include "base/embedded.h"
#include "base/pointer.h"
#include "jobs/catalog.h"
#include "jobs/prepare.h"
#include "tests/models/basket_contracts.h"
#include "tests/models/selftest_oracle.h"
#include "tests/support/process.h"

/* Runs with no verdicts but those in `cache`. The driver's own cache stays where it is. */
static Ran run_with_cache(const char *const *arguments, const char *cache, const char *lanes)
{
    const char *driver_cache = text_of("POCL_CACHE_DIR=%s/pocl/kcache", g_get_user_cache_dir());

    return expect_exit(0, run_program(arguments, LIST(text_of("XDG_CACHE_HOME=%s", cache), driver_cache,
                                                      "THRONG_PROFILE=1", lanes)));
}

static void assert_kernels_are_in(const char *profile, const Embedded *file)
{
    g_autoptr(GRegex) heading = g_regex_new("^kernel (?:\\w+ )?void (\\w+)", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(heading, embedded_text(file->path), 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        const char *kernel = kept(g_match_info_fetch(match, 1));

        if (!strstr(profile, text_of(" %s ", kernel)))
            fail_test("no check launches %s of %s", kernel, file->path);
    }
}

/* Only the checks run on one lane need kernels that a CPU never launches, or lay their work out otherwise. */
TEST(the_checks_pass_and_launch_every_kernel)
{
    const Ran all = run_with_cache(LIST(throng_binary(), "selftest"), scratch_folder(), "THRONG_LANES=8");
    const Ran on_one_lane =
        run_with_cache(LIST(throng_binary(), "selftest", "annuity/riders", "economy/agents",
                            "program/sections", "program/groups", "program/gradient"),
                       scratch_folder(), "THRONG_LANES=1");
    const char *profile = text_of("%s%s", all.err, on_one_lane.err);

    for (const Embedded *file = embedded_files; file->path; file++) {
        if (g_str_has_prefix(file->path, "kernels/"))
            assert_kernels_are_in(profile, file);
    }
}

static bool has_verdict(const char *cache, const char *name)
{
    const char *verdicts = text_of("%s/throng/selftest", cache);
    g_autoptr(GDir) devices = g_dir_open(verdicts, 0, NULL);
    const char *file = kept(g_strdelimit(g_strdup(name), "/", '.'));

    assert_non_null(devices);
    return g_file_test(text_of("%s/%s/%s", verdicts, g_dir_read_name(devices), file), G_FILE_TEST_EXISTS);
}

static const char *verdicts_after(const char *name)
{
    const char *cache = scratch_folder();
    const char *job = spec_file(at(json_object_get(catalog_checks(), name), "/spec"));

    run_with_cache(LIST(throng_binary(), "run", job), cache, "THRONG_LANES=8");
    return cache;
}

/* A mark with a slip in it would leave its check never due. */
TEST(a_job_like_a_check_makes_it_due)
{
    const char *name;
    json_t *check;

    json_object_foreach ((json_t *)catalog_checks(), name, check) {
        if (!has_verdict(verdicts_after(name), name))
            fail_test("the job of %s does not use all of %s", name, dumped(at(check, "/when")));
    }
}

TEST(a_job_waits_for_no_check_of_what_it_does_not_use)
{
    const char *cache = verdicts_after("basket/sobol");

    assert_true(has_verdict(cache, "basket/european"));
    assert_false(has_verdict(cache, "basket/many"));
    assert_false(has_verdict(cache, "basket/single"));
    assert_false(has_verdict(verdicts_after("basket/european"), "basket/sobol"));
}

static unsigned count_confirmed(const char *name, const json_t *check, const json_t *oracle)
{
    unsigned count = 0;
    const char *pointer;
    json_t *answer;

    json_object_foreach (at(check, "/answers"), pointer, answer) {
        const json_t *expected = pointer_get(oracle, pointer);

        if (expected)
            check_near(number_at(answer, "/0"), json_number_value(expected), number_at(answer, "/1") / 4,
                       text_of("%s of %s", pointer, name), __FILE__, __LINE__);
        count += expected != NULL;
    }
    return count;
}

TEST(the_answers_are_the_oracles)
{
    const char *name;
    json_t *check;

    json_object_foreach ((json_t *)catalog_checks(), name, check) {
        const json_t *oracle = selftest_oracle(at(check, "/spec"));

        assert_true(json_object_size(at(check, "/answers")) > 0);
        if (oracle && count_confirmed(name, check, oracle) == 0)
            fail_test("the oracle has none of the answers of %s", name);
    }
}

/* No oracle has these points, so the closed forms confirm the answers only to their sampling error. */
TEST(the_answers_on_sobol_points_are_near_their_closed_forms)
{
    const json_t *answers = at(json_object_get(catalog_checks(), "basket/sobol"), "/answers");
    const BlackScholes margrabe = basket_black_scholes((European){1, 100, 95, 2, .volatility = sqrt(0.082)});
    const BlackScholes call = basket_black_scholes((European){1, 100, 105, 1, 0.04, .volatility = 0.3});

    assert_near(number_at(json_object_get(answers, "/series/instruments/price/0"), "/0"), margrabe.price,
                0.5);
    assert_near(number_at(json_object_get(answers, "/series/instruments/price/1"), "/0"), call.rho / 105,
                0.02);
}

static double price_of_check(const char *name)
{
    return number_at(
        json_object_get(at(json_object_get(catalog_checks(), name), "/answers"), "/summary/price"), "/0");
}

TEST(the_answers_for_dividends_barriers_and_scripts_are_near_their_closed_forms)
{
    const European put = {-1, 100, 100, 1, 0.04, 0, 0.3};
    const Continuous barrier = {{1, 100, 100, 1, 0.04, 0, 0.3}, 1, .level = 90, .rebate = 3};
    const BlackScholes call = basket_black_scholes((European){1, 100, 105, 1, 0.04, 0, 0.3});

    assert_near(price_of_check("basket/dividends"), basket_price_across_dividend(put, 0.5, 7), 0.2);
    assert_near(price_of_check("basket/bridges"), basket_continuous_price(barrier), 0.5);
    assert_near(price_of_check("basket/scripts"), call.price + 10 * call.rho / 105, 0.3);
}

TEST(each_kind_has_a_first_check_and_a_valid_speed_row)
{
    json_t *has_row = kept_json(json_object());
    const char *name;
    json_t *row;

    json_object_foreach ((json_t *)catalog_checks(), name, row) {
        if (json_array_size(at(row, "/when")) == 0)
            json_object_set_new(has_row, text_at(row, "/spec/kind"), json_false());
    }
    json_object_foreach ((json_t *)catalog_speed_rows(), name, row) {
        g_auto(Prepared) prepared = {0};
        g_auto(Error) err = {0};

        if (!spec_prepare(kept_json(json_deep_copy(at(row, "/spec"))), NULL, &prepared, &err))
            fail_test("%s: %s", name, error_detail(&err));
        json_object_update_existing(has_row, json_of("{'%s': true}", text_at(row, "/spec/kind")));
    }
    json_object_foreach ((json_t *)catalog_kind_schemas(), name, row)
        assert_true(json_is_true(at(has_row, "/%s", name)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_checks_pass_and_launch_every_kernel),
        cmocka_unit_test(a_job_like_a_check_makes_it_due),
        cmocka_unit_test(a_job_waits_for_no_check_of_what_it_does_not_use),
        cmocka_unit_test(the_answers_are_the_oracles),
        cmocka_unit_test(the_answers_on_sobol_points_are_near_their_closed_forms),
        cmocka_unit_test(the_answers_for_dividends_barriers_and_scripts_are_near_their_closed_forms),
        cmocka_unit_test(each_kind_has_a_first_check_and_a_valid_speed_row),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
