#include "jobs/lib/pacer.h"

enum {
    MAX_QUEUED_LAUNCHES = 2048
};

static size_t next_count(const Pacer *pacer)
{
    const size_t unit = MAX(pacer->unit, 1);
    const size_t affordable = (size_t)MIN(pacer->budget, (double)pacer->left.count);
    const size_t count = pacer->singly ? 1 : MAX(affordable / unit, 1) * unit;

    return count + unit > pacer->left.count ? pacer->left.count : count;
}

static double next_share(const Pacer *pacer)
{
    return pacer->budget > 0 ? (double)next_count(pacer) / pacer->budget : 1;
}

bool pacer_is_due(const Pacer *pacer)
{
    const Backlog *backlog = device_backlog(pacer->device);

    return backlog->launches >= MAX_QUEUED_LAUNCHES ||
           (backlog->load > 0 && backlog->load + next_share(pacer) > 1);
}

Range pacer_cut(Pacer *pacer)
{
    device_backlog(pacer->device)->load += next_share(pacer);
    pacer->launch = (Range){pacer->left.first, next_count(pacer)};
    pacer->left = (Range){pacer->left.first + pacer->launch.count, pacer->left.count - pacer->launch.count};
    return pacer->launch;
}

bool pacer_next(Pacer *pacer, Sink *out, Error *err)
{
    if (pacer->left.count == 0 || (pacer_is_due(pacer) && !device_finish(pacer->device, err)))
        return false;
    pacer_cut(pacer);
    return sink_heartbeat(out, err);
}
