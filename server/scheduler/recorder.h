/* Stands between an attempt's workers and the store: gives them the job's blobs, and writes what they make
 * in a few transactions a second. Safe from the threads of all the attempt's devices. */
#pragma once

#include <pthread.h>

#include "server/scheduler/link.h"
#include "server/store/attempts.h"

typedef struct Recorder {
    Store *store;
    pthread_mutex_t lock; /* over the job's tally and all below it */
    Job job;
    Output output;
    uint64_t max_result_bytes;
    double last_write;
    double clock_origin; /* when the job would have begun, had it never waited */
} Recorder;

/* Takes the job. */
void recorder_open(Recorder *recorder, Store *store, const Job *job, uint64_t max_result_bytes);
void recorder_close(Recorder *recorder);

/* Handles every frame but "round" and "partial". */
MUST_CHECK bool recorder_take_frame(Recorder *recorder, Link *link, const json_t *frame, Error *err);

/* Writes what is held, if it is time to. */
MUST_CHECK bool recorder_tick(Recorder *recorder, Error *err);

void recorder_note_progress(Recorder *recorder, double progress, uint64_t shards);
void recorder_note_device(Recorder *recorder, const char *id);
void recorder_note_costs(Recorder *recorder, const DeviceStats *costs);

/* The job's running time, over all its attempts. */
double recorder_seconds(const Recorder *recorder);

/* Ends the attempt, as store_settle() does. No other thread may be using the recorder. */
MUST_CHECK bool recorder_settle(Recorder *recorder, const char *state, const Error *failure, Error *err);
