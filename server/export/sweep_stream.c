/* A sweep's table as CSV, a row at a time, or as JSON, a band of columns at a time. */
#include "base/json.h"
#include "server/export/cells.h"
#include "server/export/stream.h"

/* JSON gives each column whole, so a wide table is read once for each band of this many cells. */
enum {
    BAND_CELLS = 1 << 18
};

typedef struct SweepStream {
    Stream stream;
    SweepTable table;
    json_t *sweep; /* NULL once the opening is written */
    size_t next;   /* row, or column */
    bool has_ended;
} SweepStream;

static const char *column_name(const SweepStream *self, size_t column)
{
    return json_string_value(json_array_get(self->table.columns, column));
}

static bool next_rows(Stream *stream, GString *out, Error *err)
{
    SweepStream *self = (SweepStream *)stream;

    if (self->sweep)
        csv_write_row(out, self->table.columns, NULL);
    json_decref(g_steal_pointer(&self->sweep));

    while (self->next < self->table.jobs->len && out->len < STREAM_STEP_BYTES) {
        json_auto_t *cells = sweep_table_row(&self->table, self->next++, err);

        if (!cells)
            return false;
        csv_write_row(out, self->table.columns, cells);
    }
    return true;
}

static bool fill_band(const SweepStream *self, GPtrArray *band, Error *err)
{
    for (guint row = 0; row < self->table.jobs->len; row++) {
        json_auto_t *cells = sweep_table_row(&self->table, row, err);

        if (!cells)
            return false;
        for (guint i = 0; i < band->len; i++) {
            const json_t *cell = json_object_get(cells, column_name(self, self->next + i));

            g_string_append(band->pdata[i], row ? "," : "");
            json_write(band->pdata[i], cell ? cell : json_null(), JSON_STYLE_COMPACT);
        }
    }
    return true;
}

static void text_free(void *text)
{
    g_string_free(text, TRUE);
}

static bool write_band(SweepStream *self, GString *out, Error *err)
{
    const size_t left = json_array_size(self->table.columns) - self->next;
    const size_t width = MIN(left, BAND_CELLS / MAX(self->table.jobs->len, 1) + 1);
    g_autoptr(GPtrArray) band = g_ptr_array_new_with_free_func(text_free);

    while (band->len < width)
        g_ptr_array_add(band, g_string_new(NULL));
    if (!fill_band(self, band, err))
        return false;
    for (guint i = 0; i < band->len; i++, self->next++) {
        g_string_append(out, self->next ? "," : "");
        json_write_string(out, column_name(self, self->next));
        g_string_append_printf(out, ":[%s]", ((GString *)band->pdata[i])->str);
    }
    return true;
}

static bool next_columns(Stream *stream, GString *out, Error *err)
{
    SweepStream *self = (SweepStream *)stream;

    if (self->sweep) {
        json_write(out, self->sweep, JSON_STYLE_COMPACT);
        g_string_append(g_string_truncate(out, out->len - 1), ",\"columns\":{");
        json_decref(g_steal_pointer(&self->sweep));
    }
    if (self->next < json_array_size(self->table.columns))
        return write_band(self, out, err);
    if (!self->has_ended)
        g_string_append(out, "}}\n");
    self->has_ended = true;
    return true;
}

static void clear(Stream *stream)
{
    SweepStream *self = (SweepStream *)stream;

    sweep_table_clear(&self->table);
    json_decref(self->sweep);
}

/* The sweep is read before its rows, so that none is unfinished when it says "done". */
Stream *sweep_stream(Store *store, const Caller *caller, const char *id, const SweepQuery *query, Error *err)
{
    SweepStream *self = g_new(SweepStream, 1);

    *self = (SweepStream){{query->as_csv ? next_rows : next_columns, clear},
                          .sweep = store_sweep(store, caller, id, err)};
    if (self->sweep && sweep_table_open(&self->table, store, caller, id, query, err))
        return &self->stream;
    stream_free(&self->stream);
    return NULL;
}
