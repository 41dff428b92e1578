#include "server/cli/display.h"

#include <string.h>

#include "base/json.h"
#include "server/cli/terminal.h"

enum {
    BAR_CELLS = 20,
    NAME_WIDTH = 30,
    TABLE_WIDTH = 110,
    MAX_ITEMS = 12,
    MAX_INLINE_ITEMS = 6,
    MAX_SWEEP_WARNINGS = 20
};

static void print_names(FILE *out, const char *label, const json_t *names)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));

        fputs(i ? ", " : label, out);
        print_text(out, *name ? name : "(no header)");
    }
}

void display_tables(FILE *out, const json_t *tables)
{
    for (size_t i = 0; i < json_array_size(tables); i++) {
        const json_t *table = json_array_get(tables, i);
        const int64_t rows = json_get_integer(table, "rows");

        print_text(out, json_get_text(table, "pointer"));
        fprintf(out, ": %" G_GINT64_FORMAT " row%s", rows, rows == 1 ? "" : "s");
        print_names(out, "; ignored: ", json_object_get(table, "ignored_columns"));
        print_names(out, "; defaulted: ", json_object_get(table, "defaulted_columns"));
        fputc('\n', out);
    }
}

/* Summaries */

static bool is_scalar(const json_t *value)
{
    return !json_is_array(value) && !json_is_object(value);
}

static bool fits_on_a_line(const json_t *value, const json_t *error)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!is_scalar(json_array_get(value, i)) || json_is_string(json_array_get(value, i)))
            return false;
    }
    return json_is_object(value) ? json_object_size(value) == 0
                                 : json_array_size(value) <= (error ? 1 : MAX_INLINE_ITEMS);
}

static void print_members(FILE *out, const json_t *value, const json_t *error, int indent);

static void print_member(FILE *out, const char *name, const json_t *value, const json_t *error, int indent)
{
    fprintf(out, "%*s", indent, "");
    print_text(out, name);
    if (fits_on_a_line(value, error)) {
        fprintf(out, " %*s", MAX(NAME_WIDTH - indent - (int)g_utf8_strlen(name, -1), 0), "");
        print_value(out, value, error);
        fputc('\n', out);
    } else {
        fputc('\n', out);
        print_members(out, value, error, indent + 2);
    }
}

static bool is_error_of_another(const json_t *object, const char *name)
{
    return g_str_has_suffix(name, "_stderr") &&
           json_object_getn(object, name, strlen(name) - strlen("_stderr"));
}

static void print_members(FILE *out, const json_t *value, const json_t *error, int indent)
{
    const char *name;
    json_t *member;

    json_object_foreach ((json_t *)value, name, member) {
        g_autofree char *twin = g_strconcat(name, "_stderr", NULL);

        if (!is_error_of_another(value, name))
            print_member(out, name, member,
                         error ? json_object_get(error, name) : json_object_get(value, twin), indent);
    }
    for (size_t i = 0; i < MIN(json_array_size(value), MAX_ITEMS); i++) {
        g_autofree char *index = g_strdup_printf("%zu", i);
        print_member(out, index, json_array_get(value, i), json_array_get(error, i), indent);
    }
    if (json_array_size(value) > MAX_ITEMS)
        fprintf(out, "%*s... and %zu more\n", indent, "", json_array_size(value) - MAX_ITEMS);
}

static void print_summary(FILE *out, json_t *summary)
{
    const json_t *chosen = json_object_get(summary, "chosen");
    json_auto_t *figures = json_copy(summary);

    json_object_del(figures, "chosen");
    json_object_del(figures, "warnings");
    print_members(out, figures, NULL, 0);
    if (json_object_size(chosen) > 0)
        print_member(out, "settings that Throng chose", chosen, NULL, 0);
}

void display_result(FILE *out, const json_t *result)
{
    const json_t *series = json_object_get(result, "series");
    const json_t *artifacts = json_object_get(result, "artifacts");

    print_summary(out, json_object_get(result, "summary"));
    for (size_t i = 0; i < json_array_size(series); i++) {
        const int64_t rows = json_get_integer(json_array_get(series, i), "rows");

        fputs(i ? ", " : "\nSeries: ", out);
        print_text(out, json_get_text(json_array_get(series, i), "name"));
        fprintf(out, " (%" G_GINT64_FORMAT " row%s)", rows, rows == 1 ? "" : "s");
    }
    print_names(out, "\nArtifacts: ", artifacts);
    if (json_array_size(series) + json_array_size(artifacts) > 0)
        fputc('\n', out);
}

/* Warnings */

void display_warnings(FILE *out, const json_t *warnings)
{
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        fputs("warning: ", out);
        print_text(out, json_string_value(json_array_get(warnings, i)));
        fputc('\n', out);
    }
}

/* "row 2", "rows 1, 2, 5", or a long list's start and "and 7 more". The caller frees it. */
static char *name_rows(const json_t *rows)
{
    const size_t count = json_array_size(rows);
    GString *text = g_string_new(count == 1 ? "row" : "rows");

    for (size_t i = 0; i < MIN(count, MAX_ITEMS); i++)
        g_string_append_printf(text, "%s %d", i ? "," : "", (int)json_integer_value(json_array_get(rows, i)));
    if (count > MAX_ITEMS)
        g_string_append_printf(text, " and %zu more", count - MAX_ITEMS);
    return g_string_free(text, FALSE);
}

json_t *warnings_of_sweep(const json_t *columns)
{
    json_auto_t *rows_by_text = json_object();
    json_t *warnings = json_array();
    const char *text;
    json_t *value;
    size_t row;

    json_array_foreach (json_object_get(columns, "warnings"), row, value) {
        if (!json_is_string(value))
            continue;
        json_set_default(rows_by_text, json_string_value(value), json_array());
        json_array_append_new(json_object_get(rows_by_text, json_string_value(value)),
                              json_integer((json_int_t)row + 1));
    }
    json_object_foreach (rows_by_text, text, value) {
        if (json_array_size(warnings) == MAX_SWEEP_WARNINGS) {
            json_array_append_new(warnings,
                                  json_string("Other rows have warnings too; --csv gives them all."));
            break;
        }

        g_autofree char *rows = name_rows(value);
        json_array_append_new(warnings, json_sprintf("%s: %s", rows, text));
    }
    return warnings;
}

/* Lists */

/* Sentences are too long for a column, so it only marks the rows that have some. */
static json_t *mark_warnings(const json_t *cells)
{
    json_t *marks = json_array();

    for (size_t row = 0; row < json_array_size(cells); row++)
        json_array_append_new(marks,
                              json_string(json_is_string(json_array_get(cells, row)) ? "see below" : ""));
    return marks;
}

void display_sweep(FILE *out, const json_t *columns, bool show_all)
{
    const json_t *warnings = json_object_get(columns, "warnings");
    json_auto_t *shown = json_copy((json_t *)columns);

    json_object_del(shown, "job");
    json_object_del(shown, "error");
    if (warnings)
        json_object_set_new(shown, "warnings", mark_warnings(warnings));

    const size_t left = print_columns(out, shown, show_all ? 0 : TABLE_WIDTH);
    if (left > 0)
        fprintf(out, "... and %zu more columns: --columns picks some, and --csv prints all.\n", left);
}

void display_jobs(FILE *out, const json_t *jobs)
{
    static const char *const fields[] = {"id", "kind", "state", "progress", "created_at", "owner", "name"};
    json_auto_t *columns = json_object();
    json_t *job;
    size_t row;

    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        json_t *column = json_array();

        json_array_foreach (jobs, row, job) {
            json_t *value = json_object_get(job, fields[i]);

            json_array_append_new(column, json_is_number(value)
                                              ? json_sprintf("%.0f%%", 100 * json_number_value(value))
                                              : json_incref(value));
        }
        json_object_set_new(columns, fields[i], column);
    }
    print_columns(out, columns, 0);
}

void display_log_entry(FILE *out, const json_t *entry)
{
    static const char *const common[] = {"seq", "time", "attempt", "stage", "iteration", NULL};
    const char *name;
    json_t *value;

    fprintf(out, "%s  ", json_get_text(entry, "time"));
    print_text(out, json_get_text(entry, "stage"));
    fprintf(out, " %" G_GINT64_FORMAT, json_get_integer(entry, "iteration"));
    json_object_foreach ((json_t *)entry, name, value) {
        if (g_strv_contains(common, name) || json_is_null(value))
            continue;
        fputs("  ", out);
        print_text(out, name);
        fputc('=', out);
        print_value(out, value, NULL);
    }
    fputc('\n', out);
}

/* Progress */

void display_clear_progress(FILE *out)
{
    fputs("\r\033[K", out);
}

void display_wait(FILE *out, double seconds, const json_t *queue)
{
    fprintf(out, "\r%5.1f s  number %d of your queued jobs, waiting for %.40s\033[K", seconds,
            (int)json_get_integer(queue, "place"), json_get_text(queue, "waits_for"));
}

void display_progress(FILE *out, double progress, double seconds, const json_t *entry)
{
    g_autoptr(GString) line = g_string_new("\r[");

    for (int cell = 0; cell < BAR_CELLS; cell++)
        g_string_append_c(line, cell < (int)(progress * BAR_CELLS) ? '#' : ' ');
    g_string_append_printf(line, "] %3.0f%% %5.1f s", 100 * progress, seconds);
    if (entry)
        g_string_append_printf(line, "  %.14s %" G_GINT64_FORMAT, json_get_text(entry, "stage"),
                               json_get_integer(entry, "iteration"));
    if (json_is_number(json_object_get(entry, "residual")))
        g_string_append_printf(line, ": %.2e", json_get_number(entry, "residual"));
    fprintf(out, "%s\033[K", line->str);
}
