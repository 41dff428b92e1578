/* Removes old jobs and uploads by age and by size, as the settings ask. */
#pragma once

#include "base/ticker.h"
#include "server/service.h"

/* NULL when everything is to be kept. Free it before the service is closed. */
Ticker *retention_start(Service *service);
