#include "jobs/economy/solver.h"

#include <math.h>
#include <string.h>

/* Below these sizes a launch costs more than more teams would save. */
enum {
    CPU_SOLO_CELLS = 16384,
    GPU_SOLO_CELLS = 2048,
    CPU_TEAM_CELLS = 8192,
    MAX_CPU_TEAMS = 64,
    GPU_TEAM_CELLS = 256
};

static const double CELLS_PER_HEARTBEAT = 2e7;
enum {
    MAX_QUEUED_LAUNCHES = 2048,
    MAX_BATCH_GROWTH = 4
};

void miss_set(Miss *miss, const char *stage, double residual, double tolerance, const char *advice)
{
    g_free(*miss);
    *miss =
        g_strdup_printf("the %s loop did not converge: its residual is %.3g, against a tolerance of %.3g; %s",
                        stage, residual, tolerance, advice);
}

void solver_note(Solver *solver, const char *miss)
{
    if (!solver->miss)
        solver->miss = g_strdup(miss);
}

bool solver_progress(Solver *solver, double residual, double tolerance, Error *err)
{
    const double gained = fmax(0, fmin(1, log(residual) / log(tolerance)));

    return sink_progress(solver->out,
                         solver->progress_from + gained * (solver->progress_to - solver->progress_from), err);
}

unsigned solver_teams(const Solver *solver, size_t cells)
{
    const bool is_wide = device_info(solver->device)->team > 1;

    if (cells <= (is_wide ? GPU_SOLO_CELLS : CPU_SOLO_CELLS))
        return 1;
    if (is_wide)
        return (unsigned)MIN((cells + GPU_TEAM_CELLS - 1) / GPU_TEAM_CELLS, MAX_TEAMS);
    /* An even number shares out evenly over most processors. */
    return (unsigned)MIN(cells / CPU_TEAM_CELLS / 2 * 2, MAX_CPU_TEAMS);
}

Grid solver_grid(const Solver *solver, unsigned teams)
{
    const size_t team = device_info(solver->device)->team;

    return (Grid){teams * team, team};
}

static void launch(Solver *solver, const Machine *machine, unsigned first_step, unsigned steps)
{
    Arg args[2 + G_N_ELEMENTS(machine->args)] = {arg_u32(first_step), arg_u32(steps)};
    size_t count = 2;

    for (size_t i = 0; i < G_N_ELEMENTS(machine->args) && machine->args[i].size; i++)
        args[count++] = machine->args[i];
    device_launch(solver->device, solver->program, machine->kernel, solver_grid(solver, machine->teams), args,
                  count);
}

bool solver_run(Solver *solver, const Machine *machine, unsigned first_step, unsigned steps, Error *err)
{
    const double most = machine->teams > 1 ? MAX_QUEUED_LAUNCHES : CELLS_PER_HEARTBEAT;
    const unsigned stretch = (unsigned)fmax(1, fmin(CELLS_PER_HEARTBEAT / machine->step_cost, most));

    for (unsigned done = 0; done < steps; done += stretch) {
        const unsigned count = MIN(stretch, steps - done);
        const unsigned at_once = machine->teams > 1 ? 1 : count;

        if ((done > 0 && !device_finish(solver->device, err)) || !sink_heartbeat(solver->out, err))
            return false;
        for (unsigned i = 0; i < count; i += at_once)
            launch(solver, machine, first_step + done + i, at_once);
    }
    return true;
}

bool solver_read_shares(Solver *solver, const Buffer *shares, size_t index, unsigned teams, bool take_largest,
                        double *value, Error *err)
{
    double parts[MAX_TEAMS];

    if (!device_read(solver->device, shares, index * sizeof(double), parts, teams * sizeof(double), err))
        return false;
    *value = 0;
    for (unsigned team = 0; team < teams; team++)
        *value = take_largest && !isnan(parts[team]) ? fmax(*value, parts[team]) : *value + parts[team];
    return true;
}

bool pace_on(Pace *pace, double residual, double tolerance, unsigned max_iterations)
{
    const double rate = pace->done ? log(pace->residual / residual) / pace->batch : 0;
    const double needed = rate > 0 ? ceil(log(residual / tolerance) / rate) + 1 : pace->batch;

    pace->done += pace->batch;
    pace->residual = residual;
    if (residual <= tolerance || !isfinite(residual) || pace->done >= max_iterations)
        return false;
    pace->batch =
        (unsigned)fmin(fmin(needed, (double)MAX_BATCH_GROWTH * pace->done), max_iterations - pace->done);
    return true;
}
