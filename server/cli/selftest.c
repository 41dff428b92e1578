/* `throng selftest`: every check on each device, and perhaps its speed. It is the one command that loads a
 * driver itself, so that it needs no daemon, store or temporary folder. */
#include "jobs/lib/selftest/selftest.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/version.h"
#include "jobs/catalog.h"
#include "server/cli/commands.h"

static struct {
    char *device;
    gboolean bench;
    char **names; /* with a final NULL; empty for all */
} options;

static bool is_chosen(const char *name)
{
    for (char **start = options.names; *start; start++) {
        if (g_str_has_prefix(name, *start))
            return true;
    }
    return !*options.names;
}

/* The name comes first, so that it shows where a driver crashes or hangs. */
static void begin_line(const char *name)
{
    printf("  %-28s", name);
    fflush(stdout);
}

static unsigned count_failures(DirectRun *run, unsigned *checks)
{
    g_autoptr(Selftest) selftest = selftest_new(run, build_hash().hex);
    unsigned failures = 0;
    const char *name;
    json_t *check;

    json_object_foreach ((json_t *)catalog_checks(), name, check) {
        const double start = clock_seconds();
        g_auto(Error) err = {0};

        if (!is_chosen(name))
            continue;
        begin_line(name);
        ++*checks;
        if (selftest_run(selftest, name, &err))
            printf("ok     %6.2f s\n", clock_seconds() - start);
        else
            printf("FAILED %s\n", error_detail(&err));
        failures += err.code != ERROR_NONE;
    }
    return failures;
}

/* The first run builds the kernels, and the second is timed. */
static bool print_speeds(Device *device, Error *err)
{
    DirectRun run = {.device = device};
    const char *name;
    json_t *row;

    json_object_foreach ((json_t *)catalog_speed_rows(), name, row) {
        double seconds = 0;

        if (!is_chosen(name))
            continue;
        begin_line(name);
        for (int pass = 0; pass < 2; pass++) {
            const double start = clock_seconds();
            json_auto_t *result = direct_run(&run, json_object_get(row, "spec"), err);

            if (!result)
                return false;
            seconds = clock_seconds() - start;
        }
        printf("%8.3f s  %s\n", seconds, json_get_text(row, "about"));
    }
    return true;
}

static bool test_device(const char *id, Error *err)
{
    DirectRun run = {device_open(id, err), .keeps_series = true};
    unsigned checks = 0;

    if (!run.device)
        return false;
    printf("%s: %s, driver %s\n", id, device_info(run.device)->name, device_info(run.device)->driver);

    const unsigned failures = count_failures(&run, &checks);
    if (checks == 0)
        fail(err, ERROR_NOT_FOUND, "no check's name starts with \"%s\"", options.names[0]);
    if (failures > 0)
        fail(err, ERROR_UNFIT, "%s failed %u of %u checks", id, failures, checks);

    const bool passed = checks > 0 && failures == 0 && (!options.bench || print_speeds(run.device, err));
    device_close(run.device);
    return passed;
}

int command_selftest(int argc, char **argv)
{
    static const GOptionEntry flags[] = {
        {"device", 0, 0, G_OPTION_ARG_STRING, &options.device,
         "Only this one, of those that `throng devices` lists", "ID"},
        {"bench", 0, 0, G_OPTION_ARG_NONE, &options.bench, "Time a large job of each kind too", NULL},
        {0},
    };
    static const Usage usage = {
        "[KIND...]",
        "Runs small jobs with known answers on each device. A kind that fails is kept off that device.",
        0,
        G_MAXINT,
        {flags}};
    g_auto(Error) err = {0};
    g_autoptr(GArray) devices = parse_arguments(&usage, &argc, &argv, &err) ? device_list(NULL, &err) : NULL;

    if (!devices)
        return report_error(&err);
    argv[argc] = NULL;
    options.names = argv + 1;
    if (options.device)
        test_device(options.device, &err);
    for (guint i = 0; !options.device && i < devices->len; i++)
        test_device(g_array_index(devices, DeviceInfo, i).id, &err);
    return err.code ? report_error(&err) : EXIT_DONE;
}
