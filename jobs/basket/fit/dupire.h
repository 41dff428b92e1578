/* Dupire's forward equation on a grid of strikes.
 *
 * With u the price in the units of black.h, k the moneyness and v the local variance, it is
 *
 *     du/dt = v q / 2,   where q = u'' - u / 4 + delta(k) is the density over sqrt(strike / forward).
 *
 * The grid crowds about the forward, so one serves a day and ten years. Differences are of fourth order, by
 * Numerov's weights M on q, and steps are Crank and Nicolson's:
 *
 *     M (inertia x change in u) = A (mean of u) + source at k = 0,   where inertia = 2 / (v x step's length).
 *
 * Prices are 0 at both ends of the grid, and at time 0. */
#pragma once

#include <sys/types.h>

enum {
    MOST_STRIKES = 256,
    STENCIL = 6
};

/* A row of a tridiagonal matrix. */
typedef struct Band {
    double below;
    double on;
    double above;
} Band;

typedef struct Strikes {
    uint count;
    uint forward; /* the node at k = 0 */
    double scale;
    double spacing; /* k = scale x sinh(spacing x nodes from the forward) */
    double source;
    double k[MOST_STRIKES];
    Band weights[MOST_STRIKES];     /* M */
    Band differences[MOST_STRIKES]; /* A */
} Strikes;

/* For prices whose deviations at the money lie between the two. */
void strikes_lay(Strikes *strikes, double least_deviation, double most_deviation);

/* One node of a time step, ready to be solved. */
typedef struct DupireRow {
    double inertia;
    double pivot;      /* 1 over it */
    Band right;        /* (M inertia + A / 2) over the pivot */
    double from_below; /* the factors of M inertia - A / 2, over the pivot */
    double from_above;
} DupireRow;

/* Each array has an element for every strike. */
void dupire_factor(const Strikes *strikes, const double *variances, double length, DupireRow *rows);

/* Takes prices over the step. */
void dupire_step(const Strikes *strikes, const DupireRow *rows, const double *before, double *after);

/* Takes a small error in the prices over the step, during which `added` comes to it. */
void dupire_step_error(const Strikes *strikes, const DupireRow *rows, const double *added, double *errors);

/* Takes the adjoints of the prices back over the step, and gives those of each node's inertia x change. */
void dupire_step_back(const Strikes *strikes, const DupireRow *rows, double *adjoints, double *by_flow);

/* How many time steps take prices accurately from one total variance at the money to another. */
uint dupire_step_count(double from, double to);

/* When one of the steps between two times ends. */
double dupire_step_end(double from, double to, uint step, uint count);

/* A price between the nodes, and its slope in k, as sums over those about it. */
typedef struct Stencil {
    uint first;
    double weights[STENCIL];
    double slopes[STENCIL];
    double intrinsic; /* what the nodes on the forward's other side add */
    double intrinsic_slope;
} Stencil;

/* Off the grid everything in it is 0. */
Stencil strikes_stencil(const Strikes *strikes, double k);
double stencil_sum(const Stencil *stencil, const double weights[STENCIL], const double *prices);
