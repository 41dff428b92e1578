#include "server/store/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "server/store/frames.h"

enum {
    HEADER_BYTES = 100,
    CONTENT_BYTES = PAGE_BYTES - CHECKSUM_BYTES
};

typedef struct Page {
    uint8_t content[CONTENT_BYTES];
    uint64_t checksum; /* little-endian */
} Page;

/* The system's layer, and its methods for a database's own file, which are the same for every such file. */
static sqlite3_vfs *plain_vfs;
static const sqlite3_io_methods *plain;
static sqlite3_io_methods checked;

/* The offset is the seed, so that a page in the wrong place is found too. */
static uint64_t checksum_of(const Page *page, int64_t offset)
{
    return GUINT64_TO_LE(XXH3_64bits_withSeed(page->content, CONTENT_BYTES, (uint64_t)offset));
}

static bool is_sound(const Page *page, int64_t offset)
{
    static const Page wiped;

    return page->checksum ? page->checksum == checksum_of(page, offset)
                          : memcmp(page, &wiped, PAGE_BYTES) != 0;
}

static int read_page(sqlite3_file *file, Page *page, int64_t offset)
{
    const int status = plain->xRead(file, page, PAGE_BYTES, offset);

    if (status == SQLITE_OK && !is_sound(page, offset))
        return SQLITE_IOERR_DATA;
    page->checksum = 0;
    return status;
}

/* SQLite peeks at the header without a lock, and reads it again as part of the first page. */
static int read_checked(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
    const int64_t within = offset % PAGE_BYTES;
    Page page;

    if (offset + size <= HEADER_BYTES)
        return plain->xRead(file, bytes, size, offset);
    if (within + size > PAGE_BYTES)
        return SQLITE_IOERR_DATA;
    if (size == PAGE_BYTES)
        return read_page(file, bytes, offset);

    const int status = read_page(file, &page, offset - within);
    memcpy(bytes, (const uint8_t *)&page + within, (size_t)size);
    return status;
}

static int write_checked(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
    Page page;

    if (size != PAGE_BYTES || offset % PAGE_BYTES != 0)
        return SQLITE_IOERR_WRITE;
    memcpy(page.content, bytes, CONTENT_BYTES);
    page.checksum = checksum_of(&page, offset);
    return plain->xWrite(file, &page, PAGE_BYTES, offset);
}

static int open_checked(sqlite3_vfs *vfs G_GNUC_UNUSED, const char *path, sqlite3_file *file, int flags,
                        int *granted)
{
    const int status = plain_vfs->xOpen(plain_vfs, path, file, flags, granted);

    if (status == SQLITE_OK && (flags & SQLITE_OPEN_WAL))
        frames_attach(file);
    if (status != SQLITE_OK || !(flags & SQLITE_OPEN_MAIN_DB))
        return status;
    if (g_once_init_enter(&plain)) {
        checked = *file->pMethods;
        checked.iVersion = 2; /* the next has mapped pages, which would pass unchecked */
        checked.xRead = read_checked;
        checked.xWrite = write_checked;
        g_once_init_leave(&plain, file->pMethods);
    }
    file->pMethods = &checked;
    return status;
}

const char *pages_vfs(void)
{
    static sqlite3_vfs vfs;

    if (g_once_init_enter(&plain_vfs)) {
        sqlite3_vfs *system = sqlite3_vfs_find(NULL);

        vfs = *system;
        vfs.zName = "throng";
        vfs.xOpen = open_checked;
        sqlite3_vfs_register(&vfs, false);
        g_once_init_leave(&plain_vfs, system);
    }
    return vfs.zName;
}

bool pages_seal(const char *path, Error *err)
{
    const int file = open(path, O_RDWR | O_CLOEXEC);
    ssize_t done = file < 0 ? -1 : PAGE_BYTES;

    for (off_t offset = 0; done == PAGE_BYTES; offset += PAGE_BYTES) {
        Page page = {0};

        done = pread(file, &page, PAGE_BYTES, offset);
        page.checksum = checksum_of(&page, offset);
        if (done == PAGE_BYTES)
            done = pwrite(file, &page, PAGE_BYTES, offset);
    }

    const bool is_sealed =
        done == 0 || fail(err, ERROR_INTERNAL, "cannot write %s: %s", path, g_strerror(errno));
    if (file >= 0)
        close(file);
    return is_sealed;
}
