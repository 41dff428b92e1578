/* The exact derivatives of a pricer's last prices by the spline's coefficients. */
#pragma once

#include "jobs/basket/fit/pricer.h"

typedef struct PriceDerivatives {
    double *of_prices; /* [quote][coefficient]; written only within each quote's reach */
    double *of_slopes; /* the same; may be NULL */

    /* Unless NULL, the second derivatives of the sum of adjoints times prices are added to the matrix. */
    const double *adjoints;
    double *hessian;
} PriceDerivatives;

void pricer_differentiate(const Pricer *pricer, const PriceDerivatives *wanted);
