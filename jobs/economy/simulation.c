#include "jobs/economy/simulation.h"

#include <math.h>
#include <string.h>

#include "jobs/economy/locator.h"

enum {
    SOLO_AGENTS = 8192,
    AGENTS_PER_LANE = 4,
    WIDEST_BLOCK = 16 * AGENTS_PER_LANE,
    MAX_GPU_AGENT_TEAMS = 1024,
    MAX_BIN_BYTES = 256 << 20,
    BIN_BYTES = 16,
    RULE_BYTES = 16
};

/* A market takes a few passes over the table to clear. */
enum {
    PERIOD_COST = 5
};

static Market market_for(const Model *model, const Stationary *start, unsigned agents)
{
    const bool is_stationary = model->macro_states == 1;
    Market market = {
        .clearing = is_stationary        ? CLEAR_NOTHING
                    : model->has_capital ? CLEAR_CAPITAL
                                         : CLEAR_BONDS,
        .periods = is_stationary && !agents ? 1 : model->periods,
        .agents = agents,
        .tracked = model->tracked,
        .seed = model->seed,
        .tolerance = model->stops.market * model->scale,
        .capital_share = model->capital_share,
        .depreciation = model->depreciation,
        .first_node = start->unknown * (model->nodes > 1 ? 1 - model->capital_span : 1),
        .node_gap = start->unknown * 2 * model->capital_span / MAX(model->nodes - 1, 1),
    };

    memcpy(market.productivity, model->productivity, sizeof market.productivity);
    memcpy(market.labor, model->labor, sizeof market.labor);
    return market;
}

double simulation_node(const Simulation *simulation, unsigned node)
{
    return simulation->market.first_node + node * simulation->market.node_gap;
}

double simulation_node_place(const Simulation *simulation, double capital)
{
    const Market *market = &simulation->market;

    return fmin(fmax((capital - market->first_node) / market->node_gap, 0),
                simulation->households->shape.nodes - 1);
}

static void find_opening(Simulation *self, const Stationary *start)
{
    const Shape *shape = &self->households->shape;
    const double *shares = self->households->model->income_shares + self->path[0] * shape->incomes;
    double cumulative = 0;

    self->opening = g_memdup2(start->mass, households_table_bytes(self->households));
    for (unsigned j = 0; self->market.periods > 1 && j < shape->points; j++) {
        double marginal = 0;

        for (unsigned e = 0; e < shape->incomes; e++)
            marginal += start->mass[e * shape->stride + j];
        for (unsigned e = 0; e < shape->incomes; e++)
            self->opening[e * shape->stride + j] = shares[e] * marginal;
        cumulative += marginal;
        if (self->market.agents)
            self->opening[j] = cumulative;
    }
}

/* For each state, the least word whose uniform number reaches the chance of all before it. agents.cl has the
 * layout. */
static void find_thresholds(const double *chances, unsigned incomes, uint32_t *thresholds)
{
    double cumulative = 0;

    for (unsigned e = 1; e < incomes; e++) {
        cumulative += chances[e - 1];

        const double least = ceil(cumulative * 0x1p32 - 0.5);
        if (least > UINT32_MAX)
            break;
        thresholds[e] = (uint32_t)least;
        thresholds[0] = e;
    }
}

static Buffer *upload_thresholds(Device *device, const double *chances, size_t rows, size_t row_step,
                                 unsigned incomes)
{
    g_autofree uint32_t *thresholds = g_new0(uint32_t, rows * incomes);

    for (size_t row = 0; row < rows; row++)
        find_thresholds(chances + row * row_step, incomes, thresholds + row * incomes);
    return device_buffer_from(device, thresholds, rows * incomes * sizeof *thresholds);
}

/* Agents are counted in integers, so this may depend on the device without changing a result. */
static unsigned teams_for_agents(const DeviceInfo *info, unsigned agents, unsigned cells)
{
    if (info->team > 1)
        return MIN(agents / (AGENTS_PER_LANE * info->team) + 1, MAX_GPU_AGENT_TEAMS);
    return CLAMP(MIN(agents / SOLO_AGENTS, MAX_BIN_BYTES / BIN_BYTES / cells), 1, info->compute_units);
}

static void make_agents(Simulation *self)
{
    const Households *households = self->households;
    const Model *model = households->model;
    const Shape *shape = &households->shape;
    Device *device = households->solver->device;
    const size_t room = (size_t)(model->agents + WIDEST_BLOCK - 1) / WIDEST_BLOCK * WIDEST_BLOCK;
    const unsigned incomes = shape->incomes;

    self->agent_teams = teams_for_agents(device_info(device), model->agents, shape->cells);
    self->cumulative = device_buffer_from(device, self->opening, shape->points * sizeof(double));
    self->first_thresholds =
        upload_thresholds(device, model->income_shares + self->path[0] * incomes, incomes, 0, incomes);
    self->thresholds =
        upload_thresholds(device, households->income_moves,
                          shape->macro_states * shape->macro_states * incomes, incomes, incomes);
    self->buckets = locator_upload(households, &self->market.locator);
    self->agent_slots = device_buffer(device, room * sizeof(uint32_t));
    self->agent_wealth = device_buffer(device, room * (model->single ? sizeof(float) : sizeof(double)));
    self->bins = device_buffer(device, (size_t)BIN_BYTES * shape->cells *
                                           (device_info(device)->team > 1 ? 1 : self->agent_teams));
    self->rules = device_buffer(device, (size_t)RULE_BYTES * shape->cells);
    self->finished = device_buffer(device, sizeof(uint32_t));
    self->sightings = device_buffer(device, sizeof(Sighting) * model->periods * model->tracked);
}

Simulation *simulation_new(const Households *households, const uint8_t *path, const Stationary *start,
                           unsigned agents)
{
    Simulation *self = g_new(Simulation, 1);
    Device *device = households->solver->device;
    const size_t table_bytes = households_table_bytes(households);

    *self = (Simulation){
        .households = households, .path = path, .market = market_for(households->model, start, agents)};
    self->first_kept = self->market.periods > 1 ? households->model->burn_in : 0;
    self->periods = g_new0(Period, self->market.periods);
    find_opening(self, start);
    if (self->market.agents)
        make_agents(self);
    self->market_record = device_buffer_from(device, &self->market, sizeof self->market);
    self->states_of_periods = device_buffer_from(device, path, self->market.periods);
    self->period_records = device_buffer(device, self->market.periods * sizeof(Period));
    self->mass = device_buffer(device, table_bytes);
    self->places = device_buffer(device, table_bytes);
    self->spare = device_buffer(device, table_bytes);
    return self;
}

void simulation_free(Simulation *simulation)
{
    if (!simulation)
        return;
    g_free(simulation->periods);
    g_free(simulation->opening);
    g_free(simulation);
}

static bool run_histogram(Simulation *self, Error *err)
{
    const Households *households = self->households;
    const Machine machine = {
        "simulate_histogram",
        1,
        (double)PERIOD_COST * households->shape.cells,
        {arg_record(&households->shape, sizeof(Shape)), arg_buffer(self->market_record),
         arg_buffer(households->situations), arg_buffer(households->grid), arg_buffer(households->levels),
         arg_buffer(households->moves), arg_buffer(self->states_of_periods), arg_buffer(households->intent),
         arg_buffer(households->places), arg_buffer(self->mass), arg_buffer(self->places),
         arg_buffer(self->spare), arg_buffer(self->period_records)},
    };

    device_write(households->solver->device, self->mass, 0, self->opening,
                 households_table_bytes(households));
    return solver_run(households->solver, &machine, 0, self->market.periods, err);
}

static bool run_agents(Simulation *self, Error *err)
{
    const Households *households = self->households;
    Solver *solver = households->solver;
    const unsigned steps_per_period = device_info(solver->device)->team > 1 ? 2 : 1;
    const Arg shape = arg_record(&households->shape, sizeof(Shape));
    const Machine machine = {
        "simulate_agents",
        self->agent_teams,
        ((double)PERIOD_COST * households->shape.cells + self->market.agents) / steps_per_period,
        {shape,
         arg_buffer(self->market_record),
         arg_buffer(households->situations),
         arg_buffer(households->grid),
         arg_buffer(households->levels),
         arg_buffer(self->thresholds),
         arg_buffer(self->states_of_periods),
         arg_buffer(households->intent),
         arg_buffer(households->places),
         arg_buffer(self->mass),
         arg_buffer(self->places),
         arg_buffer(self->spare),
         arg_buffer(self->period_records),
         arg_buffer(self->buckets),
         arg_buffer(self->agent_wealth),
         arg_buffer(self->agent_slots),
         arg_buffer(self->bins),
         arg_buffer(self->rules),
         arg_buffer(self->sightings),
         arg_buffer(self->finished)},
    };

    LAUNCH(solver->device, solver->program, "place_agents", solver_grid(solver, self->agent_teams), shape,
           arg_buffer(self->market_record), arg_buffer(households->grid), arg_buffer(self->cumulative),
           arg_buffer(self->first_thresholds), arg_buffer(self->buckets), arg_buffer(self->agent_wealth),
           arg_buffer(self->agent_slots), arg_buffer(self->bins));
    return solver_run(solver, &machine, 0, steps_per_period * (self->market.periods - 1) + 1, err);
}

bool simulation_run(Simulation *simulation, Error *err)
{
    return (simulation->market.agents ? run_agents(simulation, err) : run_histogram(simulation, err)) &&
           device_read(simulation->households->solver->device, simulation->period_records, 0,
                       simulation->periods, simulation->market.periods * sizeof(Period), err);
}
