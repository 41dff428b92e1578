/* The fake news matrix is effects times news: what saving more now does to an outcome t periods on, times how
 * much more is saved for a change s periods ahead. It is made for a span of periods t at a time.
 *
 * While the caller takes one span's responses, the device multiplies the next and traces the one after. */
#include "jobs/economy/jacobian/responses.h"

#include <string.h>

#include "jobs/economy/jacobian/product.h"
#include "jobs/economy/jacobian/sketcher.h"

struct Responses {
    const Population *population;
    Solver *solver;
    Program *program;
    News *news;
    unsigned periods;
    unsigned outcomes;
    unsigned width;  /* of a row of fake news: [s][input], and room for a last panel */
    unsigned period; /* the next to be given */

    Buffer *outlooks; /* [outcome][cell] */
    Buffer *expected;
    Buffer *reaches;
    Sketcher *sketcher;       /* its span has the effects */
    Buffer *of_kept;          /* [t][outcome][member of a span of news] */
    Buffer *device_fake_news; /* [t][outcome][s][input] */
    double *fake_news;
    double *latest;
};

/* The skeleton of a span of effects, on the device. */
typedef struct Effects {
    unsigned tables; /* [t][outcome] */
    unsigned count;
    Buffer *members;
    Buffer *weights; /* [table][member] */
} Effects;

void responses_free(Responses *responses)
{
    if (!responses)
        return;

    Buffer *const buffers[] = {responses->outlooks, responses->expected, responses->reaches,
                               responses->of_kept, responses->device_fake_news};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        device_release(responses->solver->device, buffers[i]);
    sketcher_free(responses->sketcher);
    news_free(responses->news);
    g_free(responses->fake_news);
    g_free(responses->latest);
    g_free(responses);
}

/* The periods of the span that starts at `first`. Spans start at period 1, and may lie past the last. */
static unsigned span_periods(const Responses *self, unsigned first)
{
    return first < self->periods ? MIN(SPAN_DATES, self->periods - first) : 0;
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
               arg_buffer(self->news->usual->places), arg_buffer(self->reaches), arg_buffer(self->outlooks),
               arg_buffer(self->expected), arg_buffer(self->sketcher->span));
    sketcher_queue(self->sketcher, (Range){0, periods}, NULL);
    return !err->code;
}

/* Multiplying */

/* The product of the two skeletons, as a right factor. */
static Buffer *multiply_members(const Responses *self, const Effects *effects, const NewsSpan *news,
                                Error *err)
{
    const Shape *shape = &self->population->households->shape;
    const Product product = {
        .rows = effects->count,
        .columns = panels_width(self->solver, news->members),
        .runs = shape->tables * shape->incomes,
        .run_terms = self->sketcher->occupied,
        .run_stride = shape->stride,
        .left_stride = (unsigned)shape_cells(shape),
    };

    return multiply_in_parts(self->solver, self->program, product,
                             (Factors){self->sketcher->span, effects->members, news->kept}, err);
}

static Product product_of(unsigned rows, unsigned terms, unsigned columns)
{
    return (Product){.rows = rows,
                     .columns = columns,
                     .runs = 1,
                     .run_terms = terms,
                     .run_stride = terms,
                     .left_stride = terms,
                     .result_stride = columns};
}

/* Fills the fake news from column `first`. Its last panel runs over, so spans of news must come in order. */
static bool multiply_spans(const Responses *self, const Effects *effects, const NewsSpan *news,
                           unsigned first, Error *err)
{
    Solver *solver = self->solver;
    const Product to_periods =
        product_of(effects->tables, effects->count, panels_width(solver, news->members));
    Product to_dates = product_of(effects->tables, news->members, panels_width(solver, news->tables));
    Buffer *of_members = multiply_members(self, effects, news, err);

    to_dates.left_stride = to_periods.columns;
    to_dates.result_first = first;
    to_dates.result_stride = self->width;

    const bool is_queued =
        of_members &&
        multiply(solver, self->program, to_periods, (Factors){effects->weights, NULL, of_members},
                 self->of_kept, err) &&
        multiply(solver, self->program, to_dates, (Factors){self->of_kept, NULL, news->weights},
                 self->device_fake_news, err);
    device_release(solver->device, of_members);
    return is_queued;
}

/* Waits for the effects that were last traced, and queues their fake news. */
static bool multiply_effects(const Responses *self, unsigned periods, Error *err)
{
    Device *device = self->solver->device;
    const News *news = self->news;
    g_auto(Skeleton) skeleton = {0};

    if (!sketcher_find_skeleton(self->sketcher, periods, &skeleton, err))
        return false;

    const unsigned tables = periods * self->outcomes;
    const Effects effects = {
        tables, skeleton.count,
        device_buffer_from(device, skeleton.members, skeleton.count * sizeof(unsigned)),
        device_buffer_from(device, skeleton.weights, sizeof(double) * tables * skeleton.count)};
    bool is_queued = true;
    for (unsigned span = 0; is_queued && span < news->span_count; span++)
        is_queued = multiply_spans(self, &effects, &news->spans[span], span * SPAN_DATES * news->inputs, err);
    device_release(device, effects.members);
    device_release(device, effects.weights);
    return is_queued;
}

/* Queues the fake news of the span from period `first`, and the effects of the next. */
static bool work_ahead(const Responses *self, unsigned first, Error *err)
{
    return first >= self->periods || (multiply_effects(self, span_periods(self, first), err) &&
                                      trace_effects(self, span_periods(self, first + SPAN_DATES), err));
}

/* Starting */

static void add_buffers(Responses *self)
{
    Device *device = self->solver->device;
    const unsigned inputs = self->news->inputs;
    const size_t table_bytes = shape_cells(&self->population->households->shape) * sizeof(double);
    const size_t rows = (size_t)span_periods(self, 1) * self->outcomes;

    self->width = self->periods * inputs + panels_width(self->solver, 1);
    self->outlooks = device_buffer(device, self->outcomes * table_bytes);
    self->expected = device_buffer(device, self->outcomes * table_bytes);
    self->reaches = device_buffer(device, table_bytes);
    self->of_kept =
        device_buffer(device, rows * panels_width(self->solver, SPAN_DATES * inputs) * sizeof(double));
    self->device_fake_news = device_buffer(device, rows * self->width * sizeof(double));
    self->fake_news = g_new(double, rows * self->width);
    self->latest = g_memdup2(self->news->direct, sizeof(double) * self->outcomes * self->periods * inputs);
}

static void list_outcomes(const Responses *self)
{
    const Policy *usual = self->news->usual;

    LAUNCH(self->solver->device, self->program, "list_outcomes",
           solver_grid_for(self->solver, shape_cells(&usual->shape)),
           arg_record(&usual->shape, sizeof(Shape)), arg_u32(self->outcomes),
           arg_buffer(self->population->households->primitives), arg_buffer(usual->device_situations),
           arg_buffer(usual->consumption), arg_buffer(usual->places), arg_buffer(self->outlooks),
           arg_buffer(self->reaches));
}

Responses *responses_new(const Population *population, unsigned periods, unsigned outcomes,
                         const Nudge *nudges, unsigned inputs, Error *err)
{
    const Households *households = population->households;
    g_autoptr(Responses) self = g_new(Responses, 1);

    *self = (Responses){
        .population = population,
        .solver = households->solver,
        .program = solver_news_program(households->solver, households->model),
        .news = news_new(population, periods, nudges, inputs, err),
        .periods = periods,
        .outcomes = outcomes,
    };
    self->sketcher = self->news ? sketcher_new(population, periods, outcomes, err) : NULL;
    if (!self->sketcher)
        return NULL;
    add_buffers(self);
    list_outcomes(self);
    return trace_effects(self, span_periods(self, 1), err) && work_ahead(self, 1, err)
               ? g_steal_pointer(&self)
               : NULL;
}

/* Responding */

/* A change s periods ahead acts at t as one s - 1 ahead does at t - 1, and through its first news besides. */
static void accumulate(const Responses *self, const double *fake_news)
{
    const size_t inputs = self->news->inputs;
    const size_t entries = self->periods * inputs;

    for (size_t outcome = 0; outcome < self->outcomes; outcome++, fake_news += self->width) {
        double *latest = self->latest + outcome * entries;

        for (size_t at = entries - 1; at >= inputs; at--)
            latest[at] = latest[at - inputs] + fake_news[at];
        memcpy(latest, fake_news, inputs * sizeof(double));
    }
}

/* In period 0 the mass is as usual, and only choices change. */
const double *responses_next(Responses *responses, Error *err)
{
    const unsigned period = responses->period++;
    const size_t entries = (size_t)responses->outcomes * responses->width;

    if (period == 0)
        return responses->latest;

    const size_t in_span = (period - 1) % SPAN_DATES;
    if (in_span == 0 &&
        (!device_read(responses->solver->device, responses->device_fake_news, 0, responses->fake_news,
                      span_periods(responses, period) * entries * sizeof(double), err) ||
         !work_ahead(responses, period + SPAN_DATES, err)))
        return NULL;
    accumulate(responses, responses->fake_news + in_span * entries);
    return responses->latest;
}
