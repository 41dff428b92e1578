/* Jobs for tests of the service, which care only how long they take. */
#pragma once

#include "tests/support/jobs.h"

/* The least that runs a kernel: one option over 64 paths of one step. */
json_t *trivial_job(void);

/* Ends in milliseconds. Its series "distribution" has 32 rows. */
json_t *quick_job(void);

/* Takes a good part of a second, and logs as it goes. */
json_t *brief_job(void);

/* Runs until it is cancelled. */
json_t *endless_job(void);

/* Occupies the daemon's device with an endless job, and gives its id. */
const char *occupy(Daemon *daemon);

/* Gives the job as the cancel left it. */
json_t *cancel(Daemon *daemon, const char *id);

/* The first device, once it is in the state. */
json_t *await_device(Daemon *daemon, const char *state);

/* The tokens of the owners ann and bob, and of the admin ops. */
#define ANN "ann-0123456789abcdef"
#define BOB "bob-0123456789abcdef"
#define ADMIN "ops-0123456789abcdef"

/* A file of them, and a daemon that takes it and one more flag, which may be NULL. */
const char *team_tokens(void);
Daemon *team_daemon(const char *flag);
