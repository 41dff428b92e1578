/* Trials of one scripted trade on the host. Their paths are lognormal, with the market's forwards, variances
 * at the money and correlations, which is near enough to size a kernel or to find a jump. */
#pragma once

#include "jobs/basket/choices/choices.h"
#include "jobs/lib/compiler/payoff/evaluate.h"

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

/* Writes the spots of a path, with its volatilities multiplied by the scale. */
void trials_draw(const Trials *trials, uint path, double scale, double *spots);

/* What the script pays on those spots, or NaN. Its decisions are then the evaluator's. */
double trials_pay(Trials *trials, const double *spots, const Forcing *forcing);

/* trial_widths.c. Appends 1 over the width of each `above`, as [above][turn], and gives how many turns. */
uint trials_size_steps(Trials *trials, GArray *steepness);

/* trial_jumps.c. Fails, naming the line, if the payments jump in a way that their adjoint would miss. */
bool trials_check_jumps(Trials *trials, Error *err);

/* trial_today.c. A share by which any spot may move either way, and turn over no `above` that is decided. */
double trials_safe_move(Trials *trials);
