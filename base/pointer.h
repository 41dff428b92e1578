/* JSON pointers (RFC 6901). */
#pragma once

#include "base/error.h"

/* Sets the value at the pointer, making any objects that are missing on the way. Takes the value. */
MUST_CHECK bool pointer_set(json_t *document, const char *pointer, json_t *value, Error *err);

/* Whether the pointer names the parent, or something within it. */
bool pointer_is_under(const char *pointer, const char *parent);

/* NULL when there is nothing there. */
const json_t *pointer_get(const json_t *document, const char *pointer);
