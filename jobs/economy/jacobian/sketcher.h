/* News and effects are each traced as a few tables a date, one for each input or outcome: its copies. They
 * soon vary smoothly with the date. So they are traced a span of SPAN_DATES at a time, and only the skeleton
 * of each span is multiplied. */
#pragma once

#include "jobs/economy/distribution/population.h"
#include "jobs/economy/jacobian/skeleton.h"

typedef struct Sketcher {
    const Population *population;
    unsigned copies;
    unsigned occupied; /* the points of a row that have mass */
    Buffer *span;      /* [date][copy][cell], for the caller to trace into */
    Sketch *sketches;  /* [date][copy], of the span last read */

    Buffer *weights;
    Buffer *device_sketches;
    double *longest; /* of each copy's tables so far */
} Sketcher;

/* For so many dates in all. */
Sketcher *sketcher_new(const Population *population, unsigned dates, unsigned copies, Error *err);
void sketcher_free(Sketcher *sketcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sketcher, sketcher_free)

/* Queues the sketches of some dates, counted within the span. `hours` has tables for just those, or is NULL.
 */
void sketcher_queue(const Sketcher *sketcher, Range dates, const Buffer *hours);

/* Waits for those of the span's first `dates`, and finds the skeleton of their tables. */
MUST_CHECK bool sketcher_find_skeleton(Sketcher *sketcher, unsigned dates, Skeleton *skeleton, Error *err);
