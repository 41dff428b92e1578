#include "jobs/economy/report/cells.h"

#include <math.h>
#include <string.h>

static const double ROUNDING = 1e-9;

CellSeries cells_begin(const char *name, const Households *households, const Policy *policy,
                       size_t first_table, size_t tables)
{
    const unsigned points = households->shape.points;
    const size_t rows = tables * policy->shape.incomes * points;

    return (CellSeries){series_begin(name, rows), households, policy, first_table, tables, points, rows};
}

size_t cells_index(const CellSeries *cells, size_t row)
{
    const Shape *shape = &cells->policy->shape;

    return cells->first_table * shape->cells + row / cells->points * shape->stride + row % cells->points;
}

const Situation *cells_situation(const CellSeries *cells, size_t row)
{
    const Shape *shape = &cells->policy->shape;

    return &cells->policy->situations[cells->first_table + row / ((size_t)cells->points * shape->incomes)];
}

void cells_add_keys(const CellSeries *cells)
{
    const Shape *shape = &cells->policy->shape;
    int64_t *states = series_integers(cells->series, "income_state");
    double *assets = series_reals(cells->series, "assets");

    for (size_t start = 0; start < cells->rows; start += cells->points) {
        const int64_t state = (int64_t)(start / cells->points % shape->incomes);
        const double limit = cells_situation(cells, start)->budget.limit;

        for (unsigned j = 0; j < cells->points; j++) {
            states[start + j] = state;
            assets[start + j] = cells->households->grid[j] - limit;
        }
    }
}

void cells_add_column(const CellSeries *cells, const char *name, const double *values)
{
    const size_t points = cells->points;
    double *column = series_reals(cells->series, name);

    for (size_t start = 0; start < cells->rows; start += points)
        memcpy(column + start, values + cells_index(cells, start), points * sizeof(double));
}

/* The points at the start of a row whose households could not pay their debts even if they consumed nothing.
 */
static unsigned insolvent_points(const CellSeries *cells, size_t start)
{
    const Model *model = cells->households->model;
    const Situation *situation = cells_situation(cells, start);
    const double level =
        model->levels[situation->macro_state * model->incomes + start / cells->points % model->incomes];
    const double pay = budget_pay(situation->budget, level);
    unsigned count = 0;

    if (model->has_labor && pay > 0)
        return 0;
    while (count < cells->points &&
           budget_cash(situation->budget, cells->households->grid[count], level) + pay <
               -ROUNDING * model->scale)
        count++;
    return count;
}

void cells_add_choice(const CellSeries *cells, const char *name, const double *values)
{
    double *column = series_reals_or_null(cells->series, name);

    for (size_t start = 0; start < cells->rows; start += cells->points) {
        const double *row = values + cells_index(cells, start);
        const unsigned insolvent = insolvent_points(cells, start);

        for (unsigned j = 0; j < cells->points; j++)
            column[start + j] = j < insolvent ? NAN : row[j];
    }
}

bool cells_end(const CellSeries *cells, Error *err)
{
    const Model *model = cells->households->model;
    const size_t table_rows = cells->rows / cells->tables;
    int64_t *types =
        model->macro_states == 1 && !model->agents ? series_integers(cells->series, "type") : NULL;
    int64_t *ages = model->life.ages ? series_integers(cells->series, "age") : NULL;

    for (size_t row = 0; types && model->type_count > 1 && row < cells->rows; row++)
        types[row] = (int64_t)((cells->first_table + row / table_rows) % model->type_count);
    for (size_t row = 0; ages && row < cells->rows; row++)
        ages[row] = (int64_t)((cells->first_table + row / table_rows) / model->type_count);
    return series_end(cells->series, cells->households->solver->out, err);
}
