/* Raw connections to a test's daemon, for clients that libcurl is too well behaved to be. */
#pragma once

#include "tests/support/daemon.h"

/* Connects and sends the text. The caller closes the socket. */
int socket_open(const Daemon *daemon, const char *text);

/* False once the daemon has closed its end. */
bool socket_send(int socket, const void *bytes, size_t size);

/* The start of the answer, which it waits for; "" when the daemon closes the connection without one. */
const char *socket_answer(int socket);
