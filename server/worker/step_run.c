/* "run": a range of shards, or a whole job of one shard, on the worker's device. */
#include "base/json.h"
#include "server/worker/steps.h"
#include "server/worker/wire.h"

static GPtrArray *due_checks(const Worker *worker)
{
    return worker->selftest ? selftest_due(worker->selftest, worker->kind->name) : g_ptr_array_new();
}

/* A job that fails may be the driver's fault too, so the checks that it made due have the last word. */
static bool run_and_check(Worker *worker, const Round *round, Range range, Error *err)
{
    g_auto(Error) failure = {0};
    const bool ran =
        worker->kind->run(worker->plan, round, range, worker->device, &worker->outlet.sink, &failure) &&
        device_finish(worker->device, &failure);
    g_autoptr(GPtrArray) due = due_checks(worker);
    const DeviceStats costs = device_end_task(worker->device, ran);

    device_stats_add(&worker->checks.costs, &costs);
    if ((ran || failure.code == ERROR_FAILED) && !selftest_pass(worker->selftest, due, err))
        return false;
    return ran || error_move(err, &failure);
}

bool step_run(Worker *worker, const json_t *request, Error *err)
{
    const uint64_t shards = (uint64_t)json_get_integer(request, "shards");
    g_autoptr(Arrays) arguments = shards > 0 ? wire_read_arrays(worker->channel, err) : arrays_new();

    if (!arguments || !worker_load_plan(worker, request, err))
        return false;

    const Round round = {.shards = shards, .arguments = arguments};
    const Range range = {(uint64_t)json_get_integer(request, "first"),
                         (uint64_t)json_get_integer(request, "count")};
    g_autoptr(GPtrArray) due = due_checks(worker);

    worker->checks.costs = (DeviceStats){0};
    const bool ran = selftest_pass(worker->selftest, due, err) && run_and_check(worker, &round, range, err);
    json_object_set_new(worker->reply, "stats", wire_from_device_stats(&worker->checks.costs));
    return ran;
}
