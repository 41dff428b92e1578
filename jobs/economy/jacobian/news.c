#include "jobs/economy/jacobian/news.h"

#include "jobs/economy/household/situations.h"
#include "jobs/economy/jacobian/product.h"
#include "jobs/economy/jacobian/sketcher.h"

/* What tracing needs besides. */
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
    Buffer *hours;      /* [date][input][cell], for NEWS_BATCH dates; NULL unless they are chosen */
    Sketcher *sketcher; /* its span has the news */
} Tracer;

static void tracer_close(Tracer *self)
{
    Buffer *const buffers[] = {self->slopes, self->marginals, self->expected, self->hours};

    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        device_release(self->solver->device, buffers[i]);
    for (size_t input = 0; input < MAX_NUDGES; input++)
        policy_free(self->nudged[input]);
    sketcher_free(self->sketcher);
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
               arg_buffer(self->sketcher->span), arg_buffer(self->hours));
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
               arg_buffer(self->sketcher->span), arg_buffer(self->hours));
    return !err->code;
}

static bool trace_span(const Tracer *self, Range dates, Error *err)
{
    for (size_t done = 0; done < dates.count; done += NEWS_BATCH) {
        const size_t count = MIN(NEWS_BATCH, dates.count - done);

        if (!trace_batch(self, (Range){dates.first + done, count}, err))
            return false;
        sketcher_queue(self->sketcher, (Range){done, count}, self->hours);
    }
    return true;
}

/* Keeping */

static Buffer *keep_members(const Tracer *self, const Skeleton *skeleton)
{
    Device *device = self->solver->device;
    const size_t entries = panels_width(self->solver, skeleton->count) * self->cells;
    Buffer *members = device_buffer_from(device, skeleton->members, skeleton->count * sizeof(unsigned));
    Buffer *kept = device_buffer(device, entries * sizeof(double));

    LAUNCH(device, self->program, "keep_news", solver_grid_for(self->solver, entries), self->shape,
           arg_buffer(self->sketcher->population->mass), arg_buffer(self->sketcher->span),
           arg_u32(skeleton->count), arg_buffer(members), arg_buffer(kept));
    device_release(device, members);
    return kept;
}

static bool add_span(const Tracer *self, Range dates, Error *err)
{
    News *news = self->news;
    const unsigned tables = dates.count * news->inputs;
    g_auto(Skeleton) skeleton = {0};

    if (!trace_span(self, dates, err) || !sketcher_find_skeleton(self->sketcher, dates.count, &skeleton, err))
        return false;
    for (size_t outcome = 0; outcome < OUTCOMES; outcome++) {
        for (size_t table = 0; table < tables; table++)
            news->direct[(outcome * news->dates + dates.first) * news->inputs + table] =
                self->sketcher->sketches[table].means[outcome];
    }
    news->spans[news->span_count++] =
        (NewsSpan){tables, skeleton.count, keep_members(self, &skeleton),
                   panels_from(self->solver, skeleton.weights, skeleton.count, tables)};
    return true;
}

News *news_new(const Population *population, unsigned dates, const Nudge *nudges, unsigned inputs, Error *err)
{
    const Households *households = population->households;
    g_autoptr(News) news = g_new(News, 1);

    *news = (News){
        .device = households->solver->device,
        .dates = dates,
        .inputs = inputs,
        .usual = policy_new(households->solver, households->shape, PLANNED_DATES),
        .direct = g_new(double, (size_t)dates *inputs *OUTCOMES),
        .spans = g_new(NewsSpan, dates / SPAN_DATES + 1),
    };

    g_auto(Tracer) tracer = tracer_open(households, news, nudges);
    tracer.sketcher = sketcher_new(population, dates, inputs, err);
    if (!tracer.sketcher || !plan_changes(&tracer, population, err))
        return NULL;
    for (unsigned first = 0; first < dates; first += SPAN_DATES) {
        if (!add_span(&tracer, (Range){first, MIN(SPAN_DATES, dates - first)}, err))
            return NULL;
    }
    return g_steal_pointer(&news);
}

void news_free(News *news)
{
    if (!news)
        return;
    for (NewsSpan *span = news->spans; span < news->spans + news->span_count; span++) {
        device_release(news->device, span->kept);
        device_release(news->device, span->weights);
    }
    policy_free(news->usual);
    g_free(news->direct);
    g_free(news->spans);
    g_free(news);
}
