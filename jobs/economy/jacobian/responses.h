/* How a stationary population's aggregates respond, period by period, to a foreseen change in its prices in
 * any one period: the sequence-space Jacobian, by the "fake news" method of Auclert, Bardóczy, Rognlie and
 * Straub (2021). Passes back and forward in time give every entry, where differences would take a pass for
 * each date. */
#pragma once

#include "jobs/economy/jacobian/news.h"

typedef struct Responses Responses;

/* Of the first `outcomes`, to each of the nudges. The population must outlast them. */
Responses *responses_new(const Population *population, unsigned periods, unsigned outcomes,
                         const Nudge *nudges, unsigned inputs, Error *err);
void responses_free(Responses *responses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Responses, responses_free)

/* Those of the next period, from 0, as [outcome][s][input]: the change for each unit of the input in period s
 * alone. They last until the next call. The device works ahead meanwhile. */
const double *responses_next(Responses *responses, Error *err);
