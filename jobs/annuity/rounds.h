/* The order of a job's passes: the valuation, each Greek, key rate and stress, trials of the fees, and the
 * audit. */
#pragma once

#include "jobs/kind.h"

MUST_CHECK bool annuity_advance(const Arrays *job, Arrays *state, Round *round, Sink *out, Error *err);

MUST_CHECK bool annuity_fold(const Arrays *job, const Round *round, uint64_t shard, const Arrays *partial,
                             Arrays *state, Sink *out, Error *err);
