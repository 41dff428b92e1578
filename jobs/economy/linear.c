/* Near the discount factor, mass mixes too slowly for plain iteration. So two-grid cycles do most of the
 * work, or BiCGSTAB where they cannot. Plain steps, whose stop is the one that counts, finish and prove it.
 */
#include "jobs/economy/linear.h"

#include <math.h>
#include <string.h>

#include "jobs/economy/coarse.h"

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

/* Runs BiCGSTAB from the x on the device, until its residual is settled or has shrunk to `gain` of itself. It
 * takes at most half of the iterations left. */
static bool run_krylov(LinearSolve *solve, double gain, bool *has_gained, Error *err)
{
    const unsigned budget = iterations_left(solve) / 2;
    unsigned done = 0;
    double first;

    solve->linear.is_plain = false;
    if (!run_and_measure(solve, 0, PLAIN_STAGES, RESIDUAL_SIZE, &first, err))
        return false;

    const double goal = fmax(solve->linear.settled_residual, gain * first);
    double residual = first;
    double best = first;
    for (unsigned best_at = 0; residual > goal && isfinite(residual) &&
                               done + KRYLOV_BATCH <= MIN(budget, best_at + KRYLOV_PATIENCE);) {
        if (!run_and_measure(solve, PLAIN_STAGES + done * KRYLOV_STAGES, KRYLOV_BATCH * KRYLOV_STAGES,
                             RESIDUAL_SIZE, &residual, err))
            return false;
        done += KRYLOV_BATCH;
        best_at = residual < best ? done : best_at;
        best = fmin(best, residual);
    }
    solve->iterations += done;
    *has_gained = residual < first;
    return true;
}

/* Leaves x as it was unless the residual has fallen. */
static bool improve_by_krylov(LinearSolve *solve, Error *err)
{
    bool has_gained;

    write_table(solve, X, solve->x);
    return run_krylov(solve, 0, &has_gained, err) && (!has_gained || accept_krylov(solve, err));
}

static bool run_plainly(LinearSolve *solve, unsigned steps, double *change, Error *err)
{
    solve->linear.is_plain = true;
    solve->iterations += steps;
    return run_and_measure(solve, 0, steps * PLAIN_STAGES,
                           solve->linear.looks_back ? LARGEST_CHANGE : RESIDUAL_SIZE, change, err);
}

/* Takes one more step, and then removes the error that the coarse grid finds to be behind its change. */
static bool correct_on_coarse(LinearSolve *solve, LinearSolve *coarse, Error *err)
{
    const Households *households = solve->households;
    const Quantity quantity = solve->linear.looks_back ? VALUE_TABLE : MASS_TABLE;
    const size_t bytes = households_table_bytes(coarse->households);
    const Machine machine = linear_machine(solve);
    bool has_gained;

    coarse_watch(households, solve->tables);
    if (!solver_run(households->solver, &machine, 0, PLAIN_STAGES, err))
        return false;
    coarse_restrict(households, quantity, solve->tables, coarse->tables);
    device_copy(households->solver->device, coarse->tables, BASE * bytes, households->coarse->target, 0,
                bytes);
    if (!run_krylov(coarse, COARSE_GAIN, &has_gained, err))
        return false;
    if (has_gained)
        coarse_prolong(households, quantity, coarse->tables, solve->tables);
    return true;
}

static bool run_cycles(LinearSolve *solve, LinearSolve *coarse, double tolerance, double *change, Error *err)
{
    for (double before = INFINITY; iterations_left(solve) > 2 * STEPS_PER_CYCLE; before = *change) {
        if (!run_plainly(solve, STEPS_PER_CYCLE, change, err))
            return false;
        if (*change <= tolerance || !coarse_is_helping(before, *change))
            break;
        if (!correct_on_coarse(solve, coarse, err))
            return false;
    }
    return true;
}

static bool step_plainly(LinearSolve *solve, unsigned most, double tolerance, double *change, Error *err)
{
    const unsigned limit = MIN(most, iterations_left(solve));
    Pace pace = {.batch = 1};

    write_table(solve, X, solve->x);
    do {
        if (!run_plainly(solve, pace.batch, change, err))
            return false;
    } while (pace_on(&pace, *change, tolerance, limit));
    return read_x(solve, err);
}

void make_distribution(const Households *households, double *mass)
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

static LinearSolve linear_open(const Households *households, Linear linear, double *x)
{
    Device *device = households->solver->device;

    return (LinearSolve){
        .households = households,
        .linear = linear,
        .tables = device_buffer(device, LINEAR_TABLES * households_table_bytes(households)),
        .sums = device_buffer(device, sizeof(double) * LINEAR_SUMS * MAX_TEAMS),
        .x = x,
    };
}

static void linear_close(LinearSolve *solve)
{
    device_release(solve->households->solver->device, solve->tables);
    device_release(solve->households->solver->device, solve->sums);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LinearSolve, linear_close)

static bool improve_by_cycles(LinearSolve *solve, double tolerance, double *change, Error *err)
{
    g_auto(LinearSolve) coarse = linear_open(solve->households->coarse->households, solve->linear, NULL);

    coarse.linear.settled_residual *= COARSE_GAIN;
    write_table(solve, X, solve->x);
    return run_cycles(solve, &coarse, tolerance, change, err) && accept_krylov(solve, err);
}

/* Where BiCGSTAB stalls, plain steps get ever longer turns. */
static bool alternate(LinearSolve *solve, double tolerance, double *change, Error *err)
{
    unsigned turn = FIRST_PLAIN_STEPS;

    if (solve->households->coarse && !improve_by_cycles(solve, tolerance, change, err))
        return false;
    do {
        if (!(*change <= tolerance) && !improve_by_krylov(solve, err))
            return false;
        if (!solve->linear.looks_back)
            make_distribution(solve->households, solve->x);
        if (!step_plainly(solve, turn, tolerance, change, err))
            return false;
        turn = MIN(2 * turn, iterations_left(solve));
    } while (*change > tolerance && turn > 0);
    return true;
}

bool linear_solve(const Households *households, Linear linear, double tolerance, const double *base,
                  double *x, Miss *miss, Error *err)
{
    g_auto(LinearSolve) solve = linear_open(households, linear, x);
    double change = INFINITY;

    if (base)
        write_table(&solve, BASE, base);

    const bool solved = alternate(&solve, tolerance, &change, err);
    if (!(change <= tolerance))
        miss_set(miss, linear.looks_back ? "value" : "distribution", change, tolerance,
                 "raise solver.max_iterations, or make incomes less persistent");
    return solved;
}

bool linear_step(const Households *households, Linear linear, unsigned steps, double *x, Error *err)
{
    g_auto(LinearSolve) solve = linear_open(households, linear, x);
    double change;

    write_table(&solve, X, x);
    return run_plainly(&solve, steps, &change, err) && read_x(&solve, err);
}
