#include "jobs/economy/jacobian/news.h"

#include <string.h>

#include "jobs/economy/household/situations.h"
#include "jobs/economy/jacobian/product.h"
#include "jobs/lib/random.h"

/* Mass that no more than this lies beyond is left out of the products. */
static const double NEGLIGIBLE_TAIL = 1e-14;

/* What tracing needs besides. Tables of news are [date][input][cell], for NEWS_BATCH dates at a time. */
typedef struct Tracer {
    const Households *households;
    Solver *solver;
    Program *program;
    News *news;
    const Nudge *nudges;
    Policy *nudged[MAX_NUDGES];
    size_t cells;
    Arg shape;

    Buffer *slopes;
    Buffer *marginals; /* the change in marginal utility at the latest date, and its expectation */
    Buffer *expected;
    Buffer *saved;
    Buffer *hours; /* NULL unless they are chosen, and are yet to be summed */
} Tracer;

static void tracer_close(Tracer *self)
{
    Buffer *const buffers[] = {self->slopes, self->marginals, self->expected, self->saved, self->hours};

    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        device_release(self->solver->device, buffers[i]);
    for (size_t input = 0; input < MAX_NUDGES; input++)
        policy_free(self->nudged[input]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tracer, tracer_close)

static Tracer tracer_open(const Households *households, News *news, const Nudge *nudges)
{
    Solver *solver = households->solver;
    const size_t cells = shape_cells(&households->shape);
    const size_t date_bytes = news->inputs * cells * sizeof(double);

    return (Tracer){
        .households = households,
        .solver = solver,
        .program = solver_news_program(solver, households->model),
        .news = news,
        .nudges = nudges,
        .cells = cells,
        .shape = arg_record(&households->shape, sizeof(Shape)),
        .slopes = device_buffer(solver->device, SLOPE_TABLES * cells * sizeof(double)),
        .marginals = device_buffer(solver->device, date_bytes),
        .expected = device_buffer(solver->device, date_bytes),
        .saved = device_buffer(solver->device, NEWS_BATCH * date_bytes),
        .hours = households->model->has_labor ? device_buffer(solver->device, NEWS_BATCH * date_bytes) : NULL,
    };
}

/* Tracing */

/* The period of a change, and the one before, which foresees its return. All earlier ones are as usual. */
static bool plan_change(const Population *population, const Prices *changed, const Policy *policy, Error *err)
{
    const Households *households = population->households;

    situations_foreseen(households->model, &population->prices, changed->gross_return, households->limit,
                        policy->situations);
    situations_foreseen(households->model, changed, population->prices.gross_return, households->limit,
                        policy->situations + households->shape.types);
    return households_plan_back(households, policy, err);
}

static bool plan_changes(Tracer *self, const Population *population, Error *err)
{
    const Policy *usual = self->news->usual;

    if (!plan_change(population, &population->prices, usual, err))
        return false;
    for (unsigned input = 0; input < self->news->inputs; input++) {
        self->nudged[input] = policy_new(self->solver, usual->shape, PLANNED_DATES);
        if (!plan_change(population, &self->nudges[input].prices, self->nudged[input], err))
            return false;
    }
    LAUNCH(self->solver->device, self->program, "linearize_policy",
           solver_grid_for(self->solver, self->cells), self->shape, arg_buffer(self->households->primitives),
           arg_buffer(usual->device_situations), arg_buffer(usual->consumption), arg_buffer(usual->places),
           arg_buffer(self->slopes));
    return true;
}

static void start_news(const Tracer *self)
{
    const Policy *usual = self->news->usual;

    for (unsigned input = 0; input < self->news->inputs; input++) {
        const Policy *nudged = self->nudged[input];
        const NewsSource source = {input, self->news->inputs, self->nudges[input].size};

        LAUNCH(self->solver->device, self->program, "start_news", solver_grid_for(self->solver, self->cells),
               self->shape, arg_buffer(self->households->primitives), arg_record(&source, sizeof source),
               arg_buffer(usual->device_situations), arg_buffer(usual->consumption),
               arg_buffer(usual->places), arg_buffer(nudged->device_situations),
               arg_buffer(nudged->consumption), arg_buffer(nudged->places), arg_buffer(self->marginals),
               arg_buffer(self->saved), arg_buffer(self->hours));
    }
}

/* Batches must come in order, from date 0. */
static bool trace_batch(const Tracer *self, Range dates, Error *err)
{
    const unsigned inputs = self->news->inputs;
    const size_t planned = dates.first == 0 ? MIN(PLANNED_DATES, dates.count) : 0;
    const Range steps = {2 * (dates.first + planned), 2 * (dates.count - planned)};
    Grid grid;
    Pacer pacer = solver_pacer_for_copies(self->solver, inputs, self->cells, steps, &grid);

    if (dates.first == 0)
        start_news(self);
    while (pacer_next(&pacer, self->solver->out, err))
        LAUNCH(self->solver->device, self->program, "trace_news", grid, arg_u32(pacer.launch.first),
               arg_u32(pacer.launch.count), self->shape, arg_u32(inputs),
               arg_buffer(self->households->primitives), arg_buffer(self->news->usual->places),
               arg_buffer(self->slopes), arg_buffer(self->marginals), arg_buffer(self->expected),
               arg_buffer(self->saved), arg_buffer(self->hours));
    return !err->code;
}

static Range batch_from(const News *news, unsigned first)
{
    return (Range){first, MIN(NEWS_BATCH, news->dates - first)};
}

/* Sketching */

static unsigned count_occupied(const Shape *shape, const double *mass)
{
    double tail = 0;

    for (unsigned occupied = shape->points; occupied > 1; occupied--) {
        for (size_t row = 0; row < (size_t)shape->tables * shape->incomes; row++)
            tail += mass[row * shape->stride + occupied - 1];
        if (tail > NEGLIGIBLE_TAIL)
            return occupied;
    }
    return 1;
}

/* A cell counts by its mass, as it does in the products. The draws are the same for every job. */
static Buffer *draw_weights(const Tracer *self, const double *mass)
{
    const size_t count = (1 + PROBES) * self->cells;
    g_autofree double *weights = g_new(double, count);

    for (size_t cell = 0; cell < self->cells; cell++) {
        const philox4x32_ctr_t words = random_words((uint32_t)cell, 0, 0, 0, 0);

        for (size_t table = 0; table <= PROBES; table++) {
            const double draw = 2 * random_uniform(words.v[table]) - 1;

            /* No weight is near 0, since one cell may hold much of the mass. */
            weights[table * self->cells + cell] = mass[cell] * (draw + (draw < 0 ? -1 : 1));
        }
    }
    return device_buffer_from(self->solver->device, weights, count * sizeof(double));
}

static bool sketch_news(const Tracer *self, const Buffer *device_mass, const double *mass, Error *err)
{
    Device *device = self->solver->device;
    const News *news = self->news;
    const size_t bytes = sizeof(Sketch) * news->dates * news->inputs;
    Buffer *weights = draw_weights(self, mass);
    Buffer *sketches = device_buffer(device, bytes);

    for (unsigned first = 0; first < news->dates; first += NEWS_BATCH) {
        const Range dates = batch_from(news, first);

        if (!trace_batch(self, dates, err))
            return false;
        LAUNCH(device, self->program, "sketch_news", solver_grid(self->solver, dates.count * news->inputs),
               self->shape, arg_buffer(self->households->primitives),
               arg_buffer(news->usual->device_situations), arg_buffer(device_mass), arg_buffer(weights),
               arg_buffer(self->saved), arg_buffer(self->hours), arg_u32(first * news->inputs),
               arg_buffer(sketches));
    }

    const bool is_read = device_read(device, sketches, 0, news->sketches, bytes, err);
    device_release(device, weights);
    device_release(device, sketches);
    return is_read;
}

/* Keeping */

/* Finds the skeletons. Gives, for each date and input, its column of `kept` or else -1. */
static Buffer *choose_columns(const Tracer *self)
{
    News *news = self->news;
    const size_t bytes = sizeof(int) * news->dates * news->inputs;
    g_autofree int *columns = memset(g_malloc(bytes), 0xff, bytes);
    unsigned column = 0;

    for (unsigned input = 0; input < news->inputs; input++) {
        Skeleton *skeleton = &news->skeletons[input];

        *skeleton = skeleton_find(news->sketches + input, news->dates, news->inputs);
        for (unsigned k = 0; k < skeleton->count; k++)
            columns[skeleton->members[k] * news->inputs + input] = (int)column++;
    }
    news->width = panels_width(self->solver, column);
    return device_buffer_from(self->solver->device, columns, bytes);
}

static bool keep_news(Tracer *self, Error *err)
{
    Device *device = self->solver->device;
    News *news = self->news;
    Buffer *columns = choose_columns(self);

    device_release(device, g_steal_pointer(&self->hours));
    news->kept = device_buffer(device, news->width * self->cells * sizeof(double));
    for (unsigned first = 0; first < news->dates; first += NEWS_BATCH) {
        const Range dates = batch_from(news, first);
        const unsigned tables = dates.count * news->inputs;

        if (!trace_batch(self, dates, err))
            return false;
        LAUNCH(device, self->program, "keep_news", solver_grid(self->solver, tables), self->shape,
               arg_buffer(self->saved), arg_u32(first * news->inputs), arg_buffer(columns),
               arg_buffer(news->kept));
    }
    device_release(device, columns);
    return true;
}

News *news_new(const Population *population, unsigned dates, const Nudge *nudges, unsigned inputs, Error *err)
{
    const Households *households = population->households;
    Solver *solver = households->solver;
    g_autofree double *mass = solver_read(solver, population->mass, shape_cells(&households->shape), err);

    if (!mass)
        return NULL;

    g_autoptr(News) news = g_new(News, 1);
    *news = (News){
        .device = solver->device,
        .dates = dates,
        .inputs = inputs,
        .occupied = count_occupied(&households->shape, mass),
        .usual = policy_new(solver, households->shape, PLANNED_DATES),
        .sketches = g_new(Sketch, (size_t)dates * inputs),
    };

    g_auto(Tracer) tracer = tracer_open(households, news, nudges);
    if (!plan_changes(&tracer, population, err) || !sketch_news(&tracer, population->mass, mass, err) ||
        !keep_news(&tracer, err))
        return NULL;
    return g_steal_pointer(&news);
}

void news_free(News *news)
{
    if (!news)
        return;
    for (size_t input = 0; input < MAX_NUDGES; input++)
        skeleton_clear(&news->skeletons[input]);
    device_release(news->device, news->kept);
    policy_free(news->usual);
    g_free(news->sketches);
    g_free(news);
}
