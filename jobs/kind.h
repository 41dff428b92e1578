/* What a job kind is to the service: a name, a schema and up to four functions. See
 * docs/internals/architecture.md.
 *
 * A kind's functions run in worker processes, which may be killed at any moment. So all that a job needs
 * must be in its plan and state, and a step that is repeated must give the same bits. */
#pragma once

#include "base/arrays.h"
#include "jobs/sink.h"
#include "jobs/spec.h"
#include "kernels/runtime/device.h"

/* The most that the arrays of one shard's partial may hold. */
enum {
    MAX_PARTIAL_BYTES = 64 << 20
};

/* What a job asks of a device. One that fits none in the pool is refused at submission. */
typedef struct Estimate {
    uint64_t device_bytes;
    uint64_t largest_buffer_bytes;
    uint64_t shards; /* of the first round; 0 has `run` do the whole job, without `advance` or `fold` */
} Estimate;

typedef struct Range {
    uint64_t first;
    uint64_t count;
} Range;

/* Shards that may run in any order, on any devices. Their bounds must follow from the spec alone. */
typedef struct Round {
    uint64_t shards;
    Arrays *arguments; /* what `run` and `fold` need of the state */
    double progress_from;
    double progress_to;
} Round;

typedef struct Kind {
    /* Also names its schema, schema/kinds/NAME.json, and its folder under examples/. */
    const char *name;

    /* Checks what the schema cannot, puts computed defaults into spec->params, and writes the plan.
     * Has no device. Should report every fault it can find, not only the first. */
    bool (*prepare)(Spec *spec, Arrays *plan, Estimate *estimate, Error *err);

    /* Sets up the next round, or writes the result and leaves the round without shards. The state is
     * empty at the first call, and the round is empty at every call. NULL for a kind of one shard. */
    bool (*advance)(const Arrays *plan, Arrays *state, Round *round, Sink *out, Error *err);

    /* Emits one partial for each shard of the range, in order. A job of one shard gets an empty round,
     * and writes its result here. */
    bool (*run)(const Arrays *plan, const Round *round, Range shards, Device *device, Sink *out, Error *err);

    /* Adds a partial to the state, and may log. Sees shards in order, whatever order they finished in.
     * NULL when `advance` is. */
    bool (*fold)(const Arrays *plan, const Round *round, uint64_t shard, const Arrays *partial, Arrays *state,
                 Sink *out, Error *err);
} Kind;

/* NULL when there is no such kind. */
const Kind *kind_find(const char *name);
