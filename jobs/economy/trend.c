#include "jobs/economy/trend.h"

#include <math.h>
#include <string.h>

/* Over a shorter step, two tables differ by little more than their own errors. */
static const double LEAST_STEP = 1e-6;

Trend trend_new(size_t cells)
{
    return (Trend){.cells = cells, .last = g_new0(double, cells), .slopes = g_new0(double, cells)};
}

void trend_clear(Trend *trend)
{
    g_free(trend->last);
    g_free(trend->slopes);
}

void trend_record(Trend *trend, double price, const double *table)
{
    const double step = price - trend->price;

    if (trend->price > 0 && fabs(step) >= LEAST_STEP) {
        for (size_t i = 0; i < trend->cells; i++)
            trend->slopes[i] = (table[i] - trend->last[i]) / step;
    }
    memcpy(trend->last, table, trend->cells * sizeof *table);
    trend->price = price;
}

void trend_predict(const Trend *trend, double price, double *table)
{
    for (size_t i = 0; i < trend->cells; i++)
        table[i] = MAX(trend->last[i] + trend->slopes[i] * (price - trend->price), trend->last[i] / 2);
}
