/* Values, and tables of them, as text that is safe for a terminal. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

/* Users' text may hold control characters, which a terminal would obey. They become spaces. */
void print_text(FILE *out, const char *text);

/* A scalar or an array of them, each number with its standard error if `error` has one in its place. */
void print_value(FILE *out, const json_t *value, const json_t *error);

/* Prints {NAME: [values]} in aligned columns. With a `width`, leaves out the columns that would pass it, and
 * gives their number. */
size_t print_columns(FILE *out, json_t *columns, size_t width);
