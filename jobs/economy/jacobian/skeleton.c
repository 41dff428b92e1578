#include "jobs/economy/jacobian/skeleton.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

/* Both are shares of the largest vector. A probe sees more of what is left out than the sketch that chose. */
static const double NEGLIGIBLE_PART = 1e-10;
static const double PROBE_TOLERANCE = 1e-8;

void skeleton_clear(Skeleton *skeleton)
{
    g_clear_pointer(&skeleton->members, g_free);
    g_clear_pointer(&skeleton->weights, g_free);
}

/* The first `count` of `order`, each of which stands for itself alone. */
static Skeleton skeleton_of(const lapack_int *order, unsigned count, unsigned vectors)
{
    const Skeleton skeleton = {count, g_new(unsigned, count), g_new0(double, (size_t)count *vectors)};

    for (size_t k = 0; k < count; k++) {
        skeleton.members[k] = (unsigned)order[k] - 1;
        skeleton.weights[k * vectors + skeleton.members[k]] = 1;
    }
    return skeleton;
}

/* From the triangle of a pivoted QR, which it overwrites. */
static Skeleton interpolate(double *triangle, const lapack_int *order, unsigned vectors)
{
    unsigned count = 1;

    while (count < MIN(vectors, SKETCH_WIDTH) &&
           fabs(triangle[(size_t)count * (SKETCH_WIDTH + 1)]) > NEGLIGIBLE_PART * fabs(triangle[0]))
        count++;
    LAPACKE_dtrtrs_work(LAPACK_COL_MAJOR, 'U', 'N', 'N', (lapack_int)count, (lapack_int)(vectors - count),
                        triangle, SKETCH_WIDTH, triangle + (size_t)count * SKETCH_WIDTH, SKETCH_WIDTH);

    const Skeleton skeleton = skeleton_of(order, count, vectors);
    for (size_t other = count; other < vectors; other++) {
        for (size_t k = 0; k < count; k++)
            skeleton.weights[k * vectors + (size_t)order[other] - 1] = triangle[other * SKETCH_WIDTH + k];
    }
    return skeleton;
}

static bool gives_probes(const Skeleton *skeleton, const Sketch *sketches, size_t vectors, size_t stride,
                         double tolerance)
{
    for (size_t vector = 0; vector < vectors; vector++) {
        for (int probe = 0; probe < PROBES; probe++) {
            double miss = sketches[vector * stride].probes[probe];

            for (size_t k = 0; k < skeleton->count; k++)
                miss -= skeleton->weights[k * vectors + vector] *
                        sketches[skeleton->members[k] * stride].probes[probe];
            if (!(fabs(miss) <= tolerance))
                return false;
        }
    }
    return true;
}

Skeleton skeleton_find(const Sketch *sketches, unsigned vectors, unsigned stride)
{
    const lapack_int work_size = 3 * (lapack_int)vectors + 1;
    g_autofree double *matrix = g_new(double, (size_t)vectors *SKETCH_WIDTH);
    g_autofree double *work = g_new(double, work_size);
    g_autofree lapack_int *order = g_new0(lapack_int, vectors);
    double reflectors[SKETCH_WIDTH];

    for (size_t vector = 0; vector < vectors; vector++)
        memcpy(matrix + vector * SKETCH_WIDTH, sketches[vector * stride].sums, sizeof sketches->sums);
    LAPACKE_dgeqp3_work(LAPACK_COL_MAJOR, SKETCH_WIDTH, (lapack_int)vectors, matrix, SKETCH_WIDTH, order,
                        reflectors, work, work_size);

    Skeleton skeleton = interpolate(matrix, order, vectors);
    if (gives_probes(&skeleton, sketches, vectors, stride, PROBE_TOLERANCE * fabs(matrix[0])))
        return skeleton;
    skeleton_clear(&skeleton);
    return skeleton_of(order, vectors, vectors);
}
