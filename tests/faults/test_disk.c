/* A data folder on a disk of 100 MiB, which is a tmpfs in a mount namespace of this program's own. */
#include <fcntl.h>
#include <glib/gstdio.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <unistd.h>

#include "server/store/reserve.h"
#include "tests/support/samples.h"

static bool may_mount;

static bool write_setting(const char *path, const char *text)
{
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0, NULL);
}

static bool enter_namespace(void)
{
    const char *users = text_of("0 %u 1", getuid());
    const char *groups = text_of("0 %u 1", getgid());

    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_setting("/proc/self/setgroups", "deny") &&
           write_setting("/proc/self/uid_map", users) && write_setting("/proc/self/gid_map", groups);
}

static Daemon *daemon_on_small_disk(void)
{
    const char *disk = scratch_folder();

    if (!may_mount || mount("none", disk, "tmpfs", 0, "size=100m") != 0)
        skip();

    Daemon *daemon = daemon_start(NULL, NULL);
    daemon_stop(daemon, SIGTERM);
    daemon->data = disk;
    daemon_resume(daemon);
    return daemon;
}

static void finish(Daemon *daemon)
{
    daemon_stop(daemon, SIGTERM);
    expect_exit(0, RUN_THRONG("verify", "--data", daemon->data));
    assert_int_equal(umount(daemon->data), 0);
}

static double free_megabytes(const Daemon *daemon)
{
    const int folder = open(daemon->data, O_RDONLY);
    const int64_t bytes = disk_free_bytes(folder);

    close(folder);
    return (double)bytes / 1e6;
}

static void await_room(const Daemon *daemon, double megabytes)
{
    for (int i = 0; free_megabytes(daemon) < megabytes; i++) {
        assert_true(i < 6000);
        g_usleep(10000);
    }
}

/* The series `jacobians` has ten columns of nine bytes a row. */
static json_t *job_of_megabytes(double megabytes)
{
    return changed(quick_job(), "/params/jacobians/periods", "%d", (int)sqrt(megabytes * 1e6 / 90));
}

static const char *ended(Daemon *daemon, const json_t *spec)
{
    const json_t *job = await_end(daemon, submit(daemon, spec));

    assert_string_equal(text_at(job, "/state"), "succeeded");
    return text_at(job, "/id");
}

/* As another program would. */
static const char *fill_disk(const Daemon *daemon)
{
    static const char block[4096];
    const char *path = text_of("%s/filler", daemon->data);
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);

    while (write(file, block, sizeof block) > 0)
        continue;
    close(file);
    return path;
}

TEST(a_result_that_is_too_large_fails_only_its_job_and_the_room_returns)
{
    Daemon *daemon = daemon_on_small_disk();
    const json_t *before = run_job(daemon, quick_job());

    ended(daemon, job_of_megabytes(20));

    const char *large = submit(daemon, job_of_megabytes(90));
    const char *behind = submit(daemon, quick_job());
    assert_contains(text_at(await_end(daemon, large), "/error/detail"), "is full");
    assert_json_equal(result_in(outcome_of(daemon, behind)), result_in(before));
    await_room(daemon, 64);
    expect(200, GET(daemon, "/readyz"));
    finish(daemon);
}

TEST(a_result_of_65_megabytes_can_be_deleted_from_a_disk_with_no_room_at_all)
{
    Daemon *daemon = daemon_on_small_disk();
    const json_t *kept_job = run_job(daemon, quick_job());
    const char *large = ended(daemon, job_of_megabytes(65));

    fill_disk(daemon);
    assert_contains(text_at(expect(503, GET(daemon, "/readyz")), "/detail"), "is full");
    expect(507, POST(daemon, kept(g_strnfill(3 << 20, 'x')), "/v1/files"));
    fill_disk(daemon);
    expect(204, DELETE(daemon, "/v1/jobs/%s", large));
    await_room(daemon, 50);
    expect(200, GET(daemon, "/readyz"));
    assert_json_equal(outcome_of(daemon, text_at(kept_job, "/job/id")), kept_job);
    ended(daemon, job_of_megabytes(30));
    finish(daemon);
}

TEST(a_daemon_starts_on_a_full_disk_and_serves_what_it_has)
{
    Daemon *daemon = daemon_on_small_disk();
    const json_t *outcome = run_job(daemon, quick_job());
    const char *large = ended(daemon, job_of_megabytes(30));

    daemon_stop(daemon, SIGKILL);
    fill_disk(daemon);
    daemon->may_be_unready = true;
    daemon_resume(daemon);
    assert_json_equal(outcome_of(daemon, text_at(outcome, "/job/id")), outcome);
    expect(204, DELETE(daemon, "/v1/jobs/%s", large));
    await_room(daemon, 15);
    run_job(daemon, quick_job());
    finish(daemon);
}

TEST(a_daemon_that_has_stored_nothing_since_its_start_holds_its_reserve)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    GStatBuf reserve = {0};

    daemon_stop(daemon, SIGTERM);
    daemon->may_be_unready = true;
    daemon_resume(daemon);
    for (int i = 0; reserve.st_size == 0; i++, g_usleep(10000)) {
        assert_true(i < 3000);
        g_stat(text_of("%s/" RESERVE_FILE, daemon->data), &reserve);
    }
    daemon_stop(daemon, SIGTERM);
}

TEST(a_job_may_store_only_so_much)
{
    Daemon *daemon = daemon_start(LIST("--max-result-bytes=1000000"), NULL);

    ended(daemon, job_of_megabytes(0.9));
    assert_job_fails(daemon, job_of_megabytes(1.1), "--max-result-bytes");
    daemon_stop(daemon, SIGTERM);
    assert_string_equal(daemon_query(daemon, "SELECT count(*) FROM series WHERE name = 'jacobians'"), "1");
}

TEST(a_store_that_is_removed_or_emptied_is_not_taken_for_a_new_one)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    const char *path = text_of("%s/throng.db", daemon->data);

    run_job(daemon, trivial_job());
    assert_int_equal(g_remove(path), 0);
    assert_contains(text_at(expect(503, POST(daemon, dumped(trivial_job()), "/v1/jobs")), "/detail"),
                    "removed");
    expect(503, GET(daemon, "/readyz"));
    daemon_stop(daemon, SIGKILL);

    assert_contains(expect_exit(1, RUN_THRONG("serve", "--data", daemon->data)).err, "is gone");
    write_file(daemon->data, "throng.db", "");
    assert_contains(expect_exit(1, RUN_THRONG("serve", "--data", daemon->data)).err, "is empty");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_that_is_too_large_fails_only_its_job_and_the_room_returns),
        cmocka_unit_test(a_result_of_65_megabytes_can_be_deleted_from_a_disk_with_no_room_at_all),
        cmocka_unit_test(a_daemon_starts_on_a_full_disk_and_serves_what_it_has),
        cmocka_unit_test(a_daemon_that_has_stored_nothing_since_its_start_holds_its_reserve),
        cmocka_unit_test(a_job_may_store_only_so_much),
        cmocka_unit_test(a_store_that_is_removed_or_emptied_is_not_taken_for_a_new_one),
    };

    may_mount = enter_namespace();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
