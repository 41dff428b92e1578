/* A stored series as JSON, column by column, or as CSV, row by row. */
#include "base/json.h"
#include "server/export/cells.h"
#include "server/export/cursor.h"
#include "server/export/stream.h"

typedef struct SeriesStream {
    Stream stream;
    char *name;
    SeriesFormat format;
    Series series;
    GArray *cursors;
    int64_t first;
    int64_t rows;
    GArray *thinned; /* the rows to give; NULL for all from `first` */

    bool has_begun;
    bool has_ended;
    guint column;
    int64_t row;
} SeriesStream;

static bool read_cell(SeriesStream *self, guint column, Cell *cell, Error *err)
{
    const int64_t row =
        self->thinned ? g_array_index(self->thinned, int64_t, self->row) : self->first + self->row;

    return cursor_read(&g_array_index(self->cursors, Cursor, column), row, cell, err);
}

/* CSV */

static void write_header(const SeriesStream *self, GString *out)
{
    for (guint column = 0; column < self->cursors->len; column++) {
        csv_write_text(out, g_array_index(self->cursors, Cursor, column).name);
        g_string_append_c(out, column + 1 < self->cursors->len ? ',' : '\n');
    }
}

static bool next_csv(Stream *stream, GString *out, Error *err)
{
    SeriesStream *self = (SeriesStream *)stream;

    if (!self->has_begun)
        write_header(self, out);
    self->has_begun = true;
    for (; self->row < self->rows && out->len < STREAM_STEP_BYTES; self->row++) {
        for (guint column = 0; column < self->cursors->len; column++) {
            Cell cell;

            if (!read_cell(self, column, &cell, err))
                return false;
            cell_write_csv(out, cell);
            g_string_append_c(out, column + 1 < self->cursors->len ? ',' : '\n');
        }
    }
    return true;
}

/* JSON */

static void write_opening(const SeriesStream *self, GString *out)
{
    if (self->format == SERIES_JSON) {
        g_string_append(out, "{\"name\":");
        json_write_string(out, self->name);
        g_string_append_printf(
            out,
            ",\"rows\":%" G_GINT64_FORMAT ",\"total_rows\":%" G_GINT64_FORMAT ",\"columns\":", self->rows,
            self->series.rows);
    }
    g_string_append_c(out, '{');
}

/* Writes the present column until it ends or the step is full. */
static bool write_column(SeriesStream *self, GString *out, Error *err)
{
    Cursor *cursor = &g_array_index(self->cursors, Cursor, self->column);

    if (self->row == 0) {
        g_string_append(out, self->column ? "," : "");
        json_write_string(out, cursor->name);
        g_string_append(out, ":[");
    }
    while (self->row < self->rows) {
        Cell cell;

        if (!read_cell(self, self->column, &cell, err))
            return false;
        if (self->row++ > 0)
            g_string_append_c(out, ',');
        cell_write_json(out, cell);
        if (out->len >= STREAM_STEP_BYTES)
            return true;
    }
    g_string_append_c(out, ']');
    cursor_rest(cursor);
    self->column++;
    self->row = 0;
    return true;
}

static bool next_json(Stream *stream, GString *out, Error *err)
{
    SeriesStream *self = (SeriesStream *)stream;

    if (!self->has_begun)
        write_opening(self, out);
    self->has_begun = true;
    while (self->column < self->cursors->len && out->len < STREAM_STEP_BYTES) {
        if (!write_column(self, out, err))
            return false;
    }
    if (self->column == self->cursors->len && !self->has_ended) {
        g_string_append(out, self->format == SERIES_JSON ? "}}\n" : "}");
        self->has_ended = true;
    }
    return true;
}

/* Choosing */

static void add_cursor(SeriesStream *self, Store *store, size_t place)
{
    const json_t *column = json_array_get(self->series.columns, place);
    Cursor cursor = {
        .store = store, .series = self->series.id, .place = place, .name = json_get_text(column, "name")};

    for (guint i = 0; i < self->cursors->len; i++) {
        if (g_array_index(self->cursors, Cursor, i).place == place)
            return;
    }
    column_type_parse(json_get_text(column, "type"), &cursor.type);
    g_array_append_val(self->cursors, cursor);
}

static bool choose_columns(SeriesStream *self, Store *store, const char *list, Error *err)
{
    const size_t count = json_array_size(self->series.columns);
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", 0);

    for (size_t place = 0; !*names && place < count; place++)
        add_cursor(self, store, place);
    for (char **name = names; *name; name++) {
        size_t place = 0;

        while (place < count && !json_text_is(json_array_get(self->series.columns, place), "name", *name))
            place++;
        if (place == count)
            return fail(err, ERROR_SYNTAX,
                        "series %s has no column \"%s\"; the job's result lists those it has", self->name,
                        *name);
        add_cursor(self, store, place);
    }
    return true;
}

static bool choose_rows(SeriesStream *self, const SeriesQuery *query, Error *err)
{
    self->first = MIN(query->offset, self->series.rows);
    self->rows = MIN(query->limit, self->series.rows - self->first);
    if (query->points == 0 || query->points >= self->rows)
        return true;

    self->thinned = cursors_thin((Cursor *)self->cursors->data, self->cursors->len, self->first, self->rows,
                                 query->points, err);
    self->rows = self->thinned ? self->thinned->len : 0;
    return self->thinned != NULL;
}

static void clear(Stream *stream)
{
    SeriesStream *self = (SeriesStream *)stream;

    g_array_unref(self->cursors);
    g_clear_pointer(&self->thinned, g_array_unref);
    json_decref(self->series.columns);
    g_free(self->name);
}

Stream *series_stream(Store *store, const Caller *caller, const char *id, const char *name,
                      const SeriesQuery *query, Error *err)
{
    SeriesStream *self = g_new(SeriesStream, 1);
    g_autoptr(Stream) stream = &self->stream;

    *self = (SeriesStream){
        .stream = {query->format == SERIES_CSV ? next_csv : next_json, clear},
        .name = g_strdup(name),
        .format = query->format,
        .cursors = g_array_new(FALSE, FALSE, sizeof(Cursor)),
    };
    g_array_set_clear_func(self->cursors, (GDestroyNotify)cursor_rest);
    if (!store_find_series(store, caller, id, name, &self->series, err) ||
        !choose_columns(self, store, query->columns, err) || !choose_rows(self, query, err))
        return NULL;
    return g_steal_pointer(&stream);
}
