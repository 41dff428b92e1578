/* How failures travel. Whoever sees one words it for the user; callers pass it on; only the top reports it.
 *
 * An Error holds a list of faults, so that one answer can name everything wrong with a spec. Declare one
 * as `g_auto(Error) err = {0};`. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#define MUST_CHECK G_GNUC_WARN_UNUSED_RESULT

/* Faults past this many are dropped: a file with a million bad rows gets a short answer. */
enum {
    MAX_FAULTS = 100
};

typedef enum ErrorCode {
    ERROR_NONE,
    ERROR_SYNTAX,      /* the request is malformed */
    ERROR_INVALID,     /* the spec is well formed but wrong */
    ERROR_NOT_FOUND,   /* no such job, file or route */
    ERROR_CONFLICT,    /* the job or file is in the wrong state for this */
    ERROR_TOO_LARGE,   /* the request is past a size limit */
    ERROR_BUSY,        /* the queue is full */
    ERROR_DISK_FULL,   /* the data folder has no room */
    ERROR_UNAVAILABLE, /* the service cannot do this now */
    ERROR_FAILED,      /* the job itself failed, and would again */
    ERROR_WORKER,      /* a worker or its device broke; another try may work */
    ERROR_DEVICE_FULL, /* the device ran out of memory */
    ERROR_UNFIT,       /* the device gave a wrong answer in its self-test */
    ERROR_STOPPED,     /* the work was asked to stop */
    ERROR_INTERNAL,    /* our bug, or a failure of the system */
} ErrorCode;

typedef struct Error {
    ErrorCode code; /* of the first fault */
    json_t *faults; /* objects with "detail" and perhaps "pointer", "row", "line", "column" */
} Error;

/* Adds a fault. Returns false, so that `return fail(...)` reads as it acts. */
bool fail(Error *err, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Adds an ERROR_INVALID fault at a JSON pointer into the spec. Returns false. */
bool refuse(Error *err, const char *pointer, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Sets a field such as "row" on the latest fault. Takes the value. */
void error_locate(Error *err, const char *field, json_t *value);

/* Moves every fault of `from` to `err`. Returns false. */
bool error_move(Error *err, Error *from);

size_t error_count(const Error *err);

/* The first fault's detail, owned by the error. */
const char *error_detail(const Error *err);

/* One fault as a line of text, with its pointer. The caller frees it. */
char *fault_text(const json_t *fault);

/* The form in which an error crosses a pipe. error_from_json() returns false. */
json_t *error_to_json(const Error *err);
bool error_from_json(Error *err, const json_t *json);

void error_clear(Error *err);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Error, error_clear)
