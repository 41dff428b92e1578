#include "jobs/economy/household/two_grid.h"

/* The share of the residual that a cycle may leave. Its steps alone would leave about 0.85. */
static const double LEAST_HELP = 0.7;

TwoGrid two_grid_open(const Households *fine, Quantity quantity)
{
    Device *device = fine->solver->device;

    return (TwoGrid){fine, quantity, device_buffer(device, shape_cells(&fine->shape) * sizeof(double)),
                     device_buffer(device, shape_cells(&fine->coarse->shape) * sizeof(double))};
}

void two_grid_close(TwoGrid *cycle)
{
    device_release(cycle->fine->solver->device, cycle->before);
    device_release(cycle->fine->solver->device, cycle->target);
}

void two_grid_watch(const TwoGrid *cycle, const Buffer *tables)
{
    device_copy(cycle->fine->solver->device, cycle->before, 0, tables, 0,
                shape_cells(&cycle->fine->shape) * sizeof(double));
}

void two_grid_restrict(const TwoGrid *cycle, const Buffer *tables, Buffer *start)
{
    const Households *fine = cycle->fine;

    LAUNCH(fine->solver->device, fine->solver->program, "restrict_step",
           solver_grid_for(fine->solver, shape_cells(&fine->shape)), arg_record(&fine->shape, sizeof(Shape)),
           arg_record(&fine->coarse->shape, sizeof(Shape)), arg_u32(cycle->quantity),
           arg_buffer(cycle->before), arg_buffer(tables), arg_buffer(start), arg_buffer(cycle->target));
}

void two_grid_prolong(const TwoGrid *cycle, const Buffer *found, Buffer *tables)
{
    const Households *fine = cycle->fine;

    LAUNCH(fine->solver->device, fine->solver->program, "prolong_gain",
           solver_grid_for(fine->solver, shape_cells(&fine->shape)), arg_record(&fine->shape, sizeof(Shape)),
           arg_record(&fine->coarse->shape, sizeof(Shape)), arg_u32(cycle->quantity),
           arg_buffer(cycle->target), arg_buffer(found), arg_buffer(tables));
}

bool two_grid_is_helping(double before, double after)
{
    return after < LEAST_HELP * before;
}
