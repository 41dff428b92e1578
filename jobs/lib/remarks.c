#include "jobs/lib/remarks.h"

#include <string.h>

#include "base/json.h"

static const char REMARKS[] = "remarks";

static void add_warning(json_t *summary, const char *text)
{
    json_auto_t *warning = json_valid_string(text);
    json_t *known;
    size_t i;

    json_set_default(summary, "warnings", json_array());
    json_t *warnings = json_object_get(summary, "warnings");
    json_array_foreach (warnings, i, known) {
        if (json_equal(known, warning))
            return;
    }
    json_array_append(warnings, warning);
}

void summary_warn(json_t *summary, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_warning(summary, text);
}

void summary_choose(json_t *summary, const char *setting, json_t *value)
{
    json_set_default(summary, "chosen", json_object());
    json_object_set_new(json_object_get(summary, "chosen"), setting, value);
}

/* Arrays hold no pointers, so they keep their remarks as the text of a summary that has nothing else. */
static json_t *load_remarks(const Arrays *arrays)
{
    const Array *text = arrays_find(arrays, REMARKS);
    return text ? json_loadb(text->data, text->count, 0, NULL) : json_object();
}

static void keep_remarks(Arrays *arrays, const json_t *remarks)
{
    char *text = json_to_text(remarks, JSON_STYLE_COMPACT);
    arrays_take(arrays, REMARKS, text, 1, strlen(text));
}

void remarks_warn(Arrays *arrays, const char *format, ...)
{
    json_auto_t *remarks = load_remarks(arrays);
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_warning(remarks, text);
    keep_remarks(arrays, remarks);
}

void remarks_choose(Arrays *arrays, const char *setting, json_t *value)
{
    json_auto_t *remarks = load_remarks(arrays);

    summary_choose(remarks, setting, value);
    keep_remarks(arrays, remarks);
}

void summary_add_remarks(json_t *summary, const Arrays *arrays)
{
    json_auto_t *remarks = load_remarks(arrays);
    const char *setting;
    json_t *value;
    size_t i;

    json_array_foreach (json_object_get(remarks, "warnings"), i, value)
        add_warning(summary, json_string_value(value));
    json_object_foreach (json_object_get(remarks, "chosen"), setting, value)
        summary_choose(summary, setting, json_incref(value));
}
