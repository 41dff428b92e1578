/* The Sink of a worker: what a kind makes goes to the daemon as frames. One lasts for one step. */
#pragma once

#include "jobs/sink.h"
#include "server/worker/channel.h"

typedef struct Outlet {
    Sink sink;
    Channel *channel;
    GPtrArray *series; /* each with the rows not yet sent */
    double progress;
    double last_report;
    double last_poll;
    bool stopped; /* the daemon asked the step to stop */
} Outlet;

void outlet_open(Outlet *outlet, Channel *channel);

/* Sends the rows still held, and frees them. */
void outlet_close(Outlet *outlet);
