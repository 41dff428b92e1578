/* Kernels, schemas and examples, built into the program so that it runs from any folder. */
#pragma once

#include <jansson.h>
#include <stddef.h>

typedef struct Embedded {
    const char *path; /* as in the repository: "schema/job.json" */
    const char *text; /* with a NUL after it */
    const char *end;
} Embedded;

/* Sorted by path, and ended by an entry without one. tools/embed writes it. */
extern const Embedded embedded_files[];

/* NULL when there is no such file. */
const Embedded *embedded_find(const char *path);

/* The text, or the parsed value, of a file that must exist; anything else is a bug, and aborts. */
const char *embedded_text(const char *path);
json_t *embedded_json(const char *path);
