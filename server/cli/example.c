/* `throng example`: the specs under examples/, as they were built into the program. */
#include "server/cli/example.h"

#include <string.h>

#include "base/embedded.h"
#include "base/json.h"
#include "base/spelling.h"
#include "jobs/catalog.h"
#include "jobs/paths.h"
#include "server/cli/commands.h"
#include "server/cli/folder.h"

static char *out_folder;

static const GOptionEntry flags[] = {
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &out_folder, "Write the spec and its tables as files, to edit",
     "DIR"},
    {0},
};

static void list_examples(void)
{
    const char *name;
    json_t *spec;

    json_object_foreach ((json_t *)catalog_examples(), name, spec)
        printf("%-32s %s\n", name, json_get_text(spec, "name") ? json_get_text(spec, "name") : "");
}

const char *example_find(const char *word, Error *err)
{
    g_autofree const char **names = g_new0(const char *, json_object_size(catalog_examples()) + 1);
    size_t count = 0;
    const char *name;
    json_t *spec;

    json_object_foreach ((json_t *)catalog_examples(), name, spec) {
        if (strcmp(name, word) == 0 || json_text_is(spec, "kind", word) ||
            strcmp(strchr(name, '/') + 1, word) == 0)
            return name;
        names[count++] = name;
    }
    fail(err, ERROR_NOT_FOUND,
         "there is no example \"%s\"; the nearest is \"%s\". `throng example` lists them.", word,
         spelling_nearest(word, names));
    return NULL;
}

/* What is there already may have been edited, so it is never replaced. */
static bool write_out(const char *source, const char *name, Error *err)
{
    const Embedded *file = embedded_find(source);
    g_autofree char *path = g_build_filename(out_folder, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) cause = NULL;

    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        printf("%s is there already, and is left as it is\n", path);
        return true;
    }
    if (!folder_make(folder, err))
        return false;
    if (!g_file_set_contents(path, file->text, file->end - file->text, &cause))
        return fail(err, ERROR_FAILED, "%s", cause->message);
    puts(path);
    return true;
}

static bool write_named_file(json_t *reference G_GNUC_UNUSED, const char *path, void *folder, Error *err)
{
    g_autofree char *source = g_build_filename(folder, path, NULL);

    return write_out(source, path, err);
}

static bool write_example(const char *name, Error *err)
{
    g_autofree char *source = g_strconcat("examples/", name, ".json", NULL);
    g_autofree char *folder = g_path_get_dirname(source);
    json_auto_t *spec = embedded_json(source);

    return write_out(source, strrchr(source, '/') + 1, err) &&
           paths_replace(spec, write_named_file, folder, err);
}

int command_example(int argc, char **argv)
{
    static const Usage usage = {
        "[NAME]", "Lists the built-in examples, or prints one that runs as it stands.", 0, 1, {flags}};
    g_auto(Error) err = {0};

    if (!parse_arguments(&usage, &argc, &argv, &err))
        return report_error(&err);
    if (argc == 1) {
        list_examples();
        return EXIT_DONE;
    }

    const char *name = example_find(argv[1], &err);
    if (!name || (out_folder && !write_example(name, &err)))
        return report_error(&err);
    if (!out_folder) {
        g_autofree char *text = json_to_text(json_object_get(catalog_examples(), name), JSON_STYLE_READABLE);
        puts(text);
    }
    return EXIT_DONE;
}
