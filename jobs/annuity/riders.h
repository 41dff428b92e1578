/* The riders. Nothing else knows one by name: the readers, the kernels and the audit go by its traits. */
#pragma once

#include "kernels/annuity/records.h"

typedef struct Rider {
    const char *name;
    RiderTraits traits;
    double usual_fee; /* for a blank `rider_fee` */
} Rider;

enum {
    RIDER_COUNT = 5
};

/* A blank `rider` is the first. */
extern const Rider RIDERS[RIDER_COUNT];

/* By enum Guarantee: the column of `policies` that opens each. */
extern const char *const GUARANTEE_NAMES[];
