#include "jobs/economy/jacobian/product.h"

enum {
    ITEMS_PER_CPU_TEAM = 600
};

/* A product of two cells costs far less than a step of one. */
static const double PRODUCTS_PER_CELL = 50;

static unsigned panel_of(const Solver *solver)
{
    const DeviceInfo *info = device_info(solver->device);

    return info->lanes * MIN(info->team, PANEL_ITEMS);
}

unsigned panels_width(const Solver *solver, unsigned columns)
{
    return (columns + panel_of(solver) - 1) / panel_of(solver) * panel_of(solver);
}

Buffer *panels_from(const Solver *solver, const double *values, unsigned rows, unsigned columns)
{
    const size_t panel = panel_of(solver);
    const size_t count = (size_t)rows * panels_width(solver, columns);
    g_autofree double *packed = g_new0(double, count);

    for (size_t first = 0; first < columns; first += panel) {
        for (size_t row = 0; row < rows; row++) {
            for (size_t i = 0; i < MIN(panel, columns - first); i++)
                packed[first * rows + row * panel + i] = values[row * columns + first + i];
        }
    }
    return device_buffer_from(solver->device, packed, count * sizeof(double));
}

bool multiply(Solver *solver, Program *program, const Product *product, const Buffer *left,
              const Buffer *right, Buffer *result, Error *err)
{
    const DeviceInfo *info = device_info(solver->device);
    const unsigned items =
        (product->rows + PRODUCT_ROWS - 1) / PRODUCT_ROWS * (product->columns / info->lanes);
    const double terms = (double)product->runs * product->run_terms * PRODUCT_ROWS * info->lanes;
    Pacer pacer = solver_pacer(solver, (Grid){0}, (Range){0, items}, terms / PRODUCTS_PER_CELL);

    while (pacer_next(&pacer, solver->out, err)) {
        const unsigned count = pacer.launch.count;
        /* An even number shares out evenly over most processors. */
        const unsigned teams = (count / (info->team > 1 ? info->team : ITEMS_PER_CPU_TEAM) + 2) / 2 * 2;

        LAUNCH(solver->device, program, "multiply_news", solver_grid(solver, teams),
               arg_u32(pacer.launch.first), arg_u32(count), arg_record(product, sizeof *product),
               arg_buffer(left), arg_buffer(right), arg_buffer(result));
    }
    return !err->code;
}
