/* "run": a range of shards, or a whole job of one shard, on the worker's device. */
#include "base/json.h"
#include "server/worker/steps.h"
#include "server/worker/wire.h"

bool step_run(Worker *worker, const json_t *request, Error *err)
{
    const uint64_t shards = (uint64_t)json_get_integer(request, "shards");
    g_autoptr(Arrays) arguments = shards > 0 ? wire_read_arrays(worker->channel, err) : arrays_new();

    if (!arguments || !worker_load_plan(worker, request, err))
        return false;

    const Round round = {.shards = shards, .arguments = arguments};
    const Range range = {(uint64_t)json_get_integer(request, "first"),
                         (uint64_t)json_get_integer(request, "count")};
    const bool ran =
        worker->kind->run(worker->plan, &round, range, worker->device, &worker->outlet.sink, err) &&
        device_finish(worker->device, err);

    const DeviceStats stats = device_end_task(worker->device, ran);
    json_object_set_new(worker->reply, "stats", wire_from_device_stats(&stats));
    return ran;
}
