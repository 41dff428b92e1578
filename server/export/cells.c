#include "server/export/cells.h"

#include <csv.h>
#include <string.h>

#include "base/json.h"

static void write_plain(GString *out, Cell cell)
{
    if (cell.type == COLUMN_REAL)
        json_write_number(out, cell.real);
    else if (cell.type == COLUMN_INTEGER)
        g_string_append_printf(out, "%" G_GINT64_FORMAT, cell.integer);
    else
        g_string_append(out, cell.flag ? "true" : "false");
}

void cell_write_json(GString *out, Cell cell)
{
    if (cell.missing)
        g_string_append(out, "null");
    else if (cell.type == COLUMN_TEXT)
        json_write_string(out, cell.text);
    else
        write_plain(out, cell);
}

void cell_write_csv(GString *out, Cell cell)
{
    if (cell.missing)
        return;
    if (cell.type == COLUMN_TEXT)
        csv_write_text(out, cell.text);
    else
        write_plain(out, cell);
}

static bool reads_as_formula(const char *text)
{
    const char first = text[strspn(text, " \n")];
    const bool is_negative_integer = text[0] == '-' && text[1] && !text[1 + strspn(text + 1, G_CSET_DIGITS)];

    return first && !is_negative_integer && strchr("=+-@\t\r", first);
}

void csv_write_text(GString *out, const char *text)
{
    g_autofree char *safe = g_strconcat(reads_as_formula(text) ? "'" : "", text, NULL);

    if (!strpbrk(safe, "\",;\t\r\n")) {
        g_string_append(out, safe);
        return;
    }

    const size_t start = out->len;
    const size_t size = csv_write(NULL, 0, safe, strlen(safe));
    g_string_set_size(out, start + size);
    csv_write(out->str + start, size, safe, strlen(safe));
}

/* An array or object is written as its JSON. NULL is an empty field. */
static void csv_write_json(GString *out, const json_t *value)
{
    if (json_is_string(value)) {
        csv_write_text(out, json_string_value(value));
    } else if (json_is_array(value) || json_is_object(value)) {
        g_autofree char *text = json_to_text(value, JSON_STYLE_COMPACT);
        csv_write_text(out, text);
    } else if (value && !json_is_null(value)) {
        json_write(out, value, JSON_STYLE_CANONICAL);
    }
}

void csv_end_row(GString *out, size_t start)
{
    g_string_append(out, out->len > start ? "\n" : "\"\"\n");
}

void csv_write_row(GString *out, const json_t *names, const json_t *record)
{
    const size_t start = out->len;

    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *name = json_array_get(names, i);

        if (i > 0)
            g_string_append_c(out, ',');
        csv_write_json(out, record ? json_object_get(record, json_string_value(name)) : name);
    }
    csv_end_row(out, start);
}
