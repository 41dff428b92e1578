/* How the values that the daemon and its workers share are written into frames. */
#pragma once

#include "jobs/kind.h"
#include "server/worker/channel.h"

/* Named arrays as part of a payload. Only a worker reads them; to the daemon they are bytes. */
uint64_t wire_arrays_size(const Arrays *arrays);
void wire_write_arrays(Channel *channel, const Arrays *arrays);
Arrays *wire_read_arrays(Channel *channel, Error *err);

json_t *wire_from_device(const DeviceInfo *info);
DeviceInfo wire_to_device(const json_t *json);

json_t *wire_from_estimate(const Estimate *estimate);
Estimate wire_to_estimate(const json_t *json);

json_t *wire_from_device_stats(const DeviceStats *stats);
DeviceStats wire_to_device_stats(const json_t *json);
