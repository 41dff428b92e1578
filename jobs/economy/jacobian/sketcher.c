#include "jobs/economy/jacobian/sketcher.h"

#include <math.h>

#include "jobs/lib/random.h"

/* Mass that no more than this lies beyond is left out of the products. */
static const double NEGLIGIBLE_TAIL = 1e-14;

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
static Buffer *draw_weights(Device *device, const double *mass, size_t cells)
{
    const size_t count = (1 + PROBES) * cells;
    g_autofree double *weights = g_new(double, count);

    for (size_t cell = 0; cell < cells; cell++) {
        const philox4x32_ctr_t words = random_words((uint32_t)cell, 0, 0, 0, 0);

        for (size_t table = 0; table <= PROBES; table++) {
            const double draw = 2 * random_uniform(words.v[table]) - 1;

            /* No weight is near 0, since one cell may hold much of the mass. */
            weights[table * cells + cell] = mass[cell] * (draw + (draw < 0 ? -1 : 1));
        }
    }
    return device_buffer_from(device, weights, count * sizeof(double));
}

Sketcher *sketcher_new(const Population *population, unsigned dates, unsigned copies, Error *err)
{
    const Households *households = population->households;
    Device *device = households->solver->device;
    const size_t cells = shape_cells(&households->shape);
    const size_t tables = (size_t)MIN(dates, SPAN_DATES) * copies;
    g_autofree double *mass = solver_read(households->solver, population->mass, cells, err);

    if (!mass)
        return NULL;

    Sketcher *self = g_new(Sketcher, 1);
    *self = (Sketcher){
        .population = population,
        .copies = copies,
        .occupied = count_occupied(&households->shape, mass),
        .span = device_buffer(device, tables * cells * sizeof(double)),
        .sketches = g_new(Sketch, tables),
        .weights = draw_weights(device, mass, cells),
        .device_sketches = device_buffer(device, tables * sizeof(Sketch)),
        .longest = g_new0(double, copies),
    };
    return self;
}

void sketcher_free(Sketcher *sketcher)
{
    if (!sketcher)
        return;

    Buffer *const buffers[] = {sketcher->span, sketcher->weights, sketcher->device_sketches};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        device_release(sketcher->population->households->solver->device, buffers[i]);
    g_free(sketcher->sketches);
    g_free(sketcher->longest);
    g_free(sketcher);
}

void sketcher_queue(const Sketcher *sketcher, Range dates, const Buffer *hours)
{
    const Households *households = sketcher->population->households;
    Solver *solver = households->solver;

    LAUNCH(solver->device, solver_news_program(solver, households->model), "sketch_tables",
           solver_grid(solver, dates.count * sketcher->copies), arg_record(&households->shape, sizeof(Shape)),
           arg_buffer(households->primitives), arg_buffer(households->policy->device_situations),
           arg_buffer(sketcher->population->mass), arg_buffer(sketcher->weights), arg_buffer(sketcher->span),
           arg_buffer(hours), arg_u32(dates.first * sketcher->copies), arg_buffer(sketcher->device_sketches));
}

bool sketcher_find_skeleton(Sketcher *sketcher, unsigned dates, Skeleton *skeleton, Error *err)
{
    const unsigned copies = sketcher->copies;
    const unsigned tables = dates * copies;
    g_autofree double *scales = g_new(double, tables);

    if (!device_read(sketcher->population->households->solver->device, sketcher->device_sketches, 0,
                     sketcher->sketches, tables * sizeof(Sketch), err))
        return false;
    for (unsigned table = 0; table < tables; table++)
        sketcher->longest[table % copies] =
            fmax(sketcher->longest[table % copies], sketch_length(&sketcher->sketches[table]));
    for (unsigned table = 0; table < tables; table++)
        scales[table] = sketcher->longest[table % copies];
    *skeleton = skeleton_find(sketcher->sketches, scales, tables);
    return true;
}
