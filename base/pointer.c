#include "base/pointer.h"

#include <string.h>

static char *unescape(const char *token)
{
    GString *name = g_string_new(token);

    g_string_replace(name, "~1", "/", 0);
    g_string_replace(name, "~0", "~", 0);
    return g_string_free(name, FALSE);
}

/* The parent's member, after `value` is put there if it is not NULL. NULL when there can be no such member.
 */
static json_t *step_into(json_t *parent, const char *token, json_t *value)
{
    g_autofree char *name = unescape(token);
    guint64 index = 0;

    if (json_is_object(parent)) {
        if (value || !json_object_get(parent, name))
            json_object_set_new(parent, name, value ? json_incref(value) : json_object());
        return json_object_get(parent, name);
    }
    if (!g_ascii_string_to_unsigned(name, 10, 0, G_MAXUINT32, &index, NULL))
        return NULL;
    if (value)
        json_array_set(parent, index, value);
    return json_array_get(parent, index);
}

bool pointer_set(json_t *document, const char *pointer, json_t *value, Error *err)
{
    json_auto_t *owned = value;
    g_auto(GStrv) tokens = g_strsplit(pointer, "/", 0);

    if (pointer[0] != '/')
        return fail(err, ERROR_INVALID, "\"%s\" is not a JSON pointer, which starts with /", pointer);
    for (char **token = tokens + 1; *token; token++) {
        document = step_into(document, *token, token[1] ? NULL : owned);
        if (!document)
            return fail(err, ERROR_INVALID, "cannot set %s: the spec has no \"%s\" there", pointer, *token);
    }
    return true;
}

bool pointer_is_under(const char *pointer, const char *parent)
{
    return g_str_has_prefix(pointer, parent) && (!pointer[strlen(parent)] || pointer[strlen(parent)] == '/');
}

const json_t *pointer_get(const json_t *document, const char *pointer)
{
    g_auto(GStrv) tokens = g_strsplit(pointer, "/", 0);

    for (char **token = *tokens ? tokens + 1 : tokens; *token; token++) {
        g_autofree char *name = unescape(*token);

        document = json_is_object(document) ? json_object_get(document, name)
                                            : step_into((json_t *)document, *token, NULL);
    }
    return document;
}
