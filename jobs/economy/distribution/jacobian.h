/* How a stationary population's aggregates respond, period by period, to a foreseen change in its prices in
 * any one period: the sequence-space Jacobian, by the "fake news" method of Auclert, Bardóczy, Rognlie and
 * Straub (2021). One pass back and one forward give every entry, where differences would take a pass for each
 * date. */
#pragma once

#include "jobs/economy/distribution/population.h"

typedef struct Responses Responses;

/* Prepares those of the first `outcomes`. The population must outlast them. */
Responses *responses_new(const Population *population, unsigned periods, unsigned outcomes, Error *err);
void responses_free(Responses *responses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Responses, responses_free)

/* [outcome][t][s]: the change in period t, over `size`, when the prices of period s alone are `nudged`. The
 * caller frees it. */
double *responses_to(const Responses *responses, const Prices *nudged, double size, Error *err);
