#include "jobs/economy/household/households.h"

#include <math.h>
#include <string.h>

/* Below these, a coarse grid costs more in launches and waits than it saves. */
enum {
    LEAST_HELPED_POINTS = 150,
    LEAST_HELPED_CELLS = 2000
};

/* At a multiple of this, the rows of a column would compete for a few sets of a cache. */
enum {
    CLASHING_STRIDE = 128
};

size_t shape_cells(const Shape *shape)
{
    return (size_t)shape->tables * shape->cells;
}

size_t policy_cells(const Policy *policy)
{
    return policy->dates * shape_cells(&policy->shape);
}

Policy *policy_new(Solver *solver, Shape shape, unsigned dates)
{
    Policy *policy = g_new(Policy, 1);
    Device *device = solver->device;
    const size_t date_bytes = shape_cells(&shape) * sizeof(double);

    *policy = (Policy){
        .solver = solver,
        .shape = shape,
        .dates = dates,
        .situations = g_new0(Situation, dates * shape.tables),
        .device_situations = device_buffer(device, sizeof(Situation) * dates * shape.tables),
        .endogenous = device_buffer(device, (shape.frisch > 0 ? 2 : 1) * date_bytes),
        .consumption = device_buffer(device, dates * date_bytes),
        .places = device_buffer(device, dates * date_bytes),
        .changes = device_buffer(device, MAX_TEAMS * sizeof(double)),
    };
    return policy;
}

void policy_free(Policy *policy)
{
    if (!policy)
        return;

    Buffer *const buffers[] = {policy->device_situations,
                               policy->endogenous,
                               policy->consumption,
                               policy->places,
                               policy->mpcs,
                               policy->changes};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        device_release(policy->solver->device, buffers[i]);
    g_free(policy->situations);
    g_free(policy);
}

void policy_write_situations(const Policy *policy)
{
    device_write(policy->solver->device, policy->device_situations, 0, policy->situations,
                 sizeof(Situation) * policy->dates * policy->shape.tables);
}

void policy_keep_mpcs(Policy *policy)
{
    if (!policy->mpcs)
        policy->mpcs = device_buffer(policy->solver->device, policy_cells(policy) * sizeof(double));
}

/* Grids */

double grid_wealth(const Discretization *discretization, double limit, double along)
{
    return (discretization->max_assets + limit) * pow(along, discretization->curvature);
}

double row_at(const double *row, double place)
{
    const size_t cell = (size_t)place;

    return row[cell] + (place - (double)cell) * (row[cell + 1] - row[cell]);
}

unsigned coarse_points(unsigned points)
{
    return MIN((unsigned)(4 * sqrt(points)), points / 2);
}

/* Near a limit that leaves nothing to live on, mass thins as wealth^γ while utility grows as wealth^(1-γ).
 * The histogram keeps that order only where a gap is under 2 / γ² of its wealth. */
static unsigned first_resolved_point(const Model *model, const Discretization *discretization)
{
    const double point = ceil(discretization->curvature * model->risk_aversion * model->risk_aversion / 2);

    return (unsigned)fmin(point, discretization->points / 4.0);
}

static Shape shape_for(const Model *model, const Discretization *discretization)
{
    const unsigned nodes = model->macro_states > 1 ? discretization->capital_points : 1;
    const unsigned least_stride = (discretization->points / ROW_ALIGNMENT + 1) * ROW_ALIGNMENT;
    const unsigned stride = least_stride + (least_stride % CLASHING_STRIDE ? 0 : ROW_ALIGNMENT);

    return (Shape){
        .macro_states = model->macro_states,
        .nodes = nodes,
        .types = model->type_count,
        .tables = model->macro_states * nodes * model->type_count,
        .incomes = model->incomes,
        .points = discretization->points,
        .stride = stride,
        .cells = model->incomes * stride,
        .first_resolved = first_resolved_point(model, discretization),
        .risk_aversion = model->risk_aversion,
        .frisch = model->frisch,
        .disutility = model->disutility,
    };
}

static size_t pairs_of(const Model *model)
{
    return (size_t)model->macro_states * model->incomes;
}

static void write_primitives(Households *self)
{
    const Shape *shape = &self->shape;
    const size_t pairs = pairs_of(self->model);
    const size_t count = shape->stride + pairs + pairs * pairs;
    g_autofree double *primitives = g_new(double, count);

    for (unsigned j = 0; j < shape->stride; j++)
        primitives[j] = self->grid[j] = grid_wealth(&self->discretization, self->limit,
                                                    (double)MIN(j, shape->points - 1) / (shape->points - 1));
    memcpy(primitives + shape->stride, self->model->levels, pairs * sizeof(double));
    memcpy(primitives + shape->stride + pairs, self->model->income_moves, pairs * pairs * sizeof(double));
    device_write(self->solver->device, self->primitives, 0, primitives, count * sizeof(double));
}

static Households *households_alone(Solver *solver, const Model *model, const Discretization *discretization)
{
    Households *self = g_new(Households, 1);
    const Shape shape = shape_for(model, discretization);
    const size_t pairs = pairs_of(model);

    *self = (Households){
        .solver = solver,
        .model = model_ref(model),
        .discretization = *discretization,
        .shape = shape,
        .limit = isfinite(model->borrowing_limit) ? model->borrowing_limit : 0,
        .grid = g_new(double, shape.stride),
        .primitives = device_buffer(solver->device, (shape.stride + pairs + pairs * pairs) * sizeof(double)),
        .policy = policy_new(solver, shape, 1),
    };
    write_primitives(self);
    return self;
}

Households *households_new(Solver *solver, const Model *model, const Discretization *discretization)
{
    Households *self = households_alone(solver, model, discretization);
    Discretization coarse = *discretization;

    coarse.points = coarse_points(discretization->points);
    if (discretization->points >= LEAST_HELPED_POINTS && shape_cells(&self->shape) >= LEAST_HELPED_CELLS &&
        !model->life.ages && !solver_is_launch_bound(solver, shape_cells(&self->shape)))
        self->coarse = households_new(solver, model, &coarse);
    return self;
}

void households_free(Households *households)
{
    if (!households)
        return;
    households_free(households->coarse);
    policy_free(households->policy);
    device_release(households->solver->device, households->primitives);
    model_unref(households->model);
    g_free(households->grid);
    g_free(households);
}

void households_change(Households *households, const Model *model, double limit)
{
    if (!households || (model == households->model && limit == households->limit))
        return;
    model_ref(model);
    model_unref(households->model);
    households->model = model;
    households->limit = limit;
    households->shape = households->policy->shape = shape_for(model, &households->discretization);
    write_primitives(households);
    households_change(households->coarse, model, limit);
}

/* Planning */

bool households_step(const Households *households, const Policy *policy, const Policy *later,
                     const Buffer *factors, unsigned first_step, unsigned steps, Error *err)
{
    Solver *solver = households->solver;
    const size_t cells = shape_cells(&policy->shape);
    const Grid grid = solver_grid_for(solver, cells);
    Pacer pacer =
        solver_pacer(solver, grid, (Range){first_step, steps}, (double)cells * policy->shape.macro_states);

    while (pacer_next(&pacer, solver->out, err))
        LAUNCH(solver->device, solver->program, "plan_back", grid, arg_u32(pacer.launch.first),
               arg_u32(pacer.launch.count), arg_record(&policy->shape, sizeof(Shape)),
               arg_buffer(households->primitives), arg_buffer(policy->device_situations),
               arg_u32(policy->dates), arg_buffer(later->consumption), arg_buffer(later->places),
               arg_buffer(factors), arg_buffer(policy->endogenous), arg_buffer(policy->consumption),
               arg_buffer(policy->places), arg_buffer(policy->mpcs),
               arg_buffer(pacer.left.count ? NULL : policy->changes));
    return !err->code;
}

bool households_plan_back(const Households *households, const Policy *policy, Error *err)
{
    policy_write_situations(policy);
    return households_step(households, policy, households->policy, NULL, 0, 2 * policy->dates, err);
}

bool households_decide(const Households *households, const Policy *policy, Error *err)
{
    policy_write_situations(policy);
    return households_step(households, policy, households->policy, NULL, 1, 1, err);
}
