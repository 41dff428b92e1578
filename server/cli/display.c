#include "server/cli/display.h"

#include <math.h>
#include <string.h>

#include "base/json.h"

enum {
    BAR_CELLS = 20,
    NAME_WIDTH = 30,
    MAX_ITEMS = 12,
    MAX_INLINE_ITEMS = 6
};

/* Users' text may hold control characters, which a terminal would obey. */
static void print_text(FILE *out, const char *text)
{
    for (; *text; text = g_utf8_next_char(text)) {
        if (g_unichar_iscntrl(g_utf8_get_char(text)))
            fputc(' ', out);
        else
            fwrite(text, 1, (size_t)(g_utf8_next_char(text) - text), out);
    }
}

static void print_names(FILE *out, const char *label, const json_t *names)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        fputs(i ? ", " : label, out);
        print_text(out, json_string_value(json_array_get(names, i)));
    }
}

void display_tables(FILE *out, const json_t *tables)
{
    for (size_t i = 0; i < json_array_size(tables); i++) {
        const json_t *table = json_array_get(tables, i);

        print_text(out, json_get_text(table, "pointer"));
        fprintf(out, ": %" G_GINT64_FORMAT " rows", json_get_integer(table, "rows"));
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

static void print_number(FILE *out, double value, int digits)
{
    if (fabs(value) >= pow(10, digits) && fabs(value) < 1e15)
        fprintf(out, "%.0f", value);
    else
        fprintf(out, "%.*g", digits, value);
}

static void print_inline(FILE *out, const json_t *value, const json_t *error)
{
    if (json_is_number(value)) {
        print_number(out, json_number_value(value), 7);
    } else if (json_is_string(value)) {
        print_text(out, json_string_value(value));
    } else if (json_is_boolean(value)) {
        fputs(json_is_true(value) ? "yes" : "no", out);
    } else if (json_array_size(value) == 0) {
        fputs("none", out);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i ? ", " : "", out);
        print_inline(out, json_array_get(value, i), json_array_get(error, i));
    }
    if (json_is_number(error)) {
        fputs(" ± ", out);
        print_number(out, json_number_value(error), 2);
    }
}

static void print_members(FILE *out, const json_t *value, const json_t *error, int indent);

static void print_member(FILE *out, const char *name, const json_t *value, const json_t *error, int indent)
{
    fprintf(out, "%*s", indent, "");
    print_text(out, name);
    if (fits_on_a_line(value, error)) {
        fprintf(out, " %*s", MAX(NAME_WIDTH - indent - (int)g_utf8_strlen(name, -1), 0), "");
        print_inline(out, value, error);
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

void display_result(FILE *out, const json_t *result)
{
    const json_t *series = json_object_get(result, "series");
    const json_t *artifacts = json_object_get(result, "artifacts");

    print_members(out, json_object_get(result, "summary"), NULL, 0);
    for (size_t i = 0; i < json_array_size(series); i++) {
        fputs(i ? ", " : "\nSeries: ", out);
        print_text(out, json_get_text(json_array_get(series, i), "name"));
        fprintf(out, " (%" G_GINT64_FORMAT " rows)", json_get_integer(json_array_get(series, i), "rows"));
    }
    print_names(out, "\nArtifacts: ", artifacts);
    if (json_array_size(series) + json_array_size(artifacts) > 0)
        fputc('\n', out);
}

/* Progress */

void display_clear_progress(FILE *out)
{
    fputs("\r\033[K", out);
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
