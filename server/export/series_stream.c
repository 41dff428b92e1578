/* A stored series as JSON, column by column, or as CSV, row by row. */
#include "base/json.h"
#include "server/export/cells.h"
#include "server/export/stream.h"
#include "server/export/thinning.h"

typedef struct SeriesStream {
    Stream stream;
    SeriesFormat format;
    Selection selection;
    GArray *cursors;
    int64_t first;
    int64_t rows;
    GArray *thinned; /* the rows to give; NULL for all that are picked from `first` */

    bool has_begun;
    bool has_ended;
    guint column;
    int64_t row;        /* counting those given */
    int64_t stored_row; /* the same row, as the series numbers it */
} SeriesStream;

/* Called once for each row given, in order. */
static bool locate_row(SeriesStream *self, Error *err)
{
    if (self->thinned) {
        self->stored_row = g_array_index(self->thinned, int64_t, self->row);
        return true;
    }
    self->stored_row = self->row == 0 ? self->first : self->stored_row + 1;
    return selection_seek(&self->selection, &self->stored_row, err);
}

static bool read_cell(SeriesStream *self, guint column, Cell *cell, Error *err)
{
    return cursor_read(&g_array_index(self->cursors, Cursor, column), self->stored_row, cell, err);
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
        const size_t start = out->len;

        if (!locate_row(self, err))
            return false;
        for (guint column = 0; column < self->cursors->len; column++) {
            Cell cell;

            if (!read_cell(self, column, &cell, err))
                return false;
            if (column > 0)
                g_string_append_c(out, ',');
            cell_write_csv(out, cell);
        }
        csv_end_row(out, start);
    }
    return true;
}

/* JSON */

static void write_opening(const SeriesStream *self, GString *out)
{
    if (self->format == SERIES_JSON) {
        g_string_append(out, "{\"name\":");
        json_write_string(out, self->selection.name);
        g_string_append_printf(
            out,
            ",\"rows\":%" G_GINT64_FORMAT ",\"total_rows\":%" G_GINT64_FORMAT ",\"columns\":", self->rows,
            self->selection.series.rows);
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

        if (!locate_row(self, err) || !read_cell(self, self->column, &cell, err))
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

static void add_cursor(SeriesStream *self, Cursor cursor)
{
    for (guint i = 0; i < self->cursors->len; i++) {
        if (g_array_index(self->cursors, Cursor, i).place == cursor.place)
            return;
    }
    g_array_append_val(self->cursors, cursor);
}

static bool choose_columns(SeriesStream *self, const char *list, Error *err)
{
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", 0);

    for (size_t place = 0; !*names && place < json_array_size(self->selection.series.columns); place++)
        add_cursor(self, selection_cursor(&self->selection, place));
    for (char **name = names; *name; name++) {
        Cursor cursor;

        if (!selection_find(&self->selection, *name, &cursor, err))
            return false;
        add_cursor(self, cursor);
    }
    return true;
}

static bool choose_rows(SeriesStream *self, const SeriesQuery *query, Error *err)
{
    const int64_t most = query->sample ? query->sample : query->points;
    const size_t watched_columns = query->sample ? 0 : self->cursors->len;
    Window window;

    if (query->sample && query->points)
        return fail(err, ERROR_SYNTAX, "give points or sample, not both");
    if (!selection_window(&self->selection, query->offset, query->limit, &window, err))
        return false;
    self->first = window.first;
    self->rows = window.count;
    if (most == 0 || most >= self->rows)
        return true;

    self->thinned =
        thin_rows(&self->selection, window, (Cursor *)self->cursors->data, watched_columns, most, err);
    self->rows = self->thinned ? self->thinned->len : 0;
    return self->thinned != NULL;
}

static void clear(Stream *stream)
{
    SeriesStream *self = (SeriesStream *)stream;

    g_array_unref(self->cursors);
    g_clear_pointer(&self->thinned, g_array_unref);
    selection_clear(&self->selection);
}

Stream *series_stream(Store *store, const Caller *caller, const char *id, const char *name,
                      const SeriesQuery *query, Error *err)
{
    SeriesStream *self = g_new(SeriesStream, 1);
    g_autoptr(Stream) stream = &self->stream;

    *self = (SeriesStream){
        .stream = {query->format == SERIES_CSV ? next_csv : next_json, clear},
        .format = query->format,
        .cursors = cursors_new(),
    };
    if (!selection_open(&self->selection, store, caller, id, name, query->where, err) ||
        !choose_columns(self, query->columns, err) || !choose_rows(self, query, err))
        return NULL;
    return g_steal_pointer(&stream);
}
