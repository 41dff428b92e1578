/* `throng submit`: sends a spec, and the files that it names, to a running daemon. */
#include "base/json.h"
#include "jobs/sweep.h"
#include "server/cli/client.h"
#include "server/cli/commands.h"
#include "server/cli/display.h"
#include "server/cli/present.h"
#include "server/cli/spec_file.h"

static gboolean wait_for_end;

static const GOptionEntry flags[] = {
    {"wait", 0, 0, G_OPTION_ARG_NONE, &wait_for_end, "Wait for the result, and show it as `run` does", NULL},
    {0},
};

static bool upload(const char *id G_GNUC_UNUSED, GBytes *content, void *client, Error *err)
{
    json_auto_t *file = client_post(client, client_path("/v1/files"), content, err);

    return file != NULL;
}

/* Only the id goes to standard output, so that a script can keep it. */
static bool submit(Client *client, SpecFile *file, Error *err)
{
    const bool sweeping = is_sweep(file->spec);

    if (!present_check_flags(sweeping, err) || !present_check_inputs(file, err) ||
        !spec_file_upload(file, upload, client, err))
        return false;

    g_autoptr(GBytes) text = spec_file_text(file);
    json_auto_t *queued = client_post(client, client_path("/v1/%s", sweeping ? "sweeps" : "jobs"), text, err);
    if (!queued)
        return false;

    const char *id = json_get_text(queued, "id");
    Source source = source_of_daemon(client);
    const bool waits = wait_for_end || present_is_asked_for();
    display_tables(stderr, json_object_get(queued, "tables"));
    fprintf(waits ? stderr : stdout, "%s\n", id);
    return !waits || (await_end(&source, id, sweeping, err) && present(&source, id, sweeping, err));
}

int command_submit(int argc, char **argv)
{
    static const Usage usage = {
        "SPEC",
        "Queues a job or a sweep on a daemon, and prints its id. SPEC is a file, or - for\n"
        "standard input. --out, --json and --csv imply --wait.",
        1,
        1,
        {spec_file_flags, flags, present_flags, client_flags}};
    g_auto(SpecFile) file = {0};
    g_auto(Error) err = {0};

    if (!parse_arguments(&usage, &argc, &argv, &err) || !spec_file_load(&file, argv[1], &err))
        return report_error(&err);

    g_autoptr(Client) client = client_new(&err);
    return client && submit(client, &file, &err) ? EXIT_DONE : report_error(&err);
}
