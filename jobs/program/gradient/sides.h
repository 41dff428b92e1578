/* The paths on either side of a threshold. Each side has its own sample, so that a rare one is seen as well
 * as a common one. */
#pragma once

#include "jobs/program/heap/memory.h"
#include "kernels/program/launch.h"

typedef struct Side {
    double paths; /* an estimate, unless they are few */
    size_t count;
    double distances[SIDE_SAMPLES]; /* from the level, rising */
} Side;

typedef struct Sides {
    Side below;
    Side above;
} Sides;

/* From a threshold's 2 * SIDE_SAMPLES cells, after a pmean of so many paths. */
void sides_read(const Value *cells, size_t paths, Sides *sides);

const Side *rarer_side(const Sides *sides);

/* Half the width of the band in which to smooth a step; 0 if no path is on one of its sides. */
double band_half_width(const Sides *sides);

/* About how many paths of the rarer side that band holds. */
double band_paths(const Sides *sides);

/* Whether the paths lie at distances of their own, as draws from a continuous law do. */
bool has_density(const Sides *sides);

/* How far the level must move for about so many of the side's paths to cross it, or for all. */
double distance_to_cross(const Side *side, double paths);
