#include "server/cli/output.h"

#include <errno.h>
#include <unistd.h>

#include "base/json.h"
#include "server/export/stream.h"
#include "server/store/results.h"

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

/* A program names its own series, so a name may hold anything. */
static char *path_in(const char *folder, const char *name, const char *suffix)
{
    g_autofree char *file = g_strdelimit(g_strconcat(name, suffix, NULL), "/", '_');

    return g_build_filename(folder, file, NULL);
}

static bool write_file(Stream *stream, const char *path, Error *err)
{
    FILE *out = fopen(path, "wbe");

    if (!out) {
        stream_free(stream);
        return fail(err, ERROR_FAILED, "cannot write %s: %s", path, g_strerror(errno));
    }

    const bool written = drain(stream, out, err);
    if (fclose(out) != 0 && written)
        return fail(err, ERROR_FAILED, "cannot write %s: %s", path, g_strerror(errno));
    return written;
}

static Stream *whole_series(const Finished *job, const char *name, SeriesFormat format, Error *err)
{
    const SeriesQuery query = {.format = format, .limit = INT64_MAX};

    return series_stream(job->store, job->caller, job->id, name, &query, err);
}

static bool write_summary(const Finished *job, const char *folder, Error *err)
{
    g_autofree char *path = path_in(folder, "summary", ".json");
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) cause = NULL;

    json_write(text, json_object_get(job->result, "summary"), JSON_STYLE_READABLE);
    g_string_append_c(text, '\n');
    return g_file_set_contents(path, text->str, -1, &cause) || fail(err, ERROR_FAILED, "%s", cause->message);
}

bool output_make_folder(const char *folder, Error *err)
{
    if (g_mkdir_with_parents(folder, 0777) != 0 || access(folder, W_OK) != 0)
        return fail(err, ERROR_INVALID, "cannot write to the folder %s: %s", folder, g_strerror(errno));
    return true;
}

bool output_write_folder(const Finished *job, const char *folder, Error *err)
{
    json_t *item;
    size_t i;

    json_array_foreach (json_object_get(job->result, "series"), i, item) {
        g_autofree char *path = path_in(folder, json_get_text(item, "name"), ".csv");

        if (!write_file(whole_series(job, json_get_text(item, "name"), SERIES_CSV, err), path, err))
            return false;
    }
    json_array_foreach (json_object_get(job->result, "artifacts"), i, item) {
        g_autofree char *path = path_in(folder, json_string_value(item), "");
        Blob blob;

        if (!store_find_artifact(job->store, job->caller, job->id, json_string_value(item), &blob, err) ||
            !write_file(blob_stream(job->store, &blob), path, err))
            return false;
    }
    return write_summary(job, folder, err);
}

bool output_write_json(const Finished *job, FILE *out, Error *err)
{
    g_autofree char *summary = json_to_text(json_object_get(job->result, "summary"), JSON_STYLE_COMPACT);
    json_t *item;
    size_t i;

    fprintf(out, "{\"summary\":%s,\"series\":{", summary);
    json_array_foreach (json_object_get(job->result, "series"), i, item) {
        g_autofree char *name = json_to_text(json_object_get(item, "name"), JSON_STYLE_COMPACT);

        fprintf(out, "%s%s:", i ? "," : "", name);
        if (!drain(whole_series(job, json_get_text(item, "name"), SERIES_JSON_COLUMNS, err), out, err))
            return false;
    }
    fputs("}}\n", out);
    return fflush(out) == 0 || fail(err, ERROR_FAILED, "cannot write the result: %s", g_strerror(errno));
}
