#include "jobs/spec.h"

#include "base/json.h"

bool spec_is_file(const json_t *value)
{
    return json_get_text(value, "file") || json_get_text(value, "text") || json_get_text(value, "sheet") ||
           json_get_integer(value, "part");
}

GBytes *spec_read_file(Spec *spec, const json_t *value, const char *pointer, Error *err)
{
    const json_t *text = json_object_get(value, "text");
    const char *id = json_get_text(value, "file");
    g_auto(Error) cause = {0};

    if ((text != NULL) == (id != NULL)) {
        refuse(err, pointer, "must have one of `file` and `text`");
        return NULL;
    }
    if (text)
        return g_bytes_new(json_string_value(text), json_string_length(text));

    GBytes *content = spec->files->fetch(spec->files, id, &cause);
    if (cause.code == ERROR_NOT_FOUND)
        refuse(err, pointer, "there is no uploaded file %s; POST it to /v1/files first", id);
    else
        error_move(err, &cause);
    return content;
}
