#include "jobs/economy/distribution/census.h"

#include <math.h>

static const double IDENTITY_TOLERANCE = 1e-7;

bool carry_mass(const Households *households, const Policy *policy, Buffer *mass, Error *err)
{
    Solver *solver = households->solver;
    const size_t cells = shape_cells(&policy->shape);
    Buffer *moved = device_buffer(solver->device, cells * sizeof(double));
    const Grid grid = solver_grid_for(solver, cells);
    Pacer pacer = solver_pacer(solver, grid, (Range){0, 2UL * (policy->dates - 1)}, (double)cells);

    while (pacer_next(&pacer, solver->out, err))
        LAUNCH(solver->device, solver->program, "carry_mass", grid, arg_u32(pacer.launch.first),
               arg_u32(pacer.launch.count), arg_record(&policy->shape, sizeof(Shape)),
               arg_buffer(households->primitives), arg_buffer(policy->places), arg_buffer(mass),
               arg_buffer(moved));
    device_release(solver->device, moved);
    return !err->code;
}

bool carry_value(const Households *households, const Policy *policy, Buffer *value, Buffer *history,
                 Error *err)
{
    Solver *solver = households->solver;
    const size_t cells = shape_cells(&policy->shape);
    Buffer *expected = device_buffer(solver->device, cells * sizeof(double));
    const Grid grid = solver_grid_for(solver, cells);
    Pacer pacer = solver_pacer(solver, grid, (Range){0, 2UL * policy->dates}, (double)cells);

    while (pacer_next(&pacer, solver->out, err))
        LAUNCH(solver->device, solver->program, "carry_value", grid, arg_u32(pacer.launch.first),
               arg_u32(pacer.launch.count), arg_record(&policy->shape, sizeof(Shape)),
               arg_buffer(households->primitives), arg_buffer(policy->device_situations),
               arg_u32(policy->dates), arg_buffer(policy->consumption), arg_buffer(policy->places),
               arg_buffer(value), arg_buffer(expected), arg_buffer(history));
    device_release(solver->device, expected);
    return !err->code;
}

bool take_census(const Households *households, const Policy *policy, const Buffer *mass, unsigned mass_dates,
                 Means *means, Error *err)
{
    Solver *solver = households->solver;
    const Shape *shape = &policy->shape;
    const unsigned tables = policy->dates * shape->tables;
    const size_t bytes = sizeof(Means) * tables * shape->incomes;
    g_autofree Means *rows = g_malloc(bytes);
    Buffer *sums = device_buffer(solver->device, bytes);

    LAUNCH(solver->device, solver->program, "take_census", solver_grid(solver, tables * shape->incomes),
           arg_record(shape, sizeof *shape), arg_buffer(households->primitives),
           arg_buffer(policy->device_situations), arg_buffer(policy->consumption), arg_buffer(policy->places),
           arg_buffer(mass), arg_u32(mass_dates * shape->tables * shape->incomes), arg_buffer(sums));
    if (!device_read(solver->device, sums, 0, rows, bytes, err))
        return false;
    device_release(solver->device, sums);
    for (size_t table = 0; table < tables; table++)
        means[table] = means_sum(rows + table * shape->incomes, shape->incomes);
    return true;
}

bool census_check(const Households *households, const Policy *policy, const Means *means, Error *err)
{
    const unsigned types = policy->shape.tables;

    for (unsigned date = 0; date < MAX(policy->dates - 1, 1); date++) {
        const Means now = means_sum(means + date * types, types);
        const Means next = means_sum(means + MIN(date + 1, policy->dates - 1) * types, types);
        const double size = households->model->scale + households->limit + fabs(now.savings);

        if (!solver_check(households->solver, "households' mass must sum to 1", next.mass - 1,
                          IDENTITY_TOLERANCE, err) ||
            !solver_check(households->solver, "tomorrow's assets must be today's savings",
                          (next.assets - now.savings) / size, IDENTITY_TOLERANCE, err))
            return false;
    }
    return true;
}

double *read_marginals(const Households *households, const Policy *policy, const Buffer *mass, Error *err)
{
    Solver *solver = households->solver;
    const unsigned tables = policy->dates * policy->shape.tables;
    const size_t count = (size_t)tables * policy->shape.stride;
    Buffer *sums = device_buffer(solver->device, count * sizeof(double));

    LAUNCH(solver->device, solver->program, "sum_incomes", solver_grid_for(solver, count),
           arg_record(&policy->shape, sizeof(Shape)), arg_u32(tables), arg_buffer(mass), arg_buffer(sums));

    double *marginals = solver_read(solver, sums, count, err);
    device_release(solver->device, sums);
    return marginals;
}

/* Every field of Means is a double, and a sum. */
void means_add(Means *sum, const Means *part, double weight)
{
    for (size_t i = 0; i < sizeof(Means) / sizeof(double); i++)
        ((double *)sum)[i] += weight * ((const double *)part)[i];
}

Means means_sum(const Means *parts, size_t count)
{
    Means sum = {0};

    for (size_t i = 0; i < count; i++)
        means_add(&sum, &parts[i], 1);
    return sum;
}
