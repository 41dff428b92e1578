/* `throng serve`: the daemon's flags, and its life from start to SIGTERM. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/version.h"
#include "server/cli/commands.h"
#include "server/cli/variables.h"
#include "server/http/server.h"
#include "server/journal.h"
#include "server/upkeep.h"

enum {
    MAX_JOBS_PER_DEVICE = 64
};

static Settings settings;

#define TEXT_FLAG(name, field, value, help)                             \
    {                                                                   \
        name, 0, 0, G_OPTION_ARG_FILENAME, &settings.field, help, value \
    }
#define LIMIT_FLAG(name, field, help)                              \
    {                                                              \
        name, 0, 0, G_OPTION_ARG_INT64, &settings.field, help, "N" \
    }

const GOptionEntry serve_flags[] = {
    TEXT_FLAG("listen", listen, "HOST:PORT", "Where to listen (127.0.0.1:8080)"),
    TEXT_FLAG("data", data, "DIR", "The data folder (throng-data)"),
    TEXT_FLAG("devices", devices, "LIST", "Ids or types, between commas (every GPU, or else cpu0)"),
    {"worker-command", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings.worker_commands,
     "A launcher of workers, such as 'srun --unbuffered -n1'; may be repeated", "COMMAND"},
    LIMIT_FLAG("workers", workers, "The workers to keep through each launcher (1)"),
    TEXT_FLAG("token-file", token_file, "FILE", "Lines of TOKEN [NAME [admin]]; SIGHUP rereads it"),
    {"no-auth", 0, 0, G_OPTION_ARG_NONE, &settings.no_auth, "Listen beyond this machine without tokens",
     NULL},
    TEXT_FLAG("tls-cert", tls_cert, "FILE", "A PEM certificate, to serve HTTPS"),
    TEXT_FLAG("tls-key", tls_key, "FILE", "Its private key"),
    TEXT_FLAG("log-level", log_level, "LEVEL", "debug, info, warning, error or off (info)"),
    LIMIT_FLAG("max-spec-bytes", max_spec_bytes, "The largest spec (2097152)"),
    LIMIT_FLAG("max-nesting", max_nesting, "How deep a spec may nest (64)"),
    LIMIT_FLAG("max-file-bytes", max_file_bytes, "The largest upload (2147483648)"),
    LIMIT_FLAG("max-result-bytes", max_result_bytes, "The most that one job may store (17179869184)"),
    LIMIT_FLAG("max-queued-jobs", max_queued_jobs, "The most jobs that may wait (100000)"),
    LIMIT_FLAG("max-sweep-jobs", max_sweep_jobs, "The most jobs in a sweep (10000)"),
    LIMIT_FLAG("max-wait-seconds", max_wait_seconds, "The longest that a request may wait (300)"),
    LIMIT_FLAG("max-connections", max_connections, "The most open connections (2048)"),
    LIMIT_FLAG("idle-seconds", idle_seconds, "When an idle connection is closed (30)"),
    LIMIT_FLAG("prepare-seconds", prepare_seconds, "The longest that checking a spec may take (120)"),
    LIMIT_FLAG("hang-seconds", hang_seconds, "The silence after which a device's worker is replaced (60)"),
    LIMIT_FLAG("host-memory-bytes", host_memory_bytes, "The memory of each host worker (8589934592)"),
    LIMIT_FLAG("launch-seconds", launch_seconds, "The longest wait for a launched worker to answer (600)"),
    LIMIT_FLAG("jobs-per-device", jobs_per_device,
               "The most jobs that share a device of this machine (4, or 16 on a GPU)"),
    LIMIT_FLAG("turn-seconds", turn_seconds, "The lead in device time at which a job gives way (1)"),
    LIMIT_FLAG("max-run-seconds", max_run_seconds, "The longest that any job may run (no limit)"),
    LIMIT_FLAG("keep-days", keep_days, "Remove ended jobs and unused uploads older than this (never)"),
    LIMIT_FLAG("keep-bytes", keep_bytes, "Remove the oldest while the store is larger than this (never)"),
    LIMIT_FLAG("grace-seconds", grace_seconds, "What --keep-bytes spares for being this young (3600)"),
    {0},
};

/* The variables go first, so that a flag overrides one. An empty one counts as unset, unless that would let
 * everyone in. */
static GPtrArray *with_environment(int argc, char **argv)
{
    GPtrArray *arguments = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(arguments, g_strdup(argv[0]));
    for (const GOptionEntry *flag = serve_flags; flag->long_name; flag++) {
        g_autofree char *variable = variable_for(flag);
        const char *value = getenv(variable);

        if (!value || (!*value && flag->arg_data != &settings.token_file))
            continue;
        if (flag->arg != G_OPTION_ARG_NONE)
            g_ptr_array_add(arguments, g_strdup_printf("--%s=%s", flag->long_name, value));
        else if (g_strv_contains((const char *const[]){"1", "true", "yes", NULL}, value))
            g_ptr_array_add(arguments, g_strconcat("--", flag->long_name, NULL));
    }
    for (int i = 1; i < argc; i++)
        g_ptr_array_add(arguments, g_strdup(argv[i]));
    return arguments;
}

static int least_for(const gint64 *limit)
{
    const bool may_be_off = limit == &settings.max_run_seconds || limit == &settings.keep_days ||
                            limit == &settings.keep_bytes || limit == &settings.jobs_per_device;

    return may_be_off ? 0 : 1;
}

static bool check_limits(Error *err)
{
    for (const GOptionEntry *flag = serve_flags; flag->long_name; flag++) {
        const gint64 *limit = flag->arg_data;

        if (flag->arg == G_OPTION_ARG_INT64 && *limit < least_for(limit))
            return fail(err, ERROR_INVALID, "--%s must be at least %d", flag->long_name, least_for(limit));
    }
    if (settings.jobs_per_device > MAX_JOBS_PER_DEVICE)
        return fail(err, ERROR_INVALID, "--jobs-per-device must be at most %d", MAX_JOBS_PER_DEVICE);
    if (settings.token_file && !*settings.token_file)
        return fail(
            err, ERROR_INVALID,
            "--token-file or THRONG_TOKEN_FILE is empty; name the file, or unset it to run without tokens");
    if (settings.workers > 1 && !settings.worker_commands)
        return fail(err, ERROR_INVALID,
                    "--workers needs --worker-command; this machine's are set by --devices");
    return true;
}

static bool read_settings(int argc, char **argv, Error *err)
{
    static const Usage usage = {
        .summary =
            "Runs the daemon. Each option can also be a variable: --max-nesting is THRONG_MAX_NESTING.",
        .options = {serve_flags},
    };
    g_autoptr(GPtrArray) arguments = with_environment(argc, argv);
    g_autofree char **list = g_memdup2(arguments->pdata, arguments->len * sizeof(char *));
    int count = (int)arguments->len;

    settings = default_settings;
    if (!parse_arguments(&usage, &count, &list, err) || !check_limits(err))
        return false;
    if (!settings.listen)
        settings.listen = "127.0.0.1:8080";
    if (!settings.data)
        settings.data = "throng-data";
    return true;
}

static bool start_journal(Error *err)
{
    g_auto(GStrv) strangers = variables_unknown();

    if (!journal_start(settings.log_level ? settings.log_level : "info"))
        return fail(err, ERROR_INVALID, "--log-level must be debug, info, warning, error or off");
    for (char **sentence = strangers; *sentence; sentence++)
        journal(JOURNAL_WARNING, "unknown_variable", "{s:o}", "detail", json_valid_string(*sentence));
    return true;
}

static void serve_until_told(Server *server, const sigset_t *signals)
{
    int number = 0;

    journal(JOURNAL_INFO, "listening", "{s:s, s:s}", "url", server_url(server), "version", THRONG_VERSION);
    while (sigwait(signals, &number) == 0 && number == SIGHUP) {
        g_auto(Error) err = {0};

        if (server_reload(server, &err))
            journal(JOURNAL_INFO, "tokens_reloaded", "{}");
        else
            journal(JOURNAL_ERROR, "tokens_kept", "{s:s}", "detail", error_detail(&err));
    }
    journal(JOURNAL_INFO, "stopping", "{s:i}", "signal", number);
}

int command_serve(int argc, char **argv)
{
    g_auto(Error) err = {0};
    Service service;
    sigset_t signals;

    if (!read_settings(argc, argv, &err))
        return report_error(&err);

    /* Before any thread starts, so that only sigwait() sees them. */
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    if (!start_journal(&err))
        return report_error(&err);

    Server *server = service_open(&service, &settings, true, &err) ? server_start(&service, &err) : NULL;
    if (!server) {
        service_close(&service);
        journal_flush();
        return report_error(&err);
    }
    scheduler_start(service.scheduler);

    Ticker *upkeep = upkeep_start(&service);
    serve_until_told(server, &signals);
    ticker_free(upkeep);
    server_stop(server);
    service_close(&service);
    server_free(server);
    journal_flush();
    return EXIT_DONE;
}
