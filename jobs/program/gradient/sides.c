#include "jobs/program/gradient/sides.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "jobs/program/run/machine.h"

/* A cell has the first of its paths to come to the side, so all those before it were looked at in vain. */
static void read_side(const Value *cells, size_t paths, Side *side)
{
    double looked_at = 0;

    side->count = 0;
    for (size_t i = 0; i < SIDE_SAMPLES; i++) {
        const uint32_t bits = (uint32_t)cells[i].integer;
        float distance;

        if (cells[i].integer == NO_PATH) {
            looked_at += (double)paths / SIDE_SAMPLES;
            continue;
        }
        memcpy(&distance, &bits, sizeof distance);
        side->distances[side->count++] = distance;
        looked_at += floor((double)(cells[i].integer >> 32) / SIDE_SAMPLES) + 1;
    }
    side->paths = side->count > 0 ? fmax(1, (double)(paths * side->count) / looked_at) : 0;
    qsort(side->distances, side->count, sizeof *side->distances, compare_reals);
}

void sides_read(const Value *cells, size_t paths, Sides *sides)
{
    read_side(cells, paths, &sides->below);
    read_side(cells + SIDE_SAMPLES, paths, &sides->above);
}

const Side *rarer_side(const Sides *sides)
{
    return sides->below.paths < sides->above.paths ? &sides->below : &sides->above;
}

static double distance_holding(const Side *side, double share)
{
    return side->count > 0 ? side->distances[(size_t)(share * (double)side->count * (1 - DBL_EPSILON))] : 0;
}

/* As for a density estimate, the band holds a share of a side's paths that falls with their fifth root. That
 * keeps its bias under its standard error, in a tail too. */
static double band_share(const Side *side)
{
    return side->count > 0 ? pow(side->paths, -0.2) : 0;
}

static double fitting_width(const Side *side)
{
    return distance_holding(side, band_share(side));
}

double band_half_width(const Sides *sides)
{
    return fmin(fitting_width(&sides->below), fitting_width(&sides->above));
}

double band_paths(const Sides *sides)
{
    return rarer_side(sides)->paths * band_share(rarer_side(sides));
}

bool has_density(const Sides *sides)
{
    const Side *rarer = rarer_side(sides);
    const Side *other = rarer == &sides->below ? &sides->above : &sides->below;
    const Side *side = rarer->count > 1 ? rarer : other;

    return side->count > 1 && side->distances[0] != side->distances[1];
}

double distance_to_cross(const Side *side, double paths)
{
    return 2 * distance_holding(side, 0.5) * fmin(paths / side->paths, 1);
}
