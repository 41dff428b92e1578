#include "jobs/annuity/device/legs.h"

#include "jobs/annuity/lives.h"

void stresses_group(Arrays *job)
{
    const Shift *shifts = ARRAYS_GET(job, "stresses", Shift);
    const int rows = (int)arrays_count(job, "stresses");
    g_autofree StressGroup *groups = g_new0(StressGroup, rows);
    size_t count = 0;

    for (int row = 0; row < rows; row++) {
        StressGroup *group = groups;

        while (group->count == MAX_LEGS ||
               (group->count > 0 && !shifts_share_paths(&shifts[group->rows[0]], &shifts[row])))
            group++;
        count += group->count == 0;
        group->rows[group->count++] = row;
    }
    arrays_copy(job, "stress_groups", groups, sizeof *groups, count);
}

static Legs legs_of_group(const Model *model, const StressGroup *group)
{
    Legs legs = {.count = group->count, .share_paths = group->count > 1};

    for (int leg = 0; leg < group->count; leg++) {
        legs.shifts[leg] = ARRAYS_GET(model->job, "stresses", Shift)[group->rows[leg]];
        legs.weights[leg] = 1;
    }
    return legs;
}

Legs legs_of(const Model *model, Pass pass)
{
    if (pass.purpose == PASS_STRESS)
        return legs_of_group(model, &ARRAYS_GET(model->job, "stress_groups", StressGroup)[pass.index]);
    if (pass.purpose != PASS_GREEK && pass.purpose != PASS_KEY_RATE)
        return (Legs){1, .weights = {1}};

    const Bump bump = ARRAYS_GET(model->job, pass_list(pass.purpose), Bump)[pass.index];
    if (bump.is_second_order)
        return (Legs){3, {bump.up, shift_reversed(bump.up)}, .weights = {1, 1, -2}};
    return (Legs){2, {bump.up, shift_reversed(bump.up)}, .weights = {0.5, -0.5}};
}

static Buffer *fund_scales(const Model *model, const Shift *shift, Device *device)
{
    g_autoptr(Arrays) arrays = arrays_new();

    shift_fund_scales(model, shift, ARRAYS_ADD(arrays, "scales", double, model->held_count));
    return device_upload(device, arrays_find(arrays, "scales"));
}

static Buffer *shifted_lives(const Model *model, const Shift *shifts, int legs, Device *device)
{
    const size_t count = arrays_count(model->job, "lives");
    g_autofree Life *lives = g_new(Life, legs * count);

    for (int leg = 0; leg < legs; leg++)
        lives_tabulate(model->job, 1 + shifts[leg].mortality, lives + leg * count);
    return device_buffer_from(device, lives, legs * count * sizeof *lives);
}

static Buffer *shifted_lapse_rates(const Model *model, const Shift *shifts, int legs, Device *device)
{
    const size_t count = arrays_count(model->job, "lapse_rates");
    g_autofree double *rates = g_malloc_n(legs * count, sizeof *rates);

    for (int leg = 0; leg < legs; leg++)
        shift_lapse_rates(model, &shifts[leg], rates + leg * count);
    return device_buffer_from(device, rates, legs * count * sizeof *rates);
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

LegTables leg_tables(const Model *model, const Shift *shifts, int count, Device *device)
{
    return (LegTables){
        .fund_scales = fund_scales(model, shifts, device),
        .lives = count > 1 || shifts->mortality != 0 ? shifted_lives(model, shifts, count, device)
                                                     : unshifted(model, "lives", device),
        .lapse_rates = count > 1 || shifts->lapse != 0 ? shifted_lapse_rates(model, shifts, count, device)
                                                       : unshifted(model, "lapse_rates", device),
        .rates = shift_moves_rates(shifts) ? shifted_rates(model, shifts, device)
                                           : unshifted(model, "rates", device),
    };
}
