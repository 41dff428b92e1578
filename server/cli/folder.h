/* A folder that holds one result, perhaps among the user's own files.
 *
 * Its manifest lists the files that Throng wrote there, each with its SHA-256. A file is an earlier result
 * only while it is listed and unchanged. Earlier results are removed all together, and no other file is ever
 * removed or replaced. clients/python/throng/folder.py keeps the same manifest. */
#pragma once

#include "base/error.h"

MUST_CHECK bool folder_make(const char *folder, Error *err);

/* Makes the folder, and refuses it if a file of the user's has the name, which the result is sure to need. */
MUST_CHECK bool folder_check(const char *folder, const char *name, Error *err);

/* Whether the file at that path is one of the folder's earlier results. */
bool folder_lists(const char *folder, const char *path);

/* Removes the earlier results. */
MUST_CHECK bool folder_clear(const char *folder, Error *err);

/* A new subfolder, in which a result is written before any of it is seen. */
typedef struct Staging {
    const char *folder;
    char *path;
} Staging;

MUST_CHECK bool staging_open(Staging *staging, const char *folder, Error *err);

/* Moves the files up into the folder, in place of its earlier results. If a file of the user's is in the way
 * it fails and leaves them in the subfolder, since `throng run` has no other copy. */
MUST_CHECK bool staging_commit(Staging *staging, Error *err);

/* Removes what was written and not committed. */
void staging_clear(Staging *staging);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Staging, staging_clear)
