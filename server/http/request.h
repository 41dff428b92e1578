/* A request as a route's handler sees it.
 *
 * A handler replies, fails or waits. After a wait it is called again from the top. */
#pragma once

#include <microhttpd.h>
#include <stdatomic.h>

#include "server/export/stream.h"
#include "server/http/access.h"
#include "server/http/bodies.h"
#include "server/http/metrics.h"
#include "server/http/pace.h"
#include "server/http/server.h"
#include "server/http/waits.h"
#include "server/store/lists.h"

#define CSV_TYPE "text/csv; charset=utf-8"

struct Server {
    Service *service;
    Access *access;
    Waits *waits;
    Metrics *metrics;
    Pace *pace;
    Bodies *bodies;
    struct MHD_Daemon *daemon;
    char *url;
    char *tls_cert;
    char *tls_key;
};

typedef struct Request Request;
typedef bool (*Handler)(Request *request, Error *err);

typedef enum Body {
    BODY_NONE,
    BODY_SPEC,
    BODY_FILE
} Body;

typedef struct Route {
    const char *method;
    const char *path; /* as in openapi.json; a {part} matches one segment */
    Handler handle;
    const char *options; /* the query's names, between spaces */
    Body body;
    bool is_public; /* needs no token */
} Route;

struct Request {
    Server *server;
    Store *store;
    struct MHD_Connection *connection;
    double arrived_at;
    const Route *route;
    GPtrArray *parts; /* the path's segments that stand for {parts} */
    Caller caller;

    uint64_t received;
    uint64_t held_bytes; /* of its body, in memory */
    GByteArray *text;    /* of a BODY_SPEC */
    BlobWriter *upload;  /* of a BODY_FILE */

    Waiter waiter;
    void *work; /* what a handler keeps across a wait */
    void (*free_work)(void *work);

    unsigned status;
    struct MHD_Response *response;
    uint64_t mark; /* of the store, which must be synced before the response is sent */
};

/* Reading */

const char *request_part(const Request *request, guint index);

/* Where the path names a job or a sweep by the start of its id, puts the whole id in that part. */
MUST_CHECK bool request_complete_id(Request *request, Error *err);

/* NULL when absent. */
const char *request_header(const Request *request, const char *name);
const char *request_option(const Request *request, const char *name);

/* Refuses an option that the route does not take. */
MUST_CHECK bool request_check_options(const Request *request, Error *err);

/* Leaves *value as it is when the option is absent. */
MUST_CHECK bool request_integer(const Request *request, const char *name, int64_t least, int64_t most,
                                int64_t *value, Error *err);

/* The options of a list, or their defaults. */
MUST_CHECK bool request_listing(const Request *request, Listing *listing, Error *err);

/* From `format`, or else from Accept. */
MUST_CHECK bool request_wants_csv(const Request *request, bool *wants_csv, Error *err);

/* Reads `wait`, and starts its clock. */
MUST_CHECK bool request_read_wait(Request *request, Error *err);

/* Counts that much of its body as in memory, in place of what was counted before. Fails when the server
 * holds too much already. */
MUST_CHECK bool request_hold(Request *request, uint64_t bytes, Error *err);
void request_release(Request *request);

/* Replying. Each returns true. */

bool reply_empty(Request *request, unsigned status);

/* Takes the text. */
bool reply_text(Request *request, unsigned status, const char *type, GString *text);

/* Takes the value. Returns false if it is NULL, so that a failed lookup can be passed straight in. */
bool reply_json(Request *request, unsigned status, json_t *value);

/* Takes the stream, and likewise returns false on NULL. The size may be MHD_SIZE_UNKNOWN. */
bool reply_stream(Request *request, const char *type, uint64_t size, Stream *stream);

/* A stream of JSON, or of CSV to be saved under the name. */
bool reply_table(Request *request, bool as_csv, const char *name, Stream *stream);

/* An RFC 9457 problem. With status 0, the error's code decides it. */
bool reply_problem(Request *request, unsigned status, const Error *err);

/* Logs that the caller has deleted the job, sweep or file that the path names. */
bool reply_deleted(Request *request, const char *what);

/* After a reply. */
void reply_add_header(Request *request, const char *name, const char *value);
void reply_name_download(Request *request, const char *name, const char *suffix);
