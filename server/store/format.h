/* A store's file before it is used: made, refused if it is not whole, or brought up to the present format. */
#pragma once

#include "server/store/db.h"

#define STORE_FILE "throng.db"
#define RESTORE_DRAFT STORE_FILE ".restoring"

/* Opens a store's file of any format as it is. Close `db` whether or not this succeeds. */
MUST_CHECK bool format_open_any(Db *db, const char *path, Error *err);

/* Leaves the folder, which the caller has locked, with a file whose pages have checksums. */
MUST_CHECK bool format_prepare(const char *folder, bool durable, Error *err);

/* Migration N takes a store from format N - 1 to N. All that are due happen, or none does. A store from a
 * newer Throng is refused before anything is written. */
MUST_CHECK bool format_migrate(Db *db, Error *err);

/* Makes an empty file that only its owner can read, in place of any other. SQLite gives a log the same mode.
 */
MUST_CHECK bool format_begin_draft(const char *draft, Error *err);

/* Renames a finished file, so that after a power cut it is there whole or not at all. */
MUST_CHECK bool format_put_in_place(const char *draft, const char *path, bool durable, Error *err);
