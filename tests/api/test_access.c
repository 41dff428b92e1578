/* Who may ask, and how much. */
#include <signal.h>
#include <string.h>

#include "server/http/routes.h"
#include "tests/support/samples.h"

static long status_with(Daemon *daemon, const char *header)
{
    return daemon_call(daemon, (Call){"GET", "/v1/jobs", .headers = LIST(header)}).status;
}

static const char *token_file(const char *content)
{
    return write_file(scratch_folder(), "tokens", content);
}

TEST(a_web_page_cannot_drive_a_local_daemon)
{
    Daemon *daemon = shared_daemon();

    assert_int_equal(status_with(daemon, text_of("Origin: %s", daemon->url)), 200);
    assert_int_equal(status_with(daemon, "Origin: http://other.example"), 403);
    assert_int_equal(status_with(daemon, "Origin: null"), 403);
    assert_int_equal(status_with(daemon, "Host: localhost:1"), 200);
    assert_int_equal(status_with(daemon, "Host: [::1]:1"), 200);
    assert_int_equal(status_with(daemon, "Host: 127.0.0.1.other.example"), 403);
}

TEST(tokens_guard_all_but_the_health_checks)
{
    const char *path =
        token_file("\xEF\xBB\xBF" ANN " # admin\r\n\r\n# a comment\r\nsecret#0123456789  risk # desk\r\n");
    Daemon *daemon = daemon_start(LIST("--token-file", path), NULL);

    expect(200, GET(daemon, "/healthz"));
    assert_contains(GET(daemon, "/").headers, "Content-Security-Policy: default-src 'none'");
    assert_contains(GET(daemon, "/assets/vendor/chart.js").headers, "text/javascript");
    expect(404, GET(daemon, "/assets/vendor/absent.js"));
    assert_contains(GET(daemon, "/metrics").headers, "WWW-Authenticate: Bearer");
    assert_int_equal(status_with(daemon, "Authorization: Bearer ann-"), 401);
    assert_int_equal(status_with(daemon, "Authorization: Bearer " ANN), 200);
    daemon->token = ANN;
    assert_true(json_is_false(at(expect(200, GET(daemon, "/v1/status")), "/admin")));
    daemon->token = "secret#0123456789";
    assert_string_equal(text_at(run_job(daemon, quick_job()), "/job/owner"), "risk");
    assert_string_equal(text_at(expect(200, GET(daemon, "/v1/status")), "/owner"), "risk");
    assert_near(number_at(expect(200, GET(daemon, "/v1/status")), "/states/succeeded"), 1, 0);

    assert_true(g_file_set_contents(path, BOB "\n", -1, NULL));
    kill(daemon->pid, SIGHUP);
    while (GET(daemon, "/v1/jobs").status != 401)
        g_usleep(1000);
    daemon->token = BOB;
    expect(200, GET(daemon, "/v1/jobs"));
    daemon_stop(daemon, SIGTERM);
    assert_null(strstr(daemon_journal(daemon), "0123456789"));
    assert_contains(daemon_journal(daemon), "\"unauthorized\",\"address\":\"127.0.0.1\"");
}

TEST(a_token_file_that_does_not_say_what_its_writer_meant_is_refused)
{
    const char *const slips[][2] = {
        {ANN " # ann\n" BOB " # bob\n", "line 2: this token has no name"},
        {ANN " admin\n", "write TOKEN NAME admin"},
        {"x ann\n", "at least 16 characters"},
        {"ann " ANN "\n", "comes first"},
    };
    const char *const *serve =
        LIST(throng_binary(), "serve", "--listen=127.0.0.1:0", "--data", scratch_folder());

    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        const char *variable = text_of("THRONG_TOKEN_FILE=%s", token_file(slips[i][0]));
        assert_contains(expect_exit(2, run_program(serve, LIST(variable))).err, slips[i][1]);
    }
    assert_contains(expect_exit(2, run_program(serve, LIST("THRONG_TOKEN_FILE="))).err, "is empty");
}

TEST(a_misspelt_variable_is_pointed_out)
{
    const char *const *variables = LIST("THRONG_TOKENFILE=tokens", "THRONG_KEEP_DAYS=1");
    Daemon *daemon = daemon_start(NULL, variables);

    daemon_stop(daemon, SIGTERM);
    assert_contains(daemon_journal(daemon),
                    "THRONG_TOKENFILE is ignored; the nearest that Throng reads is THRONG_TOKEN_FILE");
    assert_null(strstr(daemon_journal(daemon), "KEEP_DAYS"));
    assert_contains(run_program(LIST(throng_binary(), "example"), variables).err, "THRONG_TOKEN_FILE");
}

/* The proxy is a second daemon, whose log would show the request. */
TEST(the_command_line_sends_no_local_call_to_a_proxy)
{
    Daemon *proxy = daemon_start(LIST("--log-level=debug"), NULL);

    expect_exit(0, run_program(LIST(throng_binary(), "jobs", "--url", shared_daemon()->url),
                               LIST(text_of("http_proxy=%s", proxy->url), "no_proxy=", "NO_PROXY=")));
    daemon_stop(proxy, SIGTERM);
    assert_null(strstr(daemon_journal(proxy), "/v1/jobs"));
}

TEST(uploads_and_an_owners_jobs_are_listed_and_deletions_are_logged)
{
    Daemon *daemon = team_daemon(NULL);

    daemon->token = ANN;
    const char *old = text_at(upload(daemon, "x", 1), "/file");
    const char *new = text_at(upload(daemon, "yy", 2), "/file");
    const char *job = text_at(run_job(daemon, trivial_job()), "/job/id");
    const json_t *page = expect(200, GET(daemon, "/v1/files?limit=1"));
    assert_string_equal(text_at(page, "/files/0/id"), new);
    assert_near(number_at(page, "/files/0/bytes"), 2, 0);
    expect(204, DELETE(daemon, "/v1/files/%s", new));
    assert_string_equal(
        text_at(expect(200, GET(daemon, "/v1/files?cursor=%s", text_at(page, "/next"))), "/files/0/id"), old);
    expect(400, GET(daemon, "/v1/files?cursor=2"));
    expect(400, GET(daemon, "/v1/jobs?cursor=%032d", 2));

    daemon->token = BOB;
    run_job(daemon, trivial_job());
    assert_json_equal(at(expect(200, GET(daemon, "/v1/files")), "/files"), json_of("[]"));
    assert_json_equal(at(expect(200, GET(daemon, "/v1/jobs?owner=ann")), "/jobs"), json_of("[]"));
    daemon->token = ADMIN;
    page = at(expect(200, GET(daemon, "/v1/jobs?owner=ann")), "/jobs");
    assert_int_equal(json_array_size(page), 1);
    assert_string_equal(text_at(page, "/0/id"), job);
    expect(204, DELETE(daemon, "/v1/jobs/%s", job));
    daemon_stop(daemon, SIGTERM);
    assert_contains(daemon_journal(daemon), text_of("\"deleted\",\"job\":\"%s\",\"by\":\"ops\"", job));
}

TEST(owners_see_only_their_own)
{
    Daemon *daemon = team_daemon(NULL);
    const Call keyed = {"POST", "/v1/jobs", dumped(quick_job()), .headers = LIST("Idempotency-Key: k")};

    daemon->token = ANN;
    const char *id = occupy(daemon);
    const char *file = text_at(upload(daemon, "x", 1), "/file");
    expect(201, daemon_call(daemon, keyed));

    daemon->token = BOB;
    assert_int_equal(json_array_size(at(expect(200, GET(daemon, "/v1/jobs")), "/jobs")), 0);
    expect(404, GET(daemon, "/v1/jobs/%s", id));
    expect(404, GET(daemon, "/v1/jobs/%s/log", id));
    expect(404, POST(daemon, "", "/v1/jobs/%s/cancel", id));
    expect(404, DELETE(daemon, "/v1/files/%s", file));
    assert_true(json_is_null(at(await_device(daemon, "busy"), "/job")));
    expect(201, daemon_call(daemon, keyed));

    daemon->token = ADMIN;
    assert_int_equal(json_array_size(at(expect(200, GET(daemon, "/v1/jobs")), "/jobs")), 3);
    assert_string_equal(text_at(cancel(daemon, id), "/owner"), "ann");
    daemon_stop(daemon, SIGTERM);
}

TEST(limits_are_refused_just_past_their_edges)
{
    Daemon *daemon = daemon_start(LIST("--max-spec-bytes=1000", "--max-nesting=3", "--max-queued-jobs=1"),
                                  LIST("THRONG_MAX_FILE_BYTES=10", "THRONG_MAX_WAIT_SECONDS=1"));
    const char *spec = dumped(quick_job());

    expect(200, POST(daemon, text_of("%-1000s", spec), "/v1/validate"));
    assert_contains(text_at(expect(413, POST(daemon, text_of("%-1001s", spec), "/v1/jobs")), "/detail"),
                    "/v1/files");
    expect(413, daemon_call(daemon, (Call){"POST", "/v1/jobs", text_of("%-9000s", spec),
                                           .headers = LIST("Transfer-Encoding: chunked")}));
    expect(400, POST(daemon, "[[[[]]]]", "/v1/jobs"));
    expect(201, POST(daemon, "0123456789", "/v1/files"));
    expect(413, POST(daemon, "0123456789a", "/v1/files"));

    occupy(daemon);
    const char *waiting = submit(daemon, quick_job());
    const Reply refused = POST(daemon, spec, "/v1/jobs");
    expect(429, refused);
    assert_contains(refused.headers, "Retry-After:");
    assert_string_equal(text_at(expect(200, GET(daemon, "/v1/jobs/%s?wait=9999", waiting)), "/state"),
                        "queued");
    daemon_stop(daemon, SIGTERM);
}

static int handshake(const Daemon *daemon, const char *version)
{
    const char *address = daemon->url + strlen("https://");

    return run_program(
               LIST("openssl", "s_client", version, "-cipher", "DEFAULT:@SECLEVEL=0", "-connect", address),
               NULL)
        .status;
}

TEST(https_is_served_with_a_certificate)
{
    const char *folder = scratch_folder();
    const char *key = text_of("%s/key.pem", folder);
    const char *certificate = text_of("%s/cert.pem", folder);
    const Ran made = run_program(LIST("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                                      "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=test", "-addext",
                                      "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate),
                                 NULL);

    assert_int_equal(made.status, 0);
    g_setenv("CURL_CA_BUNDLE", certificate, TRUE);
    Daemon *daemon = daemon_start(LIST("--tls-cert", certificate, "--tls-key", key), NULL);
    assert_true(g_str_has_prefix(daemon->url, "https://"));
    run_job(daemon, quick_job());
    assert_int_equal(handshake(daemon, "-tls1_2"), 0);
    assert_int_not_equal(handshake(daemon, "-tls1_1"), 0);
    daemon_stop(daemon, SIGTERM);
}

TEST(a_wrong_route_or_method_says_so)
{
    const Reply reply = DELETE(shared_daemon(), "/v1/jobs");

    expect(405, reply);
    assert_contains(reply.headers, "Allow: POST, GET");
    expect(404, GET(shared_daemon(), "/v2/jobs"));
}

TEST(openapi_describes_exactly_the_routes_and_their_options)
{
    const json_t *document = expect(200, GET(shared_daemon(), "/v1/openapi.json"));
    size_t undescribed = 0;
    const char *path;
    json_t *methods;

    for (const Route *route = routes; route->path; route++, undescribed++) {
        const json_t *operation = json_object_get(json_object_get(at(document, "/paths"), route->path),
                                                  kept(g_ascii_strdown(route->method, -1)));
        g_autoptr(GString) options = g_string_new(NULL);
        json_t *parameter;
        size_t i;

        if (!operation)
            fail_test("openapi.json lacks %s %s", route->method, route->path);
        json_array_foreach (json_object_get(operation, "parameters"), i, parameter) {
            const json_t *whole = json_get_text(parameter, "$ref")
                                      ? at(document, "%s", text_at(parameter, "/$ref") + 1)
                                      : parameter;
            if (json_text_is(whole, "in", "query"))
                g_string_append_printf(options, "%s%s", options->len ? " " : "", text_at(whole, "/name"));
        }
        assert_string_equal(options->str, route->options ? route->options : "");
    }
    json_object_foreach (at(document, "/paths"), path, methods)
        undescribed -= json_object_size(methods);
    assert_int_equal(undescribed, 0);
}

TEST(metrics_count_jobs_devices_and_requests)
{
    run_job(shared_daemon(), quick_job());

    const char *page = GET(shared_daemon(), "/metrics").body;
    assert_contains(page, "throng_jobs{state=\"succeeded\"} 1\n");
    assert_contains(page, "throng_devices{state=\"unhealthy\"} 0\n");
    assert_contains(page,
                    "throng_request_seconds_count{method=\"POST\",route=\"/v1/jobs\",status=\"201\"} 1\n");
}

TEST(the_journal_is_a_json_object_a_line)
{
    daemon_stop(shared_daemon(), SIGTERM);

    char **lines = kept(g_strsplit(daemon_journal(shared_daemon()), "\n", 0));
    assert_true(g_strv_length(lines) > 4);
    for (; **lines; lines++)
        assert_non_null(json_get_text(kept_json(json_loads(*lines, 0, NULL)), "event"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_web_page_cannot_drive_a_local_daemon),
        cmocka_unit_test(tokens_guard_all_but_the_health_checks),
        cmocka_unit_test(a_token_file_that_does_not_say_what_its_writer_meant_is_refused),
        cmocka_unit_test(a_misspelt_variable_is_pointed_out),
        cmocka_unit_test(the_command_line_sends_no_local_call_to_a_proxy),
        cmocka_unit_test(uploads_and_an_owners_jobs_are_listed_and_deletions_are_logged),
        cmocka_unit_test(owners_see_only_their_own),
        cmocka_unit_test(limits_are_refused_just_past_their_edges),
        cmocka_unit_test(https_is_served_with_a_certificate),
        cmocka_unit_test(a_wrong_route_or_method_says_so),
        cmocka_unit_test(openapi_describes_exactly_the_routes_and_their_options),
        cmocka_unit_test(metrics_count_jobs_devices_and_requests),
        cmocka_unit_test(the_journal_is_a_json_object_a_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
