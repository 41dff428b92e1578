/* A real `throng serve` on a free port and a data folder of its own, and HTTP calls to it. */
#pragma once

#include "tests/support/process.h"

typedef struct Daemon {
    GPid pid; /* 0 while it is stopped */
    const char *url;
    const char *data;
    const char *journal; /* the file that has its standard error */
    const char *token;   /* sent with each call, unless NULL */
    bool may_be_unready; /* when it is next resumed */
    const char *binary;
    char **flags;
    char **variables;
    void *curl;
} Daemon;

/* Two CPU devices of one thread each, for jobs of many shards. Use with the flags "--devices", "cpu". */
#define TWO_DEVICES "POCL_DEVICES=pthread pthread", "POCL_MAX_PTHREAD_COUNT=1"

/* Returns once a device is ready. Either list may be NULL. The daemon dies with the test program. */
Daemon *daemon_start(const char *const *flags, const char *const *variables);

/* One with the defaults, started at the first call, for the tests of a program to share. */
Daemon *shared_daemon(void);

/* Sends the signal, waits for the end and gives the status. After SIGTERM it must be 0. */
int daemon_stop(Daemon *daemon, int signal_number);

/* Starts a stopped daemon again on the same data. */
void daemon_resume(Daemon *daemon);

const char *daemon_journal(const Daemon *daemon);

/* Runs one SQL statement on a stopped daemon's store, and gives the first value. */
const char *daemon_query(const Daemon *daemon, const char *sql);

typedef struct Reply {
    long status; /* 0 when the call itself failed */
    const char *headers;
    const char *body;
    size_t size;
    json_t *json; /* NULL unless the body is JSON */
} Reply;

typedef struct Call {
    const char *method;
    const char *path;
    const char *body;           /* may be NULL */
    size_t size;                /* 0 for a body that is text */
    const char *const *headers; /* may be NULL */
} Call;

/* One thread at a time; another needs its own copy of the Daemon, with `curl` NULL. */
Reply daemon_call(Daemon *daemon, Call call);

#define GET(daemon, ...) daemon_call(daemon, (Call){"GET", .path = text_of(__VA_ARGS__)})
#define DELETE(daemon, ...) daemon_call(daemon, (Call){"DELETE", .path = text_of(__VA_ARGS__)})
#define POST(daemon, text, ...) daemon_call(daemon, (Call){"POST", text_of(__VA_ARGS__), .body = (text)})

/* Fails the test, showing the body, unless the reply has the status. Gives its JSON. */
json_t *expect(long status, Reply reply);
