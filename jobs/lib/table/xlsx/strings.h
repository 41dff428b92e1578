/* A workbook's text, which stands in its cell or in a list that all the sheets share. */
#pragma once

#include "jobs/lib/table/xlsx/package.h"

/* One string, gathered from its runs in different fonts. */
typedef struct RichText {
    GString *text;
    bool in_phonetic; /* a guide to pronunciation, which is no part of the text */
} RichText;

/* For every element inside the string's own. */
void rich_text_open(RichText *rich, const char *name);
void rich_text_close(RichText *rich, Xml *xml, const char *name, const char *text);

typedef struct SharedStrings {
    GString *bytes; /* end to end, each with its NUL */
    GArray *starts; /* of guint32 */
} SharedStrings;

MUST_CHECK bool shared_strings_read(Package *package, const char *part, SharedStrings *strings);

/* NULL when the text is not the number of a string. */
const char *shared_string(const SharedStrings *strings, const char *number);
