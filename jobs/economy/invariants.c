#include "jobs/economy/invariants.h"

#include <math.h>

#include "jobs/economy/linear.h"

static const double MASS_TOLERANCE = 1e-12;   /* of the sum of a step's changes */
static const double VALUE_TOLERANCE = 1e-12;  /* of a step's largest relative change */
static const double WELFARE_TOLERANCE = 1e-9; /* of its relative change */
static const double KRYLOV_MARGIN = 0.1;

double table_mean(const Shape *shape, const double *mass, const double *table)
{
    double sum = 0;

    for (unsigned cell = 0; cell < shape->cells; cell++)
        sum += mass[cell] * table[cell];
    return sum;
}

bool invariant_mass(const Households *households, double *mass, Miss *miss, Error *err)
{
    const Linear linear = {.weight = 1, .settled_residual = KRYLOV_MARGIN * MASS_TOLERANCE, .least_size = 1};

    if (!linear_solve(households, linear, MASS_TOLERANCE, NULL, mass, miss, err))
        return false;
    make_distribution(households, mass);
    return true;
}

static double mean_size(const Shape *shape, const double *mass, const double *table)
{
    double sum = 0;

    for (unsigned cell = 0; cell < shape->cells; cell++)
        sum += mass[cell] * fabs(table[cell]);
    return sum;
}

bool invariant_tail(const Households *households, const double *value, double *mass, Miss *miss, Error *err)
{
    const Shape *shape = &households->shape;
    Pace pace = {.batch = 1};
    double change;

    do {
        const double before = table_mean(shape, mass, value);

        if (!linear_step(households, (Linear){.weight = 1, .least_size = 1}, pace.batch, mass, err))
            return false;
        change = fabs(table_mean(shape, mass, value) - before) / (pace.batch * mean_size(shape, mass, value));
    } while (pace_on(&pace, change, WELFARE_TOLERANCE, households->model->stops.max_iterations));
    if (change > WELFARE_TOLERANCE)
        miss_set(miss, "welfare", change, WELFARE_TOLERANCE,
                 "raise solver.max_iterations or the lowest income");
    return true;
}

bool value_carry_back(const Households *households, const Buffer *situations, unsigned dates,
                      const Buffer *history, double *value, Error *err)
{
    Solver *solver = households->solver;
    const size_t bytes = households_table_bytes(households);
    Buffer *table = device_buffer_from(solver->device, value, bytes);
    const Machine machine = {
        "carry_value",
        solver_teams(solver, households->shape.cells),
        households->shape.cells,
        {arg_record(&households->shape, sizeof(Shape)), arg_u32(dates), arg_buffer(situations),
         arg_buffer(households->grid), arg_buffer(households->levels), arg_buffer(households->moves),
         arg_buffer(history), arg_buffer(table), arg_buffer(device_buffer(solver->device, bytes))},
    };

    return solver_run(solver, &machine, 0, 2 * dates, err) &&
           device_read(solver->device, table, 0, value, bytes, err);
}

double *invariant_value(const Households *households, const double *mass, Miss *miss, Error *err)
{
    const Shape *shape = &households->shape;
    g_autofree double *utility = g_new0(double, shape->cells);
    g_autofree double *value = g_new(double, shape->cells);
    Linear linear = {.looks_back = true, .weight = shape->discount_factor};
    double total = 0;

    /* One period before a worthless future gives the utility of that period. */
    if (!value_carry_back(households, households->situations, 1, households->places, utility, err))
        return NULL;
    for (unsigned cell = 0; cell < shape->cells; cell++) {
        value[cell] = utility[cell] / (1 - shape->discount_factor);
        total += fabs(value[cell]);
        /* Only log utility passes through 0, where a relative change means nothing. */
        linear.least_size += shape->risk_aversion == 1 ? mass[cell] * (1 + fabs(value[cell])) : 0;
    }
    linear.settled_residual = KRYLOV_MARGIN * KRYLOV_MARGIN * VALUE_TOLERANCE * total;
    return linear_solve(households, linear, VALUE_TOLERANCE, utility, value, miss, err)
               ? g_steal_pointer(&value)
               : NULL;
}
