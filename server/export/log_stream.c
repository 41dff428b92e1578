/* A job's log as CSV, with a column for every field that any entry has. */
#include "base/json.h"
#include "server/export/cells.h"
#include "server/export/stream.h"
#include "server/store/results.h"

enum {
    PAGE_ENTRIES = 500
};

typedef struct LogStream {
    Stream stream;
    Store *store;
    char *id;
    json_t *fields;
    bool has_header;
    int64_t after;
    int64_t left;
} LogStream;

static bool next_page(Stream *stream, GString *out, Error *err)
{
    LogStream *self = (LogStream *)stream;
    const Caller already_checked = {.is_admin = true};
    json_auto_t *page =
        store_log(self->store, &already_checked, self->id, self->after, MIN(self->left, PAGE_ENTRIES), err);
    const json_t *entries = json_object_get(page, "entries");

    if (!self->has_header)
        csv_write_row(out, self->fields, NULL);
    self->has_header = true;
    for (size_t i = 0; i < json_array_size(entries); i++)
        csv_write_row(out, self->fields, json_array_get(entries, i));
    self->after = json_get_integer(page, "next");
    self->left -= (int64_t)json_array_size(entries);
    return page != NULL;
}

static void clear(Stream *stream)
{
    LogStream *self = (LogStream *)stream;

    g_free(self->id);
    json_decref(self->fields);
}

Stream *log_stream(Store *store, const Caller *caller, const char *id, int64_t after, int64_t limit,
                   Error *err)
{
    json_t *fields = store_log_fields(store, caller, id, err);

    if (!fields)
        return NULL;

    LogStream *self = g_new(LogStream, 1);
    *self = (LogStream){{next_page, clear}, store, g_strdup(id), fields, false, after, limit};
    return &self->stream;
}
