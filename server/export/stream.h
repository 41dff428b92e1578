/* Bytes made a little at a time, so that an answer of any size takes little memory. */
#pragma once

#include "server/export/sweep_table.h"

enum {
    STREAM_STEP_BYTES = 64 << 10
};

typedef struct Stream Stream;
struct Stream {
    /* Appends about STREAM_STEP_BYTES more; nothing at the end. */
    bool (*next)(Stream *stream, GString *out, Error *err);
    /* Frees what the stream holds, but not the stream. May be NULL. */
    void (*clear)(Stream *stream);
};

void stream_free(Stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_free)

Stream *blob_stream(Store *store, const Blob *blob);

/* A job's log as CSV, as far as it has got: at most `limit` entries past `after`. */
Stream *log_stream(Store *store, const Caller *caller, const char *id, int64_t after, int64_t limit,
                   Error *err);

typedef enum SeriesFormat {
    SERIES_JSON,         /* {"name", "rows", "columns"} */
    SERIES_JSON_COLUMNS, /* the "columns" alone */
    SERIES_CSV,
} SeriesFormat;

typedef struct SeriesQuery {
    SeriesFormat format;
    const char *columns; /* names between commas; NULL for all */
    const char *where;   /* as for selection_open() */
    int64_t offset;
    int64_t limit;
    int64_t points; /* thins, keeping the extremes; 0 for every row */
    int64_t sample; /* thins evenly; 0 for every row */
} SeriesQuery;

Stream *series_stream(Store *store, const Caller *caller, const char *id, const char *name,
                      const SeriesQuery *query, Error *err);

/* The sweep as store_sweep() gives it, with its table under "columns"; or the table as CSV. */
Stream *sweep_stream(Store *store, const Caller *caller, const char *id, const SweepQuery *query, Error *err);
