#include "server/store/reserve.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    RESERVE_BYTES = 8 << 20, /* twice what the log grows to when room is short */
    MARGIN_BYTES = 1 << 20
};

int64_t disk_free_bytes(int file)
{
    struct statvfs disk = {0};

    fstatvfs(file, &disk);
    return (int64_t)(disk.f_bavail * disk.f_frsize);
}

bool reserve_open(Reserve *reserve, const char *folder, Error *err)
{
    g_autofree char *path = g_build_filename(folder, RESERVE_FILE, NULL);

    *reserve = (Reserve){.file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)};
    return reserve->file >= 0 || fail(err, ERROR_INTERNAL, "cannot open %s: %s", path, g_strerror(errno));
}

void reserve_close(Reserve *reserve)
{
    if (reserve->file >= 0)
        close(reserve->file);
}

/* Taking the margin too is the proof of room, which a quota would hide from the disk's own count. Failing
 * that, the reserve alone is kept from other programs. */
bool reserve_renew(Reserve *reserve)
{
    if (reserve->is_held || reserve->file < 0)
        return true;
    reserve->is_held = posix_fallocate(reserve->file, 0, RESERVE_BYTES) == 0 &&
                       posix_fallocate(reserve->file, RESERVE_BYTES, MARGIN_BYTES) == 0;
    if (lseek(reserve->file, 0, SEEK_END) > RESERVE_BYTES && ftruncate(reserve->file, RESERVE_BYTES) != 0)
        reserve->is_held = false;
    return reserve->is_held;
}

void reserve_spend_if_needed(Reserve *reserve)
{
    if (reserve->file >= 0 && (!reserve->is_held || disk_free_bytes(reserve->file) < RESERVE_BYTES) &&
        ftruncate(reserve->file, 0) == 0)
        reserve->is_held = false;
}
