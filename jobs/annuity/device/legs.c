#include "jobs/annuity/device/legs.h"

#include "jobs/annuity/lives.h"

Legs legs_of(const Model *model, Pass pass)
{
    if (pass.purpose == PASS_STRESS)
        return (Legs){1, {ARRAYS_GET(model->job, "stresses", Shift)[pass.index]}, {1}};
    if (pass.purpose != PASS_GREEK && pass.purpose != PASS_KEY_RATE)
        return (Legs){1, .weights = {1}};

    const Bump bump = ARRAYS_GET(model->job, pass_list(pass.purpose), Bump)[pass.index];
    if (bump.is_second_order)
        return (Legs){3, {bump.up, shift_reversed(bump.up)}, {1, 1, -2}};
    return (Legs){2, {bump.up, shift_reversed(bump.up)}, {0.5, -0.5}};
}

static Buffer *fund_scales(const Model *model, const Shift *shift, Device *device)
{
    g_autoptr(Arrays) arrays = arrays_new();

    shift_fund_scales(model, shift, ARRAYS_ADD(arrays, "scales", double, model->held_count));
    return device_upload(device, arrays_find(arrays, "scales"));
}

static Buffer *shifted_lives(const Model *model, const Shift *shift, Device *device)
{
    const size_t count = arrays_count(model->job, "lives");
    g_autofree Life *lives = g_new(Life, count);

    lives_tabulate(model->job, 1 + shift->mortality, lives);
    return device_buffer_from(device, lives, count * sizeof *lives);
}

static Buffer *shifted_lapse_rates(const Model *model, const Shift *shift, Device *device)
{
    const size_t count = arrays_count(model->job, "lapse_rates");
    g_autofree double *rates = g_new(double, count);

    shift_lapse_rates(model, shift, rates);
    return device_buffer_from(device, rates, count * sizeof *rates);
}

static Buffer *shifted_rates(const Model *model, const Shift *shift, Device *device)
{
    g_autofree Rates *rates = g_new(Rates, 1);

    shift_rates(model, shift, rates);
    return device_buffer_from(device, rates, sizeof *rates);
}

static Buffer *unshifted(const Model *model, const char *name, Device *device)
{
    return device_upload(device, arrays_find(model->job, name));
}

LegTables leg_tables(const Model *model, const Shift *shift, Device *device)
{
    return (LegTables){
        .fund_scales = fund_scales(model, shift, device),
        .lives =
            shift->mortality != 0 ? shifted_lives(model, shift, device) : unshifted(model, "lives", device),
        .lapse_rates = shift->lapse != 0 ? shifted_lapse_rates(model, shift, device)
                                         : unshifted(model, "lapse_rates", device),
        .rates = shift_moves_rates(shift) ? shifted_rates(model, shift, device)
                                          : unshifted(model, "rates", device),
    };
}
