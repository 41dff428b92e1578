/* The fake news matrix is effects times news: what saving more now does to an outcome t periods on, times how
 * much more is saved for a change s periods ahead. It is made for a batch of periods t at a time. */
#include "jobs/economy/jacobian/responses.h"

#include "jobs/economy/jacobian/product.h"

/* Multiples of PRODUCT_ROWS. A CPU's batch stays in its cache, and a GPU's fills it. */
enum {
    CPU_BATCH = 60,
    GPU_BATCH = 300
};

struct Responses {
    const Population *population;
    Solver *solver;
    Program *program;
    News *news;
    unsigned periods;
    unsigned outcomes;
    unsigned batch;
    unsigned width; /* the periods, in whole panels */
    unsigned period;

    Buffer *weights[MAX_NUDGES]; /* of each skeleton */
    Buffer *outlooks;            /* [outcome][cell] */
    Buffer *expected;
    Buffer *effects;          /* [t][outcome][cell] */
    Buffer *of_kept;          /* [t][outcome][column of the kept news] */
    Buffer *device_fake_news; /* [t][outcome][input][s] */
    double *fake_news;
    double *latest;
};

void responses_free(Responses *responses)
{
    if (!responses)
        return;

    Device *device = responses->solver->device;
    Buffer *const buffers[] = {responses->outlooks, responses->expected, responses->effects,
                               responses->of_kept, responses->device_fake_news};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        device_release(device, buffers[i]);
    for (size_t input = 0; input < MAX_NUDGES; input++)
        device_release(device, responses->weights[input]);
    news_free(responses->news);
    g_free(responses->fake_news);
    g_free(responses->latest);
    g_free(responses);
}

static size_t period_entries(const Responses *self)
{
    return (size_t)self->outcomes * self->news->inputs * self->width;
}

static bool trace_effects(const Responses *self, unsigned periods, Error *err)
{
    const Households *households = self->population->households;
    Grid grid;
    Pacer pacer = solver_pacer_for_copies(self->solver, self->outcomes, shape_cells(&households->shape),
                                          (Range){0, 2UL * periods}, &grid);

    while (pacer_next(&pacer, self->solver->out, err))
        LAUNCH(self->solver->device, self->program, "trace_effects", grid, arg_u32(pacer.launch.first),
               arg_u32(pacer.launch.count), arg_record(&households->shape, sizeof(Shape)),
               arg_u32(self->outcomes), arg_buffer(households->primitives),
               arg_buffer(self->news->usual->places), arg_buffer(self->population->mass),
               arg_buffer(self->outlooks), arg_buffer(self->expected), arg_buffer(self->effects));
    return !err->code;
}

static bool multiply_kept(const Responses *self, unsigned rows, Error *err)
{
    const Shape *shape = &self->population->households->shape;
    const Product product = {
        .rows = rows,
        .columns = self->news->width,
        .runs = shape->tables * shape->incomes,
        .run_terms = self->news->occupied,
        .run_stride = shape->stride,
        .left_stride = (unsigned)shape_cells(shape),
        .result_stride = self->news->width,
    };

    return multiply(self->solver, self->program, &product, self->effects, self->news->kept, self->of_kept,
                    err);
}

/* From the dates of each skeleton to all dates. */
static bool interpolate(const Responses *self, unsigned rows, Error *err)
{
    Product product = {.rows = rows,
                       .columns = self->width,
                       .runs = 1,
                       .left_stride = self->news->width,
                       .result_stride = self->news->inputs * self->width};

    for (unsigned input = 0; input < self->news->inputs; input++) {
        product.run_terms = product.run_stride = self->news->skeletons[input].count;
        if (!multiply(self->solver, self->program, &product, self->of_kept, self->weights[input],
                      self->device_fake_news, err))
            return false;
        product.left_first += product.run_terms;
        product.result_first += self->width;
    }
    return true;
}

static bool queue_batch(const Responses *self, unsigned first, Error *err)
{
    const unsigned periods = first < self->periods ? MIN(self->batch, self->periods - first) : 0;

    return trace_effects(self, periods, err) && multiply_kept(self, periods * self->outcomes, err) &&
           interpolate(self, periods * self->outcomes, err);
}

static void add_buffers(Responses *self)
{
    Device *device = self->solver->device;
    const News *news = self->news;
    const size_t cells = shape_cells(&self->population->households->shape);
    const size_t rows = (size_t)self->batch * self->outcomes;

    for (unsigned input = 0; input < news->inputs; input++)
        self->weights[input] = panels_from(self->solver, news->skeletons[input].weights,
                                           news->skeletons[input].count, self->periods);
    self->outlooks = device_buffer(device, self->outcomes * cells * sizeof(double));
    self->expected = device_buffer(device, self->outcomes * cells * sizeof(double));
    self->effects = device_buffer(device, rows * cells * sizeof(double));
    self->of_kept = device_buffer(device, rows * news->width * sizeof(double));
    self->device_fake_news = device_buffer(device, self->batch * period_entries(self) * sizeof(double));
    self->fake_news = g_new(double, self->batch *period_entries(self));
    self->latest = g_new(double, period_entries(self));
}

Responses *responses_new(const Population *population, unsigned periods, unsigned outcomes,
                         const Nudge *nudges, unsigned inputs, Error *err)
{
    const Households *households = population->households;
    Solver *solver = households->solver;
    const unsigned all_periods = (periods + PRODUCT_ROWS - 1) / PRODUCT_ROWS * PRODUCT_ROWS;
    g_autoptr(Responses) self = g_new(Responses, 1);

    *self = (Responses){
        .population = population,
        .solver = solver,
        .program = solver_news_program(solver, households->model),
        .news = news_new(population, periods, nudges, inputs, err),
        .periods = periods,
        .outcomes = outcomes,
        .batch = MIN(all_periods, device_size(solver->device, CPU_BATCH, GPU_BATCH)),
        .width = panels_width(solver, periods),
    };
    if (!self->news)
        return NULL;
    add_buffers(self);

    const Policy *usual = self->news->usual;
    LAUNCH(solver->device, self->program, "list_outcomes",
           solver_grid_for(solver, shape_cells(&usual->shape)), arg_record(&usual->shape, sizeof(Shape)),
           arg_u32(outcomes), arg_buffer(households->primitives), arg_buffer(usual->device_situations),
           arg_buffer(usual->consumption), arg_buffer(usual->places), arg_buffer(self->outlooks));
    return queue_batch(self, 1, err) ? g_steal_pointer(&self) : NULL;
}

static double *latest_of(const Responses *self, size_t input, size_t outcome)
{
    return self->latest + (input * self->outcomes + outcome) * self->periods;
}

/* In period 0 the mass is as usual, and only choices change. */
static void respond_directly(const Responses *self)
{
    const size_t inputs = self->news->inputs;

    for (size_t input = 0; input < inputs; input++) {
        for (size_t outcome = 0; outcome < self->outcomes; outcome++) {
            for (size_t s = 0; s < self->periods; s++)
                latest_of(self, input, outcome)[s] = self->news->sketches[s * inputs + input].means[outcome];
        }
    }
}

/* A change s periods ahead acts at t as one s - 1 ahead does at t - 1, and through its first news besides. */
static void accumulate(const Responses *self, const double *fake_news)
{
    for (size_t outcome = 0; outcome < self->outcomes; outcome++) {
        for (size_t input = 0; input < self->news->inputs; input++, fake_news += self->width) {
            double *latest = latest_of(self, input, outcome);

            for (size_t s = self->periods - 1; s > 0; s--)
                latest[s] = latest[s - 1] + fake_news[s];
            latest[0] = fake_news[0];
        }
    }
}

const double *responses_next(Responses *responses, Error *err)
{
    const unsigned period = responses->period++;
    const size_t entries = period_entries(responses);

    if (period == 0) {
        respond_directly(responses);
        return responses->latest;
    }

    const size_t in_batch = (period - 1) % responses->batch;
    if (in_batch == 0 &&
        (!device_read(responses->solver->device, responses->device_fake_news, 0, responses->fake_news,
                      responses->batch * entries * sizeof(double), err) ||
         !queue_batch(responses, period + responses->batch, err)))
        return NULL;
    accumulate(responses, responses->fake_news + in_batch * entries);
    return responses->latest;
}
