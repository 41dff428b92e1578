/* Where a command reads jobs and results: a store in this process, or a daemon. Each function gives what the
 * route of the same name does. */
#pragma once

#include <stdio.h>

#include "server/export/stream.h"

typedef struct Source Source;
struct Source {
    json_t *(*job)(Source *source, const char *id, Error *err);
    json_t *(*log)(Source *source, const char *id, int64_t after, Error *err);
    json_t *(*result)(Source *source, const char *id, Error *err);
    json_t *(*sweep)(Source *source, const char *id, Error *err); /* without its table */

    /* As CSV, or as the JSON of its columns alone. */
    bool (*copy_series)(Source *source, const char *id, const char *name, bool as_csv, FILE *out, Error *err);
    bool (*copy_artifact)(Source *source, const char *id, const char *name, FILE *out, Error *err);
    bool (*copy_table)(Source *source, const char *id, const SweepQuery *query, FILE *out, Error *err);

    void *origin;
    double poll_seconds;
};

typedef struct Client Client;

Source source_of_store(Store *store);
Source source_of_daemon(Client *client);
