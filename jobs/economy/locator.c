#include "jobs/economy/locator.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Of the wealth at a grid point. These rise with the point, as the bits of positive doubles do. */
static uint64_t bits_at(const Households *households, unsigned point)
{
    const double wealth = households->assets[point] - households->assets[0];
    uint64_t bits;

    memcpy(&bits, &wealth, sizeof bits);
    return bits;
}

/* No cell is narrower than curvature / points of its wealth, so no bucket holds two points. Rounding may put
 * two in one, but they then differ by no more than that rounding. */
static Locator locator_for(const Households *households)
{
    const unsigned points = households->shape.points;
    const unsigned shift = DBL_MANT_DIG - 1 - (unsigned)ceil(log2(points / households->model->curvature));
    unsigned first = 1;

    while (bits_at(households, first) == 0)
        first++;
    return (Locator){((bits_at(households, first) >> shift) - 1) << shift, bits_at(households, points - 1),
                     shift};
}

Buffer *locator_upload(const Households *households, Locator *locator)
{
    *locator = locator_for(households);

    const unsigned last_cell = households->shape.points - 2;
    const uint64_t width = (uint64_t)1 << locator->shift;
    const size_t buckets = (locator->highest - locator->lowest) / width + 2;
    g_autofree uint64_t *entries = g_new(uint64_t, buckets);
    unsigned point = 0;

    for (size_t bucket = 0; bucket < buckets; bucket++) {
        const uint64_t start = locator->lowest + bucket * width;

        while (point < last_cell && bits_at(households, point + 1) <= start)
            point++;

        const uint64_t next = point < last_cell ? bits_at(households, point + 1) : UINT64_MAX;
        entries[bucket] = (point + 1) * width - (MIN(next, start + width) - locator->lowest);
    }
    return device_buffer_from(households->solver->device, entries, buckets * sizeof *entries);
}
