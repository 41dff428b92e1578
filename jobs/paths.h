/* {"path": NAME} in a spec: a file beside it, which a client must replace before the daemon sees it. */
#pragma once

#include "base/error.h"

/* The name, when the value is of that form, perhaps with a `sheet` or a `part`; else NULL. */
const char *path_named_by(const json_t *value);

/* Sets "file" or "text" on the reference. */
typedef bool (*PathReplacer)(json_t *reference, const char *path, void *context, Error *err);

/* Calls the replacer on each such object in the value, and then removes its "path". */
bool paths_replace(json_t *value, PathReplacer replace, void *context, Error *err);
