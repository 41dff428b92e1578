/* The few warm host workers that prepare specs while their requests wait.
 *
 * A sweep, or a spec that names a large upload, has a lane of its own, and holds up no small spec. */
#pragma once

#include "server/scheduler/preparation.h"

typedef struct Preparer Preparer;

/* Called once, on the preparer's thread. The preparation succeeded unless the error has a code. */
typedef void (*PreparationDone)(void *context, Error *err);

Preparer *preparer_new(Store *store, const Settings *settings);

/* Fails what is waiting and what is under way. */
void preparer_free(Preparer *preparer);

/* The preparation must last until `done` is called. Safe from any thread. */
void preparer_add(Preparer *preparer, Preparation *preparation, PreparationDone done, void *context);

/* Fails what is added from now on, and returns once all that was added before is done. */
void preparer_stop(Preparer *preparer);
