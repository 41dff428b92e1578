#include "base/json.h"
#include "server/cli/client.h"
#include "server/cli/source.h"

static json_t *read_job(Source *source, const char *id, Error *err)
{
    return client_get(source->origin, client_path("/v1/jobs/%s", id), err);
}

static json_t *read_log(Source *source, const char *id, int64_t after, Error *err)
{
    g_autofree char *seq = g_strdup_printf("%" G_GINT64_FORMAT, after);

    return client_get(source->origin, client_path("/v1/jobs/%s/log?after=%s", id, seq), err);
}

static json_t *read_result(Source *source, const char *id, Error *err)
{
    return client_get(source->origin, client_path("/v1/jobs/%s/result", id), err);
}

static json_t *read_sweep(Source *source, const char *id, Error *err)
{
    return client_get(source->origin, client_path("/v1/sweeps/%s?limit=0", id), err);
}

static bool copy_series(Source *source, const char *id, const char *name, bool as_csv, FILE *out, Error *err)
{
    if (as_csv)
        return client_download(source->origin, client_path("/v1/jobs/%s/series/%s?format=csv", id, name), out,
                               err);

    json_auto_t *series = client_get(source->origin, client_path("/v1/jobs/%s/series/%s", id, name), err);
    if (!series)
        return false;

    g_autofree char *columns = json_to_text(json_object_get(series, "columns"), JSON_STYLE_COMPACT);
    fputs(columns, out);
    return true;
}

static bool copy_artifact(Source *source, const char *id, const char *name, FILE *out, Error *err)
{
    return client_download(source->origin, client_path("/v1/jobs/%s/artifacts/%s", id, name), out, err);
}

static bool copy_table(Source *source, const char *id, const SweepQuery *query, FILE *out, Error *err)
{
    const char *format = query->as_csv ? "csv" : "json";
    char *path = query->columns
                     ? client_path("/v1/sweeps/%s?format=%s&columns=%s", id, format, query->columns)
                     : client_path("/v1/sweeps/%s?format=%s", id, format);

    return client_download(source->origin, path, out, err);
}

Source source_of_daemon(Client *client)
{
    return (Source){read_job,      read_log,   read_result,      read_sweep,         copy_series,
                    copy_artifact, copy_table, .origin = client, .poll_seconds = 0.2};
}
