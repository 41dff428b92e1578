/* Cuts a run of steps or elements into launches, so that the host runs ahead of the device and a job still
 * answers a cancel.
 *
 * A budget is how many of them the device manages between two waits. Each launch adds its share of one to
 * the device's load, and any wait clears that. */
#pragma once

#include "jobs/kind.h"

typedef struct Pacer {
    Device *device;
    Range left;
    double budget;
    size_t unit;  /* a launch has a whole number of these, and the last takes what is over. 0 is as 1 */
    bool singly;  /* each step needs a launch of its own */
    Range launch; /* the latest that was cut */
} Pacer;

/* Whether the host must wait before the next launch. */
bool pacer_is_due(const Pacer *pacer);

Range pacer_cut(Pacer *pacer);

/* Waits if that is due, and cuts the next launch. False when none is left, or with a failure in `err`. */
MUST_CHECK bool pacer_next(Pacer *pacer, Sink *out, Error *err);
