#include "jobs/economy/distribution/agents.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    SOLO_AGENTS = 8192,
    AGENTS_PER_LANE = 4,
    WIDEST_BLOCK = 16 * AGENTS_PER_LANE,
    MAX_GPU_AGENT_TEAMS = 1024,
    MAX_BIN_BYTES = 256 << 20,
    BIN_BYTES = 16,
    ALIGNMENT = 64
};

uint64_t append_aligned(GByteArray *bytes, const void *data, size_t size)
{
    static const uint8_t zeros[ALIGNMENT];

    g_byte_array_append(bytes, zeros, (ALIGNMENT - bytes->len % ALIGNMENT) % ALIGNMENT);
    g_byte_array_append(bytes, data, (guint)size);
    return bytes->len - size;
}

unsigned agent_teams(const Households *households)
{
    const DeviceInfo *info = device_info(households->solver->device);
    const unsigned agents = households->model->agents;

    if (info->is_wide)
        return MIN((agents - 1) / (AGENTS_PER_LANE * info->largest_team) + 1, MAX_GPU_AGENT_TEAMS);
    return CLAMP(MIN(agents / SOLO_AGENTS, MAX_BIN_BYTES / BIN_BYTES / households->shape.cells), 1,
                 info->compute_units);
}

Buffer *agents_allocate(const Households *households, Setting *setting)
{
    Device *device = households->solver->device;
    const Model *model = households->model;
    const size_t room = (size_t)(model->agents + WIDEST_BLOCK - 1) / WIDEST_BLOCK * WIDEST_BLOCK;

    setting->bin_sets = device_info(device)->is_wide ? 1 : agent_teams(households);
    setting->slots_at = room * (model->single ? sizeof(float) : sizeof(double));
    setting->bins_at = setting->slots_at + room * sizeof(uint32_t);
    return device_buffer(device,
                         setting->bins_at + (size_t)BIN_BYTES * households->shape.cells * setting->bin_sets);
}

/* Incomes */

/* For each state, the least word whose uniform number reaches the chance of all before it. agents.cl has the
 * layout. */
static void find_thresholds(const double *chances, unsigned incomes, uint32_t *thresholds)
{
    double cumulative = 0;

    for (unsigned e = 1; e < incomes; e++) {
        cumulative += chances[e - 1];

        const double least = ceil(cumulative * 0x1p32 - 0.5);
        if (least > UINT32_MAX)
            break;
        thresholds[e] = (uint32_t)least;
        thresholds[0] = e;
    }
}

static uint64_t add_thresholds(const Model *model, GByteArray *bytes)
{
    const size_t incomes = model->incomes;
    const size_t rows = (1 + model->macro_states * model->macro_states) * incomes;
    g_autofree uint32_t *thresholds = g_new0(uint32_t, rows * incomes);

    for (size_t row = 0; row < rows; row++)
        find_thresholds(row < incomes ? model->income_shares + model->path[0] * incomes
                                      : model->income_moves + (row - incomes) * incomes,
                        model->incomes, thresholds + row * incomes);
    return append_aligned(bytes, thresholds, rows * incomes * sizeof *thresholds);
}

/* The locator, whose form is in records.h */

/* These rise with the point, as the bits of positive doubles do. */
static uint64_t bits_at(const Households *households, unsigned point)
{
    uint64_t bits;

    memcpy(&bits, &households->grid[point], sizeof bits);
    return bits;
}

/* No cell is narrower than curvature / points of its wealth, so no bucket holds two points. */
static Locator locator_for(const Households *households)
{
    const unsigned points = households->shape.points;
    const unsigned shift =
        DBL_MANT_DIG - 1 - (unsigned)ceil(log2(points / households->discretization.curvature));

    return (Locator){((bits_at(households, 1) >> shift) - 1) << shift, bits_at(households, points - 1),
                     shift};
}

static uint64_t add_buckets(const Households *households, Locator locator, GByteArray *bytes)
{
    const unsigned last_cell = households->shape.points - 2;
    const uint64_t width = (uint64_t)1 << locator.shift;
    const size_t buckets = (locator.highest - locator.lowest) / width + 2;
    g_autofree uint64_t *entries = g_new(uint64_t, buckets);
    unsigned point = 0;

    for (size_t bucket = 0; bucket < buckets; bucket++) {
        const uint64_t start = locator.lowest + bucket * width;

        while (point < last_cell && bits_at(households, point + 1) <= start)
            point++;

        const uint64_t next = point < last_cell ? bits_at(households, point + 1) : UINT64_MAX;
        entries[bucket] = (point + 1) * width - (MIN(next, start + width) - locator.lowest);
    }
    return append_aligned(bytes, entries, buckets * sizeof *entries);
}

void agents_add_lookups(const Households *households, Setting *setting, GByteArray *bytes)
{
    setting->locator = locator_for(households);
    setting->thresholds_at = add_thresholds(households->model, bytes);
    setting->buckets_at = add_buckets(households, setting->locator, bytes);
}
