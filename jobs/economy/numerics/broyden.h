/* Broyden's method for a few equations that are costly to evaluate. Slopes come from differences at first,
 * and again whenever the updated ones mislead. */
#pragma once

#include "base/error.h"

enum {
    MAX_EQUATIONS = 6
};

typedef struct Equations {
    unsigned count;
    double tolerances[MAX_EQUATIONS];
    void *context;

    /* Gives residuals whose own errors are under `resolution`; NaN where x is out of bounds. */
    bool (*evaluate)(void *context, const double *x, double resolution, double *residuals, Error *err);

    /* The size of a long step in an unknown, from where it stands. */
    double (*reach)(void *context, unsigned unknown, double value);
} Equations;

/* A solve may start from where that of like equations ended. */
typedef struct Broyden {
    double x[MAX_EQUATIONS];
    double residuals[MAX_EQUATIONS];
    double slopes[MAX_EQUATIONS][MAX_EQUATIONS]; /* [equation][unknown] */
    bool has_slopes;
} Broyden;

/* Leaves in x the solution, or else the nearest point that it reached. The last evaluation is there. */
MUST_CHECK bool broyden_solve(Broyden *broyden, const Equations *equations, bool *is_solved, Error *err);
