/* A device's life: opening it, its sticky error, and the end of each task. */
#include <stdlib.h>

#include "kernels/runtime/runtime.h"

bool device_failed(const Device *device)
{
    return device->failure.code != ERROR_NONE;
}

bool device_check(Device *device, cl_int status, const char *action)
{
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE && !device_failed(device))
        fail(&device->failure, ERROR_DEVICE_FULL,
             "device %s ran out of memory, with %" G_GUINT64_FORMAT
             " MiB held for the job; make the job smaller, or end other programs that use the device",
             device->info.id, device->stats.resident_bytes >> 20);

    /* Any other error may have spoiled the process, so it is reported as the worker's. */
    if (status != CL_SUCCESS && !device_failed(device))
        fail(&device->failure, ERROR_WORKER, "device %s failed to %s (OpenCL error %d)", device->info.id,
             action, status);
    return !device_failed(device);
}

static bool connect_queue(Device *device)
{
    cl_int status;

    device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &status);
    if (!device_check(device, status, "make a context"))
        return false;
    device->queue = clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &status);
    return device_check(device, status, "make a queue");
}

Device *device_open(const char *id, Error *err)
{
    Device *device = g_new0(Device, 1);

    device->programs = g_ptr_array_new_with_free_func(program_free);
    device->buffers = g_ptr_array_new_with_free_func(buffer_free);
    device->staged = g_ptr_array_new_with_free_func(g_free);
    device->launches = g_array_new(FALSE, FALSE, sizeof(Launch));
    pthread_mutex_init(&device->pulse.lock, NULL);
    if (getenv("THRONG_PROFILE"))
        device->profile = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    if (device_find(id, &device->id, &device->info, &device->failure) && connect_queue(device))
        return device;
    error_move(err, &device->failure);
    device_close(device);
    return NULL;
}

void device_close(Device *device)
{
    if (!device)
        return;
    ticker_free(device->pulse.ticker);
    g_ptr_array_unref(device->programs);
    g_ptr_array_unref(device->buffers);
    g_array_unref(device->launches);
    g_ptr_array_unref(device->staged);
    g_clear_pointer(&device->profile, g_hash_table_unref);
    if (device->queue)
        clReleaseCommandQueue(device->queue);
    if (device->context)
        clReleaseContext(device->context);
    error_clear(&device->failure);
    g_free(device);
}

const DeviceInfo *device_info(const Device *device)
{
    return &device->info;
}

size_t device_size(const Device *device, size_t narrow, size_t wide)
{
    return device->info.is_wide ? wide : narrow;
}

bool device_finish(Device *device, Error *err)
{
    queue_drain(device);
    if (device_failed(device))
        return fail(err, device->failure.code, "%s", error_detail(&device->failure));
    return true;
}

DeviceStats device_end_task(Device *device, bool succeeded)
{
    g_auto(Error) late = {0};

    const bool sound = device_finish(device, &late);

    launches_print_profile(device);
    buffers_end_task(device, succeeded && sound);
    programs_trim(device);
    error_clear(&device->failure);
    device->task++;
    device->waits = 0;

    const DeviceStats stats = device->stats;
    device->stats = (DeviceStats){.resident_bytes = stats.resident_bytes};
    return stats;
}

void device_stats_add(DeviceStats *sum, const DeviceStats *later)
{
    sum->kernel_seconds += later->kernel_seconds;
    sum->programs_built += later->programs_built;
    sum->buffers_allocated += later->buffers_allocated;
    sum->bytes_uploaded += later->bytes_uploaded;
    sum->resident_bytes = later->resident_bytes;
}
