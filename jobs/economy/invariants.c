/* Near the discount factor, mass mixes too slowly for plain iteration. So BiCGSTAB does most of the work, and
 * plain steps, whose stop is the one that counts, finish and prove it. */
#include "jobs/economy/invariants.h"

#include <math.h>
#include <string.h>

static const double MASS_TOLERANCE = 1e-12;  /* of the sum of a step's changes */
static const double VALUE_TOLERANCE = 1e-12; /* of a step's largest relative change */
static const double KRYLOV_MARGIN = 0.1;

enum {
    KRYLOV_BATCH = 12,
    KRYLOV_PATIENCE = 400,
    FIRST_PLAIN_STEPS = 64
};

typedef struct LinearSolve {
    const Households *households;
    Linear linear;
    Buffer *tables;
    Buffer *sums;
    double *x;
    unsigned iterations;
} LinearSolve;

double table_mean(const Shape *shape, const double *mass, const double *table)
{
    double sum = 0;

    for (unsigned cell = 0; cell < shape->cells; cell++)
        sum += mass[cell] * table[cell];
    return sum;
}

static Machine linear_machine(const LinearSolve *solve)
{
    const Households *households = solve->households;

    return (Machine){
        "solve_linear",
        solver_teams(households->solver, households->shape.cells),
        households->shape.cells,
        {arg_record(&households->shape, sizeof(Shape)), arg_record(&solve->linear, sizeof(Linear)),
         arg_buffer(households->moves), arg_buffer(households->places), arg_buffer(solve->tables),
         arg_buffer(solve->sums)},
    };
}

static void write_table(const LinearSolve *solve, size_t name, const double *values)
{
    const size_t bytes = households_table_bytes(solve->households);

    device_write(solve->households->solver->device, solve->tables, name * bytes, values, bytes);
}

static bool read_x(const LinearSolve *solve, Error *err)
{
    const size_t bytes = households_table_bytes(solve->households);

    return device_read(solve->households->solver->device, solve->tables, X * bytes, solve->x, bytes, err);
}

static bool run_and_measure(LinearSolve *solve, unsigned first_step, unsigned steps, unsigned sum,
                            double *value, Error *err)
{
    const Machine machine = linear_machine(solve);
    Solver *solver = solve->households->solver;

    return solver_run(solver, &machine, first_step, steps, err) &&
           solver_read_shares(solver, solve->sums, sum * MAX_TEAMS, machine.teams, sum == LARGEST_CHANGE,
                              value, err);
}

static unsigned iterations_left(const LinearSolve *solve)
{
    return solve->households->model->stops.max_iterations - solve->iterations;
}

/* Any multiple of the invariant mass solves its equation, nothing included, and a breakdown can lead there.
 */
static bool accept_krylov(LinearSolve *solve, Error *err)
{
    const unsigned cells = solve->households->shape.cells;
    g_autofree double *found = households_read(solve->households, solve->tables, X, err);
    double total = 0;

    for (unsigned cell = 0; found && cell < cells; cell++)
        total += found[cell];
    if (found && (solve->linear.looks_back || fabs(total - 1) < 0.5))
        memcpy(solve->x, found, cells * sizeof *found);
    return found != NULL;
}

/* Leaves x as it was unless the residual has fallen. It takes at most half of the iterations left. */
static bool improve_by_krylov(LinearSolve *solve, Error *err)
{
    const unsigned budget = iterations_left(solve) / 2;
    unsigned done = 0;
    double first;

    solve->linear.is_plain = false;
    write_table(solve, X, solve->x);
    if (!run_and_measure(solve, 0, PLAIN_STAGES, RESIDUAL_SIZE, &first, err))
        return false;

    double residual = first;
    double best = first;
    for (unsigned best_at = 0; residual > solve->linear.settled_residual && isfinite(residual) &&
                               done + KRYLOV_BATCH <= MIN(budget, best_at + KRYLOV_PATIENCE);) {
        if (!run_and_measure(solve, PLAIN_STAGES + done * KRYLOV_STAGES, KRYLOV_BATCH * KRYLOV_STAGES,
                             RESIDUAL_SIZE, &residual, err))
            return false;
        done += KRYLOV_BATCH;
        best_at = residual < best ? done : best_at;
        best = fmin(best, residual);
    }
    solve->iterations += done;
    return !(residual < first) || accept_krylov(solve, err);
}

static bool step_plainly(LinearSolve *solve, unsigned most, double tolerance, double *change, Error *err)
{
    const unsigned sum = solve->linear.looks_back ? LARGEST_CHANGE : RESIDUAL_SIZE;
    Pace pace = {.batch = 1};

    solve->linear.is_plain = true;
    write_table(solve, X, solve->x);
    do {
        if (!run_and_measure(solve, 0, pace.batch * PLAIN_STAGES, sum, change, err))
            return false;
    } while (pace_on(&pace, *change, tolerance, MIN(most, iterations_left(solve))));
    solve->iterations += pace.done;
    return read_x(solve, err);
}

/* Each income state's share is known exactly, and is what mixes slowest when incomes are persistent. */
static void make_distribution(const Households *households, double *mass)
{
    const Shape *shape = &households->shape;

    for (unsigned e = 0; e < shape->incomes; e++) {
        double *row = mass + e * shape->stride;
        double total = 0;

        for (unsigned j = 0; j < shape->points; j++) {
            row[j] = row[j] > 0 ? row[j] : 0;
            total += row[j];
        }
        for (unsigned j = 0; j < shape->points; j++)
            row[j] = households->model->income_shares[e] * (total > 0 ? row[j] / total : j == 0);
    }
}

/* Where BiCGSTAB stalls, plain steps get ever longer turns. */
static bool alternate(LinearSolve *solve, double tolerance, double *change, Error *err)
{
    unsigned turn = FIRST_PLAIN_STEPS;

    do {
        if (!improve_by_krylov(solve, err))
            return false;
        if (!solve->linear.looks_back)
            make_distribution(solve->households, solve->x);
        if (!step_plainly(solve, turn, tolerance, change, err))
            return false;
        turn = MIN(2 * turn, iterations_left(solve));
    } while (*change > tolerance && turn > 0);
    return true;
}

/* `base` is NULL for zero. */
static bool solve_linear(const Households *households, Linear linear, const double *base, double *x,
                         Miss *miss, Error *err)
{
    Device *device = households->solver->device;
    const double tolerance = linear.looks_back ? VALUE_TOLERANCE : MASS_TOLERANCE;
    LinearSolve solve = {
        .households = households,
        .linear = linear,
        .tables = device_buffer(device, LINEAR_TABLES * households_table_bytes(households)),
        .sums = device_buffer(device, sizeof(double) * LINEAR_SUMS * MAX_TEAMS),
        .x = x,
    };
    double change = 0;

    if (base)
        write_table(&solve, BASE, base);

    const bool solved = alternate(&solve, tolerance, &change, err);
    if (!(change <= tolerance))
        miss_set(miss, linear.looks_back ? "value" : "distribution", change, tolerance,
                 "raise solver.max_iterations, or make incomes less persistent");
    device_release(device, solve.tables);
    device_release(device, solve.sums);
    return solved;
}

bool invariant_mass(const Households *households, double *mass, Miss *miss, Error *err)
{
    const Linear linear = {.weight = 1, .settled_residual = KRYLOV_MARGIN * MASS_TOLERANCE, .least_size = 1};

    if (!solve_linear(households, linear, NULL, mass, miss, err))
        return false;
    make_distribution(households, mass);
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
    return solve_linear(households, linear, utility, value, miss, err) ? g_steal_pointer(&value) : NULL;
}
