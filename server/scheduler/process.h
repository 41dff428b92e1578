/* A worker's process, or that of the launcher which stands for it on this machine. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* The program that is running, even if its file has been replaced since. */
#define OWN_PROGRAM "/proc/self/exe"

typedef struct Process {
    pid_t pid; /* 0 once it has been ended */
    bool is_launcher;
} Process;

/* Starts a command, and gives the caller pipes to its input and from its output. Any program but
 * OWN_PROGRAM counts as a launcher. */
MUST_CHECK bool process_start(Process *process, char *const *command, int *to, int *from, Error *err);

/* Whether it has exited, or does so within the time. */
bool process_exits_within(const Process *process, double seconds);

/* Ends it and all that it started, and gives its status as waitpid() does. Does nothing a second time. */
int process_end(Process *process);
