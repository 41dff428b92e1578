/* Every page of a store's file ends with a checksum, which is checked each time that the page is read. So a
 * flipped bit gives an error, whether it is in a result, an upload, a saved state or an index.
 *
 * A layer under SQLite does this, and shows SQLite zeros in the checksum's place. The log therefore has those
 * zeros, under SQLite's own checksums. If another program, such as the sqlite3 shell, copies the log into the
 * file, its pages arrive with zeros, and are taken unchecked until they are next written. */
#pragma once

#include "base/error.h"

enum {
    PAGE_BYTES = 4096,
    CHECKSUM_BYTES = 8
};

/* The name of that layer, for sqlite3_open_v2(). A bad page gives SQLITE_IOERR_DATA. */
const char *pages_vfs(void);

/* Writes the checksums into a closed file whose pages have room for them. */
MUST_CHECK bool pages_seal(const char *path, Error *err);
