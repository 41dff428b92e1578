/* The keywords of JSON Schema that look at one value, and not into its members. */
#pragma once

#include "base/error.h"

/* Whether the schema's `type`, if it has one, admits the value. */
bool rules_admit_type(const json_t *schema, const json_t *value);

/* Adds the schema's types to a list such as "a number or an array". */
void rules_name_types(const json_t *schema, GString *list);

/* Refuses a value that is of none of the listed types. Returns false. */
bool rules_refuse_type(const char *list, const json_t *value, const char *pointer, Error *err);

/* Checks the type, the enumeration, the range and the size. */
bool rules_check(const json_t *schema, const json_t *value, const char *pointer, Error *err);
