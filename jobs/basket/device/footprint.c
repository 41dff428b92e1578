#include "jobs/basket/device/footprint.h"

enum {
    ALIGNMENT = 16 /* in reals: a cell's sums move as short vectors */
};

size_t basket_real_bytes(const Setup *setup)
{
    return setup->single ? sizeof(float) : sizeof(double);
}

/* Sets aside `count` places after those used so far, and gives the first. */
static uint allot(uint *used, uint count)
{
    *used += count;
    return *used - count;
}

static uint aligned(uint count)
{
    return (count + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

Slots basket_slots(const Setup *setup, Mode mode)
{
    const uint n = setup->assets;
    Slots slots = {.count = setup->instruments, .cells_per_sweep = setup->cells * 2 * setup->powers};

    slots.spots = allot(&slots.per_sweep, n);
    slots.volatilities = allot(&slots.per_sweep, n);
    slots.shocks = allot(&slots.per_sweep, n * (n + 1) / 2);
    slots.offsets = allot(&slots.per_sweep, setup->instruments);
    slots.levels = allot(&slots.per_sweep, setup->instruments);
    slots.weights = allot(&slots.per_sweep, setup->instruments * n);
    slots.drifts = allot(&slots.per_sweep, setup->periods * n);

    slots.cash = allot(&slots.per_sweep, setup->has_cash ? (setup->steps + 1) * n * CASH_PARTS : 0);
    slots.discounts = allot(&slots.per_sweep, basket_discounts_on_device(setup) ? setup->steps + 1 : 0);
    slots.script_sums_per_sweep = setup->script_sums;
    slots.tangents = allot(&slots.count, mode.tangents ? setup->instruments * n * TANGENTS : 0);
    slots.first_sweep = allot(&slots.count, mode.sweeps * slots.per_sweep);
    slots.first_script_sum = allot(&slots.count, mode.sweeps * setup->script_sums);
    slots.first_cell = allot(&slots.count, mode.sweeps * slots.cells_per_sweep);
    return slots;
}

Scratch basket_scratch(const Setup *setup, Mode mode, uint lanes)
{
    const Slots slots = basket_slots(setup, mode);
    const uint moves = setup->steps * setup->assets;
    const uint spots = setup->events * setup->assets + (setup->has_bridges ? moves * BRIDGE_VALUES : 0);
    const uint readings = mode.sweeps ? moves : setup->assets;
    Scratch scratch = {0};

    scratch.spots = allot(&scratch.count, spots);
    scratch.spot_adjoints = allot(&scratch.count, mode.sweeps ? spots : 0);
    scratch.tangents = allot(&scratch.count, mode.tangents ? spots * TANGENTS : 0);
    scratch.brownian = allot(&scratch.count, setup->sobol ? moves + setup->assets : 0);
    scratch.tape = allot(&scratch.count, mode.sweeps && mode.keep != KEEP_TAPES ? 2 * moves : 0);
    scratch.readings = allot(&scratch.count, setup->powers && lanes > 1 ? 2 * readings : 0);
    scratch.sums = allot(&scratch.count, slots.first_script_sum);
    scratch.count = aligned(scratch.count);
    scratch.script_sums =
        allot(&scratch.count, aligned((slots.first_cell - slots.first_script_sum) * (setup->single ? 2 : 1)));
    scratch.cell_sums = allot(&scratch.count, aligned((slots.count - slots.first_cell + lanes - 1) / lanes));
    return scratch;
}

uint64_t basket_kept_bytes(const Setup *setup, uint64_t paths)
{
    const uint keep = basket_full_mode(setup).keep;
    const uint64_t reals = keep == KEEP_TAPES ? 2 * setup->steps * setup->assets : setup->instruments + 1;

    return keep == KEEP_NOTHING ? 0 : paths * reals * basket_real_bytes(setup);
}

/* The least that the job can run in: one work-item at a time. */
Estimate basket_estimate(const Setup *setup)
{
    const Mode mode = basket_full_mode(setup);
    const Slots slots = basket_slots(setup, mode);
    const uint64_t real = basket_real_bytes(setup);
    const uint64_t item = real * MOST_LANES * basket_scratch(setup, mode, MOST_LANES).count;
    const uint64_t tables = real * slots.cells_per_sweep * (mode.tangents ? 1 + TANGENTS : 1) +
                            (uint64_t)setup->steps * setup->assets * (sizeof(Move) + sizeof(Patch));
    const uint64_t totals = sizeof(double) * slots.count;

    return (Estimate){
        .device_bytes =
            item + tables + totals + basket_kept_bytes(setup, (uint64_t)setup->batch_paths * BATCHES),
        .largest_buffer_bytes = MAX(item, MAX(tables, totals)),
    };
}
