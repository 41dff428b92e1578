/* A job's life: submitted, waited for, listed, cancelled and deleted. */
#include <signal.h>
#include <string.h>

#include "tests/support/samples.h"

static Reply post_with(Daemon *daemon, const char *body, const char *header)
{
    return daemon_call(daemon, (Call){"POST", "/v1/jobs", body, .headers = LIST(header)});
}

static size_t count_jobs(Daemon *daemon)
{
    return json_array_size(at(expect(200, GET(daemon, "/v1/jobs?limit=1000")), "/jobs"));
}

TEST(a_job_is_answered_whole_when_waited_for)
{
    const Reply reply =
        POST(shared_daemon(), dumped(changed(quick_job(), "/name", "'Zoë'")), "/v1/jobs?wait=300");
    const json_t *job = expect(201, reply);

    assert_contains(reply.headers, text_of("Location: /v1/jobs/%s\r\n", text_at(job, "/id")));
    assert_string_equal(text_at(job, "/state"), "succeeded");
    assert_string_equal(text_at(job, "/name"), "Zoë");
    assert_string_equal(text_at(job, "/owner"), "default");
    assert_near(number_at(job, "/progress"), 1, 0);
    assert_json_equal(at(job, "/devices"), json_of("['cpu0']"));
    assert_true(strcmp(text_at(job, "/created_at"), text_at(job, "/finished_at")) <= 0);
    assert_true(number_at(job, "/stats/kernel_seconds") > 0);
    assert_near(number_at(job, "/spec/params/risk_aversion"), 2, 0);
    assert_json_equal(expect(200, GET(shared_daemon(), "/v1/jobs/%s", text_at(job, "/id"))), job);
}

TEST(a_changed_parameter_builds_and_allocates_nothing)
{
    run_job(shared_daemon(), example("economy/paper"));

    const json_t *second =
        run_job(shared_daemon(), changed(example("economy/paper"), "/params/discount_factor", "0.97"));
    assert_near(number_at(second, "/job/stats/programs_built"), 0, 0);
    assert_near(number_at(second, "/job/stats/buffers_allocated"), 0, 0);
}

TEST(a_bad_spec_queues_nothing)
{
    Daemon *daemon = shared_daemon();
    const size_t before = count_jobs(daemon);
    const Reply broken = POST(daemon, "{\n \"kind\": economy}", "/v1/jobs");

    assert_near(number_at(expect(400, broken), "/errors/0/line"), 2, 0);
    assert_contains(broken.headers, "application/problem+json");
    assert_contains(text_at(expect(400, POST(daemon, "{\"seed\": 1, \"seed\": 2}", "/v1/jobs")), "/detail"),
                    "duplicate");
    assert_contains(text_at(expect(400, POST(daemon, "", "/v1/jobs")), "/detail"), "empty");
    assert_refused(daemon, json_of("[]"), "", "object");
    assert_refused(daemon, json_of("{'kind': 'econmy'}"), "/kind", "economy");
    assert_refused(daemon, changed(quick_job(), "/params/discount_facter", "0.9"), "/params/discount_facter",
                   "discount_factor");
    assert_refused(daemon, changed(quick_job(), "/device", "'gpu7'"), "/device", "cpu0");
    assert_int_equal(count_jobs(daemon), before);
}

TEST(every_fault_is_in_one_answer)
{
    const json_t *spec = json_of(
        "{'kind': 'economy', 'seed': -1, 'params': {'risk_aversion': 'high', 'grid': {'points': 2}}}");

    assert_int_equal(
        json_array_size(at(expect(422, POST(shared_daemon(), dumped(spec), "/v1/jobs")), "/errors")), 3);
}

TEST(validation_resolves_a_spec_and_queues_nothing)
{
    Daemon *daemon = shared_daemon();
    const size_t before = count_jobs(daemon);
    const json_t *verdict =
        expect(200, POST(daemon, "\xEF\xBB\xBF{\"kind\": \"economy\", \"seed\": 1e3}", "/v1/validate"));

    assert_true(json_is_integer(at(verdict, "/spec/seed")));
    assert_true(number_at(verdict, "/estimate/device_bytes") > 0);
    assert_int_equal(count_jobs(daemon), before);
}

TEST(every_example_resolves_to_a_spec_that_resolves_to_itself)
{
    json_t *kind;
    size_t i;

    json_array_foreach (at(expect(200, GET(shared_daemon(), "/v1/kinds")), "/kinds"), i, kind) {
        json_t *spec;
        size_t k;

        assert_true(json_array_size(at(kind, "/examples")) > 0);
        json_array_foreach (at(kind, "/examples"), k, spec) {
            const json_t *once =
                at(expect(200, POST(shared_daemon(), dumped(spec), "/v1/validate")), "/spec");
            assert_json_equal(at(expect(200, POST(shared_daemon(), dumped(once), "/v1/validate")), "/spec"),
                              once);
        }
    }
}

TEST(a_key_gives_one_job)
{
    Daemon *daemon = shared_daemon();
    const char *key = "Idempotency-Key: first'); DROP TABLE jobs;--";
    const char *id = text_at(expect(201, post_with(daemon, dumped(quick_job()), key)), "/id");
    const char *respaced = kept(json_to_text(quick_job(), JSON_STYLE_READABLE));

    assert_string_equal(text_at(expect(200, post_with(daemon, respaced, key)), "/id"), id);
    expect(409, post_with(daemon, dumped(changed(quick_job(), "/seed", "2")), key));
}

TEST(a_list_pages_from_the_newest)
{
    Daemon *daemon = shared_daemon();
    const char *ids[5];

    for (int i = 0; i < 5; i++)
        ids[i] = submit(daemon, quick_job());
    await_end(daemon, ids[4]);

    const json_t *page = expect(200, GET(daemon, "/v1/jobs?limit=2&state=succeeded&kind=economy"));
    assert_string_equal(text_at(page, "/jobs/0/id"), ids[4]);
    assert_null(json_object_get(at(page, "/jobs/0"), "spec"));
    page = expect(200, GET(daemon, "/v1/jobs?limit=2&cursor=%s", text_at(page, "/next")));
    assert_string_equal(text_at(page, "/jobs/1/id"), ids[1]);
    assert_json_equal(expect(200, GET(daemon, "/v1/jobs?state=running")),
                      json_of("{'jobs': [], 'next': null}"));
    expect(400, GET(daemon, "/v1/jobs?state=done"));
    expect(400, GET(daemon, "/v1/jobs?limit=0"));
    expect(400, GET(daemon, "/v1/jobs?status=queued"));
}

TEST(priority_comes_before_age)
{
    Daemon *daemon = shared_daemon();
    const char *blocker = occupy(daemon);
    const char *older = submit(daemon, endless_job());
    const char *urgent = submit(daemon, changed(quick_job(), "/priority", "5"));

    assert_string_equal(text_at(expect(200, GET(daemon, "/v1/jobs/%s?wait=0.05", urgent)), "/state"),
                        "queued");
    cancel(daemon, blocker);
    assert_string_equal(text_at(await_end(daemon, urgent), "/state"), "succeeded");
    cancel(daemon, older);
}

TEST(a_cancel_frees_the_device_and_keeps_its_worker)
{
    Daemon *daemon = shared_daemon();
    const char *running = occupy(daemon);
    const char *waiting = submit(daemon, quick_job());
    const json_t *busy = await_device(daemon, "busy");

    assert_string_equal(text_at(busy, "/job"), running);
    expect(409, DELETE(daemon, "/v1/jobs/%s", running));
    expect(409, GET(daemon, "/v1/jobs/%s/result", running));
    assert_true(json_is_null(at(cancel(daemon, waiting), "/started_at")));
    assert_string_equal(text_at(cancel(daemon, running), "/state"), "cancelled");
    assert_json_equal(at(await_device(daemon, "idle"), "/worker_pid"), at(busy, "/worker_pid"));
    assert_string_equal(text_at(await_end(daemon, waiting), "/state"), "cancelled");
}

TEST(a_job_that_has_ended_stays_so_until_deleted)
{
    Daemon *daemon = shared_daemon();
    const char *id = text_at(run_job(daemon, quick_job()), "/job/id");

    assert_string_equal(text_at(cancel(daemon, id), "/state"), "succeeded");
    expect(204, DELETE(daemon, "/v1/jobs/%s", id));
    expect(404, GET(daemon, "/v1/jobs/%s", id));
    expect(404, GET(daemon, "/v1/jobs/%s/log", id));
    expect(404, DELETE(daemon, "/v1/jobs/%s", id));
}

TEST(a_timeout_counts_running_time_only)
{
    Daemon *daemon = shared_daemon();
    const char *blocker = submit(daemon, changed(endless_job(), "/timeout_seconds", "1.5"));
    const char *patient = submit(daemon, changed(quick_job(), "/timeout_seconds", "1"));

    assert_contains(text_at(await_end(daemon, blocker), "/error/detail"), "timeout_seconds");
    assert_string_equal(text_at(await_end(daemon, patient), "/state"), "succeeded");
}

TEST(the_daemon_stops_cleanly)
{
    assert_int_equal(daemon_stop(shared_daemon(), SIGTERM), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_is_answered_whole_when_waited_for),
        cmocka_unit_test(a_changed_parameter_builds_and_allocates_nothing),
        cmocka_unit_test(a_bad_spec_queues_nothing),
        cmocka_unit_test(every_fault_is_in_one_answer),
        cmocka_unit_test(validation_resolves_a_spec_and_queues_nothing),
        cmocka_unit_test(every_example_resolves_to_a_spec_that_resolves_to_itself),
        cmocka_unit_test(a_key_gives_one_job),
        cmocka_unit_test(a_list_pages_from_the_newest),
        cmocka_unit_test(priority_comes_before_age),
        cmocka_unit_test(a_cancel_frees_the_device_and_keeps_its_worker),
        cmocka_unit_test(a_job_that_has_ended_stays_so_until_deleted),
        cmocka_unit_test(a_timeout_counts_running_time_only),
        cmocka_unit_test(the_daemon_stops_cleanly),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
