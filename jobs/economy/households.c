#include "jobs/economy/households.h"

#include <math.h>

#include "jobs/economy/coarse.h"

enum {
    FIRST_BATCH = 16,
    MAX_COARSE_ITERATIONS = 2000
};

size_t households_table_bytes(const Households *households)
{
    return households->shape.cells * sizeof(double);
}

static size_t all_bytes(const Households *households)
{
    return households->tables * households_table_bytes(households);
}

/* Pooled buffers, not ones kept by content: a changed parameter then allocates nothing. */
static Households *households_on(Solver *solver, const Model *model, const double *income_moves,
                                 unsigned points)
{
    Households *self = g_new(Households, 1);
    Device *device = solver->device;
    const size_t pairs = model->macro_states * model->incomes;

    *self = (Households){
        .solver = solver,
        .model = model,
        .income_moves = income_moves,
        .shape = model_shape(model, points),
        .tables = model->macro_states * model->nodes,
        .assets = model_grid(model, points),
    };
    self->situation_list = g_new0(Situation, self->tables);
    self->grid = device_buffer_from(device, self->assets, self->shape.stride * sizeof(double));
    self->levels = device_buffer_from(device, model->levels, pairs * sizeof(double));
    self->moves = device_buffer_from(device, income_moves, pairs * pairs * sizeof(double));
    self->situations = device_buffer(device, self->tables * sizeof(Situation));
    self->consumption = device_buffer(device, all_bytes(self));
    self->intent = device_buffer(device, all_bytes(self));
    self->places = device_buffer(device, all_bytes(self));
    self->changes = device_buffer(device, MAX_TEAMS * sizeof(double));
    return self;
}

Households *households_new(Solver *solver, const Model *model, const double *income_moves)
{
    Households *self = households_on(solver, model, income_moves, model->points);

    if (coarse_points(model->points)) {
        Households *coarse = households_on(solver, model, income_moves, coarse_points(model->points));

        coarse->situations = self->situations;
        coarse->factors = device_buffer(solver->device, all_bytes(coarse));
        self->coarse = g_new(Coarse, 1);
        *self->coarse = (Coarse){coarse, device_buffer(solver->device, all_bytes(self)),
                                 device_buffer(solver->device, all_bytes(coarse))};
    }
    return self;
}

void households_free(Households *households)
{
    if (!households)
        return;
    if (households->coarse)
        households_free(households->coarse->households);
    g_free(households->coarse);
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
         arg_buffer(self->grid), arg_buffer(self->levels), arg_buffer(self->moves), arg_buffer(self->factors),
         arg_buffer(self->consumption), arg_buffer(self->intent), arg_buffer(places),
         arg_buffer(self->changes)},
    };
}

static void write_situations(const Households *self)
{
    device_write(self->solver->device, self->situations, 0, self->situation_list,
                 self->tables * sizeof(Situation));
}

static bool iterate(const Households *self, unsigned count, double *change, Error *err)
{
    const Machine machine = policy_machine(self, self->situations, 0, self->places);

    return solver_run(self->solver, &machine, 0, 2 * count, err) &&
           (!change || solver_read_shares(self->solver, self->changes, 0, machine.teams, true, change, err));
}

/* Sets the factors under which the coarse grid's next iteration does what the fine grid's does. */
static bool align_coarse(const Households *self, Error *err)
{
    Solver *solver = self->solver;
    const Households *coarse = self->coarse->households;
    Households unbent = *coarse;

    unbent.factors = NULL;
    coarse_watch(self, self->consumption);
    if (!iterate(self, 1, NULL, err))
        return false;
    coarse_restrict(self, CONSUMPTION_TABLE, self->consumption, coarse->consumption);
    if (!iterate(&unbent, 1, NULL, err))
        return false;
    LAUNCH(solver->device, solver->program, "divide_cells", solver_grid(solver, 1),
           arg_u32(coarse->tables * coarse->shape.cells), arg_buffer(self->coarse->target),
           arg_buffer(coarse->consumption), arg_buffer(coarse->factors));
    device_copy(solver->device, coarse->consumption, 0, self->coarse->target, 0, all_bytes(coarse));
    return true;
}

static bool correct_on_coarse(const Households *self, double fine_change, Error *err)
{
    const Households *coarse = self->coarse->households;
    Pace pace = {.batch = FIRST_BATCH};
    double change;

    if (!align_coarse(self, err))
        return false;
    do {
        if (!iterate(coarse, pace.batch, &change, err))
            return false;
    } while (pace_on(&pace, change, COARSE_GAIN * fine_change, MAX_COARSE_ITERATIONS));
    if (change < fine_change)
        coarse_prolong(self, CONSUMPTION_TABLE, coarse->consumption, self->consumption);
    return true;
}

bool households_solve(Households *households, Error *err)
{
    const Stops *stops = &households->model->stops;
    bool is_cycling = households->coarse != NULL;
    Pace pace = {.batch = MIN(is_cycling ? STEPS_PER_CYCLE : FIRST_BATCH, stops->max_iterations),
                 .residual = INFINITY};
    double change;

    write_situations(households);
    for (;;) {
        if (!iterate(households, pace.batch, &change, err))
            return false;
        sink_log(households->solver->out, "policy", pace.done + pace.batch, change, NULL);
        is_cycling = is_cycling && coarse_is_helping(pace.residual, change);
        if (!pace_on(&pace, change, stops->policy, stops->max_iterations))
            break;
        if (is_cycling && !correct_on_coarse(households, change, err))
            return false;
        pace.batch = is_cycling ? MIN(pace.batch, STEPS_PER_CYCLE) : pace.batch;
    }

    g_clear_pointer(&households->miss, g_free);
    if (!(change <= stops->policy))
        miss_set(&households->miss, "policy", change, stops->policy,
                 "raise solver.max_iterations or solver.policy_tolerance");
    return true;
}

bool households_decide(Households *households, Error *err)
{
    const Machine machine = policy_machine(households, households->situations, 0, households->places);

    write_situations(households);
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
