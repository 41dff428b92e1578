#include "base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double json_get_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

int64_t json_get_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

bool json_get_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

const char *json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

bool json_text_is(const json_t *object, const char *key, const char *text)
{
    return g_strcmp0(json_get_text(object, key), text) == 0;
}

void json_set_default(json_t *object, const char *key, json_t *value)
{
    if (json_object_get(object, key))
        json_decref(value);
    else
        json_object_set_new(object, key, value);
}

json_t *json_valid_string(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_real_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_real_array(const double *values, size_t count)
{
    json_t *array = json_array();

    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_real_or_null(values[i]));
    return array;
}

char *json_pointer_to(const char *parent, const char *key)
{
    g_autoptr(GString) escaped = g_string_new(key);

    g_string_replace(escaped, "~", "~0", 0);
    g_string_replace(escaped, "/", "~1", 0);
    return g_strconcat(parent, "/", escaped->str, NULL);
}

/* Not by printf(), which a library that LAPACK loads puts on its slow path. */
void json_write_number(GString *out, double value)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char text[32];

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        strfromd(text, sizeof text, formats[i], value);
        if (i + 1 == G_N_ELEMENTS(formats) || strtod(text, NULL) == value)
            break;
    }
    g_string_append(out, text);
}

static int append_bytes(const char *bytes, size_t size, void *out)
{
    g_string_append_len(out, bytes, (gssize)size);
    return 0;
}

static void write_scalar(GString *out, const json_t *value)
{
    json_dump_callback(value, append_bytes, out, JSON_ENCODE_ANY);
}

void json_write_string(GString *out, const char *text)
{
    json_auto_t *string = json_valid_string(text);
    write_scalar(out, string);
}

static void write_real(GString *out, double value, JsonStyle style)
{
    const size_t start = out->len;

    json_write_number(out, value);
    if (style != JSON_STYLE_CANONICAL && !strpbrk(out->str + start, ".e"))
        g_string_append(out, ".0");
}

static void write_value(GString *out, const json_t *value, JsonStyle style, int depth);

static void break_line(GString *out, int depth)
{
    g_string_append_printf(out, "\n%*s", 2 * depth, "");
}

static void write_array(GString *out, const json_t *array, JsonStyle style, int depth)
{
    const json_t *first = json_array_get(array, 0);
    const bool tall = style == JSON_STYLE_READABLE && (json_is_array(first) || json_is_object(first));

    g_string_append_c(out, '[');
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (i > 0)
            g_string_append(out, style == JSON_STYLE_READABLE && !tall ? ", " : ",");
        if (tall)
            break_line(out, depth + 1);
        write_value(out, json_array_get(array, i), style, depth + 1);
    }
    if (tall)
        break_line(out, depth);
    g_string_append_c(out, ']');
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(json_object_iter_key(*(void *const *)a), json_object_iter_key(*(void *const *)b));
}

/* The library's iterators. The caller frees the list. */
static void **list_members(json_t *object, bool sorted)
{
    void **members = g_new(void *, json_object_size(object));
    size_t count = 0;

    for (void *member = json_object_iter(object); member; member = json_object_iter_next(object, member))
        members[count++] = member;
    if (sorted && count > 1)
        qsort(members, count, sizeof *members, compare_keys);
    return members;
}

static void write_object(GString *out, const json_t *object, JsonStyle style, int depth)
{
    g_autofree void **members = list_members((json_t *)object, style == JSON_STYLE_CANONICAL);
    const size_t count = json_object_size(object);
    const bool tall = style == JSON_STYLE_READABLE && count > 0;

    g_string_append_c(out, '{');
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            g_string_append_c(out, ',');
        if (tall)
            break_line(out, depth + 1);
        json_write_string(out, json_object_iter_key(members[i]));
        g_string_append(out, tall ? ": " : ":");
        write_value(out, json_object_iter_value(members[i]), style, depth + 1);
    }
    if (tall)
        break_line(out, depth);
    g_string_append_c(out, '}');
}

static void write_value(GString *out, const json_t *value, JsonStyle style, int depth)
{
    if (json_is_object(value))
        write_object(out, value, style, depth);
    else if (json_is_array(value))
        write_array(out, value, style, depth);
    else if (json_is_real(value))
        write_real(out, json_real_value(value), style);
    else
        write_scalar(out, value);
}

void json_write(GString *out, const json_t *value, JsonStyle style)
{
    write_value(out, value, style, 0);
}

char *json_to_text(const json_t *value, JsonStyle style)
{
    GString *text = g_string_new(NULL);

    json_write(text, value, style);
    return g_string_free(text, FALSE);
}
