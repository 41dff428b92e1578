/* What the readers of the two formats share. */
#pragma once

#include "jobs/traffic/network.h"

#define LINKS_POINTER "/params/links"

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

/* Whether the first visible character is `<`. */
bool is_tntp(GBytes *file);

MUST_CHECK bool tntp_read(GBytes *file, LinkTaker take, void *context, Error *err);
MUST_CHECK bool gmns_read(Spec *spec, LinkTaker take, void *context, Error *err);
