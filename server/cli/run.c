/* `throng run`: one job on the daemon's own scheduler and workers, over a store that is thrown away. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json.h"
#include "server/cli/commands.h"
#include "server/cli/display.h"
#include "server/cli/output.h"
#include "server/cli/spec_file.h"
#include "server/service.h"
#include "server/store/results.h"

enum {
    POLL_MS = 20,
    LOG_PAGE = 1000
};

static const Caller user = {"default", true};
static atomic_bool interrupted;

static struct {
    char *out;
    gboolean json;
    char **changes;
    char *devices;
} options;

static const GOptionEntry flags[] = {
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &options.out, "Write summary.json, a CSV a series and the artifacts",
     "DIR"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Print the summary and every series as JSON", NULL},
    {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options.changes, "Change the spec; may be repeated",
     "POINTER=VALUE"},
    {"devices", 0, 0, G_OPTION_ARG_STRING, &options.devices, "The devices to use, as for `serve`", "LIST"},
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
    g_auto(Preparation) preparation = {.caller = user, .with_plan = true, .stopping = &interrupted};
    g_autoptr(Link) host = NULL;
    bool is_new;

    if (!spec_file_upload(file, upload, service->store, err))
        return false;

    char *text = json_to_text(file->spec, JSON_STYLE_COMPACT);
    preparation.text = g_bytes_new_take(text, strlen(text));
    if (!preparation_run(&preparation, &host, service->store, service->settings, err))
        return false;
    display_tables(options.json ? stderr : stdout, json_object_get(preparation.facts, "tables"));
    return scheduler_submit(service->scheduler, &preparation, NULL, id, &is_new, err);
}

/* Moves `latest` on to the last entry of the log. */
static void catch_up(Store *store, const char *id, json_t **latest)
{
    g_auto(Error) err = {0};
    json_auto_t *page = store_log(store, &user, id, json_get_integer(*latest, "seq"), LOG_PAGE, &err);
    const json_t *entries = json_object_get(page, "entries");

    if (json_array_size(entries) > 0) {
        json_decref(*latest);
        *latest = json_incref(json_array_get(entries, json_array_size(entries) - 1));
    }
}

static json_t *await_job(Store *store, const char *id, Error *err)
{
    const bool on_terminal = isatty(STDERR_FILENO);
    const double start = clock_seconds();
    json_auto_t *latest = NULL;
    json_t *job = store_job(store, &user, id, err);

    while (job && !job_has_ended(job) && !interrupted) {
        if (on_terminal) {
            catch_up(store, id, &latest);
            display_progress(stderr, json_get_number(job, "progress"), clock_seconds() - start, latest);
        }
        g_usleep(POLL_MS * 1000UL);
        json_decref(job);
        job = store_job(store, &user, id, err);
    }
    if (on_terminal)
        display_clear_progress(stderr);
    return job;
}

static bool present(Store *store, const json_t *job, Error *err)
{
    const char *id = json_get_text(job, "id");
    json_auto_t *result = store_result(store, &user, id, err);
    const Finished finished = {store, &user, id, result};

    if (!result || (options.out && !output_write_folder(&finished, options.out, err)))
        return false;
    if (options.json)
        return output_write_json(&finished, stdout, err);

    display_result(stdout, result);
    printf("Ran in %.2f s on %s.", json_get_number(json_object_get(job, "stats"), "run_seconds"),
           json_get_text(json_object_get(job, "provenance"), "device"));
    if (options.out)
        printf(" The result is in %s.\n", options.out);
    else
        puts(" --out DIR saves the series.");
    return true;
}

static bool run_job(const Service *service, SpecFile *file, Error *err)
{
    JobId id;

    scheduler_start(service->scheduler);
    json_auto_t *job = submit(service, file, &id, err) ? await_job(service->store, id.text, err) : NULL;
    if (!job)
        return false;
    if (json_text_is(job, "state", "succeeded"))
        return present(service->store, job, err);
    if (interrupted)
        return fail(err, ERROR_STOPPED, "interrupted");

    g_autofree char *why = fault_text(json_object_get(job, "error"));
    return fail(err, ERROR_FAILED, "the job failed: %s", why);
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
    settings.devices = options.devices;

    const bool ran = service_open(&service, &settings, false, err) && run_job(&service, file, err);
    service_close(&service);
    store_remove(folder);
    return ran;
}

int command_run(int argc, char **argv)
{
    static const Usage usage = {
        "SPEC", "Runs one job, with no daemon. SPEC is a file, or - for standard input.", 1, 1, flags};
    g_auto(SpecFile) file = {0};
    g_auto(Error) err = {0};

    if (!parse_arguments(&usage, &argc, &argv, &err) ||
        !spec_file_load(&file, argv[1], options.changes, &err) ||
        (options.out && !output_make_folder(options.out, &err)))
        return report_error(&err);

    signal(SIGINT, on_interrupt);
    signal(SIGTERM, on_interrupt);
    signal(SIGHUP, on_interrupt);
    return run_in_temporary_store(&file, &err) ? EXIT_DONE : report_error(&err);
}
