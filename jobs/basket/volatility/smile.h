/* The total implied variance of one expiry, at any strike.
 *
 * Between the quotes it is a natural cubic spline in the logarithm of the strike. Beyond them a rising wing
 * goes on straight, which Lee's moment formula says is the most that it can do, and a falling one levels off
 * at half its last value. Both join the spline with two continuous derivatives. */
#pragma once

#include "jobs/basket/model.h"
#include "jobs/basket/volatility/cubic.h"

typedef struct Smile {
    double time;
    Traced log_forward;
    uint count;
    double knots[MAX_AXIS];
    Cubic pieces[MAX_AXIS];
    Traced edge_values[2]; /* at the lowest strike, and at the highest */
    Traced edge_slopes[2]; /* outwards */
} Smile;

/* `quotes` and `volatilities` are those of one expiry. */
void smile_fit(Smile *smile, Chain *chain, const Label *quotes, const Traced *volatilities, uint count,
               Traced log_forward);

/* At the strike forward x exp(moneyness). */
Traced smile_variance(const Smile *smile, Chain *chain, double moneyness);
