#include "jobs/economy/coarse.h"

#include <math.h>

enum {
    LEAST_FINE_POINTS = 200
};

unsigned coarse_points(unsigned points)
{
    return points < LEAST_FINE_POINTS ? 0 : (unsigned)(4 * sqrt(points));
}

static Grid grid_for(const Households *fine)
{
    return solver_grid(fine->solver, solver_teams(fine->solver, (size_t)fine->tables * fine->shape.cells));
}

void coarse_watch(const Households *fine, const Buffer *tables)
{
    device_copy(fine->solver->device, fine->coarse->before, 0, tables, 0,
                fine->tables * households_table_bytes(fine));
}

void coarse_restrict(const Households *fine, Quantity quantity, const Buffer *tables, Buffer *start)
{
    const Coarse *coarse = fine->coarse;

    LAUNCH(fine->solver->device, fine->solver->program, "restrict_step", grid_for(fine),
           arg_record(&fine->shape, sizeof(Shape)), arg_record(&coarse->households->shape, sizeof(Shape)),
           arg_u32(quantity), arg_buffer(coarse->before), arg_buffer(tables), arg_buffer(start),
           arg_buffer(coarse->target));
}

void coarse_prolong(const Households *fine, Quantity quantity, const Buffer *found, Buffer *tables)
{
    const Coarse *coarse = fine->coarse;

    LAUNCH(fine->solver->device, fine->solver->program, "prolong_gain", grid_for(fine),
           arg_record(&fine->shape, sizeof(Shape)), arg_record(&coarse->households->shape, sizeof(Shape)),
           arg_u32(quantity), arg_buffer(coarse->target), arg_buffer(found), arg_buffer(tables));
}

bool coarse_is_helping(double before, double after)
{
    return after < before / 2;
}
