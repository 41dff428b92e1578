/* A program's text as a spec gives it. */
#pragma once

#include "jobs/spec.h"

/* The value is a string or a file. Gives the text, which the caller frees; or NULL, with a fault at
 * /params/source. */
char *source_read(Spec *spec, const json_t *value, Error *err);
