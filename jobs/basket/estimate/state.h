/* What a job has found so far, and the estimates that follow from it.
 *
 * Paths form BATCHES independent batches. A standard error is the spread of the figure that each batch would
 * give as a job of its own. */
#pragma once

#include "jobs/basket/estimate/shards.h"

typedef struct Progress {
    Pass pass;
    uint rounds; /* that the prices have had */
    double price_seconds;
    double adjoint_seconds;
    uint64_t tape_bytes;
    uint64_t kept_bytes;
} Progress;

typedef struct Estimated {
    double value;
    double error;
} Estimated;

/* Points into the state's arrays. */
typedef struct State {
    const Model *model;
    Progress *progress;
    size_t width;
    double *sums;   /* [batch][width]: each batch's figures, summed over its paths */
    double *gammas; /* [asset moved][asset][batch]: each delta's central difference */
    double
        *bump_prices; /* [2][batch][instrument]: summed over paths, for the input in hand moved up and down */
    Estimated *bumps; /* [input]: NaN where there is none */
} State;

/* Adds the arrays when they are not there yet. */
State basket_state(const Model *model, Arrays *arrays);

Estimated basket_mean_of(const double batches[BATCHES]);

/* The paths that each batch's prices have had. */
uint basket_paths_run(const State *state);

/* The mean of one figure. */
Estimated basket_figure(const State *state, size_t figure);

Estimated basket_book_price(const State *state);
Estimated basket_objective(const State *state);

/* An instrument that has paid the same on every path shows no error, though rare paths may pay otherwise.
 * Gives roughly how far one such path for each would move the book's price. */
double basket_unseen_error(const State *state);

/* The central difference of the objective, once both variants of an input are in `bump_prices`. */
Estimated basket_bump(const State *state, double step);

/* Takes the gradients by the fits' coefficients on to the quotes and curves. Once, when they are complete. */
MUST_CHECK bool basket_pull_back_fits(const State *state, Sink *out, Error *err);

/* Writes what the kernel's sweeps start from, as [batch][sweep][instrument]. */
void basket_seeds(const State *state, double *seeds);

/* Turns the sums of a gradient into the objective's Greeks. */
typedef struct Greeks {
    const State *state;
    double scale;
    double batch_scales[BATCHES];
} Greeks;

/* For gradients that have had so many paths a batch. */
Greeks basket_greeks(const State *state, uint paths);

/* The sum of the Greeks of a run of inputs. */
Estimated basket_greek(const Greeks *greeks, Span inputs);

Estimated basket_gamma(const State *state, uint i, uint j);
