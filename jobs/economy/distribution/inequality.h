/* Measures of how unevenly something is held, all from the piecewise linear Lorenz curve. */
#pragma once

#include "jobs/economy/household/households.h"

typedef struct Holding {
    double amount;
    double mass;
} Holding;

typedef struct Holdings {
    Holding *items;
    size_t count;
} Holdings;

/* The assets brought into some of a policy's dates, sorted, from read_marginals(). Several dates are ages. */
Holdings holdings_of_assets(const Households *households, const Policy *policy, const double *marginals,
                            unsigned first_date, unsigned dates);

void holdings_clear(Holdings *holdings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Holdings, holdings_clear)

/* The others need holdings in this order, with masses that sum to 1. */
void holdings_sort(Holdings holdings);

double holdings_mean(Holdings holdings);
double holdings_mean_size(Holdings holdings);

/* This and the top share are NaN unless the mean is clearly positive. */
double holdings_gini(Holdings holdings);

/* The share of the whole that the richest `mass` hold. */
double holdings_top_share(Holdings holdings, double mass);

/* The first amount at which the cumulative mass reaches `mass`. */
double holdings_quantile(Holdings holdings, double mass);
