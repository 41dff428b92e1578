/* Near the discount factor, mass mixes too slowly for plain iteration. So two-grid cycles do most of the
 * work, or BiCGSTAB where they cannot. Plain steps, whose stop is the one that counts, finish and prove it.
 */
#include "jobs/economy/distribution/linear.h"

#include <math.h>

#include "jobs/economy/household/two_grid.h"

enum {
    KRYLOV_BATCH = 12,
    KRYLOV_PATIENCE = 400,
    FIRST_PLAIN_STEPS = 64
};

typedef struct LinearSolve {
    const Households *households;
    Linear linear;
    size_t bytes; /* of a vector */
    Buffer *vectors;
    Buffer *sums;
    unsigned steps_left;
} LinearSolve;

static LinearSolve linear_open(const Households *households, Linear linear, unsigned max_steps)
{
    Device *device = households->solver->device;
    const size_t bytes = shape_cells(&households->shape) * sizeof(double);

    return (LinearSolve){
        .households = households,
        .linear = linear,
        .bytes = bytes,
        .vectors = device_buffer(device, LINEAR_VECTORS * bytes),
        .sums = device_buffer(device, sizeof(double) * LINEAR_SUMS * MAX_TEAMS),
        .steps_left = max_steps,
    };
}

static void linear_close(LinearSolve *solve)
{
    device_release(solve->households->solver->device, solve->vectors);
    device_release(solve->households->solver->device, solve->sums);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LinearSolve, linear_close)

static void load_vector(const LinearSolve *solve, size_t name, const Buffer *from)
{
    device_copy(solve->households->solver->device, solve->vectors, name * solve->bytes, from, 0,
                solve->bytes);
}

static void save_solution(const LinearSolve *solve, Buffer *to)
{
    device_copy(solve->households->solver->device, to, 0, solve->vectors, SOLUTION * solve->bytes,
                solve->bytes);
}

/* `value`, if not NULL, gets one of the sums that the last stage left. */
static bool run_stages(LinearSolve *solve, unsigned first, unsigned count, unsigned sum, double *value,
                       Error *err)
{
    const Households *households = solve->households;
    Solver *solver = households->solver;
    const size_t cells = shape_cells(&households->shape);
    const Grid grid = solver_grid_for(solver, cells);
    Pacer pacer = solver_pacer(solver, grid, (Range){first, count}, (double)cells);

    while (pacer_next(&pacer, solver->out, err))
        LAUNCH(solver->device, solver->program, "solve_linear", grid, arg_u32(pacer.launch.first),
               arg_u32(pacer.launch.count), arg_record(&households->shape, sizeof(Shape)),
               arg_buffer(households->primitives), arg_buffer(households->policy->device_situations),
               arg_record(&solve->linear, sizeof(Linear)), arg_buffer(households->policy->places),
               arg_buffer(solve->vectors), arg_buffer(solve->sums));
    return !err->code && (!value || solver_read_shares(solver, solve->sums, sum * MAX_TEAMS, grid,
                                                       sum == LARGEST_CHANGE, value, err));
}

/* The sum by which the solve is judged. */
static unsigned stop_of(const LinearSolve *solve)
{
    return solve->linear.looks_back ? LARGEST_CHANGE : RESIDUAL_SIZE;
}

static bool run_plainly(LinearSolve *solve, unsigned steps, unsigned sum, double *value, Error *err)
{
    solve->linear.is_plain = true;
    solve->steps_left -= steps;
    return run_stages(solve, 0, steps * PLAIN_STAGES, sum, value, err);
}

/* Its residual falls unevenly, so a batch goes at most half of the way that its rate so far suggests. */
static unsigned krylov_batch(unsigned done, double first, double best, double goal)
{
    const double needed = best < first ? done * log(best / goal) / log(first / best) : done;

    return (unsigned)fmax(KRYLOV_BATCH, fmin(needed / 2, 2.0 * done));
}

/* Runs BiCGSTAB, until its residual is settled or has shrunk to `gain` of itself. An iteration costs two
 * steps. A few are left over for the plain ones that follow. */
static bool run_krylov(LinearSolve *solve, double gain, bool *has_gained, Error *err)
{
    const unsigned budget = solve->steps_left * 2 / 5;
    unsigned done = 0;
    double first;

    solve->linear.is_plain = false;
    if (!run_stages(solve, 0, PLAIN_STAGES, RESIDUAL_SIZE, &first, err))
        return false;

    const double goal = fmax(solve->linear.settled_residual, gain * first);
    double residual = first;
    double best = first;
    for (unsigned best_at = 0;
         residual > goal && isfinite(residual) && done < MIN(budget, best_at + KRYLOV_PATIENCE);) {
        const unsigned batch = MIN(krylov_batch(done, first, best, goal), budget - done);

        if (!run_stages(solve, PLAIN_STAGES + done * KRYLOV_STAGES, batch * KRYLOV_STAGES, RESIDUAL_SIZE,
                        &residual, err))
            return false;
        done += batch;
        best_at = residual < best ? done : best_at;
        best = fmin(best, residual);
    }
    solve->steps_left -= 2 * done;
    *has_gained = residual < first;
    return true;
}

/* A solve, and what it needs to be corrected on each coarser grid. */
typedef struct Cycle {
    LinearSolve *fine;
    LinearSolve coarse;
    TwoGrid grids;
    struct Cycle *next; /* that helps `coarse`; NULL if there is no coarser grid */
} Cycle;

static Cycle *cycle_new(LinearSolve *fine)
{
    if (!fine->households->coarse)
        return NULL;

    Cycle *cycle = g_new(Cycle, 1);
    *cycle = (Cycle){
        .fine = fine,
        .coarse = linear_open(fine->households->coarse, fine->linear, 0),
        .grids = two_grid_open(fine->households, fine->linear.looks_back ? VALUE_TABLE : MASS_TABLE),
    };
    cycle->coarse.linear.settled_residual *= COARSE_GAIN;
    cycle->next = cycle_new(&cycle->coarse);
    return cycle;
}

static void cycle_free(Cycle *cycle)
{
    if (!cycle)
        return;
    cycle_free(cycle->next);
    two_grid_close(&cycle->grids);
    linear_close(&cycle->coarse);
    g_free(cycle);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cycle, cycle_free)

static bool correct_on_coarse(Cycle *cycle, Error *err);

/* Cycles until the residual has fallen enough. BiCGSTAB takes over if they stop helping. */
static bool settle_by_cycles(Cycle *cycle, bool *has_gained, Error *err)
{
    LinearSolve *solve = cycle->fine;
    double first;

    if (!run_plainly(solve, 1, RESIDUAL_SIZE, &first, err))
        return false;

    double residual = first;
    for (double before = INFINITY; two_grid_is_helping(before, residual) && residual > COARSE_GAIN * first;) {
        before = residual;
        if (!correct_on_coarse(cycle, err) ||
            !run_plainly(solve, STEPS_PER_CYCLE, RESIDUAL_SIZE, &residual, err))
            return false;
    }
    *has_gained = residual <= COARSE_GAIN * first;
    if (*has_gained)
        return true;
    device_zero(solve->households->solver->device, solve->vectors, SOLUTION * solve->bytes, solve->bytes);
    return run_krylov(solve, COARSE_GAIN, has_gained, err);
}

/* Takes one more step, and then removes the error that the coarse grid finds to be behind its change. */
static bool correct_on_coarse(Cycle *cycle, Error *err)
{
    LinearSolve *coarse = &cycle->coarse;
    bool has_gained;

    two_grid_watch(&cycle->grids, cycle->fine->vectors);
    if (!run_plainly(cycle->fine, 1, RESIDUAL_SIZE, NULL, err))
        return false;
    two_grid_restrict(&cycle->grids, cycle->fine->vectors, coarse->vectors);
    load_vector(coarse, BASE, cycle->grids.target);
    coarse->steps_left = 10 * KRYLOV_PATIENCE;
    if (!(cycle->next ? settle_by_cycles(cycle->next, &has_gained, err)
                      : run_krylov(coarse, COARSE_GAIN, &has_gained, err)))
        return false;
    if (has_gained)
        two_grid_prolong(&cycle->grids, coarse->vectors, cycle->fine->vectors);
    return true;
}

static bool run_cycles(LinearSolve *solve, double tolerance, double *change, Error *err)
{
    g_autoptr(Cycle) cycle = cycle_new(solve);

    for (double before = INFINITY; solve->steps_left > 2 * STEPS_PER_CYCLE; before = *change) {
        if (!run_plainly(solve, STEPS_PER_CYCLE, stop_of(solve), change, err))
            return false;
        if (*change <= tolerance || !two_grid_is_helping(before, *change))
            break;
        if (!correct_on_coarse(cycle, err))
            return false;
    }
    return true;
}

/* Leaves the solution as it was unless the residual has fallen. `spare` is a vector to keep it in. */
static bool improve_by_krylov(LinearSolve *solve, Buffer *spare, Error *err)
{
    bool has_gained;

    save_solution(solve, spare);
    if (!run_krylov(solve, 0, &has_gained, err))
        return false;
    if (!has_gained)
        load_vector(solve, SOLUTION, spare);
    return true;
}

static bool step_plainly(LinearSolve *solve, unsigned most, double tolerance, double *change, Error *err)
{
    const unsigned limit = MIN(most, solve->steps_left);
    Pace pace = {.batch = 1};

    do {
        if (!run_plainly(solve, pace.batch, stop_of(solve), change, err))
            return false;
    } while (pace_on(&pace, *change, tolerance, limit));
    return true;
}

static void restore_shares(const LinearSolve *solve)
{
    const Model *model = solve->households->model;
    Solver *solver = solve->households->solver;
    const unsigned rows = model->type_count * model->incomes;
    g_autofree double *shares = g_new(double, rows);

    for (unsigned row = 0; row < rows; row++)
        shares[row] = model->types[row / model->incomes].share * model->income_shares[row % model->incomes];

    Buffer *buffer = device_buffer_from(solver->device, shares, rows * sizeof(double));
    LAUNCH(solver->device, solver->program, "restore_shares", solver_grid(solver, rows),
           arg_record(&solve->households->shape, sizeof(Shape)), arg_buffer(buffer),
           arg_buffer(solve->vectors));
    device_release(solver->device, buffer);
}

bool linear_solve(const LinearProblem *problem, Buffer *x, double *change, Error *err)
{
    g_auto(LinearSolve) solve = linear_open(problem->households, problem->linear, problem->max_steps);
    const bool is_mass = !problem->linear.looks_back;
    unsigned turn = FIRST_PLAIN_STEPS;

    *change = INFINITY;
    load_vector(&solve, SOLUTION, x);
    if (problem->base)
        load_vector(&solve, BASE, problem->base);
    if (is_mass)
        restore_shares(&solve);
    if (problem->households->coarse && !run_cycles(&solve, problem->tolerance, change, err))
        return false;

    /* Where BiCGSTAB stalls, plain steps get ever longer turns. */
    do {
        if (!(*change <= problem->tolerance) && !improve_by_krylov(&solve, x, err))
            return false;
        if (is_mass)
            restore_shares(&solve);
        if (!step_plainly(&solve, turn, problem->tolerance, change, err))
            return false;
        turn = MIN(2 * turn, solve.steps_left);
    } while (*change > problem->tolerance && turn > 0);
    save_solution(&solve, x);
    return true;
}

bool linear_step_mass(const Households *households, unsigned steps, Buffer *mass, Error *err)
{
    g_auto(LinearSolve) solve = linear_open(households, (Linear){.least_size = 1}, steps);

    load_vector(&solve, SOLUTION, mass);
    if (!run_plainly(&solve, steps, RESIDUAL_SIZE, NULL, err))
        return false;
    save_solution(&solve, mass);
    return true;
}
