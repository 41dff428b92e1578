/* The commands that look at this machine and not at a job: `devices` and `worker`. */
#include <stdio.h>

#include "base/json.h"
#include "server/cli/commands.h"
#include "server/scheduler/scheduler.h"
#include "server/worker/worker.h"

int command_devices(int argc, char **argv)
{
    static const Usage usage = {.summary = "Lists this machine's OpenCL devices."};
    g_auto(Error) err = {0};
    json_auto_t *survey = parse_arguments(&usage, &argc, &argv, &err) ? scheduler_find_devices(&err) : NULL;
    const json_t *devices = json_object_get(survey, "devices");
    const json_t *notes = json_object_get(survey, "notes");

    if (!survey)
        return report_error(&err);
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);

        printf("%-5s %s: %d compute units, %.1f GiB; driver %s\n", json_get_text(device, "id"),
               json_get_text(device, "name"), (int)json_get_integer(device, "compute_units"),
               json_get_number(device, "memory_bytes") / 0x1p30, json_get_text(device, "driver"));
    }
    for (size_t i = 0; i < json_array_size(notes); i++)
        puts(json_string_value(json_array_get(notes, i)));
    return EXIT_DONE;
}

int command_worker(int argc, char **argv)
{
    g_autofree char *device = NULL;
    gboolean list = FALSE;
    gint64 host_memory = 0;
    const GOptionEntry flags[] = {
        {"device", 0, 0, G_OPTION_ARG_STRING, &device, "Run shards on this device (gpu0, or else cpu0)",
         "ID"},
        {"host", 0, 0, G_OPTION_ARG_INT64, &host_memory, "Prepare, advance and fold, in this much memory",
         "BYTES"},
        {"list", 0, 0, G_OPTION_ARG_NONE, &list, "Describe the devices", NULL},
        {0},
    };
    const Usage usage = {.summary =
                             "A worker process, which the daemon starts by itself or by --worker-command.",
                         .options = {flags}};
    g_auto(Error) err = {0};

    if (!parse_arguments(&usage, &argc, &argv, &err))
        return report_error(&err);
    if (list)
        return worker_list_devices();
    return host_memory > 0 ? worker_serve_host((uint64_t)host_memory) : worker_serve_device(device);
}
