/* JSON values as Throng reads and writes them, over jansson. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Members of an object. One that is absent or of another type gives 0, false or NULL. */
double json_get_number(const json_t *object, const char *key);
int64_t json_get_integer(const json_t *object, const char *key);
bool json_get_flag(const json_t *object, const char *key);
const char *json_get_text(const json_t *object, const char *key);

/* Whether the member is this very text. */
bool json_text_is(const json_t *object, const char *key, const char *text);

/* Sets the member unless it is there already. Takes the value. */
void json_set_default(json_t *object, const char *key, json_t *value);

/* A string with any bytes that are not UTF-8 replaced, where json_string() would give NULL. */
json_t *json_valid_string(const char *text);

/* Null when the value is not finite, where json_real() would give NULL and shift an array. */
json_t *json_real_or_null(double value);

/* An array of json_real_or_null(). */
json_t *json_real_array(const double *values, size_t count);

/* The pointer to a member, escaped as RFC 6901 asks. The caller frees it. */
char *json_pointer_to(const char *parent, const char *key);

typedef enum JsonStyle {
    JSON_STYLE_COMPACT,
    JSON_STYLE_READABLE,  /* indented, with arrays of scalars on one line */
    JSON_STYLE_CANONICAL, /* sorted keys and 1.0 as 1: equal values give equal text */
} JsonStyle;

/* Appends the value. Unlike jansson's writer it gives 0.1 for 0.1, and still reads back exactly. */
void json_write(GString *out, const json_t *value, JsonStyle style);

/* The value as text, which the caller frees. */
char *json_to_text(const json_t *value, JsonStyle style);

/* Appends a finite number in the fewest digits that read back exactly. */
void json_write_number(GString *out, double value);

/* Appends a quoted, escaped string. */
void json_write_string(GString *out, const char *text);
