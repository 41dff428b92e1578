#include "base/embedded.h"

#include <glib.h>
#include <string.h>

const Embedded *embedded_find(const char *path)
{
    for (const Embedded *file = embedded_files; file->path; file++) {
        if (strcmp(file->path, path) == 0)
            return file;
    }
    return NULL;
}

const char *embedded_text(const char *path)
{
    const Embedded *file = embedded_find(path);

    if (!file)
        g_error("%s is not built into the program", path);
    return file->text;
}

json_t *embedded_json(const char *path)
{
    json_error_t error;
    json_t *value = json_loads(embedded_text(path), JSON_REJECT_DUPLICATES, &error);

    if (!value)
        g_error("%s:%d: %s", path, error.line, error.text);
    return value;
}
