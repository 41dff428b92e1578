/* How a table moves with the price, learnt from a search's trials. A trial that starts along the trend has
 * an error of the second order in the step, and so needs far fewer iterations. */
#pragma once

#include <glib.h>

typedef struct Trend {
    size_t cells;
    double price;   /* of the last trial; 0 before the first */
    double *last;   /* the table found there */
    double *slopes; /* in the price; zeros until they are known */
} Trend;

Trend trend_new(size_t cells);
void trend_clear(Trend *trend);

void trend_record(Trend *trend, double price, const double *table);

/* Writes the likely table at the price. No cell falls below half its last value. */
void trend_predict(const Trend *trend, double price, double *table);
