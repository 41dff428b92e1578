/* `throng check`: prepares a spec in this process, which needs no device. */
#include "base/json.h"
#include "jobs/prepare.h"
#include "server/cli/commands.h"
#include "server/cli/display.h"
#include "server/cli/spec_file.h"
#include "server/worker/wire.h"

typedef struct LocalFiles {
    Files files;
    GHashTable *contents; /* by id */
} LocalFiles;

static struct {
    gboolean json;
    char **changes;
} options;

static const GOptionEntry flags[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &options.json,
     "Print the spec with its defaults, its tables and its size", NULL},
    {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options.changes, "Change the spec; may be repeated",
     "POINTER=VALUE"},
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
    if (options.json) {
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

int command_check(int argc, char **argv)
{
    static const Usage usage = {
        "SPEC", "Checks a spec and its tables. SPEC is a file, or - for standard input.", 1, 1, flags};
    g_autoptr(GHashTable) contents =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    LocalFiles local = {{fetch_file}, contents};
    g_auto(SpecFile) file = {0};
    g_auto(Prepared) prepared = {0};
    g_auto(Error) err = {0};

    if (!parse_arguments(&usage, &argc, &argv, &err) ||
        !spec_file_load(&file, argv[1], options.changes, &err) ||
        !spec_file_upload(&file, keep_file, contents, &err) ||
        !spec_prepare(file.spec, &local.files, &prepared, &err))
        return report_error(&err);
    print_verdict(&prepared);
    return EXIT_DONE;
}
