/* The callbacks by which libmicrohttpd hands over a request: its headers, its body, and its end. */
#pragma once

#include <microhttpd.h>

enum MHD_Result intake_request(void *server, struct MHD_Connection *connection, const char *path,
                               const char *method, const char *version, const char *data, size_t *size,
                               void **state);

void intake_finished(void *server, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode why);
