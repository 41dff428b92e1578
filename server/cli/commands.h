/* The commands of `throng`. Each gets the arguments from its own name on, and returns the exit status. */
#pragma once

#include "base/error.h"

enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2
};

int command_serve(int argc, char **argv);
int command_run(int argc, char **argv);
int command_submit(int argc, char **argv);
int command_jobs(int argc, char **argv);
int command_logs(int argc, char **argv);
int command_result(int argc, char **argv);
int command_cancel(int argc, char **argv);
int command_delete(int argc, char **argv);
int command_check(int argc, char **argv);
int command_example(int argc, char **argv);
int command_devices(int argc, char **argv);
int command_selftest(int argc, char **argv);
int command_verify(int argc, char **argv);
int command_restore(int argc, char **argv);
int command_backup(int argc, char **argv);
int command_worker(int argc, char **argv);

extern const GOptionEntry serve_flags[];

enum {
    MAX_OPTION_LISTS = 4
};

/* How a command is called. */
typedef struct Usage {
    const char *operands; /* such as "SPEC" */
    const char *summary;
    int least; /* operands */
    int most;
    const GOptionEntry *options[MAX_OPTION_LISTS];
} Usage;

/* Takes the options out of the arguments, leaving the operands from argv[1]. Answers --help and exits. */
MUST_CHECK bool parse_arguments(const Usage *usage, int *argc, char ***argv, Error *err);

/* Prints each fault, and gives the exit status that suits the error. */
int report_error(const Error *err);
