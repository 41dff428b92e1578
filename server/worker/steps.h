/* The steps that a worker takes at the daemon's request. What the files of this folder share. */
#pragma once

#include "jobs/lib/selftest/selftest.h"
#include "server/worker/outlet.h"

typedef struct Worker {
    Channel *channel;
    Outlet outlet;
    json_t *reply;      /* the fields of the present step's last frame */
    Device *device;     /* NULL in a host worker */
    Selftest *selftest; /* NULL there too, and if it is skipped */
    DirectRun checks;

    /* The job last worked on. */
    const Kind *kind;
    Digest plan_digest;
    Arrays *plan;

    /* Where a host worker's job has got to. */
    Arrays *state;
    Round round;
    uint64_t folded;   /* shards of this round */
    uint64_t position; /* shards of all rounds */
} Worker;

/* Sends a question and returns the header of its answer, whose payload is then ready to read. */
json_t *worker_ask(Worker *worker, const char *question, json_t *fields, Error *err);

/* Takes up the request's "kind" and "plan". The plan is what is left of the request's payload or, failing
 * that, is fetched unless it is the one already held. */
MUST_CHECK bool worker_load_plan(Worker *worker, const json_t *request, Error *err);

/* Lets go of the job last worked on. */
void worker_forget_job(Worker *worker);

bool step_prepare(Worker *worker, const json_t *request, Error *err);
bool step_run(Worker *worker, const json_t *request, Error *err);
bool step_restore(Worker *worker, const json_t *request, Error *err);
bool step_advance(Worker *worker, const json_t *request, Error *err);
bool step_fold(Worker *worker, const json_t *request, Error *err);
bool step_save(Worker *worker, const json_t *request, Error *err);
