/* SQLite writes each page to its log as a frame, in two system calls. This gathers a commit's frames into
 * long writes, which halves the cost of storing a result.
 *
 * Only frames that do not end a commit are held, and they are written before anything else is. So the log
 * gets the same bytes in the same order, and a commit that succeeds has left nothing here. */
#pragma once

#include <sqlite3.h>

/* For a log that the system's layer has just opened. */
void frames_attach(sqlite3_file *log);

/* These go around a COMMIT, on its thread. What a failed one left is dropped, since the log is no longer its
 * to write. */
void frames_begin_commit(void);
void frames_end_commit(void);
