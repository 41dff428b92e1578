#include "jobs/economy/inequality.h"

#include <math.h>
#include <stdlib.h>

static int by_amount(const void *a, const void *b)
{
    const double left = ((const Holding *)a)->amount;
    const double right = ((const Holding *)b)->amount;

    return (left > right) - (left < right);
}

void holdings_sort(Holding *holdings, size_t count)
{
    qsort(holdings, count, sizeof *holdings, by_amount);
}

double holdings_mean(const Holding *holdings, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += holdings[i].amount * holdings[i].mass;
    return sum;
}

double holdings_gini(const Holding *holdings, size_t count)
{
    double held = 0;
    double area = 0;

    for (size_t i = 0; i < count; i++) {
        const double part = holdings[i].amount * holdings[i].mass;

        area += holdings[i].mass * (held + part / 2);
        held += part;
    }
    return 1 - 2 * area / held;
}

double holdings_top_share(const Holding *holdings, size_t count, double mass)
{
    double held = 0;

    for (size_t i = count; i-- > 0 && mass > 0;) {
        held += holdings[i].amount * fmin(mass, holdings[i].mass);
        mass -= holdings[i].mass;
    }
    return held / holdings_mean(holdings, count);
}

double holdings_quantile(const Holding *holdings, size_t count, double mass)
{
    size_t i = 0;

    for (double below = holdings[0].mass; below < mass && i + 1 < count; below += holdings[i].mass)
        i++;
    return holdings[i].amount;
}
