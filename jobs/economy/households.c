#include "jobs/economy/households.h"

#include <math.h>

enum {
    FIRST_BATCH = 16
};

size_t households_table_bytes(const Households *households)
{
    return households->shape.cells * sizeof(double);
}

/* Pooled buffers, not ones kept by content: a changed parameter then allocates nothing. */
Households *households_new(Solver *solver, const Model *model, const double *income_moves)
{
    Households *self = g_new(Households, 1);
    Device *device = solver->device;
    const size_t pairs = model->macro_states * model->incomes;

    *self = (Households){
        .solver = solver,
        .model = model,
        .income_moves = income_moves,
        .shape = model_shape(model),
        .tables = model->macro_states * model->nodes,
        .assets = model_grid(model),
    };
    self->situation_list = g_new0(Situation, self->tables);
    self->grid = device_buffer_from(device, self->assets, self->shape.stride * sizeof(double));
    self->levels = device_buffer_from(device, model->levels, pairs * sizeof(double));
    self->moves = device_buffer_from(device, income_moves, pairs * pairs * sizeof(double));
    self->situations = device_buffer(device, self->tables * sizeof(Situation));
    self->consumption = device_buffer(device, self->tables * households_table_bytes(self));
    self->intent = device_buffer(device, self->tables * households_table_bytes(self));
    self->places = device_buffer(device, self->tables * households_table_bytes(self));
    self->changes = device_buffer(device, MAX_TEAMS * sizeof(double));
    return self;
}

void households_free(Households *households)
{
    if (!households)
        return;
    g_free(households->assets);
    g_free(households->situation_list);
    g_free(households->miss);
    g_free(households);
}

double *households_read(const Households *households, const Buffer *buffer, size_t table, Error *err)
{
    const size_t bytes = households_table_bytes(households);
    g_autofree double *values = g_malloc(bytes);

    return device_read(households->solver->device, buffer, table * bytes, values, bytes, err)
               ? g_steal_pointer(&values)
               : NULL;
}

Situation situation_foreseen(const Model *model, Budget budget, double next_return)
{
    return (Situation){.budget = budget, .next_worth = {model->discount_factor * next_return}};
}

void households_start_cold(Households *households)
{
    const Shape *shape = &households->shape;
    const Budget *budget = &households->situation_list[0].budget;
    g_autofree double *consumption = g_new(double, shape->cells);

    for (unsigned cell = 0; cell < shape->cells; cell++) {
        const double cash = budget->gross_return * households->assets[cell % shape->stride] +
                            budget_income(budget, households->model->levels[cell / shape->stride]);
        consumption[cell] = fmax(cash - budget->price * households->assets[0], LEAST_CONSUMPTION);
    }
    device_write(households->solver->device, households->consumption, 0, consumption,
                 households_table_bytes(households));
}

static Machine policy_machine(const Households *self, const Buffer *situations, unsigned dates,
                              const Buffer *places)
{
    const size_t cells = (size_t)self->tables * self->shape.cells;

    return (Machine){
        "improve_policy",
        solver_teams(self->solver, cells),
        (double)cells * self->shape.macro_states,
        {arg_record(&self->shape, sizeof self->shape), arg_u32(dates), arg_buffer(situations),
         arg_buffer(self->grid), arg_buffer(self->levels), arg_buffer(self->moves),
         arg_buffer(self->consumption), arg_buffer(self->intent), arg_buffer(places),
         arg_buffer(self->changes)},
    };
}

static Machine present_machine(Households *self)
{
    device_write(self->solver->device, self->situations, 0, self->situation_list,
                 self->tables * sizeof(Situation));
    return policy_machine(self, self->situations, 0, self->places);
}

bool households_solve(Households *households, Error *err)
{
    const Stops *stops = &households->model->stops;
    const Machine machine = present_machine(households);
    Solver *solver = households->solver;
    Pace pace = {.batch = MIN(FIRST_BATCH, stops->max_iterations)};
    double change;

    do {
        if (!solver_run(solver, &machine, 0, 2 * pace.batch, err) ||
            !solver_read_shares(solver, households->changes, 0, machine.teams, true, &change, err))
            return false;
        sink_log(solver->out, "policy", pace.done + pace.batch, change, NULL);
    } while (pace_on(&pace, change, stops->policy, stops->max_iterations));

    g_clear_pointer(&households->miss, g_free);
    if (!(change <= stops->policy))
        miss_set(&households->miss, "policy", change, stops->policy,
                 "raise solver.max_iterations or solver.policy_tolerance");
    return true;
}

bool households_decide(Households *households, Error *err)
{
    const Machine machine = present_machine(households);

    return solver_run(households->solver, &machine, 1, 1, err);
}

bool households_plan_back(const Households *households, const Buffer *situations, unsigned dates,
                          Buffer *history, Error *err)
{
    Device *device = households->solver->device;
    const size_t bytes = households_table_bytes(households);
    Households planners = *households;

    planners.consumption = device_buffer(device, bytes);
    planners.intent = device_buffer(device, bytes);
    device_copy(device, planners.consumption, 0, households->consumption, 0, bytes);

    const Machine machine = policy_machine(&planners, situations, dates, history);
    const bool planned = solver_run(households->solver, &machine, 0, 2 * dates, err);
    device_release(device, planners.consumption);
    device_release(device, planners.intent);
    return planned;
}
