/* The gathered writes to SQLite's log: a commit is there whole when it succeeds, and not at all otherwise. */
#include <errno.h>
#include <unistd.h>

#include "server/store/db.h"
#include "server/store/pages.h"
#include "tests/support/testing.h"

static int writes;
static int failing_write; /* counted from 1 */
static int failing_errno;

/* Only one write fails, so a later one cannot report it in its place. */
static ssize_t write_or_fail(int file, const void *bytes, size_t size, off_t offset)
{
    if (++writes != failing_write)
        return pwrite(file, bytes, size, offset);
    errno = failing_errno;
    return -1;
}

static void open_new(Db *db, const char *folder)
{
    g_auto(Error) err = {0};
    int spare_bytes = CHECKSUM_BYTES;

    assert_true(db_open(db, write_file(folder, "store", ""), pages_vfs(), &err));
    sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_RESERVE_BYTES, &spare_bytes);
    db_script(db, "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0;"
                  "CREATE TABLE pages (version INTEGER, filling BLOB)");
    assert_false(db_failed(db));
}

/* A row fills a page. All rows are then changed, so pages that left the cache are written again. */
static bool add_rows(Db *db, int count, int version, Error *err)
{
    db_begin(db, DB_WRITE);
    for (int i = 0; i < count; i++)
        DB_RUN(db, "INSERT INTO pages VALUES (-1, randomblob(3000))", NO_VALUES);
    DB_RUN(db, "UPDATE pages SET version = ?1", INT(version));
    return db_end(db, err);
}

static void assert_holds(const char *folder, int count, int version)
{
    g_auto(Error) err = {0};
    g_auto(Db) db = {0};

    assert_true(db_open(&db, text_of("%s/store", folder), pages_vfs(), &err));
    assert_int_equal(DB_INTEGER(&db, "SELECT count(*) FROM pages", NO_VALUES), count);
    assert_int_equal(DB_INTEGER(&db, "SELECT count(*) FROM pages WHERE version = ?1", INT(version)), count);
    assert_true(DB_INTEGER(&db, "SELECT integrity_check = 'ok' FROM pragma_integrity_check", NO_VALUES));
}

static void copy_file(const char *from, const char *to, const char *name)
{
    g_autofree char *bytes = NULL;
    size_t size;

    assert_true(g_file_get_contents(text_of("%s/%s", from, name), &bytes, &size, NULL));
    assert_true(g_file_set_contents_full(text_of("%s/%s", to, name), bytes, (ssize_t)size,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

/* For another connection now, and for a start after a crash, which has only the log's checksums to go by. */
static void assert_stored(const char *folder, int count, int version)
{
    const char *copy = scratch_folder();

    assert_holds(folder, count, version);
    copy_file(folder, copy, "store");
    copy_file(folder, copy, "store-wal");
    assert_holds(copy, count, version);
}

TEST(a_commit_of_any_length_is_in_the_log_when_it_returns)
{
    const char *folder = scratch_folder();
    g_auto(Error) err = {0};
    g_auto(Db) db = {0};

    open_new(&db, folder);
    for (int count = 1; count <= 66; count++) {
        writes = 0;
        assert_true(add_rows(&db, 1, count, &err));
        assert_in_range(writes, 2, 5);
        assert_stored(folder, count, count);
    }
}

/* Fails each write of one transaction in turn, and then none. */
static void fail_each_write(int cache_pages, int cause, ErrorCode expected)
{
    const char *folder = scratch_folder();
    g_auto(Error) err = {0};
    g_auto(Db) db = {0};
    const int count = 35;

    open_new(&db, folder);
    db_script(&db, text_of("PRAGMA cache_size = %d", cache_pages));
    assert_true(add_rows(&db, count, 1, &err));
    failing_errno = cause;
    for (int nth = 1;; nth++) {
        writes = 0;
        failing_write = nth;
        if (add_rows(&db, count, 2, &err))
            break;
        failing_write = 0;
        assert_int_equal(err.code, expected);
        error_clear(&err);
        assert_holds(folder, count, 1);
    }
    assert_in_range(writes, 5, failing_write - 1);
    failing_write = 0;
    assert_stored(folder, 2 * count, 2);
}

TEST(a_write_that_fails_once_fails_its_commit_and_loses_nothing)
{
    fail_each_write(1000, ENOSPC, ERROR_DISK_FULL);
    fail_each_write(1000, EIO, ERROR_INTERNAL);
}

TEST(so_does_one_of_a_transaction_that_outgrew_the_cache)
{
    fail_each_write(50, ENOSPC, ERROR_DISK_FULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_commit_of_any_length_is_in_the_log_when_it_returns),
        cmocka_unit_test(a_write_that_fails_once_fails_its_commit_and_loses_nothing),
        cmocka_unit_test(so_does_one_of_a_transaction_that_outgrew_the_cache),
    };
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);

    system->xSetSystemCall(system, "pwrite", (sqlite3_syscall_ptr)write_or_fail);
    system->xSetSystemCall(system, "pwrite64", (sqlite3_syscall_ptr)write_or_fail);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
