#include "jobs/basket/volatility/euler_bias.h"

#include <math.h>

/* Paths all start at one point, where no skew can act, so the second step makes up for the first as well. */
EulerStep euler_step(const double *times, unsigned step, double cell, int cells_apart)
{
    const double length = times[step + 1] - times[step];
    const double own = step == 0 ? 0 : length / (2 * times[step]);
    const double inherited = step == 1 ? times[1] / (2 * length) : 0;

    return (EulerStep){length, times[step] + length / 2, fmin(own + inherited, 1), cells_apart * cell, cell};
}

Traced euler_unbias(Chain *chain, const EulerStep *step, double k, const Traced around[3], Traced variance)
{
    const double s = around[1].value;
    const double slope = (around[2].value - around[0].value) / (2 * step->spacing);
    const double per_area = 1 / (step->spacing * step->spacing);
    const double bend = (around[0].value - 2 * s + around[2].value) * per_area;
    const double lever = variance.value > 0 ? step->missed_skew * k * sqrt(step->middle / variance.value) : 0;

    /* As a share of s. */
    const double chord = step->cell * step->cell / (12 * s);
    const double change = lever * slope - step->length * (2 * slope * slope + s * bend) / 4 - chord * bend;
    const double kept = tanh(2 * change);

    const double by_change = s * (1 - kept * kept);
    const double by_slope = by_change * (lever - step->length * slope) / (2 * step->spacing);
    const double by_bend = -by_change * (step->length * s / 4 + chord) * per_area;
    const double by_level = 1 + kept / 2 - by_change * bend * (step->length / 4 - chord / s);
    const double by_variance = lever == 0 ? 0 : -by_change * lever * slope / (2 * variance.value);
    return chain_node(chain, s * (1 + kept / 2),
                      TERMS({by_bend - by_slope, around[0]}, {by_level - 2 * by_bend, around[1]},
                            {by_bend + by_slope, around[2]}, {by_variance, variance}));
}
