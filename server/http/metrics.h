/* Counts of requests, and the page that Prometheus reads. Safe from any thread. */
#pragma once

#include "server/service.h"

typedef struct Metrics Metrics;

Metrics *metrics_new(void);
void metrics_free(Metrics *metrics);

/* The method and route are the route table's own, so that the labels stay few. */
void metrics_count_request(Metrics *metrics, const char *method, const char *route, unsigned status,
                           double seconds);

GString *metrics_page(Metrics *metrics, const Service *service, const Caller *caller, Error *err);
