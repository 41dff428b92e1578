#include "jobs/lib/normal.h"

#include <math.h>

/* Abramowitz and Stegun's 26.2.23 is good to 5e-4, and each of Halley's steps cubes the error. */
double inverse_normal(double p)
{
    const double tail = fmin(p, 1 - p);
    const double t = sqrt(-2 * log(tail));
    double x =
        t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));

    for (int step = 0; step < 2; step++) {
        const double newton = (erfc(x * M_SQRT1_2) / 2 - tail) * sqrt(2 * M_PI) * exp(x * x / 2);
        x += newton / (1 - x * newton / 2);
    }
    return p < 0.5 ? -x : x;
}
