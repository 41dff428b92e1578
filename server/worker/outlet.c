#include "server/worker/outlet.h"

#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "server/worker/wire.h"

enum {
    CHUNK_ROWS = 8192,
    CELL_BYTES = 9
};
static const double REPORT_SECONDS = 0.1;
static const double POLL_SECONDS = 0.005;

typedef struct HeldColumn {
    char *name;
    ColumnType type;
    GByteArray *present;
    GByteArray *values;
} HeldColumn;

/* Rows are gathered into chunks of one size, however a kind hands them over. */
typedef struct HeldSeries {
    char *name;
    bool is_declared; /* by a first frame, which may have no rows */
    size_t rows;
    size_t count;
    HeldColumn *columns;
} HeldSeries;

static HeldSeries *series_new(const char *name, const Column *columns, size_t count)
{
    HeldSeries *series = g_new(HeldSeries, 1);

    *series = (HeldSeries){.name = g_strdup(name), .count = count, .columns = g_new(HeldColumn, count)};
    for (size_t i = 0; i < count; i++)
        series->columns[i] =
            (HeldColumn){g_strdup(columns[i].name), columns[i].type, g_byte_array_new(), g_byte_array_new()};
    return series;
}

static void series_free(void *pointer)
{
    HeldSeries *series = pointer;

    for (size_t i = 0; i < series->count; i++) {
        g_free(series->columns[i].name);
        g_byte_array_unref(series->columns[i].present);
        g_byte_array_unref(series->columns[i].values);
    }
    g_free(series->columns);
    g_free(series->name);
    g_free(series);
}

/* As the store keeps them: [{"name", "type"}]. */
static char *describe_columns(const HeldSeries *series)
{
    json_auto_t *columns = json_array();

    for (const HeldColumn *column = series->columns; column < series->columns + series->count; column++)
        json_array_append_new(columns, json_pack("{s:o, s:s}", "name", json_valid_string(column->name),
                                                 "type", column_type_name(column->type)));
    return json_dumps(columns, JSON_COMPACT);
}

/* The payload has a chunk for each column. In a series' first frame their description comes before them. */
static void series_send(HeldSeries *series, Channel *channel)
{
    g_autofree char *description = series->is_declared ? g_strdup("") : describe_columns(series);
    const size_t start = strlen(description);
    json_t *sizes = json_array();
    uint64_t total = start;

    for (size_t i = 0; i < series->count; i++) {
        const HeldColumn *column = &series->columns[i];
        const uint64_t size = (uint64_t)column->present->len + column->values->len;

        json_array_append_new(sizes, json_integer((json_int_t)size));
        total += size;
    }
    channel_send(channel, "rows",
                 json_pack("{s:o, s:I, s:I, s:o}", "series", json_valid_string(series->name), "rows",
                           (json_int_t)series->rows, "start", (json_int_t)start, "sizes", sizes),
                 total);
    channel_write(channel, description, start);
    for (HeldColumn *column = series->columns; column < series->columns + series->count; column++) {
        channel_write(channel, column->present->data, column->present->len);
        channel_write(channel, column->values->data, column->values->len);
        g_byte_array_set_size(column->present, 0);
        g_byte_array_set_size(column->values, 0);
    }
    series->rows = 0;
    series->is_declared = true;
}

/* A result lists its series in the order of their first frames, which must be the order they were begun in.
 */
static void send_full(const Outlet *outlet, HeldSeries *full)
{
    for (guint i = 0; outlet->series->pdata[i] != full; i++) {
        HeldSeries *earlier = g_ptr_array_index(outlet->series, i);

        if (!earlier->is_declared)
            series_send(earlier, outlet->channel);
    }
    series_send(full, outlet->channel);
}

static bool has_columns(const HeldSeries *series, const Column *columns, size_t count)
{
    for (size_t i = 0; i < MIN(count, series->count); i++) {
        if (series->columns[i].type != columns[i].type ||
            strcmp(series->columns[i].name, columns[i].name) != 0)
            return false;
    }
    return count == series->count;
}

static HeldSeries *find_series(Outlet *outlet, const char *name, const Column *columns, size_t count)
{
    for (guint i = 0; i < outlet->series->len; i++) {
        HeldSeries *series = g_ptr_array_index(outlet->series, i);
        if (strcmp(series->name, name) == 0)
            return series;
    }

    HeldSeries *series = series_new(name, columns, count);
    g_ptr_array_add(outlet->series, series);
    return series;
}

static bool send_rows(Sink *sink, const char *name, const Column *columns, size_t count, size_t rows,
                      Error *err)
{
    Outlet *outlet = (Outlet *)sink;
    HeldSeries *series = find_series(outlet, name, columns, count);
    const size_t chunk_rows = MIN(CHUNK_ROWS, PIECE_BYTES / (CELL_BYTES * count));

    if (outlet->series->len > MAX_SERIES)
        return fail(err, ERROR_FAILED, "a result may have at most %d series", MAX_SERIES);
    if (!has_columns(series, columns, count))
        return fail(err, ERROR_INTERNAL, "the columns of series %s changed, which is a bug in Throng", name);

    for (size_t first = 0; first < rows;) {
        const size_t taken = MIN(rows - first, chunk_rows - series->rows);

        for (size_t i = 0; i < count; i++)
            chunk_append(series->columns[i].present, series->columns[i].values, &columns[i], first, taken);
        first += taken;
        series->rows += taken;
        if (series->rows == chunk_rows)
            send_full(outlet, series);
        if (!sink_heartbeat(sink, err))
            return false;
    }
    return true;
}

static void send_log(Sink *sink, json_t *entry)
{
    json_auto_t *owned = entry;
    g_autofree char *text = json_to_text(owned, JSON_STYLE_COMPACT);

    channel_send_bytes(((Outlet *)sink)->channel, "log", NULL, text, strlen(text));
}

/* The only frame that may arrive unasked during a step is "stop". */
static bool poll_for_stop(Outlet *outlet, Error *err)
{
    if (!channel_flush(outlet->channel, err))
        return false;
    if (channel_has_input(outlet->channel, 0)) {
        json_decref(channel_receive(outlet->channel, err));
        outlet->stopped = true;
    }
    return true;
}

static bool send_progress(Sink *sink, double fraction, Error *err)
{
    Outlet *outlet = (Outlet *)sink;
    const double now = clock_seconds();

    if (fraction > outlet->progress)
        outlet->progress = MIN(fraction, 1);
    if (now - outlet->last_report >= REPORT_SECONDS) {
        channel_send(outlet->channel, "progress", json_pack("{s:f}", "fraction", outlet->progress), 0);
        outlet->last_report = now;
    }
    if (now - outlet->last_poll >= POLL_SECONDS) {
        outlet->last_poll = now;
        if (!poll_for_stop(outlet, err))
            return false;
    }
    return !outlet->stopped || fail(err, ERROR_STOPPED, "the step was stopped");
}

static void send_partial(Sink *sink, uint64_t shard, const Arrays *partial)
{
    Channel *channel = ((Outlet *)sink)->channel;

    channel_send(channel, "partial", json_pack("{s:I}", "shard", (json_int_t)shard),
                 wire_arrays_size(partial));
    wire_write_arrays(channel, partial);
}

static void send_summary(Sink *sink, const json_t *summary)
{
    g_autofree char *text = json_to_text(summary, JSON_STYLE_COMPACT);

    channel_send_bytes(((Outlet *)sink)->channel, "summary", NULL, text, strlen(text));
}

static void send_artifact(Sink *sink, const char *name, const void *bytes, size_t size)
{
    channel_send_bytes(((Outlet *)sink)->channel, "artifact", json_pack("{s:s}", "name", name), bytes, size);
}

void outlet_open(Outlet *outlet, Channel *channel)
{
    *outlet = (Outlet){
        .sink = {send_log, send_progress, send_partial, send_summary, send_rows, send_artifact},
        .channel = channel,
        .series = g_ptr_array_new_with_free_func(series_free),
        .last_report = clock_seconds(),
        .last_poll = clock_seconds(),
    };
}

void outlet_close(Outlet *outlet)
{
    for (guint i = 0; i < outlet->series->len; i++) {
        HeldSeries *series = g_ptr_array_index(outlet->series, i);
        if (series->rows > 0 || !series->is_declared)
            series_send(series, outlet->channel);
    }
    g_clear_pointer(&outlet->series, g_ptr_array_unref);
}
