/* `make bench`: each row times one thing on a real daemon, and reports its figures.
 * `make bench ROWS="service economy"` picks rows by the start of their names. */
#pragma once

#include "tests/support/jobs.h"

/* Defines a row, in any file of this folder. */
#define BENCH(function, name)                                     \
    static void function(void);                                   \
    __attribute__((constructor)) static void add_##function(void) \
    {                                                             \
        bench_add(name, function);                                \
    }                                                             \
    static void function(void)

void bench_add(const char *name, void (*measure)(void));

/* A figure of the present row. */
void bench_report(const char *figure, double value, const char *unit);

/* Starts a contest, which tools/speed shows: a piece of work, its size, and Throng's time for it. */
void bench_contest(const char *work, const char *size, double seconds);

typedef enum PeerCores {
    ONE_CORE,
    EVERY_CORE,
    AS_MANY_CORES /* the work is sequential, so Throng too has one */
} PeerCores;

/* A peer's time for the work of the last contest. The caller has checked its answer. */
void bench_peer(const char *peer, PeerCores cores, double seconds);

/* Reorders the values. */
double median_of(double *values, size_t count);

/* The median time from POST to the finished job, over five runs after one to warm up, or as many as start
 * within three seconds. Each has a seed of its own. */
double bench_job_seconds(const json_t *spec);

/* Reports how many times as long `spec` takes as `base`. A shared machine's speed drifts, so the two take
 * turns, and the figure is the median of the turns' ratios. */
void bench_compare(const char *figure, const json_t *spec, const json_t *base);

/* Runs a script of tests/bench/peers with the Python that $PEER_PYTHON names, and gives the JSON that it
 * prints; or says that the peer is left out, and gives NULL, when that is not set. */
json_t *bench_python_peer(const char *script, const json_t *spec);
