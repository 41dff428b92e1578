/* A few of many vectors, of which all the others are combinations: an interpolative decomposition (Halko,
 * Martinsson and Tropp 2011). It is found from a short random sketch of each, and checked on other draws. */
#pragma once

#include <glib.h>

#include "kernels/economy/records.h"

typedef struct Skeleton {
    unsigned count;
    unsigned *members;
    double *weights; /* [vector][member] */
} Skeleton;

/* The length of the vector that was sketched, up to a factor that all share. */
double sketch_length(const Sketch *sketch);

/* Gives each vector to 1e-9 of its scale, which is at least its length. If no few do, all are members. */
Skeleton skeleton_find(const Sketch *sketches, const double *scales, unsigned vectors);
void skeleton_clear(Skeleton *skeleton);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Skeleton, skeleton_clear)
