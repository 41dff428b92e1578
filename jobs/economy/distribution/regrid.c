#include "jobs/economy/distribution/regrid.h"

#include <math.h>
#include <string.h>

/* Where each of `to`'s points lies on `from`'s grid, which goes on past its top as it ends. The caller frees
 * them. */
static double *places_on(const Households *from, const Households *to)
{
    double *places = g_new0(double, to->shape.stride);
    unsigned cell = 0;

    for (unsigned point = 0; point < to->shape.stride; point++) {
        while (cell + 2 < from->shape.points && from->grid[cell + 1] <= to->grid[point])
            cell++;
        places[point] =
            cell + (to->grid[point] - from->grid[cell]) / (from->grid[cell + 1] - from->grid[cell]);
    }
    return places;
}

static size_t nearest_table(const Shape *from, const Shape *to, unsigned table)
{
    const unsigned state = MIN(table / to->types / to->nodes, from->macro_states - 1);
    const unsigned node = table / to->types % to->nodes * from->nodes / to->nodes;

    return (state * from->nodes + node) * from->types + table % to->types;
}

bool regrid_consumption(const Households *from, const Households *to, Error *err)
{
    const Shape *shape = &to->shape;
    const unsigned last_cell = from->shape.points - 2;
    g_autofree double *old =
        solver_read(from->solver, from->policy->consumption, shape_cells(&from->shape), err);
    g_autofree double *places = places_on(from, to);
    g_autofree double *new = g_new(double, shape_cells(shape));

    for (unsigned row = 0; old && row < shape->tables * shape->incomes; row++) {
        const double *source = old +
                               nearest_table(&from->shape, shape, row / shape->incomes) * from->shape.cells +
                               row % shape->incomes * from->shape.stride;

        for (unsigned point = 0; point < shape->stride; point++) {
            const unsigned cell = MIN((unsigned)places[point], last_cell);

            new[(size_t)row * shape->stride + point] =
                source[cell] + (places[point] - cell) * MAX(source[cell + 1] - source[cell], 0);
        }
    }
    if (old)
        device_write(to->solver->device, to->policy->consumption, 0, new,
                     shape_cells(shape) * sizeof(double));
    return old != NULL;
}

/* A point's mass is taken to be spread evenly over the half cells on its two sides. */
static void regrid_row(const double *row, unsigned points, const double *places, unsigned new_points,
                       double *new)
{
    double below = 0; /* the mass of the points before `point` */
    double given = 0;
    unsigned point = 0;

    for (unsigned j = 0; j < new_points; j++) {
        const double edge = j + 1 < new_points ? (places[j] + places[j + 1]) / 2 + 0.5 : INFINITY;

        for (; point < points && point + 1 <= edge; point++)
            below += row[point];

        const double cumulative = below + (point < points ? (edge - point) * row[point] : 0);
        new[j] = cumulative - given;
        given = cumulative;
    }
}

bool regrid_mass(const Households *from, const Buffer *mass, const Households *to, Buffer *moved, Error *err)
{
    const size_t rows = to->shape.types * to->shape.incomes;
    g_autofree double *old = solver_read(from->solver, mass, rows * from->shape.stride, err);
    g_autofree double *places = places_on(from, to);
    g_autofree double *new = g_new0(double, rows * to->shape.stride);

    for (size_t row = 0; old && row < rows; row++)
        regrid_row(old + row * from->shape.stride, from->shape.points, places, to->shape.points,
                   new + row * to->shape.stride);
    if (old)
        device_write(to->solver->device, moved, 0, new, rows * to->shape.stride * sizeof(double));
    return old != NULL;
}

double *regrid_read_start(const Households *longer, const Buffer *tables, const Households *to, Error *err)
{
    const Shape *shape = &to->shape;
    g_autofree double *old = solver_read(longer->solver, tables, shape_cells(&longer->shape), err);

    if (!old)
        return NULL;

    double *start = g_new0(double, shape_cells(shape));
    for (size_t row = 0; row < (size_t)shape->tables * shape->incomes; row++)
        memcpy(start + row * shape->stride, old + row * longer->shape.stride, shape->points * sizeof(double));
    return start;
}
