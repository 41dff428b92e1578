/* HTTP calls to a running daemon. Its problem documents come back as errors, with their faults.
 *
 * Once the daemon has answered, a call outlasts its restart. Each function takes the path, and frees it. */
#pragma once

#include <stdio.h>

#include "base/error.h"

typedef struct Client Client;

/* --url, --token-file and --ca-file, which client_new() reads. */
extern const GOptionEntry client_flags[];

Client *client_new(Error *err);
void client_free(Client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Client, client_free)

/* The pattern with each %s replaced by an argument, escaped so that it stays one segment or value. */
char *client_path(const char *pattern, ...) G_GNUC_PRINTF(1, 2);

json_t *client_get(Client *client, char *path, Error *err);

/* The body may be NULL. A repeat carries the same Idempotency-Key, so nothing is queued twice. */
json_t *client_post(Client *client, char *path, GBytes *body, Error *err);

MUST_CHECK bool client_download(Client *client, char *path, FILE *out, Error *err);

MUST_CHECK bool client_delete(Client *client, char *path, Error *err);
