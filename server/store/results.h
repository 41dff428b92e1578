/* What a job has made, as its owner reads it. All but the log is an ERROR_CONFLICT until it has succeeded. */
#pragma once

#include "server/store/blobs.h"

/* {"entries", "next", "done"}: up to `limit` entries whose seq is past `after`. */
json_t *store_log(Store *store, const Caller *caller, const char *id, int64_t after, int64_t limit,
                  Error *err);

/* The names of the fields in a job's log entries, in the order they first appear. */
json_t *store_log_fields(Store *store, const Caller *caller, const char *id, Error *err);

/* {"summary", "series", "artifacts"} */
json_t *store_result(Store *store, const Caller *caller, const char *id, Error *err);

MUST_CHECK bool store_find_artifact(Store *store, const Caller *caller, const char *id, const char *name,
                                    Blob *blob, Error *err);

typedef struct Series {
    int64_t id;
    int64_t rows;
    json_t *columns; /* [{"name", "type"}]; the caller's to release */
} Series;

MUST_CHECK bool store_find_series(Store *store, const Caller *caller, const char *id, const char *name,
                                  Series *series, Error *err);

typedef struct Chunk {
    int64_t first_row;
    int64_t rows;
    GBytes *data; /* the caller's to release */
} Chunk;

/* The chunk of a column that holds the row. */
MUST_CHECK bool store_read_chunk(Store *store, int64_t series, size_t column, int64_t row, Chunk *chunk,
                                 Error *err);
