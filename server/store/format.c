#include "server/store/format.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "base/embedded.h"
#include "server/store/pages.h"

enum {
    FIRST_CHECKED_FORMAT = 4,
    WITH_LOG = 2 /* as a header's write_version */
};

/* The start of an SQLite file. */
typedef struct Header {
    char magic[16];
    uint8_t page_bytes[2];
    uint8_t write_version;
    uint8_t read_version;
    uint8_t spare_bytes; /* at the end of each page */
    uint8_t others[39];
    uint32_t format; /* big-endian */
} Header;

static bool read_header(const char *path, Header *header, Error *err)
{
    FILE *file = fopen(path, "rbe");

    *header = (Header){0};
    if (!file)
        return fail(err, ERROR_NOT_FOUND, "cannot open %s: %s", path, g_strerror(errno));

    const bool is_store = fread(header, sizeof *header, 1, file) == 1 &&
                          memcmp(header->magic, "SQLite format 3", sizeof header->magic) == 0;
    fclose(file);
    return is_store ||
           fail(err, ERROR_CONFLICT,
                "%s is empty, damaged or not a store. `throng restore` puts a backup in its place; to start "
                "with no jobs, use another folder",
                path);
}

/* It takes two signs, so that no one flipped bit can switch the checks off. */
static bool has_checksums(const Header *header)
{
    return header->spare_bytes != 0 || GUINT32_FROM_BE(header->format) >= FIRST_CHECKED_FORMAT;
}

static bool has_log(const char *path)
{
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    GStatBuf status;

    return g_stat(log, &status) == 0 && status.st_size > 0;
}

/* A backup keeps no log, so one beside it is another store's, and SQLite would mix the two. */
static bool examine(const char *path, Header *header, Error *err)
{
    return read_header(path, header, err) && (header->write_version == WITH_LOG || !has_log(path) ||
                                              fail(err, ERROR_CONFLICT,
                                                   "%s is a backup, but %s-wal is another store's log; put a "
                                                   "backup in place with `throng restore`",
                                                   path, path));
}

bool format_open_any(Db *db, const char *path, Error *err)
{
    Header header;

    return examine(path, &header, err) && db_open(db, path, has_checksums(&header) ? pages_vfs() : NULL, err);
}

static bool is_migration(const Embedded *file)
{
    return g_str_has_prefix(file->path, "schema/migrations/");
}

static int present_format(void)
{
    int format = 0;

    for (const Embedded *file = embedded_files; file->path; file++)
        format += is_migration(file);
    return format;
}

/* Foreign keys are off, so that a migration can make a table anew without deleting what refers to it. */
bool format_migrate(Db *db, Error *err)
{
    int format = 0;

    db_script(db, "PRAGMA foreign_keys = OFF");
    db_begin(db, DB_WRITE);

    const int found = (int)DB_INTEGER(db, "PRAGMA user_version", NO_VALUES);
    if (found > present_format())
        fail(&db->failure, ERROR_CONFLICT,
             "the store has format %d, from a newer Throng; this one reads up to format %d", found,
             present_format());
    for (const Embedded *file = embedded_files; file->path; file++) {
        if (!is_migration(file) || ++format <= found)
            continue;

        g_autofree char *mark = g_strdup_printf("PRAGMA user_version = %d", format);
        db_script(db, file->text);
        db_script(db, mark);
    }
    if (!db_end(db, err))
        return false;
    db_script(db, "PRAGMA foreign_keys = ON");
    return true;
}

/* Copies a store without checksums into pages that have room for them. ":memory:" gives an empty one. */
static bool copy_with_room(const char *source, const char *draft, Error *err)
{
    g_auto(Db) db = {0};
    int spare_bytes = CHECKSUM_BYTES;

    if (!db_open(&db, source, NULL, err))
        return false;
    db_script(&db, "PRAGMA page_size = 4096; PRAGMA auto_vacuum = INCREMENTAL");
    sqlite3_file_control(db.handle, "main", SQLITE_FCNTL_RESERVE_BYTES, &spare_bytes);
    DB_RUN(&db, "VACUUM INTO ?1", TEXT(draft));
    if (db.failure.code == ERROR_DISK_FULL)
        return fail(
            err, ERROR_DISK_FULL,
            "the disk has no room for a copy of the store, which its upgrade needs; nothing was changed");
    return !db_failed(&db) || error_move(err, &db.failure);
}

static bool migrate_draft(const char *draft, Error *err)
{
    g_auto(Db) db = {0};

    if (!db_open(&db, draft, NULL, err))
        return false;
    db_script(&db, "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF");
    return format_migrate(&db, err);
}

static bool sync_path(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const bool is_synced = file >= 0 && fsync(file) == 0;

    if (file >= 0)
        close(file);
    return is_synced;
}

bool format_begin_draft(const char *draft, Error *err)
{
    g_remove(draft);

    const int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return fail(err, ERROR_INTERNAL, "cannot write %s: %s", draft, g_strerror(errno));
    close(file);
    return true;
}

bool format_put_in_place(const char *draft, const char *path, bool durable, Error *err)
{
    g_autofree char *folder = g_path_get_dirname(path);

    return ((!durable || sync_path(draft)) && g_rename(draft, path) == 0 &&
            (!durable || sync_path(folder))) ||
           fail(err, ERROR_INTERNAL, "cannot write %s: %s", path, g_strerror(errno));
}

/* The file is made under another name, so that one with the store's name is always whole. The last connection
 * to a store removes its log, so a log that is left shows another program. */
static bool rewrite(const char *source, const char *path, bool durable, Error *err)
{
    g_autofree char *draft = g_strconcat(path, ".new", NULL);
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    const bool is_done =
        format_begin_draft(draft, err) && copy_with_room(source, draft, err) && migrate_draft(draft, err) &&
        pages_seal(draft, err) &&
        (!g_file_test(log, G_FILE_TEST_EXISTS) ||
         fail(err, ERROR_CONFLICT, "another program has %s open; close it, so that the store can be upgraded",
              path)) &&
        format_put_in_place(draft, path, durable, err);
    g_remove(draft);
    return is_done;
}

bool format_prepare(const char *folder, bool durable, Error *err)
{
    g_autofree char *path = g_build_filename(folder, STORE_FILE, NULL);
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    g_autofree char *restoring = g_build_filename(folder, RESTORE_DRAFT, NULL);
    Header header;

    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return examine(path, &header, err) && (has_checksums(&header) || rewrite(path, path, durable, err));
    if (g_file_test(restoring, G_FILE_TEST_EXISTS))
        return fail(err, ERROR_CONFLICT, "a restore into %s was cut short; run `throng restore` again",
                    folder);
    if (g_file_test(log, G_FILE_TEST_EXISTS))
        return fail(err, ERROR_CONFLICT,
                    "%s is gone, though its log is there. `throng restore` puts a backup in its place; to "
                    "start with no jobs, use another folder",
                    path);
    return rewrite(":memory:", path, durable, err);
}
