#include "jobs/economy/numerics/solver.h"

#include <math.h>

#include "jobs/lib/identity.h"

/* Below these sizes a launch costs more than more teams would save. */
enum {
    CPU_SOLO_CELLS = 16384,
    GPU_SOLO_CELLS = 2048,
    CPU_TEAM_CELLS = 8192,
    MAX_CPU_TEAMS = 64,
    GPU_TEAM_CELLS = 256
};

static const double GPU_CELLS_PER_LAUNCH = 5e5;
static const double LAST_PROGRESS = 0.95; /* the rest is reporting */
enum {
    CPU_CELLS_PER_WAIT = 20000000,
    GPU_CELLS_PER_WAIT = 200000000,
    MAX_BATCH_GROWTH = 4
};

static const char AGENTS_IN_FLOATS[] = "#define LABOR 0\n#define Wealth float\n#define to_wealth to_floats";
static const char AGENTS_IN_DOUBLES[] =
    "#define LABOR 0\n#define Wealth double\n#define to_wealth to_doubles";

static const char *defines_for(const Model *model)
{
    return model->has_labor ? "#define LABOR 1" : "#define LABOR 0";
}

#define HOUSEHOLD_FILES                                                                   \
    "kernels/economy/budget.h", "kernels/economy/records.h", "kernels/economy/tables.cl", \
        "kernels/economy/preferences.cl"

/* Two vectors at a time keep a CPU busy through these kernels' long chains of dependent steps. */
static unsigned lanes_for(const Device *device)
{
    return device_info(device)->lanes == 8 ? 16 : 0;
}

Solver solver_open(Device *device, const Model *model, Sink *out)
{
    static const char *const files[] = {HOUSEHOLD_FILES,
                                        "kernels/economy/behaviour.cl",
                                        "kernels/economy/history.cl",
                                        "kernels/economy/choice.cl",
                                        "kernels/economy/policy.cl",
                                        "kernels/economy/linear.cl",
                                        "kernels/economy/two_grid.cl",
                                        NULL};
    const ProgramSource source = {.files = files, .defines = defines_for(model), .lanes = lanes_for(device)};

    return (Solver){.device = device, .program = device_program(device, &source), .out = out};
}

Program *solver_simulation_program(const Solver *solver, const Model *model)
{
    static const char *const files[] = {HOUSEHOLD_FILES,
                                        "kernels/economy/choice.cl",
                                        "kernels/economy/simulation.cl",
                                        "kernels/economy/bins.cl",
                                        "kernels/economy/agents.cl",
                                        "kernels/economy/agent_market.cl",
                                        "kernels/economy/shared_market.cl",
                                        NULL};
    const ProgramSource source = {.files = files,
                                  .defines = model->single ? AGENTS_IN_FLOATS : AGENTS_IN_DOUBLES,
                                  .lanes = lanes_for(solver->device),
                                  .team = device_info(solver->device)->largest_team};

    return device_program(solver->device, &source);
}

Program *solver_news_program(const Solver *solver, const Model *model)
{
    static const char *const files[] = {HOUSEHOLD_FILES,
                                        "kernels/economy/behaviour.cl",
                                        "kernels/economy/product.cl",
                                        "kernels/economy/sketch.cl",
                                        "kernels/economy/news.cl",
                                        NULL};

    return device_program(solver->device, &(ProgramSource){.files = files, .defines = defines_for(model)});
}

void solver_begin(Solver *solver, double share)
{
    solver->progress_from = solver->progress_to;
    solver->progress_to += share * (LAST_PROGRESS - solver->progress_to);
}

void miss_set(Miss *miss, const char *stage, double residual, double tolerance, const char *advice)
{
    g_free(*miss);
    *miss =
        g_strdup_printf("the %s loop did not converge: its residual is %.3g, against a tolerance of %.3g; %s",
                        stage, residual, tolerance, advice);
}

bool solver_check(const Solver *solver, const char *identity, double gap, double tolerance, Error *err)
{
    return identity_check(solver->device, identity, gap, tolerance, err);
}

bool solver_progress(Solver *solver, double residual, double tolerance, Error *err)
{
    const double gained = fmax(0, fmin(1, log(residual) / log(tolerance)));

    return sink_progress(solver->out,
                         solver->progress_from + gained * (solver->progress_to - solver->progress_from), err);
}

static unsigned teams_for(const Solver *solver, size_t cells)
{
    const bool is_wide = device_info(solver->device)->is_wide;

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

Grid solver_grid_for(const Solver *solver, size_t cells)
{
    return solver_grid(solver, teams_for(solver, cells));
}

Grid solver_simulation_grid(const Solver *solver, unsigned teams)
{
    const size_t team = device_info(solver->device)->largest_team;

    return (Grid){teams * team, team};
}

bool solver_is_launch_bound(const Solver *solver, size_t cells)
{
    return device_info(solver->device)->is_wide && (double)cells < GPU_CELLS_PER_LAUNCH;
}

Pacer solver_pacer(const Solver *solver, Grid in_step, Range steps, double step_cells)
{
    const size_t budget = device_size(solver->device, CPU_CELLS_PER_WAIT, GPU_CELLS_PER_WAIT);

    return (Pacer){solver->device, steps, (double)budget / step_cells,
                   .singly = in_step.items > in_step.group};
}

/* Teams share items evenly and in order, so as many teams as copies take one each, and need never meet. */
Pacer solver_pacer_for_copies(const Solver *solver, unsigned copies, size_t cells, Range steps, Grid *grid)
{
    const bool is_solo = teams_for(solver, cells) == 1;

    *grid = is_solo ? solver_grid(solver, copies) : solver_grid_for(solver, copies * cells);
    return solver_pacer(solver, is_solo ? (Grid){0} : *grid, steps, (double)(copies * cells));
}

bool solver_read_shares(Solver *solver, const Buffer *shares, size_t index, Grid grid, bool take_largest,
                        double *value, Error *err)
{
    const size_t teams = grid.items / grid.group;
    double parts[MAX_TEAMS];

    if (!device_read(solver->device, shares, index * sizeof(double), parts, teams * sizeof(double), err))
        return false;
    *value = 0;
    for (unsigned team = 0; team < teams; team++)
        *value = take_largest && !isnan(parts[team]) ? fmax(*value, parts[team]) : *value + parts[team];
    return true;
}

double *solver_read(const Solver *solver, const Buffer *buffer, size_t count, Error *err)
{
    g_autofree double *values = g_new(double, count);

    return device_read(solver->device, buffer, 0, values, count * sizeof(double), err)
               ? g_steal_pointer(&values)
               : NULL;
}

bool pace_on(Pace *pace, double residual, double tolerance, unsigned max_iterations)
{
    const double rate = pace->done ? log(pace->residual / residual) / pace->batch : 0;
    const double needed = rate > 0 ? ceil(log(residual / tolerance) / rate) + 1 : pace->batch;
    const bool has_stalled = pace->done && residual >= pace->residual && residual <= pace->acceptable;

    pace->done += pace->batch;
    pace->residual = residual;
    if (residual <= tolerance || has_stalled || !isfinite(residual) || pace->done >= max_iterations)
        return false;
    pace->batch =
        (unsigned)fmin(fmin(needed, (double)MAX_BATCH_GROWTH * pace->done), max_iterations - pace->done);
    return true;
}
