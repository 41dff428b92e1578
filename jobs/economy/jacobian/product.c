#include "jobs/economy/jacobian/product.h"

enum {
    ITEMS_PER_CPU_TEAM = 600,
    CPU_PARTS = 4,
    GPU_PARTS = 128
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
                packed[first * rows + row * panel + i] = values[(first + i) * rows + row];
        }
    }
    return device_buffer_from(solver->device, packed, count * sizeof(double));
}

static unsigned blocks_in_run(const Product *product)
{
    return (product->run_terms + BLOCK_TERMS - 1) / BLOCK_TERMS;
}

bool multiply(Solver *solver, Program *program, Product product, Factors factors, Buffer *result, Error *err)
{
    const DeviceInfo *info = device_info(solver->device);
    const unsigned items = (product.rows + PRODUCT_ROWS - 1) / PRODUCT_ROWS * (product.columns / info->lanes);
    const double terms = (double)product.runs * product.run_terms * PRODUCT_ROWS * info->lanes;
    Pacer pacer = solver_pacer(solver, (Grid){0}, (Range){0, items}, terms / PRODUCTS_PER_CELL);

    product.run_blocks = blocks_in_run(&product);
    product.parts = MAX(product.parts, 1);
    while (pacer_next(&pacer, solver->out, err)) {
        const unsigned count = pacer.launch.count;
        const unsigned teams = (count - 1) / (info->is_wide ? info->team : ITEMS_PER_CPU_TEAM) + 1;

        LAUNCH(solver->device, program, "multiply_news", solver_grid(solver, teams * product.parts),
               arg_u32(pacer.launch.first), arg_u32(count), arg_record(&product, sizeof product),
               arg_buffer(factors.left), arg_buffer(factors.left_rows), arg_buffer(factors.right),
               arg_buffer(result));
    }
    return !err->code;
}

Buffer *multiply_in_parts(Solver *solver, Program *program, Product product, Factors factors, Error *err)
{
    Device *device = solver->device;
    const size_t entries = (size_t)product.rows * product.columns;
    const size_t blocks = (size_t)product.runs * blocks_in_run(&product);

    product.parts = MIN(blocks, device_size(device, CPU_PARTS, GPU_PARTS));
    product.result_stride = product.columns;

    Buffer *parts = device_buffer(device, product.parts * entries * sizeof(double));
    Buffer *result = NULL;
    if (multiply(solver, program, product, factors, parts, err)) {
        result = device_buffer(device, entries * sizeof(double));
        LAUNCH(device, program, "add_parts", solver_grid_for(solver, entries),
               arg_record(&product, sizeof product), arg_buffer(parts), arg_buffer(result));
    }
    device_release(device, parts);
    return result;
}
