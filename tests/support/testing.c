#include "tests/support/testing.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/pointer.h"

static GSList *keepsakes;
static GSList *folders;

/* Declares `name` as the text that the function's format and values make. */
#define FORMATTED(name)                                    \
    va_list values;                                        \
    va_start(values, format);                              \
    char *(name) = kept(g_strdup_vprintf(format, values)); \
    va_end(values)

void fail_test(const char *format, ...)
{
    FORMATTED(message);
    print_error("%s\n", message);
    _fail(__FILE__, __LINE__);
    abort();
}

void *kept(void *memory)
{
    G_LOCK_DEFINE_STATIC(keepsakes);

    G_LOCK(keepsakes);
    keepsakes = g_slist_prepend(keepsakes, memory);
    G_UNLOCK(keepsakes);
    return memory;
}

json_t *kept_json(json_t *value)
{
    return kept(value);
}

const char *text_of(const char *format, ...)
{
    FORMATTED(text);
    return text;
}

json_t *json_of(const char *format, ...)
{
    FORMATTED(text);
    json_error_t fault;
    json_t *value = json_loads(g_strdelimit(text, "'", '"'), JSON_DECODE_ANY, &fault);

    if (!value)
        fail_test("the test's JSON is bad: %s in %s", fault.text, text);
    return kept_json(value);
}

json_t *changed(const json_t *document, const char *pointer, const char *format, ...)
{
    FORMATTED(text);
    json_t *copy = kept_json(json_deep_copy(document));
    g_auto(Error) err = {0};

    if (!pointer_set(copy, pointer, json_incref(json_of("%s", text)), &err))
        fail_test("%s", error_detail(&err));
    return copy;
}

const char *dumped(const json_t *value)
{
    return value ? kept(json_to_text(value, JSON_STYLE_COMPACT)) : "nothing";
}

json_t *at(const json_t *document, const char *format, ...)
{
    FORMATTED(pointer);
    const json_t *value = pointer_get(document, pointer);

    if (!value)
        fail_test("there is no %s in %.600s", pointer, dumped(document));
    return (json_t *)value;
}

double number_at(const json_t *document, const char *format, ...)
{
    FORMATTED(pointer);
    const json_t *value = at(document, "%s", pointer);

    if (!json_is_number(value))
        fail_test("%s is not a number: %.600s", pointer, dumped(value));
    return json_number_value(value);
}

const char *text_at(const json_t *document, const char *format, ...)
{
    FORMATTED(pointer);
    const json_t *value = at(document, "%s", pointer);

    if (!json_is_string(value))
        fail_test("%s is not a string: %.600s", pointer, dumped(value));
    return json_string_value(value);
}

/* Files */

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int type G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static void remove_folders(void)
{
    for (const GSList *folder = folders; folder; folder = folder->next)
        nftw(folder->data, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_folder(void)
{
    if (!folders)
        atexit(remove_folders);
    folders = g_slist_prepend(folders, g_dir_make_tmp("throng-test-XXXXXX", NULL));
    assert_non_null(folders->data);
    return folders->data;
}

const char *write_file(const char *folder, const char *name, const char *content)
{
    const char *path = text_of("%s/%s", folder, name);

    assert_true(g_file_set_contents_full(path, content, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

/* Assertions */

double normal_cdf(double x)
{
    return erfc(-x * M_SQRT1_2) / 2;
}

void check_near(double actual, double expected, double tolerance, const char *name, const char *file,
                int line)
{
    if (!(fabs(actual - expected) <= tolerance))
        fail_test("%s:%d: %s is %.17g, not %.17g within %g", file, line, name, actual, expected, tolerance);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (!text || !strstr(text, part))
        fail_test("%s:%d: no \"%s\" in: %.2000s", file, line, part, text ? text : "nothing");
}

void check_json_near(const json_t *actual, const json_t *expected, double tolerance, const char *pointer,
                     const char *file, int line)
{
    const bool is_list =
        json_array_size(expected) > 0 && json_array_size(actual) == json_array_size(expected);
    const bool is_record =
        json_object_size(expected) > 0 && json_object_size(actual) == json_object_size(expected);
    const char *key;
    json_t *member;
    size_t index;

    if (json_is_number(actual) && json_is_number(expected)) {
        const double wanted = json_number_value(expected);
        check_near(json_number_value(actual), wanted, tolerance * fmax(1, fabs(wanted)), pointer, file, line);
    } else if (is_list) {
        json_array_foreach (expected, index, member) {
            g_autofree char *inner = g_strdup_printf("%s/%zu", pointer, index);
            check_json_near(json_array_get(actual, index), member, tolerance, inner, file, line);
        }
    } else if (is_record) {
        json_object_foreach ((json_t *)expected, key, member) {
            g_autofree char *inner = json_pointer_to(pointer, key);
            check_json_near(json_object_get(actual, key), member, tolerance, inner, file, line);
        }
    } else if (!json_equal(actual, expected)) {
        fail_test("%s:%d: %s is %.600s, not %.600s", file, line, pointer, dumped(actual), dumped(expected));
    }
}
