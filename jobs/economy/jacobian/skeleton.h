/* A few of many vectors, of which all the others are combinations: an interpolative decomposition (Halko,
 * Martinsson and Tropp 2011). It is found from a short random sketch of each, and checked on other draws. */
#pragma once

#include <glib.h>

#include "kernels/economy/records.h"

typedef struct Skeleton {
    unsigned count;
    unsigned *members;
    double *weights; /* [member][vector] */
} Skeleton;

/* Of `vectors` whose sketches lie `stride` apart. If no few give all to 1e-8 of the largest, every vector is
 * a member. */
Skeleton skeleton_find(const Sketch *sketches, unsigned vectors, unsigned stride);
void skeleton_clear(Skeleton *skeleton);
