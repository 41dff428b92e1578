#include "jobs/economy/distribution/quantiles.h"

#include <math.h>

#include "jobs/economy/distribution/census.h"

enum {
    BISECTIONS = 80
};

/* The mass of each table up to each of its points, among all who are alive. */
typedef struct Cumulative {
    const Households *households;
    const Policy *policy;
    size_t tables;
    double *mass;
} Cumulative;

static double limit_of(const Cumulative *cumulative, size_t table)
{
    return cumulative->policy->situations[table].budget.limit;
}

static void accumulate(Cumulative *cumulative)
{
    const Policy *policy = cumulative->policy;
    const Shape *shape = &policy->shape;

    for (size_t table = 0; table < cumulative->tables; table++) {
        const double weight = model_age_mass(cumulative->households->model, table / shape->tables);
        double sum = 0;

        for (size_t j = 0; j < shape->stride; j++) {
            sum += j < shape->points ? weight * cumulative->mass[table * shape->stride + j] : 0;
            cumulative->mass[table * shape->stride + j] = sum;
        }
    }
}

/* Those at the first point are exactly at the limit, so the second point stands for all of the first gap. */
static double share_within(const Cumulative *cumulative, double assets)
{
    const Shape *shape = &cumulative->policy->shape;
    const double top = cumulative->households->grid[shape->points - 1];
    const double curvature = cumulative->households->discretization.curvature;
    double share = 0;

    for (size_t table = 0; table < cumulative->tables; table++) {
        const double wealth = assets + limit_of(cumulative, table);

        if (wealth < 0)
            continue;

        const double place = (shape->points - 1) * pow(fmin(wealth / top, 1), 1 / curvature);
        share += row_at(cumulative->mass + table * shape->stride, place < 1.5 ? place / 1.5 : place - 0.5);
    }
    return share;
}

static double find_quantile(const Cumulative *cumulative, double share)
{
    double low = INFINITY;

    for (size_t table = 0; table < cumulative->tables; table++)
        low = fmin(low, -limit_of(cumulative, table));
    if (share_within(cumulative, low) >= share)
        return low;

    double high = low + cumulative->households->grid[cumulative->policy->shape.points - 1];
    for (int step = 0; step < BISECTIONS; step++) {
        const double middle = (low + high) / 2;

        if (share_within(cumulative, middle) >= share)
            high = middle;
        else
            low = middle;
    }
    return high;
}

bool smooth_quantile(const Population *population, double share, double *quantile, Error *err)
{
    const Policy *policy = population->policy;
    g_autofree double *mass = read_marginals(population->households, policy, population->mass, err);
    Cumulative cumulative = {population->households, policy, (size_t)policy->dates * policy->shape.tables,
                             mass};

    if (!mass)
        return false;
    accumulate(&cumulative);
    *quantile = find_quantile(&cumulative, share);
    return true;
}
