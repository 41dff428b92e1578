#include "server/cli/output.h"

#include <errno.h>
#include <string.h>

#include "base/json.h"
#include "server/cli/folder.h"

/* A program names its own series, so a name may hold anything. */
static FILE *create_in(const char *folder, const char *name, const char *suffix, Error *err)
{
    g_autofree char *file = g_strdelimit(g_strconcat(name, suffix, NULL), "/", '_');
    g_autofree char *path = g_build_filename(folder, file, NULL);
    FILE *out = fopen(path, "wbe");

    if (!out)
        fail(err, ERROR_FAILED, "cannot write %s: %s", path, g_strerror(errno));
    return out;
}

static bool close_file(FILE *out, bool written, Error *err)
{
    if (fclose(out) != 0 && written)
        return fail(err, ERROR_FAILED, "cannot write the result: %s", g_strerror(errno));
    return written;
}

static bool write_summary(const Finished *job, const char *folder, Error *err)
{
    g_autofree char *text = json_to_text(json_object_get(job->result, "summary"), JSON_STYLE_READABLE);
    FILE *out = create_in(folder, SUMMARY_FILE, "", err);

    if (out)
        fprintf(out, "%s\n", text);
    return out && close_file(out, true, err);
}

static bool write_result(const Finished *job, const char *folder, Error *err)
{
    Source *source = job->source;
    json_t *item;
    size_t i;

    json_array_foreach (json_object_get(job->result, "series"), i, item) {
        const char *name = json_get_text(item, "name");
        FILE *out = create_in(folder, name, ".csv", err);

        if (!out || !close_file(out, source->copy_series(source, job->id, name, true, out, err), err))
            return false;
    }
    json_array_foreach (json_object_get(job->result, "artifacts"), i, item) {
        const char *name = json_string_value(item);
        FILE *out = create_in(folder, name, "", err);

        if (!out || !close_file(out, source->copy_artifact(source, job->id, name, out, err), err))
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
        if (!job->source->copy_series(job->source, job->id, json_get_text(item, "name"), false, out, err))
            return false;
    }
    fputs("}}\n", out);
    return true;
}

static bool write_job(Source *source, const char *id, const char *folder, Error *err)
{
    json_auto_t *result = source->result(source, id, err);

    return result && folder_make(folder, err) && write_result(&(Finished){source, id, result}, folder, err);
}

static bool write_sweep(Source *source, const json_t *table, const SweepQuery *query, const char *folder,
                        Error *err)
{
    const json_t *columns = json_object_get(table, "columns");
    const SweepQuery as_csv = {true, query->columns, query->offset, query->limit};
    FILE *out = create_in(folder, SWEEP_FILE, "", err);
    json_t *state;
    size_t row;

    if (!out ||
        !close_file(out, source->copy_table(source, json_get_text(table, "id"), &as_csv, out, err), err))
        return false;
    json_array_foreach (json_object_get(columns, "state"), row, state) {
        const char *id = json_string_value(json_array_get(json_object_get(columns, "job"), row));
        g_autofree char *own_folder = g_strdup_printf("%s/%zu", folder, row + 1);

        if (strcmp(json_string_value(state), "succeeded") == 0 && !write_job(source, id, own_folder, err))
            return false;
    }
    return true;
}

bool output_save_job(const Finished *job, const char *folder, Error *err)
{
    g_auto(Staging) staging = {0};

    return staging_open(&staging, folder, err) && write_result(job, staging.path, err) &&
           staging_commit(&staging, err);
}

bool output_save_sweep(Source *source, const json_t *table, const SweepQuery *query, const char *folder,
                       Error *err)
{
    g_auto(Staging) staging = {0};

    return staging_open(&staging, folder, err) && write_sweep(source, table, query, staging.path, err) &&
           staging_commit(&staging, err);
}
