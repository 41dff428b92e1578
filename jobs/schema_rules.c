#include "jobs/schema_rules.h"

#include <math.h>
#include <string.h>

#include "base/json.h"

enum {
    MAX_QUOTED_CHARACTERS = 60
};

static bool is_whole(const json_t *value)
{
    const double number = json_real_value(value);
    return json_is_integer(value) ||
           (json_is_real(value) && number == floor(number) && fabs(number) < 0x1p63);
}

static bool has_type(const json_t *value, const char *type)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "object",  [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "number", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
        [JSON_FALSE] = "boolean",  [JSON_NULL] = "null",
    };
    return strcmp(type, "integer") == 0 ? is_whole(value) : strcmp(type, names[json_typeof(value)]) == 0;
}

/* `type` is one name or a list of them. NULL past the last. */
static const char *type_at(const json_t *schema, size_t index)
{
    const json_t *type = json_object_get(schema, "type");
    return json_string_value(json_is_array(type) || index > 0 ? json_array_get(type, index) : type);
}

bool rules_admit_type(const json_t *schema, const json_t *value)
{
    for (size_t i = 0; type_at(schema, i); i++) {
        if (has_type(value, type_at(schema, i)))
            return true;
    }
    return !type_at(schema, 0);
}

void rules_name_types(const json_t *schema, GString *list)
{
    for (size_t i = 0; type_at(schema, i); i++) {
        const char *type = type_at(schema, i);
        const char *article = strchr("aio", type[0]) ? "an " : "a ";

        if (!strstr(list->str, type))
            g_string_append_printf(list, "%s%s%s", list->len ? " or " : "",
                                   strcmp(type, "null") == 0 ? "" : article, type);
    }
}

static char *quote(const json_t *value)
{
    if (json_is_object(value) || json_is_array(value))
        return g_strdup(json_is_object(value) ? "an object" : "an array");

    g_autofree char *text = json_to_text(value, JSON_STYLE_CANONICAL);
    if (g_utf8_strlen(text, -1) <= MAX_QUOTED_CHARACTERS)
        return g_steal_pointer(&text);
    *g_utf8_offset_to_pointer(text, MAX_QUOTED_CHARACTERS) = '\0';
    return g_strconcat(text, "...", NULL);
}

bool rules_refuse_type(const char *list, const json_t *value, const char *pointer, Error *err)
{
    g_autofree char *got = quote(value);
    return refuse(err, pointer, "must be %s, got %s", list, got);
}

static bool check_type(const json_t *schema, const json_t *value, const char *pointer, Error *err)
{
    if (rules_admit_type(schema, value))
        return true;

    g_autoptr(GString) list = g_string_new(NULL);
    rules_name_types(schema, list);
    return rules_refuse_type(list->str, value, pointer, err);
}

static bool check_choices(const json_t *schema, const json_t *value, const char *pointer, Error *err)
{
    const json_t *only = json_object_get(schema, "const");
    const json_t *choices = json_object_get(schema, "enum");

    if (!only && !choices)
        return true;

    g_autofree char *given = json_to_text(value, JSON_STYLE_CANONICAL);
    g_autoptr(GString) list = g_string_new(json_array_size(choices) > 1 ? "one of " : "");
    for (size_t i = 0; i < (only ? 1 : json_array_size(choices)); i++) {
        g_autofree char *choice =
            json_to_text(only ? only : json_array_get(choices, i), JSON_STYLE_CANONICAL);
        if (strcmp(choice, given) == 0)
            return true;
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", choice);
    }
    return rules_refuse_type(list->str, value, pointer, err);
}

static bool check_range(const json_t *schema, const json_t *value, const char *pointer, Error *err)
{
    static const struct {
        const char *keyword;
        const char *words;
        int side; /* of the bound, where good values lie */
        bool strict;
    } bounds[] = {
        {"minimum", "at least", 1, false},
        {"exclusiveMinimum", "above", 1, true},
        {"maximum", "at most", -1, false},
        {"exclusiveMaximum", "below", -1, true},
    };

    for (size_t i = 0; json_is_number(value) && i < G_N_ELEMENTS(bounds); i++) {
        const json_t *bound = json_object_get(schema, bounds[i].keyword);
        const double margin = bounds[i].side * (json_number_value(value) - json_number_value(bound));

        if (bound && (margin < 0 || (margin == 0 && bounds[i].strict))) {
            g_autofree char *limit = quote(bound);
            g_autofree char *wanted = g_strconcat(bounds[i].words, " ", limit, NULL);
            return rules_refuse_type(wanted, value, pointer, err);
        }
    }
    return true;
}

typedef struct Measure {
    const char *least;
    const char *most;
    const char *unit;
    size_t size;
} Measure;

static Measure measure(const json_t *value)
{
    if (json_is_array(value))
        return (Measure){"minItems", "maxItems", "item", json_array_size(value)};
    if (json_is_object(value))
        return (Measure){"minProperties", "maxProperties", "field", json_object_size(value)};
    return (Measure){"minLength", "maxLength", "character",
                     (size_t)g_utf8_strlen(json_string_value(value), -1)};
}

static bool check_size(const json_t *schema, const json_t *value, const char *pointer, Error *err)
{
    if (!json_is_array(value) && !json_is_object(value) && !json_is_string(value))
        return true;

    const Measure found = measure(value);
    const size_t least = (size_t)json_get_number(schema, found.least);
    const size_t most =
        json_object_get(schema, found.most) ? (size_t)json_get_number(schema, found.most) : SIZE_MAX;
    const size_t bound = found.size < least ? least : most;

    if (found.size >= least && found.size <= most)
        return true;
    return refuse(err, pointer, "must have at %s %zu %s%s, got %zu", found.size < least ? "least" : "most",
                  bound, found.unit, bound == 1 ? "" : "s", found.size);
}

static bool check_pattern(const json_t *schema, const json_t *value, const char *pointer, Error *err)
{
    const char *pattern = json_get_text(schema, "pattern");

    if (!pattern || !json_is_string(value) ||
        g_regex_match_simple(pattern, json_string_value(value), G_REGEX_DOLLAR_ENDONLY, 0))
        return true;

    const char *title = json_get_text(schema, "title");
    return rules_refuse_type(title ? title : pattern, value, pointer, err);
}

static bool check_unique(const json_t *schema, const json_t *value, const char *pointer, Error *err)
{
    if (!json_get_flag(schema, "uniqueItems"))
        return true;

    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!g_hash_table_add(seen, json_to_text(json_array_get(value, i), JSON_STYLE_CANONICAL)))
            return refuse(err, pointer, "item %zu repeats an earlier one", i);
    }
    return true;
}

bool rules_check(const json_t *schema, const json_t *value, const char *pointer, Error *err)
{
    return check_type(schema, value, pointer, err) && check_choices(schema, value, pointer, err) &&
           check_range(schema, value, pointer, err) && check_size(schema, value, pointer, err) &&
           check_pattern(schema, value, pointer, err) && check_unique(schema, value, pointer, err);
}
