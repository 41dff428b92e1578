/* Anderson mixing: finds where a correction f(x) is zero, from the last few points and their corrections. */
#pragma once

#include <glib.h>

typedef struct Anderson Anderson;

/* `weight` is the share of a correction that a first step takes. No step moves an unknown more than `cap`. */
Anderson *anderson_new(size_t unknowns, double weight, double cap);
void anderson_free(Anderson *anderson);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Anderson, anderson_free)

/* Moves x, given the correction found there. */
void anderson_step(Anderson *anderson, double *x, const double *correction);

/* The largest magnitude; NaN if there is one. */
double largest_of(const double *values, size_t count);
