/* Trials of one scripted trade on the host. Their paths are lognormal, with the market's forwards, variances
 * at the money and correlations, which is near enough to size a kernel or to find a jump. */
#pragma once

#include "jobs/basket/choices/choices.h"
#include "jobs/lib/compiler/payoff/evaluate.h"

enum {
    TRIAL_SCALES = 4, /* of the volatility, each twice the last, so that far levels are reached too */
    WIDE_SCALE = 3    /* likewise, where one must do */
};

typedef struct Trials {
    const Draft *draft;
    Evaluator *evaluator;
    HostPath path;
    size_t places;      /* dates times assets */
    double *forwards;   /* [date][asset] */
    double *deviations; /* likewise, since the date before */
    double *discounts;
    uint paths; /* that can be afforded */
} Trials;

/* One turn of one `above`. */
typedef struct Turn {
    guint step;
    guint turn;
    double *gaps; /* [sample]; NaN where the path did not get there */
} Turn;

/* Writes the spots of a path, with its volatilities multiplied by the scale. */
void trials_draw(const Trials *trials, uint path, double scale, double *spots);

/* The samples are `paths` ordinary paths, as many at WIDE_SCALE, and a few at its inverse. Between them they
 * reach the tails of a gap, and the edges of what it can be. */
uint trials_samples(const Trials *trials);
void trials_draw_sample(const Trials *trials, uint sample, double *spots);

/* What the script pays on those spots, or NaN. Its decisions are then the evaluator's. */
double trials_pay(Trials *trials, const double *spots, const Forcing *forcing);

/* The decision of that `above` or comparison which is nearest to its level on a path, or -1. One whose gap is
 * the same on a nearby path is held by a cap or known today, and is passed over. Leaves the path's spots. */
int trials_nearest_turn(Trials *trials, bool is_step, guint site, uint path, double *spots);

/* trial_narrow.c. Writes the spots of two paths that the comparison decides differently, if it finds any. */
bool trials_cross_narrow(Trials *trials, guint site, double *outside, double *inside);

/* trial_widths.c. Appends 1 over the width of each `above`, as [above][turn], and gives how many turns. */
uint trials_size_steps(Trials *trials, GArray *steepness);

/* trial_bias.c. The share of a width that leaves the turn's kernel without bias. */
double trials_unbiased_share(Trials *trials, const Turn *turn, double width);

/* trial_jumps.c. Fails, naming the line, if the payments jump in a way that their adjoint would miss. */
bool trials_check_jumps(Trials *trials, Error *err);

/* trial_today.c. A share by which any spot may move either way, and turn over no `above` that is decided. */
double trials_safe_move(Trials *trials);
