/* The commands for jobs that a daemon has: `jobs`, `logs`, `result` and `cancel`. */
#include "base/json.h"
#include "server/cli/client.h"
#include "server/cli/commands.h"
#include "server/cli/display.h"
#include "server/cli/present.h"

enum {
    PAGE_JOBS = 1000
};

static struct {
    char *state;
    char *kind;
    char *sweep;
    char *owner;
    int limit;
    gboolean json;
    gboolean follow;
    gboolean wait;
} options = {.limit = 20};

/* Gets the operands, with a final NULL. */
typedef bool (*Action)(Client *client, char **operands, Error *err);

static int act(const Usage *usage, Action action, int argc, char **argv)
{
    g_auto(Error) err = {0};
    g_autoptr(Client) client = parse_arguments(usage, &argc, &argv, &err) ? client_new(&err) : NULL;

    if (!client)
        return report_error(&err);
    argv[argc] = NULL;
    return action(client, argv + 1, &err) ? EXIT_DONE : report_error(&err);
}

/* jobs */

static void add_option(GString *path, const char *name, const char *value)
{
    if (value) {
        g_autofree char *option = client_path("&%s=%s", name, value);
        g_string_append(path, option);
    }
}

static json_t *fetch_page(Client *client, size_t wanted, const char *cursor, Error *err)
{
    GString *path = g_string_new(NULL);

    g_string_printf(path, "/v1/jobs?limit=%zu", MIN(wanted, PAGE_JOBS));
    add_option(path, "state", options.state);
    add_option(path, "kind", options.kind);
    add_option(path, "sweep", options.sweep);
    add_option(path, "owner", options.owner);
    add_option(path, "cursor", cursor);
    return client_get(client, g_string_free(path, FALSE), err);
}

static bool list_jobs(Client *client, char **operands G_GNUC_UNUSED, Error *err)
{
    json_auto_t *jobs = json_array();
    g_autofree char *cursor = NULL;

    if (options.limit < 1)
        return fail(err, ERROR_SYNTAX, "--limit must be at least 1");
    do {
        json_auto_t *page = fetch_page(client, (size_t)options.limit - json_array_size(jobs), cursor, err);

        if (!page)
            return false;
        json_array_extend(jobs, json_object_get(page, "jobs"));
        g_free(cursor);
        cursor = g_strdup(json_get_text(page, "next"));
    } while (cursor && json_array_size(jobs) < (size_t)options.limit);

    if (options.json) {
        g_autofree char *text = json_to_text(jobs, JSON_STYLE_READABLE);
        puts(text);
    } else {
        display_jobs(stdout, jobs);
    }
    return true;
}

int command_jobs(int argc, char **argv)
{
    static const GOptionEntry flags[] = {
        {"state", 0, 0, G_OPTION_ARG_STRING, &options.state, "Only jobs in this state", "STATE"},
        {"kind", 0, 0, G_OPTION_ARG_STRING, &options.kind, "Only jobs of this kind", "KIND"},
        {"sweep", 0, 0, G_OPTION_ARG_STRING, &options.sweep, "Only the jobs of this sweep", "ID"},
        {"owner", 0, 0, G_OPTION_ARG_STRING, &options.owner, "Only this owner's jobs", "NAME"},
        {"limit", 0, 0, G_OPTION_ARG_INT, &options.limit, "The most jobs (20)", "N"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Print them as JSON", NULL},
        {0},
    };
    static const Usage usage = {.summary = "Lists a daemon's jobs, newest first.",
                                .options = {flags, client_flags}};

    return act(&usage, list_jobs, argc, argv);
}

/* logs */

static void print_entries(const json_t *entries)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        g_autofree char *text = json_to_text(json_array_get(entries, i), JSON_STYLE_COMPACT);

        if (options.json)
            puts(text);
        else
            display_log_entry(stdout, json_array_get(entries, i));
    }
}

static bool print_log(Client *client, char **operands, Error *err)
{
    const char *wait = options.follow ? "20" : "0";
    g_autofree char *after = g_strdup("0");

    for (bool has_more = true; has_more;) {
        json_auto_t *page = client_get(
            client, client_path("/v1/jobs/%s/log?after=%s&wait=%s", operands[0], after, wait), err);
        const json_t *entries = json_object_get(page, "entries");

        if (!page)
            return false;
        print_entries(entries);
        if (fflush(stdout) != 0) /* The reader has had enough, as `head` does. */
            return true;
        g_free(after);
        after = json_to_text(json_object_get(page, "next"), JSON_STYLE_COMPACT);
        has_more = !json_get_flag(page, "done") && (options.follow || json_array_size(entries) > 0);
    }
    if (!options.follow)
        return true;

    json_auto_t *job = client_get(client, client_path("/v1/jobs/%s", operands[0]), err);
    return job && require_success(job, err);
}

int command_logs(int argc, char **argv)
{
    static const GOptionEntry flags[] = {
        {"follow", 'f', 0, G_OPTION_ARG_NONE, &options.follow, "Go on until the job ends, and fail if it did",
         NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Print a JSON object a line", NULL},
        {0},
    };
    static const Usage usage = {"ID", "Prints a job's log.", 1, 1, {flags, client_flags}};

    return act(&usage, print_log, argc, argv);
}

/* result and cancel, which take a sweep's id too */

static bool identify(Source *source, const char *id, bool *is_sweep, Error *err)
{
    g_auto(Error) not_a_sweep = {0};
    json_auto_t *sweep = source->sweep(source, id, &not_a_sweep);

    *is_sweep = sweep != NULL;
    return sweep || not_a_sweep.code == ERROR_NOT_FOUND || error_move(err, &not_a_sweep);
}

static bool show_result(Client *client, char **operands, Error *err)
{
    Source source = source_of_daemon(client);
    bool is_sweep;

    return identify(&source, operands[0], &is_sweep, err) && present_check_flags(is_sweep, err) &&
           (!options.wait || await_end(&source, operands[0], is_sweep, err)) &&
           present(&source, operands[0], is_sweep, err);
}

int command_result(int argc, char **argv)
{
    static const GOptionEntry flags[] = {
        {"wait", 0, 0, G_OPTION_ARG_NONE, &options.wait, "Wait for it to end", NULL},
        {0},
    };
    static const Usage usage = {
        "ID", "Shows a job's result, or a sweep's table.", 1, 1, {flags, present_flags, client_flags}};

    return act(&usage, show_result, argc, argv);
}

static bool cancel_one(Client *client, const char *id, Error *err)
{
    Source source = source_of_daemon(client);
    bool is_sweep;

    if (!identify(&source, id, &is_sweep, err))
        return false;

    json_auto_t *ended =
        client_post(client, client_path("/v1/%s/%s/cancel", is_sweep ? "sweeps" : "jobs", id), NULL, err);
    if (ended && is_sweep)
        printf("%s: %d of %d jobs cancelled\n", id,
               (int)json_get_integer(json_object_get(ended, "states"), "cancelled"),
               (int)json_get_integer(ended, "size"));
    else if (ended)
        printf("%s: %s\n", id, json_get_text(ended, "state"));
    return ended != NULL;
}

static bool cancel_each(Client *client, char **operands, Error *err)
{
    bool cancelled = true;

    for (char **id = operands; *id && err->code != ERROR_UNAVAILABLE; id++)
        cancelled &= cancel_one(client, *id, err);
    return cancelled;
}

int command_cancel(int argc, char **argv)
{
    static const Usage usage = {
        "ID...", "Cancels jobs or sweeps. One that has ended stays as it is.", 1, INT_MAX, {client_flags}};

    return act(&usage, cancel_each, argc, argv);
}
