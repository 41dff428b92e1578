/* Where a kind's steps put what they make. Nothing of a result is seen until the job succeeds; the log is
 * seen at once, and outlives a failure. */
#pragma once

#include "base/arrays.h"
#include "base/column.h"
#include "base/error.h"

enum {
    MAX_SERIES = 256,
    MAX_SERIES_COLUMNS = 1024
};

typedef struct Sink Sink;

/* Kinds call the functions below, not these. */
struct Sink {
    void (*log)(Sink *sink, json_t *entry);
    bool (*progress)(Sink *sink, double fraction, Error *err);
    void (*partial)(Sink *sink, uint64_t shard, const Arrays *partial);
    void (*summary)(Sink *sink, const json_t *summary);
    bool (*rows)(Sink *sink, const char *series, const Column *columns, size_t count, size_t rows,
                 Error *err);
    void (*artifact)(Sink *sink, const char *name, const void *bytes, size_t size);
};

/* Adds a log entry. A residual that is not finite is null. Takes `fields`, an object or NULL. */
void sink_log(Sink *sink, const char *stage, int64_t iteration, double residual, json_t *fields);

/* Says that the step is alive, and how far a job of one shard has come, from 0 to 1. Call it at least
 * four times a second, between bounded launches; it is cheap. Fails when the step is to stop. */
MUST_CHECK bool sink_progress(Sink *sink, double fraction, Error *err);

/* The same, leaving the progress as it is. */
MUST_CHECK bool sink_heartbeat(Sink *sink, Error *err);

void sink_partial(Sink *sink, uint64_t shard, const Arrays *partial);

/* Sets the result's summary, an object, and takes it. A number NAME with a NAME_stderr beside it is shown
 * with its error, and jobs/lib/remarks.h fills `warnings` and `chosen`. Fails on NULL, which is what
 * json_pack() makes of a number that is not finite. */
MUST_CHECK bool sink_summary(Sink *sink, json_t *summary, Error *err);

/* Appends rows to a series; with none, declares it. Every call for one series must give the same columns.
 * Fails on a number that is not finite. */
MUST_CHECK bool sink_series(Sink *sink, const char *name, const Column *columns, size_t count, size_t rows,
                            Error *err);

/* Adds a file to the result. The name is of letters, digits, '.', '_' and '-'. */
void sink_artifact(Sink *sink, const char *name, const void *bytes, size_t size);
