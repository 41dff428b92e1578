#include "jobs/paths.h"

#include "base/json.h"

const char *path_named_by(const json_t *value)
{
    const size_t choices =
        (json_object_get(value, "sheet") != NULL) + (json_object_get(value, "part") != NULL);

    return json_object_size(value) == 1 + choices ? json_get_text(value, "path") : NULL;
}

bool paths_replace(json_t *value, PathReplacer replace, void *context, Error *err)
{
    const char *path = path_named_by(value);
    const char *key;
    json_t *member;
    size_t index;

    if (path)
        return replace(value, path, context, err) && json_object_del(value, "path") == 0;
    json_array_foreach (value, index, member) {
        if (!paths_replace(member, replace, context, err))
            return false;
    }
    json_object_foreach (value, key, member) {
        if (!paths_replace(member, replace, context, err))
            return false;
    }
    return true;
}
