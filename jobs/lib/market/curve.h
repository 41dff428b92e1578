/* Zero curves of continuously compounded rates.
 *
 * R(t) = rate x t is linear between nodes from R(0) = 0, so forward rates are flat between nodes. Past the
 * last node its zero rate holds. A flat rate is a curve of one node, at any time. */
#pragma once

#include <stddef.h>

typedef struct CurveNode {
    double time; /* in years, above 0 */
    double rate;
} CurveNode;

/* A view of at least one node, in increasing time. */
typedef struct Curve {
    const CurveNode *nodes;
    size_t count;
} Curve;

/* R(time), for time >= 0. The discount factor is exp(-R). */
double curve_integral(Curve curve, double time);

/* Adds `adjoint` x dR(time)/d(rate) to each node's entry of `rate_adjoints`. */
void curve_pull_back(Curve curve, double time, double adjoint, double *rate_adjoints);
