/* Checking a store, copying it and putting a copy back. Only the last needs its daemon to be stopped. */
#pragma once

#include "base/error.h"

/* Reads all of a data folder or a backup. Fails if any of it is damaged, naming the jobs and uploads. */
MUST_CHECK bool store_verify(const char *path, Error *err);

/* Copies a sound store to a new file that is itself a store. */
MUST_CHECK bool store_backup(const char *folder, const char *path, Error *err);

/* Makes a sound backup the folder's store. One that was there is moved to a new folder within it, whose path
 * the caller frees; else *replaced is NULL. */
MUST_CHECK bool store_restore(const char *backup, const char *folder, char **replaced, Error *err);
