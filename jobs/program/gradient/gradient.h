/* The gradient of a program's output by some of its inputs.
 *
 *   sequential.c   tapes sequential code, and reports the gradient
 *   paths.c        differentiates a pmean on the device, which is one entry of that tape
 *   thresholds.c   sets a pmean's thresholds, and samples the paths at them
 *   steps.c        smooths each `above` of a pmean, for its derivative alone
 *   sides.c        tells how many paths lie on either side of a threshold, and how near
 *   jumps.c        checks that the output does not jump at any other threshold
 *   blame.c        finds the threshold at which it does
 *
 * A leaf is one number of the inputs that the gradient names. A trial is a further run of the whole program,
 * on the same draws and with its leaves moved, of which nothing is reported. A threshold's gap is its value
 * less its level. */
#pragma once

#include "jobs/lib/compiler/code.h"
#include "jobs/program/gradient/tape.h"
#include "kernels/runtime/device.h"

typedef struct Leaf {
    uint32_t entry; /* on the tape */
    double value;
    double slopes[BATCHES + 1]; /* of the output, by each batch and then by ALL_PATHS */
} Leaf;

/* Each member but `widths` may be NULL. */
typedef struct Trial {
    const GArray *widths;  /* the first run's, so that the output is one smooth function */
    const GArray *offsets; /* added to the leaves, in order */
    const double *shifts;  /* added to the value at each threshold */
    GArray **gaps;         /* gets a sample of each threshold's gaps, from the same places in every trial */
} Trial;

/* Where the output's standard error is on the tape, as an input with no derivative. */
typedef struct TapedError {
    uint32_t entry;
    Site site;
} TapedError;

enum {
    CROSSING_PATHS = 6 /* so many must be expected to cross a threshold for a check to count on one */
};

/* The rarer side of a pmean's threshold. */
typedef struct Tail {
    double paths;
    double distance;  /* that the gap must move for CROSSING_PATHS of them to cross */
    bool has_density; /* the paths' gaps do not all lie on a few values */
} Tail;

/* What one run keeps for its gradient. */
typedef struct Gradient {
    const json_t *request;
    const Trial *trial; /* NULL in the first run */
    Tape *tape;
    uint32_t *slot_origins; /* each slot's entry on the tape */
    GArray *leaves;
    json_t *shapes; /* for each named input, the numbers of its leaves in its shape */
    GArray *errors; /* TapedError */
    uint32_t output;
    double value; /* of the output */

    /* The Floats in the heap that are on the tape, numbered from 1 for the kernels. */
    GArray *inputs;
    Buffer *origins;
    size_t origin_cells;

    GArray *widths;         /* of each step in each pmean so far */
    size_t most_paths;      /* of a pmean that has a threshold which was left sharp */
    Tail *tails;            /* of each such threshold, and zeros for the others */
    size_t host_thresholds; /* how often sequential code came to one */
} Gradient;

Gradient *gradient_new(const Code *code, const json_t *request, const Trial *trial);
void gradient_free(Gradient *gradient);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gradient, gradient_free)

/* The standard error of a slope, from its value in each batch and then in ALL_PATHS. */
double slope_error(const double slopes[BATCHES + 1]);
