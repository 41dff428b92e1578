/* The HTTP API over a service. */
#pragma once

#include "server/service.h"

typedef struct Server Server;

/* Listens as the service's settings say. */
Server *server_start(Service *service, Error *err);

/* Such as "http://127.0.0.1:8080", with the port that was chosen if 0 was asked for. */
const char *server_url(const Server *server);

/* Reads the token file again. On a failure the tokens stay as they were. */
MUST_CHECK bool server_reload(Server *server, Error *err);

/* Answers the requests that wait, and stops listening. Follow it with service_close(), and then free it. */
void server_stop(Server *server);
void server_free(Server *server);
