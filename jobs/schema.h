/* JSON Schema, for the keywords that our schemas use:
 *
 *   type enum const minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength pattern items
 *   minItems maxItems uniqueItems properties required additionalProperties minProperties maxProperties
 *   anyOf default, and $ref within the same schema. A `title` beside a pattern says it in words. */
#pragma once

#include "base/error.h"

/* Adds a fault for everything wrong with the value, at pointers under `pointer`. */
bool schema_validate(const json_t *schema, const json_t *value, const char *pointer, Error *err);

/* Fills defaults into a valid object, and turns 1e6 into an integer where the schema wants one. */
void schema_resolve(const json_t *schema, json_t *object);
