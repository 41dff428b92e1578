/* Commits whose frames are gathered, as another program finds them after a crash. */
#include "server/store/format.h"
#include "server/store/pages.h"
#include "tests/support/testing.h"

static const char CONTENT[] = "SELECT group_concat(id || hex(data)) FROM (SELECT * FROM items ORDER BY id)";

static void copy_file(const char *from, const char *to)
{
    g_autofree char *bytes = NULL;
    size_t size = 0;

    assert_true(g_file_get_contents(from, &bytes, &size, NULL));
    assert_true(g_file_set_contents_full(to, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static char *digest_of_items(Db *db)
{
    g_auto(Error) err = {0};
    Rows *row = DB_QUERY(db_begin(db, DB_READ), CONTENT, NO_VALUES);

    assert_true(db_next(db, row));

    char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_MD5, (const char *)sqlite3_column_text(row, 0), -1);
    assert_true(db_end(db, &err));
    return kept(digest);
}

/* By SQLite's own layer, from copies of the file and its log. */
static char *recovered_digest(const char *path)
{
    const char *copy = text_of("%s/copy.db", scratch_folder());
    g_auto(Error) err = {0};
    g_auto(Db) db = {0};

    copy_file(path, copy);
    copy_file(text_of("%s-wal", path), text_of("%s-wal", copy));
    assert_true(db_open(&db, copy, NULL, &err));
    db_script(&db, "PRAGMA synchronous = OFF");
    return digest_of_items(&db);
}

/* With a small cache, pages are spilled before the commit and then changed, so SQLite rewrites frames. */
static void change_items(Db *db, int cache_pages, int count, GRand *random)
{
    g_auto(Error) err = {0};

    db_script(db, text_of("PRAGMA cache_size = %d", cache_pages));
    db_begin(db, DB_WRITE);
    for (int i = 0; i < count; i++)
        DB_RUN(db, "REPLACE INTO items VALUES (?1, CAST(printf('%.*c', ?2, char(?3)) AS BLOB))",
               INT(g_rand_int_range(random, 0, 20)), INT(g_rand_int_range(random, 1, 40000)),
               INT(g_rand_int_range(random, 'a', 'z')));
    assert_true(db_end(db, &err));
}

TEST(every_commit_is_whole_in_the_log_when_it_ends)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    const char *folder = scratch_folder();
    const char *path = text_of("%s/%s", folder, STORE_FILE);
    g_auto(Error) err = {0};
    g_auto(Db) db = {0};

    assert_true(format_prepare(folder, false, &err) && db_open(&db, path, pages_vfs(), &err));
    db_script(&db, "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;"
                   " CREATE TABLE items (id INTEGER PRIMARY KEY, data BLOB)");
    for (int round = 0; round < 24; round++) {
        change_items(&db, round % 2 ? 2000 : 40, g_rand_int_range(random, 1, 30), random);
        assert_string_equal(recovered_digest(path), digest_of_items(&db));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_commit_is_whole_in_the_log_when_it_ends),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
