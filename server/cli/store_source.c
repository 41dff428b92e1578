#include <errno.h>

#include "server/cli/source.h"
#include "server/store/results.h"

enum {
    LOG_PAGE = 10000
};

static const Caller anyone = {"default", true};

/* Takes the stream, and fails if it is NULL. */
static bool drain(Stream *stream, FILE *out, Error *err)
{
    g_autoptr(Stream) owned = stream;
    g_autoptr(GString) piece = g_string_new(NULL);

    while (owned && owned->next(owned, g_string_truncate(piece, 0), err)) {
        if (piece->len == 0)
            return true;
        if (fwrite(piece->str, 1, piece->len, out) != piece->len)
            return fail(err, ERROR_FAILED, "cannot write the result: %s", g_strerror(errno));
    }
    return false;
}

static json_t *read_job(Source *source, const char *id, Error *err)
{
    return store_job(source->origin, &anyone, id, err);
}

static json_t *read_log(Source *source, const char *id, int64_t after, Error *err)
{
    return store_log(source->origin, &anyone, id, after, LOG_PAGE, err);
}

static json_t *read_result(Source *source, const char *id, Error *err)
{
    return store_result(source->origin, &anyone, id, err);
}

static json_t *read_sweep(Source *source, const char *id, Error *err)
{
    return store_sweep(source->origin, &anyone, id, err);
}

static bool copy_series(Source *source, const char *id, const char *name, bool as_csv, FILE *out, Error *err)
{
    const SeriesQuery query = {.format = as_csv ? SERIES_CSV : SERIES_JSON_COLUMNS, .limit = INT64_MAX};

    return drain(series_stream(source->origin, &anyone, id, name, &query, err), out, err);
}

static bool copy_artifact(Source *source, const char *id, const char *name, FILE *out, Error *err)
{
    Blob blob;

    return store_find_artifact(source->origin, &anyone, id, name, &blob, err) &&
           drain(blob_stream(source->origin, &blob), out, err);
}

static bool copy_table(Source *source, const char *id, const SweepQuery *query, FILE *out, Error *err)
{
    return drain(sweep_stream(source->origin, &anyone, id, query, err), out, err);
}

Source source_of_store(Store *store)
{
    return (Source){read_job,      read_log,   read_result,     read_sweep,          copy_series,
                    copy_artifact, copy_table, .origin = store, .poll_seconds = 0.02};
}
