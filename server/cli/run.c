/* `throng run`: a job or a sweep on the daemon's own scheduler and workers, over a store that is thrown away.
 */
#include <signal.h>

#include "base/json.h"
#include "jobs/sweep.h"
#include "server/cli/commands.h"
#include "server/cli/display.h"
#include "server/cli/present.h"
#include "server/cli/spec_file.h"
#include "server/cli/terminal.h"
#include "server/service.h"

static const Caller user = {"default", true};
static char *devices;

static const GOptionEntry flags[] = {
    {"devices", 0, 0, G_OPTION_ARG_STRING, &devices, "The devices to use, as for `serve`", "LIST"},
    {0},
};

static void on_interrupt(int number G_GNUC_UNUSED)
{
    interrupted = true;
}

static bool upload(const char *id G_GNUC_UNUSED, GBytes *content, void *store, Error *err)
{
    g_autoptr(BlobWriter) writer = blob_writer_new(store);

    return blob_write(writer, g_bytes_get_data(content, NULL), g_bytes_get_size(content), err) &&
           store_add_file(store, &user, writer, err);
}

static bool submit(const Service *service, SpecFile *file, JobId *id, Error *err)
{
    g_auto(Preparation) preparation = {
        .caller = user,
        .purpose = is_sweep(file->spec) ? PREPARE_SWEEP : PREPARE_JOB,
        .stopping = &interrupted,
    };
    g_autoptr(Link) host = NULL;
    bool is_new;

    if (!spec_file_upload(file, upload, service->store, err))
        return false;
    preparation.text = spec_file_text(file);
    if (!preparation_run(&preparation, &host, service->store, service->settings, err))
        return false;
    display_tables(present_aside(), json_object_get(preparation.facts, "tables"));
    return scheduler_submit(service->scheduler, &preparation, NULL, id, &is_new, err);
}

/* The log goes with the store, so what a program gave to `puts` is shown now or never. */
static bool show_printed_lines(Source *source, const char *id, Error *err)
{
    for (int64_t after = 0;;) {
        json_auto_t *page = source->log(source, id, after, err);
        const json_t *entries = json_object_get(page, "entries");
        const json_t *entry;
        size_t index;

        if (json_array_size(entries) == 0)
            return page != NULL;
        json_array_foreach (entries, index, entry) {
            after = json_get_integer(entry, "seq");
            if (json_text_is(entry, "stage", "print") && json_object_get(entry, "text")) {
                print_text(present_aside(), json_get_text(entry, "text"));
                fputc('\n', present_aside());
            }
        }
    }
}

static bool run(const Service *service, SpecFile *file, Error *err)
{
    Source source = source_of_store(service->store);
    JobId id;

    scheduler_start(service->scheduler);
    return submit(service, file, &id, err) && await_end(&source, id.text, is_sweep(file->spec), err) &&
           (is_sweep(file->spec) || show_printed_lines(&source, id.text, err)) &&
           present(&source, id.text, is_sweep(file->spec), err);
}

static bool run_in_temporary_store(SpecFile *file, Error *err)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *folder = g_dir_make_tmp("throng-XXXXXX", &cause);
    Settings settings = default_settings;
    Service service;

    if (!folder)
        return fail(err, ERROR_INTERNAL, "%s", cause->message);
    settings.data = folder;
    settings.devices = devices;
    settings.max_result_bytes = G_MAXINT64; /* The disk is the user's own. */

    const bool ran = service_open(&service, &settings, false, err) && run(&service, file, err);
    service_close(&service);
    store_remove(folder);
    return ran;
}

int command_run(int argc, char **argv)
{
    static const Usage usage = {"SPEC",
                                "Runs a job or a sweep, with no daemon. SPEC is a file, an example such as\n"
                                "economy/aiyagari, or - for standard input.",
                                1,
                                1,
                                {spec_file_flags, present_flags, flags}};
    g_auto(SpecFile) file = {0};
    g_auto(Error) err = {0};

    if (!parse_arguments(&usage, &argc, &argv, &err) || !spec_file_load(&file, argv[1], &err) ||
        !present_check_flags(is_sweep(file.spec), &err) || !present_check_inputs(&file, &err))
        return report_error(&err);

    signal(SIGINT, on_interrupt);
    signal(SIGTERM, on_interrupt);
    signal(SIGHUP, on_interrupt);
    return run_in_temporary_store(&file, &err) ? EXIT_DONE : report_error(&err);
}
