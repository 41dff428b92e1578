/* From a spec's text to its plan: parse, validate, fill defaults, and call the kind. */
#pragma once

#include "jobs/kind.h"

typedef struct Prepared {
    json_t *spec; /* resolved: submitted again, it gives the same job */
    json_t *tables;
    Digest fingerprint; /* of the spec as sent */
    Arrays *plan;
    Estimate estimate;
} Prepared;

/* Parses JSON as a spec must be written: a byte-order mark is skipped, and a repeated key or nesting past
 * `max_depth` is an ERROR_SYNTAX. */
json_t *spec_parse(const char *text, size_t size, unsigned max_depth, Error *err);

/* The same for equal documents, whatever their spacing and order of keys. */
Digest spec_fingerprint(const json_t *spec);

/* Resolves the spec in place. Clear `prepared` afterwards, whether or not this succeeds. */
MUST_CHECK bool spec_prepare(json_t *spec, Files *files, Prepared *prepared, Error *err);

void prepared_clear(Prepared *prepared);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prepared, prepared_clear)
