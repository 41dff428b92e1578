/* The store's chores: removing old jobs and uploads as the settings ask, emptying its trash, and copying its
 * log into its file. */
#pragma once

#include "base/ticker.h"
#include "server/service.h"

/* Free it before the service is closed. */
Ticker *upkeep_start(Service *service);
