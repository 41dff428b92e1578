/* What the parts of a solve share: the device, the log, the progress, and the running of loops there. */
#pragma once

#include "jobs/economy/model.h"
#include "jobs/lib/pacer.h"

typedef struct Solver {
    Device *device;
    Program *program;
    Sink *out;
    double progress_from; /* the span of the job's progress that the present loop covers */
    double progress_to;
} Solver;

Solver solver_open(Device *device, const Model *model, Sink *out);

/* The kernels of simulations and of Jacobians are programs of their own, which most jobs need not build. */
Program *solver_simulation_program(const Solver *solver, const Model *model);
Program *solver_news_program(const Solver *solver, const Model *model);

/* The next loop is to cover this share of the progress that is left. */
void solver_begin(Solver *solver, double share);

/* Reports progress by how many of its digits the present loop has gained. */
MUST_CHECK bool solver_progress(Solver *solver, double residual, double tolerance, Error *err);

/* Why a loop missed its stop, or NULL. A loop that is run many times keeps that of its last run. */
typedef char *Miss;

/* Replaces *miss with a message that names the stage, the residual and what to change. */
void miss_set(Miss *miss, const char *stage, double residual, double tolerance, const char *advice);

/* Fails, blaming the device, if two sides of an identity differ by more than the tolerance. */
MUST_CHECK bool solver_check(const Solver *solver, const char *identity, double gap, double tolerance,
                             Error *err);

/* Launches */

Grid solver_grid(const Solver *solver, unsigned teams);

/* The teams for a table. They follow from the table and the kind of device alone, since sums depend on them.
 */
Grid solver_grid_for(const Solver *solver, size_t cells);

/* A histogram's team settles a period's market alone, so a simulation's teams are as large as a GPU allows.
 */
Grid solver_simulation_grid(const Solver *solver, unsigned teams);

/* Whether a step over so many cells takes hardly longer than its launch. */
bool solver_is_launch_bound(const Solver *solver, size_t cells);

/* For a kernel that takes a range of steps, each of which visits so many cells. Teams that read each other's
 * work meet only between launches, so with several, give the grid; else an empty one. */
Pacer solver_pacer(const Solver *solver, Grid in_step, Range steps, double step_cells);

/* The same for a kernel that steps several copies of a table, none of which reads another. Sets its grid. */
Pacer solver_pacer_for_copies(const Solver *solver, unsigned copies, size_t cells, Range steps, Grid *grid);

/* Adds up, or takes the largest of, the teams' shares that start at an index of the buffer. */
MUST_CHECK bool solver_read_shares(Solver *solver, const Buffer *shares, size_t index, Grid grid,
                                   bool take_largest, double *value, Error *err);

/* The first `count` doubles of a buffer, which the caller frees. */
double *solver_read(const Solver *solver, const Buffer *buffer, size_t count, Error *err);

/* Paces a loop whose residual falls geometrically, so that it is read seldom and overshoots little. */
typedef struct Pace {
    unsigned done;
    unsigned batch; /* iterations to run next */
    double residual;
    double acceptable; /* a residual below this that has stopped falling is rounding, and ends the loop */
} Pace;

/* Records the batch just run. False when the loop is to end: settled, out of iterations, or not finite. */
bool pace_on(Pace *pace, double residual, double tolerance, unsigned max_iterations);
