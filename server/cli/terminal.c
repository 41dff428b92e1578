#include "server/cli/terminal.h"

#include <math.h>

#include "base/json.h"

enum {
    GAP = 2
};

void print_text(FILE *out, const char *text)
{
    for (; *text; text = g_utf8_next_char(text)) {
        if (g_unichar_iscntrl(g_utf8_get_char(text)))
            fputc(' ', out);
        else
            fwrite(text, 1, (size_t)(g_utf8_next_char(text) - text), out);
    }
}

static void print_number(FILE *out, double value, int digits)
{
    if (fabs(value) >= pow(10, digits) && fabs(value) < 1e15)
        fprintf(out, "%.0f", value);
    else
        fprintf(out, "%.*g", digits, value);
}

void print_value(FILE *out, const json_t *value, const json_t *error)
{
    if (json_is_integer(value)) {
        fprintf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_real(value)) {
        print_number(out, json_number_value(value), 7);
    } else if (json_is_string(value)) {
        print_text(out, json_string_value(value));
    } else if (json_is_boolean(value)) {
        fputs(json_is_true(value) ? "yes" : "no", out);
    } else if (json_object_size(value) > 0) {
        g_autofree char *text = json_to_text(value, JSON_STYLE_COMPACT);
        print_text(out, text);
    } else if (json_is_null(value)) {
        fputs("n/a", out);
    } else if (json_array_size(value) == 0) {
        fputs("none", out);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i ? ", " : "", out);
        print_value(out, json_array_get(value, i), json_array_get(error, i));
    }
    if (json_is_number(error)) {
        fputs(" ± ", out);
        print_number(out, json_number_value(error), 2);
    }
}

static char *cell_text(const json_t *value)
{
    char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);

    if (!json_is_null(value))
        print_value(memory, value, NULL);
    fclose(memory);
    return text;
}

/* The column's name and cells, and in *widest the characters of the longest. */
static GPtrArray *texts_of(const char *name, const json_t *values, size_t *widest)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    json_auto_t *heading = json_string(name);

    *widest = 0;
    for (size_t row = 0; row <= json_array_size(values); row++) {
        char *text = cell_text(row == 0 ? heading : json_array_get(values, row - 1));

        g_ptr_array_add(texts, text);
        *widest = MAX(*widest, (size_t)g_utf8_strlen(text, -1));
    }
    return texts;
}

static void line_free(void *line)
{
    g_string_free(line, TRUE);
}

size_t print_columns(FILE *out, json_t *columns, size_t width)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(line_free);
    size_t left = json_object_size(columns);
    size_t used = 0;
    const char *name;
    json_t *values;

    json_object_foreach (columns, name, values) {
        size_t widest;
        g_autoptr(GPtrArray) texts = texts_of(name, values, &widest);

        if (width && used > 0 && used + widest > width)
            break;
        for (guint row = 0; row < texts->len; row++) {
            const int padding = (int)widest + GAP - (int)g_utf8_strlen(texts->pdata[row], -1);

            if (row == lines->len)
                g_ptr_array_add(lines, g_string_new(NULL));
            g_string_append_printf(lines->pdata[row], "%s%*s", (char *)texts->pdata[row], padding, "");
        }
        used += widest + GAP;
        left--;
    }
    for (guint row = 0; row < lines->len; row++)
        fprintf(out, "%s\n", g_strchomp(((GString *)lines->pdata[row])->str));
    return left;
}
