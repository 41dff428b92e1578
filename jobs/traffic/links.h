/* What the readers of the two formats share. */
#pragma once

#include "jobs/spec.h"

#define LINKS_POINTER "/params/links"
#define MAX_LINK_MEASURE 1e12 /* of a length, a speed, a time or a number of lanes */

enum {
    MAX_LINKS = 2000000
};

/* A link as its file gives it, in the file's units. */
typedef struct Link {
    const char *id; /* NULL for its number */
    const char *from;
    const char *to;
    double length;
    double speed;   /* 0 when it has none */
    double minutes; /* at free flow; 0 when it has none */
    double lanes;
    bool is_directed;
} Link;

typedef void (*LinkTaker)(const Link *link, void *context);

/* Whether the first visible character of the UTF-8 text is `<`. */
bool is_tntp(GBytes *text);

MUST_CHECK bool tntp_read(GBytes *text, LinkTaker take, void *context, Error *err);
MUST_CHECK bool gmns_read(Spec *spec, LinkTaker take, void *context, Error *err);
