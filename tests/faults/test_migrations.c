/* A store of each earlier format opens whole. */
#include <signal.h>
#include <sqlite3.h>

#include "base/digest.h"
#include "base/embedded.h"
#include "tests/support/samples.h"

static void run_sql(sqlite3 *db, const char *sql)
{
    if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail_test("%s", sqlite3_errmsg(db));
}

/* Copies each of the older format's tables, by the columns that it had then. */
static int copy_table(void *db, int count G_GNUC_UNUSED, char **values, char **names G_GNUC_UNUSED)
{
    run_sql(db, text_of("INSERT INTO main.%s SELECT %s FROM present.%s", values[0], values[1], values[0]));
    return 0;
}

/* False when the format is the present one. */
static bool rewrite_in_format(Daemon *daemon, int format)
{
    const char *folder = scratch_folder();
    int version = 0;
    sqlite3 *db;

    assert_int_equal(sqlite3_open(text_of("%s/throng.db", folder), &db), SQLITE_OK);
    for (const Embedded *file = embedded_files; file->path; file++) {
        if (g_str_has_prefix(file->path, "schema/migrations/") && ++version <= format)
            run_sql(db, file->text);
    }
    run_sql(db, text_of("PRAGMA user_version = %d; ATTACH '%s/throng.db' AS present", format, daemon->data));
    assert_int_equal(sqlite3_exec(db,
                                  "SELECT t.name, group_concat(c.name) FROM main.sqlite_schema AS t,"
                                  " pragma_table_info(t.name, 'main') AS c"
                                  " WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' GROUP BY t.name",
                                  copy_table, db, NULL),
                     SQLITE_OK);
    sqlite3_close(db);
    daemon->data = folder;
    return format < version;
}

TEST(every_earlier_format_keeps_its_results_uploads_and_queue)
{
    Daemon *original = daemon_start(LIST("--keep-days=1"), NULL);
    const json_t *ended = run_job(original, quick_job());
    const char *file = text_at(upload(original, "a,b\n", 4), "/file");
    const char *blocker = occupy(original);
    const char *queued = submit(original, quick_job());

    daemon_stop(original, SIGTERM);
    for (int format = 1;; format++) {
        Daemon daemon = *original;

        if (!rewrite_in_format(&daemon, format))
            break;
        daemon_resume(&daemon);
        cancel(&daemon, blocker);
        assert_json_equal(outcome_of(&daemon, text_at(ended, "/job/id")), ended);
        assert_json_equal(result_in(outcome_of(&daemon, queued)), result_in(ended));
        assert_string_equal(GET(&daemon, "/v1/files/%s", file).body, "a,b\n");
        daemon_stop(&daemon, SIGTERM);
    }
}

/* The folder has a store that the release of format 3 wrote, and the hash of its answer to each request. */
TEST(a_released_store_gives_the_answers_that_it_gave_and_runs_its_queue)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    const json_t *record = kept_json(json_load_file("tests/faults/format-3/answers.json", 0, NULL));
    const char *path;
    json_t *hash;

    daemon_stop(daemon, SIGTERM);
    expect_exit(0, run_program(LIST("cp", "tests/faults/format-3/throng.db", daemon->data), NULL));
    daemon_resume(daemon);
    json_object_foreach (at(record, "/hashes"), path, hash) {
        const Reply reply = GET(daemon, "%s", path);

        assert_string_equal(digest_of(reply.body, reply.size).hex, json_string_value(hash));
    }
    json_object_foreach (at(record, "/jobs"), path, hash) {
        json_t *job = expect(200, GET(daemon, "/v1/jobs/%s", path));

        json_object_del(job, "queue");
        assert_json_equal(job, hash);
    }
    await_progress(daemon, text_at(record, "/endless"), 0);
    cancel(daemon, text_at(record, "/endless"));
    outcome_of(daemon, text_at(record, "/queued"));
    daemon_stop(daemon, SIGTERM);
    expect_exit(0, RUN_THRONG("verify", "--data", daemon->data));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_earlier_format_keeps_its_results_uploads_and_queue),
        cmocka_unit_test(a_released_store_gives_the_answers_that_it_gave_and_runs_its_queue),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
