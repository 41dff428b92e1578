/* The store, the devices and the workers that prepare specs: all of Throng but its HTTP. */
#pragma once

#include "server/scheduler/scheduler.h"

typedef struct Service {
    const Settings *settings;
    Store *store;
    Scheduler *scheduler;
    Preparer *preparer;
} Service;

/* Opens the data folder and finds the devices. Jobs run once scheduler_start() is called. Close the service
 * whether or not this succeeds. */
MUST_CHECK bool service_open(Service *service, const Settings *settings, bool durable, Error *err);

/* Stops all work. What is unfinished resumes when the folder is next opened. */
void service_close(Service *service);
