/* What is removed by age and by size, and what never is. */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/samples.h"
#include "tests/support/sockets.h"

static void await_removal(Daemon *daemon, const char *collection, const char *id)
{
    for (int i = 0; GET(daemon, "/v1/%s/%s", collection, id).status != 404; i++) {
        assert_true(i < 3000);
        g_usleep(10000);
    }
}

static const char *file_of(Daemon *daemon, char filler, size_t size)
{
    return text_at(upload(daemon, kept(g_strnfill(size, filler)), size), "/file");
}

static const char *ended_job(Daemon *daemon)
{
    return text_at(run_job(daemon, trivial_job()), "/job/id");
}

static const json_t *ended_sweep(Daemon *daemon)
{
    const json_t *sweep =
        changed(json_of("{'vary': {'/seed': [1, 2]}}"), "/job", "%s", dumped(trivial_job()));

    return expect(201, POST(daemon, dumped(sweep), "/v1/sweeps?wait=300"));
}

static void age_job(const Daemon *daemon, const char *id)
{
    daemon_query(daemon,
                 text_of("UPDATE jobs SET finished_at = finished_at - 3 * 86400000 WHERE id = '%s'", id));
}

TEST(old_jobs_and_the_uploads_that_only_they_name_are_removed)
{
    Daemon *daemon = daemon_start(LIST("--keep-days=2"), NULL);
    const char *old = ended_job(daemon);
    const char *recent = ended_job(daemon);
    const json_t *old_sweep = ended_sweep(daemon);
    const json_t *half_old_sweep = ended_sweep(daemon);
    const char *old_jobs_file = file_of(daemon, 'a', 10);
    const char *recent_jobs_file = file_of(daemon, 'b', 10);

    daemon_stop(daemon, SIGTERM);
    daemon_query(daemon, "INSERT INTO job_files SELECT row_number() OVER (ORDER BY id), id FROM blobs");
    daemon_query(daemon, "UPDATE blobs SET uploaded_at = uploaded_at - 3 * 86400000");
    age_job(daemon, text_at(half_old_sweep, "/jobs/0"));
    age_job(daemon, old);
    age_job(daemon, text_at(old_sweep, "/jobs/0"));
    age_job(daemon, text_at(old_sweep, "/jobs/1"));
    daemon_resume(daemon);

    const char *new_file = file_of(daemon, 'c', 10);
    await_removal(daemon, "jobs", old);
    await_removal(daemon, "files", old_jobs_file);
    await_removal(daemon, "sweeps", text_at(old_sweep, "/id"));
    outcome_of(daemon, recent);
    outcome_of(daemon, text_at(half_old_sweep, "/jobs/0"));
    expect(200, GET(daemon, "/v1/files/%s", recent_jobs_file));
    expect(200, GET(daemon, "/v1/files/%s", new_file));
    daemon_stop(daemon, SIGTERM);
}

TEST(a_store_past_its_size_loses_its_oldest_and_shrinks)
{
    Daemon *daemon = daemon_start(LIST("--keep-bytes=5000000", "--grace-seconds=1"), NULL);
    const char *first = file_of(daemon, 'a', 3000000);
    const char *job = ended_job(daemon);
    const char *second = file_of(daemon, 'b', 3000000);

    await_removal(daemon, "files", first);
    expect(200, GET(daemon, "/v1/files/%s", second));
    outcome_of(daemon, job);
    assert_contains(GET(daemon, "/metrics").body, "throng_store_bytes 3");
    daemon_stop(daemon, SIGTERM);
    assert_string_equal(daemon_query(daemon, "PRAGMA freelist_count"), "0");
}

TEST(the_owner_who_has_the_most_loses_first)
{
    Daemon *daemon =
        daemon_start(LIST("--token-file", team_tokens(), "--keep-bytes=6000000", "--grace-seconds=1"), NULL);

    daemon->token = ANN;
    const char *oldest = file_of(daemon, 'a', 1000000);
    daemon->token = BOB;
    const char *first = file_of(daemon, 'b', 3000000);
    const char *second = file_of(daemon, 'c', 3000000);

    await_removal(daemon, "files", first);
    expect(200, GET(daemon, "/v1/files/%s", second));
    daemon->token = ANN;
    expect(200, GET(daemon, "/v1/files/%s", oldest));
    daemon_stop(daemon, SIGTERM);
}

TEST(others_lose_nothing_in_vain_to_an_owner_whose_things_are_too_young_to_go)
{
    Daemon *daemon = daemon_start(LIST("--token-file", team_tokens(), "--keep-bytes=2000000"), NULL);

    daemon->token = ANN;
    const char *anns = ended_job(daemon);
    daemon->token = BOB;
    const char *bobs = ended_job(daemon);
    file_of(daemon, 'b', 3000000);
    daemon_stop(daemon, SIGTERM);
    age_job(daemon, anns);
    age_job(daemon, bobs);
    daemon_resume(daemon);

    await_removal(daemon, "jobs", bobs);
    daemon_stop(daemon, SIGTERM);
    assert_string_equal(daemon_query(daemon, "SELECT id FROM jobs"), anns);
}

TEST(unfinished_jobs_stay_however_small_the_size)
{
    Daemon *daemon = daemon_start(LIST("--keep-bytes=1", "--grace-seconds=1"), NULL);
    const char *running = occupy(daemon);
    const char *queued = submit(daemon, trivial_job());
    const char *cancelled = submit(daemon, trivial_job());

    cancel(daemon, cancelled);
    await_removal(daemon, "jobs", cancelled);
    expect(200, GET(daemon, "/v1/jobs/%s", running));
    expect(200, GET(daemon, "/v1/jobs/%s", queued));
    daemon_stop(daemon, SIGTERM);
}

static void await_store_bytes(Daemon *daemon, double least)
{
    static const char metric[] = "\nthrong_store_bytes ";

    for (int i = 0; g_strtod(strstr(GET(daemon, "/metrics").body, metric) + strlen(metric), NULL) < least;
         i++) {
        assert_true(i < 6000);
        g_usleep(10000);
    }
}

TEST(nothing_is_removed_for_an_upload_or_a_result_that_may_never_be_finished)
{
    Daemon *daemon =
        daemon_start(LIST("--token-file", team_tokens(), "--keep-bytes=7000000", "--grace-seconds=1"), NULL);
    const size_t sent = 4 << 20;

    daemon->token = ANN;
    const char *anns = file_of(daemon, 'a', 6000000);

    daemon->token = BOB;
    const int unfinished =
        socket_open(daemon, "POST /v1/files HTTP/1.1\r\nHost: localhost\r\n"
                            "Authorization: Bearer " BOB "\r\nContent-Length: 9000000\r\n\r\n");
    assert_true(socket_send(unfinished, kept(g_malloc0(sent)), sent));
    submit(daemon,
           json_of("{'kind': 'program', 'params': {'source': 'record(:big, x: Array.new(500000, 0.5))\\n"
                   "n = 0\\nwhile true\\n  n = (n + 1) %% 7\\nend'}}"));
    await_store_bytes(daemon, 11e6);
    g_usleep(2500000); /* retention looks every two seconds */

    daemon->token = ANN;
    expect(200, GET(daemon, "/v1/files/%s", anns));
    close(unfinished);
    daemon_stop(daemon, SIGTERM);
}

/* Together they write 12 MB to it. */
TEST(a_stream_of_small_jobs_keeps_the_write_ahead_log_short)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    struct stat log;

    for (int i = 0; i < 150; i++)
        assert_string_equal(text_at(await_end(daemon, submit(daemon, trivial_job())), "/state"), "succeeded");
    assert_int_equal(stat(text_of("%s/throng.db-wal", daemon->data), &log), 0);
    assert_in_range(log.st_size, 1, 6 << 20);
    daemon_stop(daemon, SIGTERM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_jobs_and_the_uploads_that_only_they_name_are_removed),
        cmocka_unit_test(a_store_past_its_size_loses_its_oldest_and_shrinks),
        cmocka_unit_test(the_owner_who_has_the_most_loses_first),
        cmocka_unit_test(others_lose_nothing_in_vain_to_an_owner_whose_things_are_too_young_to_go),
        cmocka_unit_test(unfinished_jobs_stay_however_small_the_size),
        cmocka_unit_test(nothing_is_removed_for_an_upload_or_a_result_that_may_never_be_finished),
        cmocka_unit_test(a_stream_of_small_jobs_keeps_the_write_ahead_log_short),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
