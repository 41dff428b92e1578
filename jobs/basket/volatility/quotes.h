/* An asset's fit as the plan keeps it, and how it follows the job's inputs.
 *
 * `prepare` chooses the slices, the weights and the penalty once. Every Greek and bump holds those fixed and
 * moves the coefficients to the new optimum. */
#pragma once

#include "jobs/basket/fit/fit.h"
#include "jobs/basket/volatility/dividends.h"

/* Points into the plan. */
typedef struct KeptFit {
    Spline spline;
    const Quote *quotes;
    const double *coefficients;
    const double *tangents; /* [tangent][coefficient] */
    double *corrections;    /* what is added to the coefficients to offset the bias of the job's steps */
} KeptFit;

/* One of the asset's quotes as it is fitted. */
PureQuote quotes_pure(const Model *model, const Curves *curves, uint asset, uint quote);

/* Sets the volatility and moneyness of each of them. */
void quotes_follow_inputs(const Model *model, const Curves *curves, uint asset, Quote *quotes);

/* A fitted volatility in the terms that it was quoted in. */
double quotes_fitted(const Model *model, const Curves *curves, uint asset, const Quote *quotes, uint quote);

/* Adds the fit to the plan, with no corrections yet. */
void quotes_keep_fit(Arrays *plan, const Curves *curves, uint asset, const Fit *fit);
KeptFit quotes_kept_fit(const Model *model, uint asset);

/* Writes the coefficients that fit the quotes under some inputs, and their tangents. */
void quotes_refit(const Model *model, const Curves *curves, uint asset, double *coefficients,
                  double *tangents);

/* Takes gradients by an asset's coefficients on to its quotes and curves. The
 * spot's share is left out, since the tangents have given it already. */
void quotes_pull_back(const Model *model, uint asset, double *const *gradients, size_t count);
