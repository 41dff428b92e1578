/* Each stated limit at its default, at its edge and just past it, with memory capped. */
#include <math.h>
#include <signal.h>
#include <sys/resource.h>

#include "jobs/catalog.h"
#include "tests/support/samples.h"
#include "tests/support/sockets.h"

static Daemon *capped_daemon(void)
{
    static Daemon *daemon;

    if (daemon)
        return daemon;
    daemon = daemon_start(LIST("--host-memory-bytes=1073741824"), NULL);
#ifndef __SANITIZE_ADDRESS__ /* whose shadow memory would count */
    assert_int_equal(prlimit(daemon->pid, RLIMIT_DATA, &(struct rlimit){512 << 20, RLIM_INFINITY}, NULL), 0);
#endif
    return daemon;
}

static void assert_problem(long status, const char *words, Reply reply)
{
    assert_contains(text_at(expect(status, reply), "/detail"), words);
}

static const char *nested(size_t depth)
{
    return text_of("%s%s", (char *)kept(g_strnfill(depth, '[')), (char *)kept(g_strnfill(depth, ']')));
}

static json_t *counting_to(int count)
{
    json_t *numbers = json_array();

    for (int i = 0; i < count; i++)
        json_array_append_new(numbers, json_integer(i));
    return numbers;
}

TEST(the_services_own)
{
    Daemon *daemon = capped_daemon();
    const char *spec = dumped(trivial_job());
    const json_t *sweep =
        kept_json(json_pack("{s:O, s:{s:o}}", "job", trivial_job(), "vary", "/seed", counting_to(10001)));
    const int upload = socket_open(
        daemon, "POST /v1/files HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2147483649\r\n\r\n");

    assert_contains(socket_answer(upload), "--max-file-bytes");
    expect(200, POST(daemon, text_of("%-2097152s", spec), "/v1/validate"));
    assert_problem(413, "--max-spec-bytes", POST(daemon, text_of("%-2097153s", spec), "/v1/validate"));
    expect(422, POST(daemon, nested(64), "/v1/validate"));
    assert_problem(400, "64", POST(daemon, nested(65), "/v1/validate"));
    assert_problem(422, "10000", POST(daemon, dumped(sweep), "/v1/sweeps"));
    assert_problem(400, "1000", GET(daemon, "/v1/jobs?limit=1001"));
    assert_problem(400, "255",
                   daemon_call(daemon, (Call){"POST", "/v1/jobs", spec,
                                              .headers = LIST(text_of("Idempotency-Key: %0256d", 0))}));
}

#ifndef __SANITIZE_ADDRESS__
TEST(a_spec_that_exhausts_a_host_worker)
{
    Daemon *daemon = daemon_start(LIST("--host-memory-bytes=67108864"), NULL);
    g_autoptr(GString) objects = g_string_new("[{}");

    while (objects->len < 2000000)
        g_string_append(objects, ",{}");
    g_string_append_c(objects, ']');
    assert_problem(413, "--host-memory-bytes", POST(daemon, objects->str, "/v1/jobs"));
    run_job(daemon, trivial_job());
    daemon_stop(daemon, SIGTERM);
}
#endif

/* At its edge a field may still be refused, for what it makes of the others; but it must get an answer. */
static void try_maximum(const json_t *spec, const char *pointer, double maximum)
{
    const json_t *at_edge = changed(spec, pointer, "%.17g", maximum);
    const Reply reply = POST(capped_daemon(), dumped(at_edge), "/v1/validate");

    if (reply.status != 200 && reply.status != 422)
        fail_test("%s at %g: %s", pointer, maximum, reply.body);
    assert_refused(capped_daemon(), changed(spec, pointer, "%.17g", floor(maximum * (1 + 1e-15)) + 1),
                   pointer, "at most");
}

/* Gives the number of limits tried, in the fields that can be reached from the spec. */
static int try_fields(const json_t *spec, const json_t *schema, const json_t *value, const char *pointer)
{
    const json_t *first_item = json_array_get(value, 0);
    const char *name;
    json_t *field;
    int tried = 0;

    if (json_object_get(schema, "maximum")) {
        try_maximum(spec, pointer, json_get_number(schema, "maximum"));
        return 1;
    }
    if (first_item)
        return try_fields(spec, json_object_get(schema, "items"), first_item, text_of("%s/0", pointer));
    json_object_foreach (json_object_get(schema, "properties"), name, field)
        tried += try_fields(spec, field, json_object_get(value, name), text_of("%s/%s", pointer, name));
    return tried;
}

TEST(every_maximum_in_a_kinds_schema)
{
    const char *const examples[] = {"economy/aiyagari", "basket/european", "annuity/fair-fee",
                                    "traffic/town"};

    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        const json_t *spec = example(examples[i]);

        assert_true(try_fields(spec, catalog_kind_schema(text_at(spec, "/kind")), at(spec, "/params"),
                               "/params") > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_services_own),
#ifndef __SANITIZE_ADDRESS__
        cmocka_unit_test(a_spec_that_exhausts_a_host_worker),
#endif
        cmocka_unit_test(every_maximum_in_a_kinds_schema),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
