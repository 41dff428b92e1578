/* Takes the log-Euler scheme's first-order bias out of a local volatility.
 *
 * A step holds the volatility s at its start, and so misses some of the skew and overstates the level. Over
 * the few steps to a short expiry that is worth whole volatility points. Matching the step's generator to
 * the diffusion's, under the density of short times, gives the change that makes up for it:
 *
 *     s' k (s / implied) h / 2t  -  (2 s s'^2 + s^2 s'') h / 4
 *
 * at forward moneyness k, for a step of length h from time t. The kernel joins knots d apart with chords,
 * which lie above the curve by s'' d^2 / 12 on average, so that is taken off too. */
#pragma once

#include "jobs/basket/volatility/chain.h"

/* One step, and how its volatility is differenced. */
typedef struct EulerStep {
    double length;
    double middle;
    double missed_skew; /* h / 2t */
    double spacing;     /* of the differences */
    double cell;        /* d */
} EulerStep;

/* `times` are those of all steps. */
EulerStep euler_step(const double *times, unsigned step, double cell, int cells_apart);

/* `around` is the volatility at k - spacing, k and k + spacing; `variance` is the total implied variance at
 * k, in the middle of the step. The change is smoothly kept within half the volatility. */
Traced euler_unbias(Chain *chain, const EulerStep *step, double k, const Traced around[3], Traced variance);
