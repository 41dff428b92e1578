#include "jobs/catalog.h"

#include <pthread.h>
#include <string.h>

#include "base/embedded.h"
#include "base/json.h"
#include "jobs/paths.h"

static json_t *job_schema;
static json_t *sweep_schema;
static json_t *kind_schemas;
/* What lies between the folder and ".json", or NULL when the path is not of that form. */
static char *json_name_under(const char *folder, const char *path)
{
    if (!g_str_has_prefix(path, folder) || !g_str_has_suffix(path, ".json"))
        return NULL;
    return g_strndup(path + strlen(folder), strlen(path) - strlen(folder) - strlen(".json"));
}

static void load_schemas(void)
{
    json_auto_t *shared = embedded_json("schema/definitions.json");
    json_t *names = json_array();

    kind_schemas = json_object();
    for (const Embedded *file = embedded_files; file->path; file++) {
        g_autofree char *name = json_name_under("schema/kinds/", file->path);
        if (!name)
            continue;

        json_t *schema = embedded_json(file->path);
        json_set_default(schema, "$defs", json_object());
        json_object_update_missing(json_object_get(schema, "$defs"), shared);
        json_object_set_new(kind_schemas, name, schema);
        json_array_append_new(names, json_string(name));
    }
    sweep_schema = embedded_json("schema/sweep.json");
    job_schema = embedded_json("schema/job.json");
    json_object_set_new(json_object_get(json_object_get(job_schema, "properties"), "kind"), "enum", names);
}

const json_t *catalog_kind_schemas(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_schemas);
    return kind_schemas;
}

const json_t *catalog_job_schema(void)
{
    catalog_kind_schemas();
    return job_schema;
}

const json_t *catalog_sweep_schema(void)
{
    catalog_kind_schemas();
    return sweep_schema;
}

const json_t *catalog_kind_schema(const char *kind)
{
    return kind ? json_object_get(catalog_kind_schemas(), kind) : NULL;
}

static bool write_in_file(json_t *reference, const char *path, void *folder, Error *err G_GNUC_UNUSED)
{
    g_autofree char *whole = g_build_filename(folder, path, NULL);

    json_object_set_new(reference, "text", json_valid_string(embedded_text(whole)));
    return true;
}

/* The JSON files whose paths the pattern matches, each named by its two groups. */
static json_t *load_matching(const char *pattern)
{

    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    json_t *found = json_object();
    for (const Embedded *file = embedded_files; file->path; file++) {
        if (!g_regex_match(regex, file->path, 0, NULL))
            continue;

        g_autofree char *name = g_regex_replace(regex, file->path, -1, 0, "\\1/\\2", 0, NULL);
        g_autofree char *folder = g_path_get_dirname(file->path);
        json_t *document = embedded_json(file->path);
        paths_replace(document, write_in_file, folder, NULL);
        json_object_set_new(found, name, document);
    }
    return found;
}

static const json_t *load_once(json_t **documents, const char *pattern)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    if (!*documents)
        *documents = load_matching(pattern);
    pthread_mutex_unlock(&lock);
    return *documents;
}

const json_t *catalog_examples(void)
{
    static json_t *examples;

    return load_once(&examples, "^examples/(\\w+)/(.+)\\.json$");
}

const json_t *catalog_checks(void)
{
    static json_t *checks;

    return load_once(&checks, "^jobs/(\\w+)/selftest/([^/]+)\\.json$");
}

const json_t *catalog_speed_rows(void)
{
    static json_t *rows;

    return load_once(&rows, "^jobs/(\\w+)/selftest/speed/([^/]+)\\.json$");
}
