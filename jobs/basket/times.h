/* Lists of ascending times, in years. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* Times this close are one. */
#define SAME_TIME 1e-9

typedef struct Times {
    const double *at;
    uint count;
} Times;

/* A view of an array of doubles. */
Times times_in(const GArray *times);

/* How many of the times are before this one. */
uint times_before(Times times, double time);

/* Sorts an array of times, and drops each that is within SAME_TIME of the last one kept. */
void times_merge(GArray *times);
