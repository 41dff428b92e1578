/* A job's spec as a kind's `prepare` sees it, and the files that it names. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Where uploads come from. */
typedef struct Files Files;
struct Files {
    /* The content, or NULL with ERROR_NOT_FOUND or another error. */
    GBytes *(*fetch)(Files *files, const char *id, Error *err);
};

typedef struct Spec {
    json_t *params; /* valid by the kind's schema, with its defaults filled and whole numbers as integers */
    uint64_t seed;
    bool single;    /* precision is f32 */
    json_t *tables; /* a report for each table read: pointer, rows, ignored_columns, defaulted_columns */
    Files *files;
} Spec;

/* Whether the value is the schemas' "#/$defs/file": {"file": ID} or {"text": CONTENT}, perhaps with a `sheet`
 * or a `part`. */
bool spec_is_file(const json_t *value);

/* The content of such a value, with no NUL after it; a large one is mapped, not loaded. Refuses at the
 * pointer when there is no such upload. The caller unrefs it. */
GBytes *spec_read_file(Spec *spec, const json_t *value, const char *pointer, Error *err);
