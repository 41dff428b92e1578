/* The commands for jobs that a daemon has: `jobs`, `logs`, `result`, `cancel` and `delete`. */
#include <string.h>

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
    char *search;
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

typedef struct Work {
    JobId id; /* whole, so that it names the same thing however many jobs are added */
    bool is_sweep;
} Work;

/* From the id of a job or a sweep, or its start. */
static bool identify(Client *client, const char *prefix, Work *work, Error *err)
{
    Source source = source_of_daemon(client);
    g_auto(Error) not_a_sweep = {0};

    *work = (Work){0};
    if (!*prefix || strpbrk(prefix, "./")) /* These would name another route. */
        return fail(err, ERROR_SYNTAX, "\"%.80s\" is not an id", prefix);

    json_auto_t *found = source.sweep(&source, prefix, &not_a_sweep);
    if (!found && not_a_sweep.code != ERROR_NOT_FOUND)
        return error_move(err, &not_a_sweep);
    work->is_sweep = found != NULL;
    if (!found)
        found = source.job(&source, prefix, err);
    if (!found)
        return false;
    g_strlcpy(work->id.text, json_get_text(found, "id"), sizeof work->id.text);
    return true;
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
    add_option(path, "search", options.search);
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
        {"search", 0, 0, G_OPTION_ARG_STRING, &options.search,
         "Only jobs with this in their name, or whose id begins with it", "TEXT"},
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
    Work work;

    if (!identify(client, operands[0], &work, err))
        return false;
    for (bool has_more = true; has_more;) {
        json_auto_t *page = client_get(
            client, client_path("/v1/jobs/%s/log?after=%s&wait=%s", work.id.text, after, wait), err);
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

    json_auto_t *job = client_get(client, client_path("/v1/jobs/%s", work.id.text), err);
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

/* result, cancel and delete, which take a sweep's id too */

static bool show_result(Client *client, char **operands, Error *err)
{
    Source source = source_of_daemon(client);
    Work work;

    return identify(client, operands[0], &work, err) && present_check_flags(work.is_sweep, err) &&
           (!options.wait || await_end(&source, work.id.text, work.is_sweep, err)) &&
           present(&source, work.id.text, work.is_sweep, err);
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

static const char *collection_of(const Work *work)
{
    return work->is_sweep ? "sweeps" : "jobs";
}

/* A fault with one id does not keep the rest from being tried. */
static bool for_each(Client *client, char **ids, bool (*visit)(Client *, const Work *, Error *), Error *err)
{
    for (char **id = ids; *id && err->code != ERROR_UNAVAILABLE; id++) {
        Work work;

        if (identify(client, *id, &work, err))
            visit(client, &work, err);
    }
    return !err->code;
}

static bool cancel_one(Client *client, const Work *work, Error *err)
{
    const char *id = work->id.text;
    json_auto_t *ended =
        client_post(client, client_path("/v1/%s/%s/cancel", collection_of(work), id), NULL, err);

    if (ended && work->is_sweep)
        printf("%s: %d of %d jobs cancelled\n", id,
               (int)json_get_integer(json_object_get(ended, "states"), "cancelled"),
               (int)json_get_integer(ended, "size"));
    else if (ended)
        printf("%s: %s\n", id, json_get_text(ended, "state"));
    return ended != NULL;
}

static bool cancel_each(Client *client, char **operands, Error *err)
{
    return for_each(client, operands, cancel_one, err);
}

int command_cancel(int argc, char **argv)
{
    static const Usage usage = {
        "ID...", "Cancels jobs or sweeps. One that has ended stays as it is.", 1, INT_MAX, {client_flags}};

    return act(&usage, cancel_each, argc, argv);
}

static bool delete_one(Client *client, const Work *work, Error *err)
{
    if (!client_delete(client, client_path("/v1/%s/%s", collection_of(work), work->id.text), err))
        return false;
    printf("%s: %s deleted\n", work->id.text, work->is_sweep ? "sweep" : "job");
    return true;
}

static bool delete_each(Client *client, char **operands, Error *err)
{
    return for_each(client, operands, delete_one, err);
}

int command_delete(int argc, char **argv)
{
    static const Usage usage = {"ID...",
                                "Deletes jobs or sweeps that have ended, with their logs and results.",
                                1,
                                INT_MAX,
                                {client_flags}};

    return act(&usage, delete_each, argc, argv);
}
