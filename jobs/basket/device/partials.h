/* What a device makes of shards. */
#pragma once

#include "jobs/basket/estimate/shards.h"

/* Gives an Arrays for each shard of the range, which the caller unrefs, or NULL on failure. Their figures are
 * NaN if the variant has no meaning. `arguments` holds the "pass" and its "seeds". */
GPtrArray *basket_make_partials(const Model *model, const Arrays *arguments, Range shards, Device *device,
                                Sink *out, Error *err);
