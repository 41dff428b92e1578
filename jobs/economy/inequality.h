/* Measures of how unevenly something is held, all from the piecewise linear Lorenz curve. */
#pragma once

#include <stddef.h>

typedef struct Holding {
    double amount;
    double mass;
} Holding;

/* The others need holdings in this order, with masses that sum to 1. */
void holdings_sort(Holding *holdings, size_t count);

double holdings_mean(const Holding *holdings, size_t count);
double holdings_gini(const Holding *holdings, size_t count);

/* The share of the whole that the richest `mass` hold. */
double holdings_top_share(const Holding *holdings, size_t count, double mass);

/* The first amount at which the cumulative mass reaches `mass`. */
double holdings_quantile(const Holding *holdings, size_t count, double mass);
