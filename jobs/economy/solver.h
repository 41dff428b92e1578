/* What the parts of a solve share: the device, the log, the progress, and the first stop that was missed. */
#pragma once

#include "jobs/economy/model.h"

typedef struct Solver {
    Device *device;
    Program *program;
    Sink *out;
    double progress_from; /* the span of the job's progress that the present loop covers */
    double progress_to;
    char *miss;
} Solver;

/* Why a loop missed its stop, or NULL. A loop that is run many times keeps that of its last run. */
typedef char *Miss;

/* Replaces *miss with a message that names the stage, the residual and what to change. */
void miss_set(Miss *miss, const char *stage, double residual, double tolerance, const char *advice);

/* Counts a final loop's miss, if it has one, against the job. */
void solver_note(Solver *solver, const char *miss);

/* Reports progress by how many of its digits the present loop has gained. */
MUST_CHECK bool solver_progress(Solver *solver, double residual, double tolerance, Error *err);

/* A kernel of kernels/economy that takes a range of steps as its first two arguments. */
typedef struct Machine {
    const char *kernel;
    unsigned teams;
    double step_cost; /* in cells visited, which bounds the work between heartbeats */
    Arg args[20];     /* the rest, up to the first that is empty */
} Machine;

/* The teams for a table. It follows from the table and the kind of device alone, since sums depend on it. */
unsigned solver_teams(const Solver *solver, size_t cells);
Grid solver_grid(const Solver *solver, unsigned teams);

/* Queues the steps, waiting only between long stretches. */
MUST_CHECK bool solver_run(Solver *solver, const Machine *machine, unsigned first_step, unsigned steps,
                           Error *err);

/* Adds up, or takes the largest of, the teams' shares that start at an index of the buffer. */
MUST_CHECK bool solver_read_shares(Solver *solver, const Buffer *shares, size_t index, unsigned teams,
                                   bool take_largest, double *value, Error *err);

/* Paces a loop whose residual falls geometrically, so that it is read seldom and overshoots little. */
typedef struct Pace {
    unsigned done;
    unsigned batch; /* iterations to run next */
    double residual;
} Pace;

/* Records the batch just run. False when the loop is to end: settled, out of iterations, or not finite. */
bool pace_on(Pace *pace, double residual, double tolerance, unsigned max_iterations);
