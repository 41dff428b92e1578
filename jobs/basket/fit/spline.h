/* The local volatility that is fitted to quotes, as a function of its coefficients.
 *
 * Time is cut into slices that end at expiries. Within one, the volatility depends only on the moneyness k,
 * and its logarithm is a cubic B-spline in asinh(k / 2 deviations), flat past SPLINE_REACH deviations.
 * Slices that are close in variance share a spline and differ by a level, which bounds the size of the fit
 * however many expiries there are. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

enum {
    SPLINE_NODES = 23,
    MOST_SLICES = 128,
    SPLINE_TERMS = 5, /* four nodes and a level */
};

#define SPLINE_REACH 12.0

typedef struct Quote {
    double time; /* the same for all the quotes of an expiry */
    double k;    /* ln(strike / forward) */
    double volatility;
    double half_spread;
    double weight; /* 0 leaves it out of the fit */
    double repair; /* is added to the volatility that the fit aims at, to remove an arbitrage */
    double fitted;
    bool is_set_aside;
} Quote;

/* Coefficients are numbered in the order of time. */
typedef struct Slice {
    double end;
    double variance;  /* total, at the money and the slice's end, as the quotes suggest it */
    double deviation; /* likewise, for the slice's middle */
    uint first_node;
    uint coefficients; /* of this slice and those before it */
    bool has_level;    /* which is then the last of them */
} Slice;

typedef struct Spline {
    const Slice *slices;
    uint count;
} Spline;

/* The logarithm of a volatility, as a weighted sum of coefficients. */
typedef struct SplineTerms {
    uint places[SPLINE_TERMS];
    double weights[SPLINE_TERMS];
} SplineTerms;

/* Gives the Slices for quotes in the order of time, and appends flat coefficients to start a fit from. */
GArray *spline_lay_slices(const Quote *quotes, uint count, GArray *coefficients);

uint spline_coefficient_count(Spline spline);

/* The slice in force just after a time; past the last, their count. */
uint spline_slice_at(Spline spline, double time);

SplineTerms spline_terms(const Slice *slice, double k);
double spline_sum(const SplineTerms *terms, const double *coefficients);

/* The symmetric matrix of the roughness that a fit is charged for, which the caller frees. */
double *spline_roughness(Spline spline);

/* The largest, over the splines, of the integral of the squared curvature. */
double spline_worst_curvature(Spline spline, const double *coefficients);
