/* Stands in for the daemon's files, with one upload under any id. A header alone, for the fuzzers' sake. */
#pragma once

#include "jobs/spec.h"

typedef struct Upload {
    Files files;
    GBytes *content;
} Upload;

static inline GBytes *fetch_upload(Files *files, const char *id G_GNUC_UNUSED, Error *err G_GNUC_UNUSED)
{
    return g_bytes_ref(((Upload *)files)->content);
}
