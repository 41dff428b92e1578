#include "jobs/economy/distribution/jacobian.h"

#include <math.h>

#include "jobs/economy/distribution/census.h"
#include "jobs/economy/household/iterate.h"
#include "jobs/economy/household/situations.h"

enum {
    WIDEST_PANEL = 32,
    ITEMS_PER_CPU_TEAM = 600
};

/* Mass that no more than this lies beyond is left out of the products. */
static const double NEGLIGIBLE_TAIL = 1e-14;

/* A product of two cells costs far less than a step of one. */
static const double PRODUCTS_PER_CELL = 50;

struct Responses {
    const Population *population;
    Program *program;
    unsigned periods;
    unsigned outcomes;
    unsigned rows;  /* of effects for each outcome: the periods from 1, rounded up to NEWS_ROWS */
    unsigned width; /* the periods, rounded up to panels */
    unsigned occupied;

    /* The policy is a fixed point only to its tolerance, which would drown a small nudge. These factors make
     * it an exact one, and `usual` is what it then does. */
    Buffer *factors;
    Policy *usual;
    Means usual_means;

    Policy *nudged;
    Buffer *effects;
    Buffer *news;
    Buffer *products;
};

void responses_free(Responses *responses)
{
    if (!responses)
        return;

    Buffer *const buffers[] = {responses->factors, responses->effects, responses->news, responses->products};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        device_release(responses->usual->solver->device, buffers[i]);
    policy_free(responses->nudged);
    policy_free(responses->usual);
    g_free(responses);
}

static bool find_usual(Responses *self, Error *err)
{
    const Population *population = self->population;
    const Households *households = population->households;
    Means types[MAX_TYPES];

    situations_foreseen(households->model, &population->prices, population->prices.gross_return,
                        households->limit, self->usual->situations);
    if (!households_plan_back(households, self->usual, NULL, err))
        return false;
    households_find_factors(households, households->policy->consumption, self->usual->consumption,
                            self->factors);
    if (!households_plan_back(households, self->usual, self->factors, err) ||
        !take_census(households, self->usual, population->mass, 1, types, err))
        return false;
    self->usual_means = means_sum(types, households->shape.types);
    return true;
}

static bool find_occupied(Responses *self, Error *err)
{
    const Population *population = self->population;
    const Shape *shape = &population->households->shape;
    g_autofree double *marginals =
        read_marginals(population->households, population->policy, population->mass, err);
    double tail = 0;

    for (self->occupied = shape->points; marginals && self->occupied > 1; self->occupied--) {
        for (unsigned type = 0; type < shape->types; type++)
            tail += marginals[type * shape->stride + self->occupied - 1];
        if (tail > NEGLIGIBLE_TAIL)
            break;
    }
    return marginals != NULL;
}

static bool trace_effects(const Responses *self, Outcome outcome, Error *err)
{
    const Households *households = self->population->households;
    Solver *solver = households->solver;
    const Arg shape = arg_record(&households->shape, sizeof(Shape));
    const size_t cells = shape_cells(&households->shape);
    Buffer *outlook = device_buffer(solver->device, cells * sizeof(double));
    Buffer *expected = device_buffer(solver->device, cells * sizeof(double));
    const Grid grid = solver_grid_for(solver, cells);
    Pacer pacer =
        solver_pacer(solver, grid, (Range){2UL * outcome * self->rows, 2UL * self->rows}, (double)cells);

    LAUNCH(solver->device, self->program, "list_outcome", solver_grid_for(solver, cells), shape,
           arg_buffer(households->primitives), arg_buffer(self->usual->device_situations),
           arg_buffer(self->usual->consumption), arg_buffer(self->usual->places), arg_u32(outcome),
           arg_buffer(outlook));

    while (pacer_next(&pacer, solver->out, err))
        LAUNCH(solver->device, self->program, "trace_effects", grid, arg_u32(pacer.launch.first),
               arg_u32(pacer.launch.count), shape, arg_buffer(households->primitives),
               arg_buffer(self->usual->places), arg_buffer(self->population->mass), arg_buffer(outlook),
               arg_buffer(expected), arg_buffer(self->effects));
    device_release(solver->device, outlook);
    device_release(solver->device, expected);
    return !err->code;
}

static unsigned round_up(unsigned count, unsigned unit)
{
    return (count + unit - 1) / unit * unit;
}

Responses *responses_new(const Population *population, unsigned periods, unsigned outcomes, Error *err)
{
    const Households *households = population->households;
    Solver *solver = households->solver;
    const size_t bytes = shape_cells(&households->shape) * sizeof(double);
    const unsigned rows = round_up(periods - 1, NEWS_ROWS);
    const unsigned width = round_up(periods, WIDEST_PANEL);
    g_autoptr(Responses) self = g_new(Responses, 1);

    *self = (Responses){
        .population = population,
        .program = solver_news_program(solver, households->model),
        .periods = periods,
        .outcomes = outcomes,
        .rows = rows,
        .width = width,
        .factors = device_buffer(solver->device, bytes),
        .usual = policy_new(solver, households->shape, 1),
        .nudged = policy_new(solver, households->shape, periods),
        .effects = device_buffer(solver->device, bytes * outcomes * rows),
        .news = device_buffer(solver->device, bytes * width),
        .products = device_buffer(solver->device, sizeof(double) * outcomes * rows * width),
    };
    if (!find_usual(self, err) || !find_occupied(self, err))
        return NULL;
    for (unsigned outcome = 0; outcome < outcomes; outcome++) {
        if (!trace_effects(self, outcome, err))
            return NULL;
    }
    return g_steal_pointer(&self);
}

/* The change comes in the last period, so each earlier one shows what news of it does from so far ahead. */
static bool plan_nudged(const Responses *self, const Prices *nudged, Error *err)
{
    const Households *households = self->population->households;
    const Prices *usual = &self->population->prices;

    for (unsigned t = 0; t < self->periods; t++)
        situations_foreseen(households->model, t + 1 == self->periods ? nudged : usual,
                            (t + 2 == self->periods ? nudged : usual)->gross_return, households->limit,
                            self->nudged->situations + t * households->shape.types);
    return households_plan_back(households, self->nudged, self->factors, err);
}

static bool multiply_news(const Responses *self, Error *err)
{
    const Households *households = self->population->households;
    Solver *solver = households->solver;
    const DeviceInfo *info = device_info(solver->device);
    const Arg shape = arg_record(&households->shape, sizeof(Shape));
    const size_t cells = shape_cells(&households->shape);
    const unsigned rows = self->outcomes * self->rows;
    const unsigned panel = info->lanes * MIN(info->team, WIDEST_PANEL);
    const unsigned columns = round_up(self->periods, panel) / info->lanes;
    const unsigned items = rows / NEWS_ROWS * columns;
    Pacer pacer = solver_pacer(solver, (Grid){0}, (Range){0, items},
                               (double)cells * NEWS_ROWS * info->lanes / PRODUCTS_PER_CELL);

    LAUNCH(solver->device, self->program, "pack_news", solver_grid_for(solver, cells * self->periods), shape,
           arg_buffer(households->primitives), arg_u32(self->periods), arg_buffer(self->usual->places),
           arg_buffer(self->nudged->places), arg_buffer(self->news));
    while (pacer_next(&pacer, solver->out, err)) {
        const unsigned count = pacer.launch.count;
        /* An even number shares out evenly over most processors. */
        const unsigned teams = round_up(count / (info->team > 1 ? info->team : ITEMS_PER_CPU_TEAM) + 1, 2);

        LAUNCH(solver->device, self->program, "multiply_news", solver_grid(solver, teams),
               arg_u32(pacer.launch.first), arg_u32(count), shape, arg_u32(self->occupied), arg_u32(columns),
               arg_u32(self->width), arg_buffer(self->effects), arg_buffer(self->news),
               arg_buffer(self->products));
    }
    return !err->code;
}

static double outcome_of(const Means *means, Outcome outcome)
{
    return outcome == OUTCOME_SAVINGS ? means->savings
           : outcome == OUTCOME_LABOR ? means->labor
                                      : means->hours;
}

/* A change s periods ahead acts at t as one s - 1 ahead does at t - 1, and through its first news besides. */
static void accumulate(const Responses *self, Outcome outcome, const Means *direct, const double *products,
                       double size, double *jacobian)
{
    const size_t periods = self->periods;
    const unsigned types = self->usual->shape.types;

    for (size_t s = 0; s < periods; s++) {
        const Means means = means_sum(direct + (periods - 1 - s) * types, types);

        jacobian[s] = (outcome_of(&means, outcome) - outcome_of(&self->usual_means, outcome)) / size;
    }
    for (size_t t = 1; t < periods; t++) {
        const double *news = products + (outcome * self->rows + t - 1) * self->width;

        for (size_t s = 0; s < periods; s++)
            jacobian[t * periods + s] = news[s] / size + (s > 0 ? jacobian[(t - 1) * periods + s - 1] : 0);
    }
}

double *responses_to(const Responses *responses, const Prices *nudged, double size, Error *err)
{
    const Population *population = responses->population;
    const size_t entries = (size_t)responses->periods * responses->periods;
    g_autofree Means *direct = g_new(Means, responses->periods * responses->usual->shape.types);

    if (!plan_nudged(responses, nudged, err) || !multiply_news(responses, err) ||
        !take_census(population->households, responses->nudged, population->mass, 1, direct, err))
        return NULL;

    g_autofree double *products =
        solver_read(population->households->solver, responses->products,
                    (size_t)responses->outcomes * responses->rows * responses->width, err);
    double *jacobians = products ? g_new(double, responses->outcomes *entries) : NULL;
    for (unsigned outcome = 0; jacobians && outcome < responses->outcomes; outcome++)
        accumulate(responses, outcome, direct, products, size, jacobians + outcome * entries);
    return jacobians;
}
