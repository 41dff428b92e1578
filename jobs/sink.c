#include "jobs/sink.h"

#include <math.h>

#include "base/json.h"

void sink_log(Sink *sink, const char *stage, int64_t iteration, double residual, json_t *fields)
{
    json_t *entry = json_pack("{s:o, s:I, s:o}", "stage", json_valid_string(stage), "iteration",
                              (json_int_t)iteration, "residual", json_real_or_null(residual));

    if (fields)
        json_object_update_new(entry, fields);
    sink->log(sink, entry);
}

bool sink_progress(Sink *sink, double fraction, Error *err)
{
    return sink->progress(sink, fraction, err);
}

bool sink_heartbeat(Sink *sink, Error *err)
{
    return sink->progress(sink, 0, err);
}

void sink_partial(Sink *sink, uint64_t shard, const Arrays *partial)
{
    sink->partial(sink, shard, partial);
}

bool sink_summary(Sink *sink, json_t *summary, Error *err)
{
    if (!summary)
        return fail(err, ERROR_FAILED, "a number of the summary is not finite");
    json_set_default(summary, "chosen", json_object());
    json_set_default(summary, "warnings", json_array());
    sink->summary(sink, summary);
    json_decref(summary);
    return true;
}

static bool check_finite(const char *series, const Column *column, size_t rows, Error *err)
{
    const double *values = column->values;

    for (size_t row = 0; column->type == COLUMN_REAL && row < rows; row++) {
        if (!(column->missing && column->missing[row]) && !isfinite(values[row]))
            return fail(err, ERROR_FAILED, "column %s of series %s came out as %g, which is not finite",
                        column->name, series, values[row]);
    }
    return true;
}

bool sink_series(Sink *sink, const char *name, const Column *columns, size_t count, size_t rows, Error *err)
{
    if (count == 0 || count > MAX_SERIES_COLUMNS)
        return fail(err, ERROR_FAILED, "series %s has %zu columns; it may have 1 to %d", name, count,
                    MAX_SERIES_COLUMNS);
    for (size_t i = 0; i < count; i++) {
        if (!check_finite(name, &columns[i], rows, err))
            return false;
    }
    return sink->rows(sink, name, columns, count, rows, err);
}

void sink_artifact(Sink *sink, const char *name, const void *bytes, size_t size)
{
    sink->artifact(sink, name, bytes, size);
}
