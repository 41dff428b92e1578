#include "jobs/economy/distribution/inequality.h"

#include <math.h>
#include <stdlib.h>

/* Of the mean size. Shares of a sum that is nearer to nothing have no meaning. */
static const double LEAST_MEAN = 0.01;

static int by_amount(const void *a, const void *b)
{
    const double left = ((const Holding *)a)->amount;
    const double right = ((const Holding *)b)->amount;

    return (left > right) - (left < right);
}

void holdings_sort(Holdings holdings)
{
    qsort(holdings.items, holdings.count, sizeof(Holding), by_amount);
}

Holdings holdings_of_assets(const Households *households, const Policy *policy, const double *marginals,
                            unsigned first_date, unsigned dates)
{
    const Shape *shape = &policy->shape;
    Holdings holdings = {g_new(Holding, (size_t)dates * shape->tables * shape->points), 0};

    for (size_t table = first_date * shape->tables; table < (first_date + dates) * shape->tables; table++) {
        const double weight = dates > 1 ? model_age_mass(households->model, table / shape->tables) : 1;

        for (unsigned j = 0; j < shape->points; j++) {
            if (marginals[table * shape->stride + j] > 0)
                holdings.items[holdings.count++] =
                    (Holding){households->grid[j] - policy->situations[table].budget.limit,
                              weight * marginals[table * shape->stride + j]};
        }
    }
    if (dates * shape->tables > 1)
        holdings_sort(holdings);
    return holdings;
}

void holdings_clear(Holdings *holdings)
{
    g_free(holdings->items);
}

double holdings_mean(Holdings holdings)
{
    double sum = 0;

    for (size_t i = 0; i < holdings.count; i++)
        sum += holdings.items[i].amount * holdings.items[i].mass;
    return sum;
}

double holdings_mean_size(Holdings holdings)
{
    double sum = 0;

    for (size_t i = 0; i < holdings.count; i++)
        sum += fabs(holdings.items[i].amount) * holdings.items[i].mass;
    return sum;
}

static double positive_mean(Holdings holdings)
{
    const double mean = holdings_mean(holdings);

    return mean > LEAST_MEAN * holdings_mean_size(holdings) ? mean : NAN;
}

double holdings_gini(Holdings holdings)
{
    double held = 0;
    double area = 0;

    for (size_t i = 0; i < holdings.count; i++) {
        const double part = holdings.items[i].amount * holdings.items[i].mass;

        area += holdings.items[i].mass * (held + part / 2);
        held += part;
    }
    return 1 - 2 * area / positive_mean(holdings);
}

double holdings_top_share(Holdings holdings, double mass)
{
    double held = 0;

    for (size_t i = holdings.count; i-- > 0 && mass > 0;) {
        held += holdings.items[i].amount * fmin(mass, holdings.items[i].mass);
        mass -= holdings.items[i].mass;
    }
    return held / positive_mean(holdings);
}

double holdings_quantile(Holdings holdings, double mass)
{
    size_t i = 0;

    for (double below = holdings.items[0].mass; below < mass && i + 1 < holdings.count;
         below += holdings.items[i].mass)
        i++;
    return holdings.items[i].amount;
}
