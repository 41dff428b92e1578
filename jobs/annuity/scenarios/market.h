/* Scenarios on the device. */
#pragma once

#include "jobs/annuity/shifts.h"

/* For `prepare`, once the block width is known: sets market_key, and saves a twister for each block. */
void market_prepare(Arrays *job);

/* The block that starts at that scenario, under the shift, which gave these `rates`. It is made only if no
 * earlier shard or job has left it on the device. */
Buffer *market_block(const Model *model, Device *device, int first_scenario, int scenarios,
                     const Shift *shift, const Buffer *rates);

/* Whether a block should stay on the device once every policy has been through it. */
bool market_is_worth_keeping(const Model *model, const Shift *shift);

/* The tile that holds the scenario. With built-in scenarios, its draws go to `draws`, tiled. */
Buffer *market_tile(const Model *model, Device *device, int scenario, Buffer *draws);

static inline int market_draw_rows(const Model *model)
{
    return SHARED_DRAWS + model->fund_count * FUND_DRAWS;
}

/* The job's array of that name, resident. */
static inline Arg arg_array(const Model *model, Device *device, const char *name)
{
    return arg_buffer(device_upload(device, arrays_find(model->job, name)));
}
