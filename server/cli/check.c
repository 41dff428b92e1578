/* `throng check`: prepares a spec in this process, which needs no device. */
#include "base/json.h"
#include "jobs/sweep.h"
#include "server/cli/commands.h"
#include "server/cli/display.h"
#include "server/cli/spec_file.h"
#include "server/settings.h"
#include "server/worker/wire.h"

typedef struct LocalFiles {
    Files files;
    GHashTable *contents; /* by id */
} LocalFiles;

static gboolean as_json;

static const GOptionEntry flags[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the spec with its defaults, its tables and its size",
     NULL},
    {0},
};

static bool keep_file(const char *id, GBytes *content, void *contents, Error *err G_GNUC_UNUSED)
{
    g_hash_table_insert(contents, g_strdup(id), g_bytes_ref(content));
    return true;
}

static GBytes *fetch_file(Files *files, const char *id, Error *err)
{
    GBytes *content = g_hash_table_lookup(((LocalFiles *)files)->contents, id);

    if (content)
        return g_bytes_ref(content);
    fail(err, ERROR_NOT_FOUND, "there is no file %s", id);
    return NULL;
}

static void print_verdict(const Prepared *prepared)
{
    if (as_json) {
        json_auto_t *verdict =
            json_pack("{s:O, s:O, s:o}", "spec", prepared->spec, "tables", prepared->tables, "estimate",
                      wire_from_estimate(&prepared->estimate));
        g_autofree char *text = json_to_text(verdict, JSON_STYLE_READABLE);

        puts(text);
        return;
    }

    g_autofree char *memory = g_format_size_full(prepared->estimate.device_bytes, G_FORMAT_SIZE_IEC_UNITS);
    display_tables(stdout, prepared->tables);
    printf("The spec is a valid %s job. It needs about %s of device memory.\n",
           json_get_text(prepared->spec, "kind"), memory);
}

static bool check_job(json_t *spec, Files *files, Error *err)
{
    g_auto(Prepared) prepared = {0};

    if (!spec_prepare(spec, files, &prepared, err))
        return false;
    print_verdict(&prepared);
    return true;
}

static bool note_point(const Prepared *prepared, const json_t *point, void *points, Error *err G_GNUC_UNUSED)
{
    if (json_array_size(points) == 0 && !as_json)
        display_tables(stdout, prepared->tables);
    json_array_append(points, (json_t *)point);
    return true;
}

static bool check_sweep(const json_t *sweep, Files *files, Error *err)
{
    json_auto_t *verdict = json_pack("{s:[]}", "points");
    json_t *points = json_object_get(verdict, "points");

    if (!sweep_prepare_each(sweep, (uint64_t)default_settings.max_sweep_jobs, files, note_point, points, err))
        return false;

    g_autofree char *text =
        as_json ? json_to_text(verdict, JSON_STYLE_READABLE)
                : g_strdup_printf("The spec is a valid sweep of %zu jobs.", json_array_size(points));
    puts(text);
    return true;
}

int command_check(int argc, char **argv)
{
    static const Usage usage = {"SPEC",
                                "Checks a spec and its tables. SPEC is a file, or - for standard input.",
                                1,
                                1,
                                {spec_file_flags, flags}};
    g_autoptr(GHashTable) contents =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    LocalFiles local = {{fetch_file}, contents};
    g_auto(SpecFile) file = {0};
    g_auto(Error) err = {0};

    if (!parse_arguments(&usage, &argc, &argv, &err) || !spec_file_load(&file, argv[1], &err) ||
        !spec_file_upload(&file, keep_file, contents, &err))
        return report_error(&err);

    const bool is_valid = is_sweep(file.spec) ? check_sweep(file.spec, &local.files, &err)
                                              : check_job(file.spec, &local.files, &err);
    return is_valid ? EXIT_DONE : report_error(&err);
}
