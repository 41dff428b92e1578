/* The sequence-space Jacobian, by the "fake news" method of Auclert, Bardóczy, Rognlie and Straub (2021): one
 * pass back and one forward give every entry, where differences would take a pass for each date. */
#include "jobs/economy/jacobian.h"

#include <math.h>

static const double PRODUCTS_PER_LAUNCH = 1e9;
static const double LEAST_TILES_PER_LAUNCH = 64;

unsigned dates_in_tiles(unsigned dates)
{
    return (dates + NEWS_TILE - 1) / NEWS_TILE * NEWS_TILE;
}

void jacobian_clear(Jacobian *jacobian)
{
    g_free(jacobian->factors);
    g_free(jacobian->pivots);
}

static bool trace_news(const Stationary *around, const Buffer *history, const Buffer *effects, unsigned dates,
                       Error *err)
{
    const Households *households = around->households;
    const Shape *shape = &households->shape;
    Device *device = households->solver->device;
    const size_t bytes = households_table_bytes(households);
    g_autofree double *assets = g_new(double, shape->cells);

    for (unsigned cell = 0; cell < shape->cells; cell++)
        assets[cell] = households->assets[cell % shape->stride];

    const Machine machine = {
        "trace_news",
        solver_teams(households->solver, shape->cells),
        shape->cells,
        {arg_record(shape, sizeof *shape), arg_buffer(households->grid), arg_buffer(households->moves),
         arg_buffer(households->places), arg_buffer(device_buffer_from(device, around->mass, bytes)),
         arg_buffer(device_buffer_from(device, assets, bytes)), arg_buffer(device_buffer(device, bytes)),
         arg_buffer(history), arg_buffer(effects)},
    };
    return solver_run(households->solver, &machine, 0, 2 * dates, err);
}

/* [t][s]: what the change in saving at date s of the history, made now, adds to saving t periods on. */
static double *find_news(const Stationary *around, const Buffer *history, unsigned dates, Error *err)
{
    const Households *households = around->households;
    Solver *solver = households->solver;
    const unsigned side = dates_in_tiles(dates);
    const unsigned cells = households->shape.cells;
    const unsigned tiles = side / NEWS_TILE * (side / NEWS_TILE);
    const unsigned at_once =
        (unsigned)fmax(PRODUCTS_PER_LAUNCH / (NEWS_TILE * NEWS_TILE * cells), LEAST_TILES_PER_LAUNCH);
    Buffer *effects = device_buffer(solver->device, side * households_table_bytes(households));
    Buffer *products = device_buffer(solver->device, sizeof(double) * side * side);
    g_autofree double *news = g_new(double, side *side);

    if (!trace_news(around, history, effects, dates, err))
        return NULL;
    for (unsigned first = 0; first < tiles; first += at_once) {
        LAUNCH(solver->device, solver->program, "multiply_news",
               solver_grid(solver, MIN(at_once, tiles - first)), arg_u32(first), arg_u32(cells),
               arg_u32(side), arg_buffer(effects), arg_buffer(history), arg_buffer(products));
        if (!device_finish(solver->device, err) || !sink_heartbeat(solver->out, err))
            return NULL;
    }
    device_release(solver->device, effects);
    return device_read(solver->device, products, 0, news, sizeof(double) * side * side, err)
               ? g_steal_pointer(&news)
               : NULL;
}

/* A change s periods ahead acts at t as one s - 1 ahead does at t - 1, and through its first news besides. */
static void accumulate(Jacobian *jacobian, const double *news, unsigned dates, double nudge)
{
    const unsigned skipped = dates - jacobian->size;
    g_autofree double *row = g_new0(double, dates);

    for (unsigned t = 0; t < jacobian->size; t++) {
        double *entries = jacobian->factors + t * jacobian->size;

        for (unsigned s = dates; s-- > 0;)
            row[s] = news[t * dates_in_tiles(dates) + dates - 1 - s] / nudge + (s > 0 ? row[s - 1] : 0);
        for (unsigned s = skipped; s < dates; s++)
            entries[s - skipped] = row[s];
        /* Saving at t must also meet the capital of t + 1. */
        entries[t] -= skipped;
    }
}

static void swap(double *a, double *b)
{
    const double kept = *a;

    *a = *b;
    *b = kept;
}

static void eliminate_column(Jacobian *jacobian, unsigned column)
{
    const unsigned size = jacobian->size;
    double *top = jacobian->factors + column * size;
    unsigned pivot = column;

    for (unsigned i = column + 1; i < size; i++) {
        if (fabs(jacobian->factors[i * size + column]) > fabs(jacobian->factors[pivot * size + column]))
            pivot = i;
    }
    jacobian->pivots[column] = pivot;
    for (unsigned k = 0; k < size; k++)
        swap(&top[k], &jacobian->factors[pivot * size + k]);
    for (double *row = top + size; row < jacobian->factors + size * size; row += size) {
        const double factor = row[column] /= top[column];

        for (unsigned k = column + 1; k < size; k++)
            row[k] -= factor * top[k];
    }
}

bool jacobian_find(Jacobian *jacobian, const Stationary *around, const Buffer *history, unsigned dates,
                   double nudge, Error *err)
{
    g_autofree double *news = find_news(around, history, dates, err);
    const unsigned size = dates - around->households->model->has_capital;

    if (!news)
        return false;
    *jacobian = (Jacobian){size, g_new(double, size *size), g_new(unsigned, size)};
    accumulate(jacobian, news, dates, nudge);
    for (unsigned column = 0; column < size; column++) {
        eliminate_column(jacobian, column);
        if (!sink_heartbeat(around->households->solver->out, err))
            return false;
    }
    return true;
}

void jacobian_solve(const Jacobian *jacobian, double *values)
{
    const unsigned size = jacobian->size;

    for (unsigned i = 0; i < size; i++) {
        swap(&values[i], &values[jacobian->pivots[i]]);
        for (unsigned k = 0; k < i; k++)
            values[i] -= jacobian->factors[i * size + k] * values[k];
    }
    for (unsigned i = size; i-- > 0;) {
        for (unsigned k = i + 1; k < size; k++)
            values[i] -= jacobian->factors[i * size + k] * values[k];
        values[i] /= jacobian->factors[i * size + i];
    }
}
