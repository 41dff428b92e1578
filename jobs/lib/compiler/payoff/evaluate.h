/* Runs a payoff script on the host: the code before its block for every trade, and the block on a few paths,
 * to learn where it jumps.
 *
 * Its heap is laid out as the kernel reads it. An array is the address of the cell that holds its span, and
 * an object's row is the address of its first field. */
#pragma once

#include "jobs/lib/compiler/payoff/payoff.h"

enum {
    NO_FLOAT = -1
};

/* A value, and its derivative by one of the Float inputs. */
typedef struct Dual {
    Value value;
    double slope;
} Dual;

/* What one trade gives its script. The arrays are by the payoff's `floats`. */
typedef struct PayoffInputs {
    const json_t *given; /* by name; may be NULL */
    const double *moves; /* added to each as it is read; may be NULL */
    double *read;        /* gets each as it was read; may be NULL */
    int varied;          /* the one that slopes are by, or NO_FLOAT */
} PayoffInputs;

typedef struct HostPath {
    int64_t dates;
    int64_t assets;
    const double *times;
    const double *discounts;
    const double *spots; /* [date][asset] */
} HostPath;

/* One turn at a marked threshold, or at an `above`. */
typedef struct Decision {
    bool is_step;
    bool may_be_forced;
    guint site; /* among the code's thresholds, or the payoff's steps */
    double gap; /* of a step or a comparison */
    double outcome;
} Decision;

/* A decision of a path, counted from 0, that is to have another outcome. A step takes with it each later step
 * of the same gap, since they turn over together. */
typedef struct Forcing {
    guint decision;
    double outcome;
} Forcing;

typedef struct Evaluator {
    const Payoff *payoff;
    GArray *heap;     /* Dual */
    size_t arguments; /* the address of the values that the block captures */

    /* Of the latest path */
    GArray *decisions;
    size_t statements;

    /* Its own */
    Dual *slots;
    PayoffInputs inputs;
    const HostPath *path;
    const Forcing *forcing;
    const Threshold *pending; /* the next comparison or rounding is this one's */
    guint step;               /* of the next `above` */
    int64_t turns;
    Error *err;
} Evaluator;

bool evaluator_knows(StatementKind kind);

/* Runs the code before the block. NULL, with a fault at /params/source or under /params/inputs. */
Evaluator *evaluator_new(const Payoff *payoff, PayoffInputs inputs, Error *err);
void evaluator_free(Evaluator *evaluator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evaluator, evaluator_free)

/* The discounted sum of the path's payments; NaN, with a fault, if the block fails. `forcing` may be NULL. */
double evaluator_pay(Evaluator *evaluator, const HostPath *path, const Forcing *forcing, Error *err);
