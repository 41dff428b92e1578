#include "server/store/frames.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "server/store/pages.h"

/* From sqlite.org/fileformat.html. A frame's header has a mark, which is 0 unless it ends a commit. */
enum {
    FRAME_HEADER_BYTES = 24,
    COMMIT_MARK_AT = 4,
    FRAME_BYTES = FRAME_HEADER_BYTES + PAGE_BYTES,
    MAX_HELD_BYTES = 31 * FRAME_BYTES /* SQLite's own layer takes under 128 KiB at a time */
};

typedef struct Held {
    bool is_committing;
    int64_t offset;
    int size;
    uint8_t *bytes;
} Held;

static _Thread_local Held held;

/* The system's methods for a log, which are the same for every one. */
static const sqlite3_io_methods *plain;
static sqlite3_io_methods gathering;

static int write_held(sqlite3_file *log)
{
    const int size = held.size;

    held.size = 0;
    return size > 0 ? plain->xWrite(log, held.bytes, size, held.offset) : SQLITE_OK;
}

static bool may_hold(const uint8_t *bytes, int size, int64_t offset)
{
    static const uint8_t no_mark[4];

    if (held.size % FRAME_BYTES != 0)
        return size == PAGE_BYTES && offset == held.offset + held.size;
    return held.is_committing && size == FRAME_HEADER_BYTES &&
           memcmp(bytes + COMMIT_MARK_AT, no_mark, sizeof no_mark) == 0 &&
           (held.size == 0 || offset == held.offset + held.size);
}

static int write_gathering(sqlite3_file *log, const void *bytes, int size, sqlite3_int64 offset)
{
    if (!may_hold(bytes, size, offset)) {
        const int status = write_held(log);

        return status == SQLITE_OK ? plain->xWrite(log, bytes, size, offset) : status;
    }
    if (!held.bytes)
        held.bytes = g_malloc(MAX_HELD_BYTES);
    if (held.size == 0)
        held.offset = offset;
    memcpy(held.bytes + held.size, bytes, (size_t)size);
    held.size += size;
    return held.size == MAX_HELD_BYTES ? write_held(log) : SQLITE_OK;
}

static int read_after_held(sqlite3_file *log, void *bytes, int size, sqlite3_int64 offset)
{
    const int status = write_held(log);

    return status == SQLITE_OK ? plain->xRead(log, bytes, size, offset) : status;
}

void frames_attach(sqlite3_file *log)
{
    if (g_once_init_enter(&plain)) {
        gathering = *log->pMethods;
        gathering.xWrite = write_gathering;
        gathering.xRead = read_after_held;
        g_once_init_leave(&plain, log->pMethods);
    }
    log->pMethods = &gathering;
}

void frames_begin_commit(void)
{
    held.is_committing = true;
}

void frames_end_commit(void)
{
    g_free(held.bytes);
    held = (Held){0};
}
