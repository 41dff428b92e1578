/* The standard normal distribution on the host. kernels/lib/normal.cl has the device's. */
#pragma once

/* For p strictly between 0 and 1. */
double inverse_normal(double p);
