#include "tests/support/jobs.h"

#include <glob.h>
#include <signal.h>
#include <string.h>

#include "base/clock.h"
#include "jobs/catalog.h"

const char *submit(Daemon *daemon, const json_t *spec)
{
    return text_at(expect(201, POST(daemon, dumped(spec), "/v1/jobs")), "/id");
}

json_t *await_end(Daemon *daemon, const char *id)
{
    json_t *job = expect(200, GET(daemon, "/v1/jobs/%s?wait=300", id));

    if (json_is_null(at(job, "/finished_at")))
        fail_test("the job has not ended: %s", dumped(job));
    return job;
}

json_t *await_progress(Daemon *daemon, const char *id, double progress)
{
    const double deadline = clock_seconds() + 120;

    for (;; g_usleep(5000)) {
        json_t *job = expect(200, GET(daemon, "/v1/jobs/%s", id));

        if (clock_seconds() > deadline)
            fail_test("the job has got no further: %.2000s", dumped(job));

        if (!json_is_null(at(job, "/finished_at")))
            fail_test("the job ended too soon: %.2000s", dumped(job));
        if (json_text_is(job, "state", "running") && number_at(job, "/progress") > progress)
            return job;
    }
}

static json_t *whole_log(Daemon *daemon, const char *id)
{
    json_t *entries = json_array();
    const json_t *page = NULL;

    while (!json_get_flag(page, "done")) {
        page = expect(200, GET(daemon, "/v1/jobs/%s/log?after=%d", id, (int)json_get_integer(page, "next")));
        json_array_extend(entries, at(page, "/entries"));
    }
    return entries;
}

json_t *outcome_of(Daemon *daemon, const char *id)
{
    json_t *job = await_end(daemon, id);

    if (!json_text_is(job, "state", "succeeded"))
        fail_test("the job did not succeed: %s\n%s", dumped(at(job, "/error")), daemon_journal(daemon));

    const json_t *result = expect(200, GET(daemon, "/v1/jobs/%s/result", id));
    json_t *series = json_object();
    json_t *item;
    size_t i;

    json_array_foreach (at(result, "/series"), i, item) {
        const char *name = text_at(item, "/name");
        const char *escaped = kept(g_uri_escape_string(name, NULL, FALSE));

        json_object_set(series, name,
                        at(expect(200, GET(daemon, "/v1/jobs/%s/series/%s", id, escaped)), "/columns"));
    }
    return kept_json(json_pack("{s:O, s:O, s:o, s:O, s:o}", "job", job, "summary", at(result, "/summary"),
                               "series", series, "artifacts", at(result, "/artifacts"), "log",
                               whole_log(daemon, id)));
}

json_t *run_job(Daemon *daemon, const json_t *spec)
{
    return outcome_of(daemon, submit(daemon, spec));
}

json_t *result_in(const json_t *outcome)
{
    return kept_json(
        json_pack("{s:O, s:O}", "summary", at(outcome, "/summary"), "series", at(outcome, "/series")));
}

json_t *assert_refused(Daemon *daemon, const json_t *spec, const char *pointer, const char *words)
{
    const json_t *problem = expect(422, POST(daemon, dumped(spec), "/v1/jobs"));
    json_t *fault;
    size_t i;

    json_array_foreach (at(problem, "/errors"), i, fault) {
        if (json_text_is(fault, "pointer", pointer) && strstr(text_at(fault, "/detail"), words))
            return fault;
    }
    fail_test("no fault at %s says \"%s\": %s", pointer, words, dumped(at(problem, "/errors")));
}

json_t *assert_job_fails(Daemon *daemon, const json_t *spec, const char *words)
{
    json_t *job = await_end(daemon, submit(daemon, spec));

    assert_string_equal(text_at(job, "/state"), "failed");
    assert_contains(text_at(job, "/error/detail"), words);
    return job;
}

json_t *upload(Daemon *daemon, const void *bytes, size_t size)
{
    const json_t *file =
        expect(201, daemon_call(daemon, (Call){"POST", "/v1/files", size ? bytes : "", .size = size}));

    return json_of("{'file': '%s'}", text_at(file, "/id"));
}

json_t *example(const char *name)
{
    const json_t *spec = json_object_get(catalog_examples(), name);

    if (!spec)
        fail_test("there is no example %s", name);
    return kept_json(json_deep_copy(spec));
}

static const char *oclgrind_driver(void)
{
    glob_t found;

    if (glob("/usr/lib{,/*}/oclgrind/liboclgrind-rt-icd.so", GLOB_BRACE, NULL, &found) != 0)
        fail_test("Oclgrind is not installed");

    const char *path = text_of("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

/* Oclgrind exits with 0 whatever it finds, so its log must be empty. */
/* Oclgrind is slow, and gives the same findings in the sanitizers' run and on the GPU's path. */
static void skip_if_a_repeat(void)
{
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
    if (g_getenv("THRONG_LANES"))
        skip();
}

json_t *run_under_oclgrind(const json_t *spec)
{
    skip_if_a_repeat();

    const char *log = write_file(scratch_folder(), "oclgrind.log", "");
    Daemon *daemon =
        daemon_start(LIST("--hang-seconds=600"),
                     LIST(text_of("OCL_ICD_VENDORS=%s", oclgrind_driver()), text_of("OCLGRIND_LOG=%s", log),
                          "OCLGRIND_DATA_RACES=1", "OCLGRIND_CHECK_API=1", "OCLGRIND_MAX_ERRORS=5",
                          "THRONG_SKIP_SELFTEST=1"));
    json_t *outcome = run_job(daemon, spec);

    assert_contains(text_at(outcome, "/job/provenance/device"), "Oclgrind");
    daemon_stop(daemon, SIGTERM);

    const char *findings = content_at(log);
    if (*findings)
        fail_test("Oclgrind found: %.4000s", findings);
    return outcome;
}
