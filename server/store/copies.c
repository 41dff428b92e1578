#include "server/store/copies.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "server/store/format.h"
#include "server/store/internal.h"

/* Verifying */

static bool is_whole(Db *db)
{
    g_auto(Error) damage = {0};
    Rows *verdict = DB_QUERY(db_begin(db, DB_READ), "PRAGMA integrity_check(1)", NO_VALUES);
    const bool is_ok = db_next(db, verdict) && g_strcmp0(row_text(verdict, "integrity_check"), "ok") == 0;

    return db_end(db, &damage) && is_ok;
}

/* Each statement reads every byte of one job or upload, given its number. */
static const struct {
    const char *what;
    const char *list;
    const char *read;
} contents[] = {
    {"job", "SELECT number, id FROM jobs",
     "SELECT count(substr(content, 1, 1)) FROM ("
     " SELECT spec AS content FROM specs WHERE job = ?1 UNION ALL SELECT summary FROM summaries WHERE job = "
     "?1"
     " UNION ALL SELECT entry FROM log WHERE job = ?1"
     " UNION ALL SELECT data FROM series JOIN chunks ON series = id WHERE job = ?1"
     " UNION ALL SELECT data FROM blobs JOIN pieces ON blob = id WHERE job = ?1)"},
    {"upload", "SELECT id AS number, digest AS id FROM blobs WHERE role = 'file'",
     "SELECT count(substr(data, 1, 1)) FROM pieces WHERE blob = ?1"},
};

static void name_damaged(Db *db, Error *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(contents); i++) {
        g_auto(Error) unlisted = {0};
        Rows *rows = DB_QUERY(db_begin(db, DB_READ), contents[i].list, NO_VALUES);

        while (db_next(db, rows)) {
            DB_RUN(db, contents[i].read, INT(row_integer(rows, "number")));
            if (db_failed(db))
                fail(err, ERROR_INTERNAL, "%s %s cannot be read whole", contents[i].what,
                     row_text(rows, "id"));
            error_clear(&db->failure);
        }
        G_GNUC_UNUSED const bool is_listed = db_end(db, &unlisted);
    }
}

static bool verify(Db *db, const char *path, Error *err)
{
    if (is_whole(db))
        return true;
    fail(err, ERROR_INTERNAL, "%s is damaged; `throng restore` puts a backup in a store's place", path);
    name_damaged(db, err);
    return false;
}

bool store_verify(const char *path, Error *err)
{
    g_autofree char *file =
        g_build_filename(path, g_file_test(path, G_FILE_TEST_IS_DIR) ? STORE_FILE : NULL, NULL);
    g_auto(Db) db = {0};

    return format_open_any(&db, file, err) && verify(&db, file, err);
}

/* Copying */

/* The file `draft` is empty. */
static bool copy_verified(const char *source, const char *draft, const char *destination, Error *err)
{
    g_auto(Db) db = {0};

    if (!format_open_any(&db, source, err) || !verify(&db, source, err))
        return false;
    if (!DB_INTEGER(&db, "PRAGMA user_version", NO_VALUES))
        return fail(err, ERROR_INVALID, "%s is not a store of Throng's", source);
    DB_RUN(&db, "VACUUM INTO ?1", TEXT(draft));
    return !db_failed(&db) ||
           fail(err, db.failure.code, "cannot write %s: %s", destination, sqlite3_errmsg(db.handle));
}

/* The copy is made under another name, so that a file with the name asked for is always whole. */
bool store_backup(const char *folder, const char *path, Error *err)
{
    g_autofree char *source = g_build_filename(folder, STORE_FILE, NULL);
    g_autofree char *target = g_canonicalize_filename(path, NULL);
    g_autofree char *draft = g_strconcat(target, ".XXXXXX", NULL);

    if (!g_file_test(source, G_FILE_TEST_EXISTS))
        return fail(err, ERROR_NOT_FOUND, "%s is not a data folder: it has no %s", folder, STORE_FILE);
    if (g_file_test(target, G_FILE_TEST_EXISTS))
        return fail(err, ERROR_CONFLICT, "%s exists already; name a new file", path);

    const int file = g_mkstemp(draft);
    if (file < 0)
        return fail(err, ERROR_INTERNAL, "cannot write %s: %s", path, g_strerror(errno));
    close(file);

    const bool is_done =
        copy_verified(source, draft, path, err) && format_put_in_place(draft, target, true, err);
    g_remove(draft);
    return is_done;
}

/* The file goes before its log, so that a store that is half moved is refused and not opened without it. */
static bool move_aside(const char *folder, char **replaced, Error *err)
{
    static const char *const names[] = {STORE_FILE, STORE_FILE "-shm", STORE_FILE "-wal"};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *from = g_build_filename(folder, names[i], NULL);

        if (!g_file_test(from, G_FILE_TEST_EXISTS))
            continue;
        if (!*replaced) {
            g_autofree char *aside = g_build_filename(folder, "replaced-XXXXXX", NULL);

            if (!g_mkdtemp(aside))
                return fail(err, ERROR_INTERNAL, "cannot make a folder in %s: %s", folder, g_strerror(errno));
            *replaced = g_steal_pointer(&aside);
        }

        g_autofree char *to = g_build_filename(*replaced, names[i], NULL);
        if (g_rename(from, to) != 0)
            return fail(err, ERROR_INTERNAL, "cannot move %s aside: %s", from, g_strerror(errno));
    }
    return true;
}

bool store_restore(const char *backup, const char *folder, char **replaced, Error *err)
{
    g_autofree char *root = g_canonicalize_filename(folder, NULL);
    g_autofree char *path = g_build_filename(root, STORE_FILE, NULL);
    g_autofree char *draft = g_build_filename(root, RESTORE_DRAFT, NULL);
    const int lock = store_lock_folder(folder, err);

    *replaced = NULL;
    if (lock < 0)
        return false;

    const bool is_done = format_begin_draft(draft, err) && copy_verified(backup, draft, path, err) &&
                         move_aside(folder, replaced, err) && format_put_in_place(draft, path, true, err);
    g_remove(draft);
    close(lock);
    return is_done;
}
