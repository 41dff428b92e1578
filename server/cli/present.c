#include "server/cli/present.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json.h"
#include "jobs/paths.h"
#include "server/cli/display.h"
#include "server/cli/folder.h"
#include "server/cli/output.h"

atomic_bool interrupted;

static struct {
    char *out;
    gboolean json;
    gboolean csv;
    char *columns;
} options;

const GOptionEntry present_flags[] = {
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &options.out, "Write summary.json, a CSV a series and the artifacts",
     "DIR"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Print the whole result as JSON", NULL},
    {"csv", 0, 0, G_OPTION_ARG_NONE, &options.csv, "Print a sweep's table as CSV", NULL},
    {"columns", 0, 0, G_OPTION_ARG_STRING, &options.columns, "The summary's fields for a sweep's table",
     "LIST"},
    {0},
};

bool present_check_flags(bool is_sweep, Error *err)
{
    if (!is_sweep && (options.csv || options.columns))
        return fail(err, ERROR_SYNTAX, "--csv and --columns are for sweeps; --out DIR saves a job's series");
    if (options.csv && options.json)
        return fail(err, ERROR_SYNTAX, "give --csv or --json, not both");
    return !options.out || folder_check(options.out, is_sweep ? SWEEP_FILE : SUMMARY_FILE, err);
}

static bool check_input(json_t *reference G_GNUC_UNUSED, const char *path, void *spec_folder, Error *err)
{
    g_autofree char *whole = g_canonicalize_filename(path, spec_folder);

    if (folder_lists(options.out, whole))
        return fail(
            err, ERROR_INVALID,
            "the job reads %s, an earlier result that --out would remove; copy it, or give another folder",
            whole);
    return true;
}

bool present_check_inputs(const SpecFile *file, Error *err)
{
    if (!options.out)
        return true;

    g_autofree char *spec_folder = g_canonicalize_filename(file->folder, NULL);
    json_auto_t *spec = json_deep_copy(file->spec);
    return paths_replace(spec, check_input, spec_folder, err);
}

static bool remove_earlier_results(Error *err)
{
    return !options.out || folder_clear(options.out, err);
}

bool present_is_asked_for(void)
{
    return options.out || options.json || options.csv || options.columns;
}

FILE *present_aside(void)
{
    return options.json || options.csv ? stderr : stdout;
}

/* Waiting */

/* Moves `latest` on to the last entry of the log. */
static void catch_up(Source *source, const char *id, json_t **latest)
{
    g_auto(Error) err = {0};
    json_auto_t *page = source->log(source, id, json_get_integer(*latest, "seq"), &err);
    const json_t *entries = json_object_get(page, "entries");

    if (json_array_size(entries) > 0) {
        json_decref(*latest);
        *latest = json_incref(json_array_get(entries, json_array_size(entries) - 1));
    }
}

static double share_ended(const json_t *sweep)
{
    const json_t *states = json_object_get(sweep, "states");
    const double left = json_get_number(states, "queued") + json_get_number(states, "running");

    return 1 - left / json_get_number(sweep, "size");
}

bool await_end(Source *source, const char *id, bool is_sweep, Error *err)
{
    const bool on_terminal = isatty(STDERR_FILENO);
    const double start = clock_seconds();
    json_auto_t *latest = NULL;

    if (!remove_earlier_results(err))
        return false;
    while (!interrupted) {
        json_auto_t *status = is_sweep ? source->sweep(source, id, err) : source->job(source, id, err);

        if (!status || job_has_ended(status) || json_get_flag(status, "done"))
            break;
        if (on_terminal && !is_sweep)
            catch_up(source, id, &latest);
        if (on_terminal && json_is_object(json_object_get(status, "queue")))
            display_wait(stderr, clock_seconds() - start, json_object_get(status, "queue"));
        else if (on_terminal)
            display_progress(stderr, is_sweep ? share_ended(status) : json_get_number(status, "progress"),
                             clock_seconds() - start, latest);
        g_usleep((gulong)(source->poll_seconds * G_USEC_PER_SEC));
    }
    if (on_terminal)
        display_clear_progress(stderr);
    return interrupted ? fail(err, ERROR_STOPPED, "interrupted") : !err->code;
}

/* Warnings */

static bool is_stdout_also_stderr(void)
{
    struct stat out;
    struct stat error;

    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &error) == 0 &&
           out.st_dev == error.st_dev && out.st_ino == error.st_ino;
}

/* They come last, where the eye rests. A report that is sent to a file keeps a copy for whoever reads it. */
static void present_warnings(const json_t *warnings)
{
    if (present_aside() == stdout && !is_stdout_also_stderr())
        display_warnings(stdout, warnings);
    fflush(stdout);
    display_warnings(stderr, warnings);
}

/* A job */

bool require_success(const json_t *job, Error *err)
{
    if (json_text_is(job, "state", "succeeded"))
        return true;
    if (!job_has_ended(job))
        return fail(err, ERROR_FAILED, "the job is still %s; --wait waits for it",
                    json_get_text(job, "state"));
    if (json_text_is(job, "state", "cancelled"))
        return fail(err, ERROR_FAILED, "the job was cancelled");

    g_autofree char *why = fault_text(json_object_get(job, "error"));
    return fail(err, ERROR_FAILED, "the job failed: %s", why);
}

static void display_job(const json_t *job, const json_t *result, bool is_saved)
{
    display_result(stdout, result);
    printf("Ran in %.2f s on %s.", json_get_number(json_object_get(job, "stats"), "run_seconds"),
           json_get_text(json_object_get(job, "provenance"), "device"));
    if (is_saved)
        printf(" The result is in %s.", options.out);
    puts(options.out ? "" : " --out DIR saves the series.");
}

static bool present_job(Source *source, const char *id, Error *err)
{
    json_auto_t *job = source->job(source, id, err);

    if (!job || (job_has_ended(job) && !remove_earlier_results(err)) || !require_success(job, err))
        return false;

    json_auto_t *result = source->result(source, id, err);
    if (!result)
        return false;

    const Finished finished = {source, id, result};
    const bool is_saved = options.out && output_save_job(&finished, options.out, err);
    if (!options.json)
        display_job(job, result, is_saved);
    else if (!output_write_json(&finished, stdout, err))
        return false;
    present_warnings(json_object_get(json_object_get(result, "summary"), "warnings"));
    return !err->code;
}

/* A sweep */

static json_t *read_table(Source *source, const char *id, const SweepQuery *query, Error *err)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    const bool copied = source->copy_table(source, id, query, memory, err);

    fclose(memory);
    return copied ? json_loadb(text, size, 0, NULL) : NULL;
}

static bool require_all_succeeded(const json_t *table, Error *err)
{
    const json_t *columns = json_object_get(table, "columns");
    json_t *state;
    size_t row;

    if (!json_get_flag(table, "done"))
        return fail(err, ERROR_FAILED, "the sweep is not done; --wait waits for it");
    json_array_foreach (json_object_get(columns, "state"), row, state) {
        const char *why = json_string_value(json_array_get(json_object_get(columns, "error"), row));

        if (strcmp(json_string_value(state), "succeeded") != 0)
            fail(err, ERROR_FAILED, "row %zu %s%s", row + 1, why ? "failed: " : "was cancelled",
                 why ? why : "");
    }
    return !err->code;
}

/* A misspelt column shows only once the jobs have run, and must not cost their results. So the whole table
 * stands in for the one asked for, and the refusal is left in `err`. */
static json_t *read_picked_table(Source *source, const char *id, SweepQuery *query, Error *err)
{
    json_t *table = read_table(source, id, query, err);

    if (table || !query->columns || (err->code != ERROR_SYNTAX && err->code != ERROR_INVALID))
        return table;
    query->columns = NULL;
    return read_table(source, id, query, err);
}

static bool present_sweep(Source *source, const char *id, Error *err)
{
    SweepQuery query = {.columns = options.columns, .limit = INT64_MAX};
    json_auto_t *table = read_picked_table(source, id, &query, err);

    if (!table)
        return false;

    const bool is_unsaved = options.out && !output_save_sweep(source, table, &query, options.out, err);
    query.as_csv = options.csv;
    if (!options.json && !options.csv)
        display_sweep(stdout, json_object_get(table, "columns"), query.columns != NULL);
    else if (!source->copy_table(source, id, &query, stdout, err))
        return false;

    json_auto_t *warnings = warnings_of_sweep(json_object_get(table, "columns"));
    present_warnings(warnings);
    return require_all_succeeded(table, err) && !is_unsaved;
}

bool present(Source *source, const char *id, bool is_sweep, Error *err)
{
    const bool shown = is_sweep ? present_sweep(source, id, err) : present_job(source, id, err);

    if (fflush(stdout) != 0 || ferror(stdout))
        return fail(err, ERROR_FAILED, "cannot write the result: %s", g_strerror(errno));
    return shown;
}
