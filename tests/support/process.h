/* Running programs, `throng` above all. */
#pragma once

#include "tests/support/testing.h"

/* A list of strings with a final NULL, for arguments, headers and NAME=VALUE variables. */
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct Ran {
    int status; /* 128 + N for signal N */
    const char *out;
    const char *err;
} Ran;

/* The program under test, by its whole path. */
const char *throng_binary(void);

/* This process's environment with the variables, which may be NULL, put in. The caller frees it. */
char **environment_with(const char *const *variables);

Ran run_program(const char *const *arguments, const char *const *variables);
#define RUN_THRONG(...) run_program(LIST(throng_binary(), __VA_ARGS__), NULL)

/* Fails the test, showing the output, unless the program ended with the status. */
Ran expect_exit(int status, Ran ran);

/* The path of a new file that holds the spec. */
const char *spec_file(const json_t *spec);

/* The text of a file, which must be there. */
const char *content_at(const char *path);
const char *content_of(const char *folder, const char *name);

/* "VmRSS" or "VmHWM" of a process: its memory now, or at its peak. 0 for one that has ended. */
double process_mebibytes(GPid pid, const char *field);
