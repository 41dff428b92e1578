/* A worker process: it runs the kinds' code and the OpenCL driver, so that the daemon need not.
 *
 * It speaks frames on standard input and output, touches none of the daemon's files, and exits as soon as
 * its input closes. Each function is a process's whole life, and returns its exit status. */
#pragma once

#include <stdint.h>

/* The exit status of a host worker that has reached its limit. */
enum {
    WORKER_OUT_OF_MEMORY = 71
};

/* Says which devices there are. */
int worker_list_devices(void);

/* Runs shards on one device; with NULL, the first GPU or else the first CPU. */
int worker_serve_device(const char *id);

/* Prepares, advances and folds, in at most this much memory. */
int worker_serve_host(uint64_t memory_bytes);
