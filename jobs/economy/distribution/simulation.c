#include "jobs/economy/distribution/simulation.h"

#include <math.h>
#include <string.h>

#include "jobs/economy/distribution/agents.h"
#include "jobs/economy/distribution/census.h"

/* A market takes a few passes over the table to clear. */
enum {
    PERIOD_COST = 5,
    CPU_SEGMENTS = 8,
    GPU_SEGMENTS = 32
};

/* The launches that teams share before the last of a period: see shared_market.cl. A bond's price seldom
 * takes over three trials. */
static const unsigned SHARED_LAUNCHES[] = {[CLEAR_NOTHING] = 1, [CLEAR_BONDS] = 3, [CLEAR_CAPITAL] = 3};

/* As a share of the centre, so that the firm always has capital. */
static const double LOWEST_NODE = 0.1;

/* Agents' wealth may be held as floats. */
static const double IDENTITY_TOLERANCE = 1e-6;

/* In units of 1 / (1 - β) periods: a segment is long enough for the aggregates to forget its start. */
static const double SHORTEST_SEGMENT = 4;

unsigned simulation_segments(const Solver *solver, const Model *model)
{
    const double most = model->periods * (1 - model_highest_discount_factor(model)) / SHORTEST_SEGMENT;
    const unsigned segments = (unsigned)fmin(most, device_size(solver->device, CPU_SEGMENTS, GPU_SEGMENTS));

    /* An even number shares out evenly over most processors. */
    return MAX(segments / 2 * 2, 1);
}

static Setting setting_for(const Households *households, Clearing clearing, double centre, unsigned agents)
{
    const Model *model = households->model;
    const double span = households->discretization.capital_span;
    Setting setting = {
        .clearing = clearing,
        .periods = model->periods,
        .agents = agents,
        .tracked = agents ? model->tracked : 0,
        .seed = model->seed,
        .tolerance = model->stops.market * model->scale,
        .capital_share = model->capital_share,
        .depreciation = model->depreciation,
        .first_node = centre * fmax(1 - span, LOWEST_NODE),
    };

    setting.node_gap = (centre * (1 + span) - setting.first_node) / MAX(households->shape.nodes - 1, 1);
    memcpy(setting.productivity, model->productivity, sizeof setting.productivity);
    memcpy(setting.labor, model->labor, sizeof setting.labor);
    return setting;
}

double simulation_node(const Simulation *simulation, unsigned node)
{
    return simulation->setting.first_node + node * simulation->setting.node_gap;
}

double simulation_node_place(const Simulation *simulation, double capital)
{
    const Setting *setting = &simulation->setting;

    return fmin(fmax((capital - setting->first_node) / setting->node_gap, 0),
                simulation->households->shape.nodes - 1);
}

static double *find_opening(const Households *households, const double *marginal, bool is_cumulative)
{
    const Shape *shape = &households->shape;
    const double *shares = households->model->income_shares + households->model->path[0] * shape->incomes;
    double *opening = g_new0(double, shape->cells);

    for (unsigned j = 0; j < shape->points; j++) {
        for (unsigned e = 0; e < shape->incomes; e++)
            opening[e * shape->stride + j] = shares[e] * marginal[j];
        if (is_cumulative)
            opening[j] = marginal[j] + (j > 0 ? opening[j - 1] : 0);
    }
    return opening;
}

static void upload_setting(Simulation *self)
{
    const Households *households = self->households;
    g_autoptr(GByteArray) bytes = g_byte_array_new();

    g_byte_array_set_size(bytes, sizeof(Setting));
    self->setting.path_at = append_aligned(bytes, households->model->path, self->setting.periods);
    if (self->setting.agents) {
        agents_add_lookups(households, &self->setting, bytes);
        self->agents = agents_allocate(households, &self->setting);
    }
    memcpy(bytes->data, &self->setting, sizeof(Setting));
    self->device_setting = device_buffer_from(households->solver->device, bytes->data, bytes->len);
}

Simulation *simulation_new(const Households *households, const Population *start, Clearing clearing,
                           double centre, Method method, Error *err)
{
    Device *device = households->solver->device;
    const unsigned agents = method == AGENTS ? households->model->agents : 0;
    const unsigned segments =
        method == SEGMENTS ? simulation_segments(households->solver, households->model) : 1;
    const Setting setting = setting_for(households, clearing, centre, agents);
    g_autofree double *marginal = read_marginals(start->households, start->policy, start->mass, err);

    if (!marginal)
        return NULL;

    Simulation *self = g_new(Simulation, 1);
    *self = (Simulation){
        .households = households,
        .program = solver_simulation_program(households->solver, households->model),
        .segments = segments,
        .setting = setting,
        .periods = g_new0(Period, setting.periods),
        .opening = find_opening(households, marginal, agents > 0),
        .device_periods = device_buffer(device, setting.periods * sizeof(Period)),
        .work = device_buffer(device, sizeof(double) * segments * SIMULATED_TABLES * households->shape.cells),
        .handovers = device_buffer(device, SHARED_LAUNCHES[clearing] * sizeof(Handover)),
        .panel = device_buffer(device, sizeof(PanelRow) * setting.periods * setting.tracked),
    };
    self->setting.segment = (setting.periods + segments - 1) / segments;
    upload_setting(self);
    return self;
}

void simulation_free(Simulation *simulation)
{
    if (!simulation)
        return;

    Buffer *const buffers[] = {simulation->device_setting, simulation->device_periods, simulation->work,
                               simulation->agents,         simulation->handovers,      simulation->panel};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        device_release(simulation->households->solver->device, buffers[i]);
    g_free(simulation->periods);
    g_free(simulation->opening);
    g_free(simulation);
}

static bool run_histogram(Simulation *self, Error *err)
{
    const Households *households = self->households;
    const Policy *policy = households->policy;
    Solver *solver = households->solver;
    const Grid grid = solver_simulation_grid(solver, self->segments);
    Pacer pacer = solver_pacer(solver, (Grid){0}, (Range){0, self->setting.segment},
                               (double)PERIOD_COST * self->segments * households->shape.cells);

    while (pacer_next(&pacer, solver->out, err))
        LAUNCH(solver->device, self->program, "simulate_histogram", grid, arg_u32(pacer.launch.first),
               arg_u32(pacer.launch.count), arg_record(&households->shape, sizeof(Shape)),
               arg_buffer(households->primitives), arg_buffer(policy->device_situations),
               arg_buffer(self->device_setting), arg_buffer(policy->endogenous), arg_buffer(policy->places),
               arg_buffer(self->work), arg_buffer(self->device_periods));
    return !err->code;
}

static unsigned market_teams(const Households *households)
{
    const DeviceInfo *info = device_info(households->solver->device);

    return info->is_wide ? MIN((households->shape.cells - 1) / info->largest_team + 1, MAX_MARKET_TEAMS) : 1;
}

static void settle_market(const Simulation *self, unsigned period)
{
    const Households *households = self->households;
    const Policy *policy = households->policy;

    LAUNCH(households->solver->device, self->program, "settle_market",
           solver_simulation_grid(households->solver, 1), arg_u32(period),
           arg_record(&households->shape, sizeof(Shape)), arg_buffer(households->primitives),
           arg_buffer(policy->device_situations), arg_buffer(self->device_setting),
           arg_buffer(policy->endogenous), arg_buffer(policy->places), arg_buffer(self->work),
           arg_buffer(self->agents), arg_buffer(self->device_periods), arg_buffer(self->panel));
}

static void share_market(const Simulation *self, unsigned period)
{
    const Households *households = self->households;
    const Policy *policy = households->policy;
    Device *device = households->solver->device;
    const Grid grid = solver_simulation_grid(households->solver, market_teams(households));
    const Arg shape = arg_record(&households->shape, sizeof(Shape));
    const unsigned last = SHARED_LAUNCHES[self->setting.clearing];

    LAUNCH(device, self->program, "count_market", grid, arg_u32(period), shape,
           arg_buffer(households->primitives), arg_buffer(policy->device_situations),
           arg_buffer(self->device_setting), arg_buffer(policy->endogenous), arg_buffer(policy->places),
           arg_buffer(self->work), arg_buffer(self->agents), arg_buffer(self->handovers));
    for (unsigned launch = 1; launch < last; launch++)
        LAUNCH(device, self->program, "try_market", grid, arg_u32(period), arg_u32(launch), shape,
               arg_buffer(households->primitives), arg_buffer(policy->device_situations),
               arg_buffer(self->device_setting), arg_buffer(policy->endogenous), arg_buffer(policy->places),
               arg_buffer(self->work), arg_buffer(self->handovers));
    LAUNCH(device, self->program, "finish_market", grid, arg_u32(period), arg_u32(last), shape,
           arg_buffer(households->primitives), arg_buffer(policy->device_situations),
           arg_buffer(self->device_setting), arg_buffer(policy->endogenous), arg_buffer(policy->places),
           arg_buffer(self->work), arg_buffer(self->agents), arg_buffer(self->handovers),
           arg_buffer(self->device_periods), arg_buffer(self->panel));
}

static bool run_agents(Simulation *self, Error *err)
{
    const Households *households = self->households;
    Solver *solver = households->solver;
    const Grid wide = solver_simulation_grid(solver, agent_teams(households));
    const Arg shape = arg_record(&households->shape, sizeof(Shape));
    const double period_cells = (double)PERIOD_COST * households->shape.cells + self->setting.agents;
    Pacer pacer = solver_pacer(solver, wide, (Range){0, self->setting.periods}, period_cells);

    LAUNCH(solver->device, self->program, "place_agents", wide, shape, arg_buffer(households->primitives),
           arg_buffer(self->device_setting), arg_buffer(self->work), arg_buffer(self->agents));
    pacer.singly = true;
    while (pacer_next(&pacer, solver->out, err)) {
        const unsigned t = pacer.launch.first;

        if (t > 0)
            LAUNCH(solver->device, self->program, "move_agents", wide, arg_u32(t), shape,
                   arg_buffer(households->primitives), arg_buffer(self->device_setting),
                   arg_buffer(self->work), arg_buffer(self->agents));
        if (market_teams(households) > 1)
            share_market(self, t);
        else
            settle_market(self, t);
    }
    return !err->code;
}

/* A forecast that has broken down gives NaN, which is for its loop to report. */
static bool check_periods(const Simulation *self, Error *err)
{
    const Solver *solver = self->households->solver;

    for (unsigned t = 1; t < self->setting.periods && isfinite(self->periods[t].saved); t++) {
        const Period *period = &self->periods[t];
        const double size = period->wealth + self->households->model->scale;

        if (!solver_check(solver, "households' mass must sum to 1", period->mass - 1, IDENTITY_TOLERANCE,
                          err) ||
            !solver_check(solver, "tomorrow's assets must be today's savings",
                          t % self->setting.segment ? (period->wealth - period[-1].saved) / size : 0,
                          IDENTITY_TOLERANCE, err))
            return false;
    }
    return true;
}

static void open_segments(Simulation *self)
{
    Device *device = self->households->solver->device;
    const size_t bytes = self->households->shape.cells * sizeof(double);

    for (size_t segment = self->segments; segment-- > 0;) {
        const size_t at = segment * SIMULATED_TABLES * bytes;

        if (segment > 0 && self->runs > 0)
            device_copy(device, self->work, at, self->work, at - SIMULATED_TABLES * bytes, bytes);
        else
            device_write(device, self->work, at, self->opening, bytes);
    }
    self->runs++;
}

bool simulation_run(Simulation *simulation, Error *err)
{
    Device *device = simulation->households->solver->device;

    open_segments(simulation);
    return (simulation->setting.agents ? run_agents(simulation, err) : run_histogram(simulation, err)) &&
           device_read(device, simulation->device_periods, 0, simulation->periods,
                       simulation->setting.periods * sizeof(Period), err) &&
           check_periods(simulation, err);
}

Means period_means(const Period *period)
{
    const Budget budget = period->budget;
    Means means = {
        .mass = 1,
        .assets = period->wealth - budget.limit,
        .savings = period->saved - budget.next_limit,
        .income = budget_pay(budget, period->labor) + budget_transfer(budget, period->labor),
        .hours = 1,
        .labor = period->labor,
        .constrained = period->constrained,
        .starving = period->starving,
        .at_top = period->at_top,
    };

    means.consumption = budget_mean_consumption(budget, means.assets, means.income, means.savings);
    return means;
}
