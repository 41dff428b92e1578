/* A store whose bits the disk has changed, and backups. */
#include <glib/gstdio.h>
#include <signal.h>
#include <sqlite3.h>
#include <string.h>

#include "server/store/copies.h"
#include "server/store/format.h"
#include "server/store/jobs.h"
#include "server/store/lists.h"
#include "server/store/pages.h"
#include "server/store/results.h"
#include "tests/support/samples.h"

enum {
    FLIPS = 300
};

static const Caller admin = {"default", true};

/* A stopped daemon, with all sorts of content. */
typedef struct Sample {
    Daemon *daemon;
    const json_t *outcome;
    const char *file;
    char *bytes;
    size_t size;
} Sample;

static void read_store(Sample *sample)
{
    assert_true(g_file_get_contents(text_of("%s/throng.db", sample->daemon->data), &sample->bytes,
                                    &sample->size, NULL));
    kept(sample->bytes);
}

static Sample sample_store(void)
{
    Sample sample = {.daemon = daemon_start(NULL, NULL)};
    const json_t *endless =
        changed(changed(trivial_job(), "/params/paths", "1e9"), "/params/steps_per_year", "1000");

    sample.outcome = run_job(sample.daemon, changed(quick_job(), "/params/grid/points", "500"));
    sample.file = text_at(upload(sample.daemon, kept(g_strnfill(30000, 'u')), 30000), "/file");
    await_progress(sample.daemon, submit(sample.daemon, endless), 0);
    daemon_stop(sample.daemon, SIGTERM);
    assert_string_equal(daemon_query(sample.daemon, "SELECT count(*) FROM blobs WHERE role = 'checkpoint'"),
                        "1");
    read_store(&sample);
    return sample;
}

static void write_flipped(const Sample *sample, size_t byte, int bit)
{
    uint8_t *bytes = (uint8_t *)sample->bytes;

    bytes[byte] ^= 1 << bit;
    assert_true(g_file_set_contents_full(text_of("%s/throng.db", sample->daemon->data), sample->bytes,
                                         (gssize)sample->size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    bytes[byte] ^= 1 << bit;
}

/* Takes the value; NULL stands for an error. */
static void note(json_t *reads, const char *what, json_t *value)
{
    if (value)
        json_object_set_new(reads, what, value);
}

static json_t *hash_of(GBytes *bytes)
{
    g_autoptr(GBytes) owned = bytes;

    return bytes ? json_string(digest_of(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)).hex) : NULL;
}

static void read_series(Store *store, const char *id, const char *name, json_t *reads)
{
    g_auto(Error) err = {0};
    Series series = {0};

    if (!store_find_series(store, &admin, id, name, &series, &err))
        return;
    for (size_t column = 0; column < json_array_size(series.columns); column++) {
        Chunk chunk = {0};

        if (store_read_chunk(store, series.id, column, series.rows - 1, &chunk, &err))
            note(reads, text_of("%s/%zu", name, column), hash_of(chunk.data));
    }
    note(reads, name, series.columns);
}

/* All that can be read without an error, by name. The blobs are the upload, the plan and the saved state. */
static json_t *read_everything(const Sample *sample)
{
    const char *id = text_at(sample->outcome, "/job/id");
    g_auto(Error) err = {0};
    Store *store = store_open(sample->daemon->data, false, &err);
    json_t *reads = kept_json(json_object());

    if (!store)
        return reads;
    note(reads, "jobs", store_list_jobs(store, &admin, &(Listing){.limit = 10}, &err));
    note(reads, "files", store_list_files(store, &admin, &(Listing){.limit = 10}, &err));
    note(reads, "spec", json_string(kept(store_spec(store, &admin, id, &err))));
    note(reads, "log", store_log(store, &admin, id, 0, 10000, &err));
    note(reads, "result", store_result(store, &admin, id, &err));
    for (const char *const *name = LIST("policy", "distribution", "path", "income"); *name; name++)
        read_series(store, id, *name, reads);
    for (int blob = 1; blob < 10; blob++)
        note(reads, text_of("blob %d", blob), hash_of(store_read_piece(store, &(Blob){.id = blob}, 0, &err)));
    store_close(store);
    return reads;
}

TEST(a_flipped_bit_is_never_served_and_is_always_found)
{
    const Sample sample = sample_store();
    const json_t *right = read_everything(&sample);
    g_autoptr(GRand) random = g_rand_new_with_seed(16);
    int spoiled = 0;

    assert_string_equal(daemon_query(sample.daemon, "PRAGMA freelist_count"), "0");
    assert_true(json_object_size(right) > 30);
    for (int flip = 0; flip < FLIPS; flip++) {
        /* Each byte of the header has a meaning of its own, so all are tried. */
        const size_t byte = flip < 100 ? (size_t)flip : (size_t)g_rand_int_range(random, 0, (int)sample.size);
        g_auto(Error) damage = {0};
        const char *what;
        json_t *value;

        write_flipped(&sample, byte, g_rand_int_range(random, 0, 8));
        if (store_verify(sample.daemon->data, &damage))
            fail_test("a flip in byte %zu was not found", byte);

        json_t *reads = read_everything(&sample);
        json_object_foreach (reads, what, value)
            assert_json_equal(value, json_object_get(right, what));
        spoiled += json_object_size(reads) < json_object_size(right);
    }
    assert_true(spoiled > FLIPS / 2);
}

static size_t place_of_upload(const Sample *sample)
{
    const char *run = kept(g_strnfill(PAGE_BYTES - 100, 'u'));

    return (size_t)((char *)memmem(sample->bytes, sample->size, run, strlen(run)) - sample->bytes);
}

TEST(damage_is_named_is_not_backed_up_and_is_cured_by_a_restore)
{
    const Sample sample = sample_store();
    Daemon *daemon = sample.daemon;
    const char *backup = text_of("%s/monday.db", scratch_folder());
    const char *second = text_of("%s/tuesday.db", scratch_folder());

    expect_exit(0, RUN_THRONG("backup", "--data", daemon->data, backup));
    write_flipped(&sample, place_of_upload(&sample), 0);
    assert_contains(expect_exit(1, RUN_THRONG("verify", "--data", daemon->data)).err,
                    text_of("upload %s", sample.file));
    expect_exit(1, RUN_THRONG("backup", "--data", daemon->data, second));
    assert_false(g_file_test(second, G_FILE_TEST_EXISTS));

    daemon_resume(daemon);
    assert_int_not_equal(GET(daemon, "/v1/files/%s", sample.file).status, 200);
    assert_json_equal(outcome_of(daemon, text_at(sample.outcome, "/job/id")), sample.outcome);
    assert_contains(expect_exit(1, RUN_THRONG("restore", "--data", daemon->data, backup)).err,
                    "another daemon");
    daemon_stop(daemon, SIGKILL);

    assert_contains(expect_exit(0, RUN_THRONG("restore", "--data", daemon->data, backup)).out, "replaced-");
    daemon_resume(daemon);
    assert_int_equal(GET(daemon, "/v1/files/%s", sample.file).size, 30000);
    daemon_stop(daemon, SIGTERM);
}

TEST(a_backup_beside_another_stores_log_is_refused)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    const char *backup = text_of("%s/monday.db", scratch_folder());

    expect_exit(0, RUN_THRONG("backup", "--data", daemon->data, backup));
    run_job(daemon, trivial_job());
    daemon_stop(daemon, SIGKILL);
    expect_exit(0, run_program(LIST("cp", backup, text_of("%s/throng.db", daemon->data)), NULL));
    assert_contains(expect_exit(1, RUN_THRONG("serve", "--data", daemon->data)).err, "throng restore");
}

/* Closing, the last program to have a store open copies its log into it. */
TEST(a_look_at_a_killed_daemons_store_with_plain_sqlite_does_no_harm)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    const json_t *outcome = run_job(daemon, quick_job());
    sqlite3 *db;

    daemon_stop(daemon, SIGKILL);
    assert_int_equal(sqlite3_open(text_of("%s/throng.db", daemon->data), &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, "SELECT * FROM jobs", NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);

    expect_exit(0, RUN_THRONG("verify", "--data", daemon->data));
    daemon_resume(daemon);
    assert_json_equal(outcome_of(daemon, text_at(outcome, "/job/id")), outcome);
    daemon_stop(daemon, SIGTERM);
}

TEST(a_damaged_upload_is_cured_by_sending_it_again)
{
    Sample sample = sample_store();
    Daemon *daemon = sample.daemon;
    const char *content = kept(g_strnfill(30000, 'u'));

    daemon_query(daemon, "INSERT INTO job_files SELECT 1, id FROM blobs WHERE role = 'file'");
    read_store(&sample);
    write_flipped(&sample, place_of_upload(&sample), 0);
    daemon_resume(daemon);
    assert_int_not_equal(GET(daemon, "/v1/files/%s", sample.file).status, 200);

    upload(daemon, content, 30000);
    assert_string_equal(GET(daemon, "/v1/files/%s", sample.file).body, content);
    expect(409, DELETE(daemon, "/v1/files/%s", sample.file));
    daemon_stop(daemon, SIGTERM);
}

static void assert_private(const char *path)
{
    GStatBuf status;

    assert_int_equal(g_stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

TEST(a_store_and_its_copies_are_closed_to_other_users)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    const char *backup = text_of("%s/monday.db", scratch_folder());
    const char *other_folder = scratch_folder();

    assert_private(text_of("%s/throng.db", daemon->data));
    assert_private(text_of("%s/throng.db-wal", daemon->data));
    daemon_stop(daemon, SIGTERM);
    expect_exit(0, RUN_THRONG("backup", "--data", daemon->data, backup));
    assert_private(backup);
    expect_exit(0, RUN_THRONG("restore", "--data", other_folder, backup));
    assert_private(text_of("%s/throng.db", other_folder));
}

TEST(a_restore_that_was_cut_short_does_not_start_as_an_empty_store)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    const char *file = text_at(upload(daemon, "a,b\n", 4), "/file");
    const char *backup = text_of("%s/monday.db", scratch_folder());

    daemon_stop(daemon, SIGTERM);
    expect_exit(0, RUN_THRONG("backup", "--data", daemon->data, backup));
    assert_int_equal(
        g_rename(text_of("%s/" STORE_FILE, daemon->data), text_of("%s/" RESTORE_DRAFT, daemon->data)), 0);
    assert_contains(expect_exit(1, RUN_THRONG("serve", "--data", daemon->data)).err, "cut short");

    expect_exit(0, RUN_THRONG("restore", "--data", daemon->data, backup));
    daemon_resume(daemon);
    expect(200, GET(daemon, "/v1/files/%s", file));
    daemon_stop(daemon, SIGTERM);
}

TEST(damage_that_keeps_a_deletion_from_returning_its_space_is_logged)
{
    const Sample sample = sample_store();
    Daemon *daemon = sample.daemon;
    const char *page = daemon_query(daemon, "SELECT rootpage FROM sqlite_schema WHERE name = 'pieces'");

    write_flipped(&sample, (g_ascii_strtoull(page, NULL, 10) - 1) * PAGE_BYTES + 100, 0);
    daemon_resume(daemon);
    expect(204, DELETE(daemon, "/v1/files/%s", sample.file));
    for (int i = 0; !strstr(daemon_journal(daemon), "space_not_returned"); i++, g_usleep(10000))
        assert_true(i < 3000);
    daemon_stop(daemon, SIGTERM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flipped_bit_is_never_served_and_is_always_found),
        cmocka_unit_test(damage_is_named_is_not_backed_up_and_is_cured_by_a_restore),
        cmocka_unit_test(a_backup_beside_another_stores_log_is_refused),
        cmocka_unit_test(a_look_at_a_killed_daemons_store_with_plain_sqlite_does_no_harm),
        cmocka_unit_test(a_damaged_upload_is_cured_by_sending_it_again),
        cmocka_unit_test(a_store_and_its_copies_are_closed_to_other_users),
        cmocka_unit_test(a_restore_that_was_cut_short_does_not_start_as_an_empty_store),
        cmocka_unit_test(damage_that_keeps_a_deletion_from_returning_its_space_is_logged),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
