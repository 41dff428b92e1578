#include "jobs/basket/device/sobol.h"

#include <math.h>

#include "jobs/lib/random.h"

enum {
    MAX_DEGREE = 15
};

/* For each dimension after the first: a primitive polynomial, and its first direction numbers. The build
 * takes both from Boost's copy of Joe and Kuo's table. */
static const uint16_t polynomials[SOBOL_DIMENSIONS - 1] = {
#include "sobol_a.inc"
};
static const uint16_t initial_numbers[(SOBOL_DIMENSIONS - 1) * MAX_DEGREE] = {
#include "sobol_minit.inc"
};

static void fill_dimension(uint polynomial, const uint16_t *initial, uint *directions)
{
    const uint degree = g_bit_storage(polynomial) - 1;

    for (uint bit = 0; bit < degree; bit++)
        directions[bit] = (uint)initial[bit] << (SOBOL_BITS - 1 - bit);
    for (uint bit = degree; bit < SOBOL_BITS; bit++) {
        directions[bit] = directions[bit - degree] >> degree;
        for (uint back = 1; back <= degree; back++)
            directions[bit] ^= (polynomial >> (degree - back) & 1) * directions[bit - back];
    }
}

void sobol_directions(uint dimensions, uint *directions)
{
    for (uint bit = 0; bit < SOBOL_BITS; bit++)
        directions[bit] = 1U << (SOBOL_BITS - 1 - bit);
    for (uint later = 0; later + 1 < dimensions; later++)
        fill_dimension(polynomials[later], &initial_numbers[later * MAX_DEGREE],
                       &directions[(later + 1) * SOBOL_BITS]);
}

void sobol_shifts(uint64_t seed, uint dimensions, uint *shifts)
{
    for (uint batch = 0; batch < BATCHES; batch++) {
        philox4x32_ctr_t words = {{0}};

        for (uint dimension = 0; dimension < dimensions; dimension++) {
            if (dimension % 4 == 0)
                words = random_words(0, dimension / 4, batch, STREAM_SOBOL_SHIFTS, seed);
            shifts[batch * dimensions + dimension] = words.v[dimension % 4];
        }
    }
}

static void bisect(const double *times, uint left, uint right, BridgePoint *point, BridgeBlend *blend)
{
    const uint middle = (left + right) / 2;
    const double share = (times[middle] - times[left]) / (times[right] - times[left]);

    *point = (BridgePoint){left, middle, right};
    *blend = (BridgeBlend){1 - share, share, sqrt(share * (times[right] - times[middle]))};
}

/* The points placed so far are the queue of gaps to cut. */
void sobol_bridge(const double *times, uint steps, BridgePoint *points, BridgeBlend *blends)
{
    points[0] = (BridgePoint){.middle = steps};
    blends[0] = (BridgeBlend){.deviation = sqrt(times[steps])};

    for (uint parent = 0, placed = 1; placed < steps; parent++) {
        const uint ends[] = {points[parent].left, points[parent].middle, points[parent].right};

        for (int half = 0; half < 2; half++) {
            if (ends[half] + 1 < ends[half + 1]) {
                bisect(times, ends[half], ends[half + 1], &points[placed], &blends[placed]);
                placed++;
            }
        }
    }
}
