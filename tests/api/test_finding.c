/* Finding jobs: by the start of an id, by words, and with sweeps folded. */
#include "tests/support/samples.h"

static Daemon *as(const char *token)
{
    static Daemon *daemon;

    if (!daemon)
        daemon = team_daemon(NULL);
    daemon->token = token;
    return daemon;
}

static const char *queued(const char *token, const char *collection, const json_t *spec)
{
    return text_at(expect(201, POST(as(token), dumped(spec), "/v1/%s", collection)), "/id");
}

static json_t *named(const char *name)
{
    return changed(quick_job(), "/name", "'%s'", name);
}

static const char *sweep_of(const char *token, const char *name, const char *seeds)
{
    return queued(
        token, "sweeps",
        json_of("{'name': '%s', 'job': %s, 'vary': {'/seed': %s}}", name, dumped(quick_job()), seeds));
}

static json_t *listed(const char *token, const char *query)
{
    return at(expect(200, GET(as(token), "/v1/jobs?%s", query)), "/jobs");
}

TEST(the_start_of_an_id_names_one_job_of_the_callers_or_is_refused)
{
    const char *id = queued(ANN, "jobs", quick_job());
    const char *sweep = sweep_of(BOB, "many", "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17]");
    int refusals = 0;

    assert_string_equal(text_at(expect(200, GET(as(ANN), "/v1/jobs/%.1s?wait=60", id)), "/id"), id);
    expect(200, GET(as(ANN), "/v1/jobs/%.1s/series/policy", id));
    expect(404, GET(as(BOB), "/v1/jobs/%.12s", id));
    assert_string_equal(text_at(expect(200, GET(as(BOB), "/v1/sweeps/%.10s?wait=60", sweep)), "/id"), sweep);
    assert_int_equal(json_array_size(listed(BOB, text_of("sweep=%.10s", sweep))), 17);

    /* Two of seventeen ids must share a first digit. */
    for (int digit = 0; digit < 16; digit++) {
        if (GET(as(BOB), "/v1/jobs/%x", digit).status != 400)
            continue;
        assert_contains(text_at(expect(400, DELETE(as(BOB), "/v1/jobs/%x", digit)), "/detail"),
                        "give more of it");
        refusals++;
    }
    assert_true(refusals > 0);
    assert_int_equal(json_array_size(listed(BOB, "")), 17);
}

TEST(a_search_finds_names_in_any_case_and_starts_of_ids)
{
    const char *id = queued(ANN, "jobs", named("Öl up 5%"));
    const char *sweep = sweep_of(ANN, "Reforms", "[1, 2]");

    queued(ANN, "jobs", named("Oil up 50"));
    for (const char *const *words = LIST("%C3%B6L", "5%25", text_of("%.9s", id)); *words; words++) {
        const json_t *jobs = listed(ANN, text_of("search=%s", *words));

        assert_int_equal(json_array_size(jobs), 1);
        assert_string_equal(text_at(jobs, "/0/id"), id);
    }
    assert_int_equal(json_array_size(listed(ANN, "search=reform")), 2);
    assert_int_equal(json_array_size(listed(ANN, text_of("search=%.9s", sweep))), 2);
    assert_int_equal(json_array_size(listed(BOB, "search=up")), 0);
    assert_int_equal(json_array_size(listed(ANN, "search=%FF'")), 0);
}

TEST(a_folded_sweep_is_one_row_on_whatever_page)
{
    const char *before = queued(ADMIN, "jobs", quick_job());
    const char *sweep = sweep_of(ADMIN, "folded", "[1, 2, 3]");
    const json_t *first = expect(200, GET(as(ADMIN), "/v1/jobs?fold=sweeps&limit=1"));
    const json_t *second = listed(ADMIN, text_of("fold=sweeps&limit=1&cursor=%s", text_at(first, "/next")));

    assert_string_equal(text_at(first, "/jobs/0/folded/id"), sweep);
    assert_near(number_at(first, "/jobs/0/folded/size"), 3, 0);
    assert_string_equal(text_at(second, "/0/id"), before);

    /* A sweep is found by any of its jobs, and not only by its last. */
    const char *oldest = text_at(listed(ADMIN, text_of("sweep=%s", sweep)), "/2/id");
    assert_string_equal(text_at(listed(ADMIN, text_of("fold=sweeps&search=%s", oldest)), "/0/folded/id"),
                        sweep);
    expect(400, GET(as(ADMIN), "/v1/jobs?fold=yes"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_start_of_an_id_names_one_job_of_the_callers_or_is_refused),
        cmocka_unit_test(a_search_finds_names_in_any_case_and_starts_of_ids),
        cmocka_unit_test(a_folded_sweep_is_one_row_on_whatever_page),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
