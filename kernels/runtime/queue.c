/* What goes on a device's queue: transfers and launches, and the timing of the launches. */
#include <stdio.h>
#include <string.h>

#include "kernels/runtime/runtime.h"

/* A kind that queues more than this without waiting is made to wait, which bounds the events kept. */
enum {
    MAX_UNTIMED_LAUNCHES = 8192
};

/* Waking the host after each would slow a run of short launches. */
enum {
    LAUNCHES_PER_PROGRESS = 8
};

enum {
    MAX_STAGED_WRITES = 256,
    MAX_STAGED_BYTES = 1 << 15,
    START_POLL_MICROSECONDS = 200
};

typedef struct KernelTotals {
    uint64_t launches;
    double seconds;
} KernelTotals;

void device_watch(Device *device, bool (*on_progress)(void *context), void *context)
{
    device->on_progress = on_progress;
    device->watcher = context;
}

void launches_follow(Device *device)
{
    for (guint next = LAUNCHES_PER_PROGRESS; device->on_progress && next < device->launches->len;
         next += LAUNCHES_PER_PROGRESS) {
        cl_event event = g_array_index(device->launches, Launch, next - 1).event;

        if (!device_check(device, clWaitForEvents(1, &event), "finish its work") ||
            !device->on_progress(device->watcher))
            return;
    }
}

static void enqueue_write(Device *device, Buffer *buffer, size_t offset, const void *data, size_t bytes,
                          bool waits)
{
    DEVICE_CALL(
        device, "write a buffer",
        clEnqueueWriteBuffer(device->queue, buffer->memory, waits, offset, bytes, data, 0, NULL, NULL));
}

void queue_write_padded(Device *device, Buffer *buffer, size_t offset, const void *data, size_t bytes,
                        size_t zeros)
{
    if (device_failed(device))
        return;

    /* Copying a little costs less than waiting for the queue, or than a second command. */
    if (bytes > 0 && bytes + zeros <= MAX_STAGED_BYTES && device->staged->len < MAX_STAGED_WRITES) {
        void *copy = memcpy(g_malloc0(bytes + zeros), data, bytes);

        g_ptr_array_add(device->staged, copy);
        enqueue_write(device, buffer, offset, copy, bytes + zeros, false);
    } else {
        if (bytes > 0) {
            launches_follow(device);
            enqueue_write(device, buffer, offset, data, bytes, true);
        }
        device_zero(device, buffer, offset + bytes, zeros);
    }
    device->stats.bytes_uploaded += bytes;
}

void device_write(Device *device, Buffer *buffer, size_t offset, const void *data, size_t bytes)
{
    queue_write_padded(device, buffer, offset, data, bytes, 0);
}

void device_zero(Device *device, Buffer *buffer, size_t offset, size_t bytes)
{
    static const uint64_t zero = 0;
    const size_t width = (offset | bytes) % sizeof zero == 0 ? sizeof zero : 1;

    if (device_failed(device) || bytes == 0)
        return;
    DEVICE_CALL(
        device, "clear a buffer",
        clEnqueueFillBuffer(device->queue, buffer->memory, &zero, width, offset, bytes, 0, NULL, NULL));
}

void device_copy(Device *device, Buffer *to, size_t to_offset, const Buffer *from, size_t from_offset,
                 size_t bytes)
{
    if (device_failed(device) || bytes == 0)
        return;
    device_check(device,
                 clEnqueueCopyBuffer(device->queue, from->memory, to->memory, from_offset, to_offset, bytes,
                                     0, NULL, NULL),
                 "copy a buffer");
}

bool device_read(Device *device, const Buffer *buffer, size_t offset, void *data, size_t bytes, Error *err)
{
    if (!device_failed(device) && bytes > 0)
        device_check(
            device,
            clEnqueueReadBuffer(device->queue, buffer->memory, CL_FALSE, offset, bytes, data, 0, NULL, NULL),
            "read a buffer");
    return device_finish(device, err);
}

Arg arg_buffer(const Buffer *buffer)
{
    return (Arg){.size = sizeof(cl_mem), .is_buffer = true, .buffer = buffer};
}

Arg arg_record(const void *record, size_t size)
{
    Arg arg = {.size = size};

    if (size > sizeof arg.bits)
        arg.record = record;
    else
        memcpy(&arg.bits, record, size);
    return arg;
}

Arg arg_u32(uint32_t value)
{
    return arg_record(&value, sizeof value);
}

Arg arg_u64(uint64_t value)
{
    return arg_record(&value, sizeof value);
}

static const void *arg_address(const Arg *arg)
{
    if (arg->is_buffer)
        return arg->buffer ? &arg->buffer->memory : NULL;
    return arg->size > sizeof arg->bits ? arg->record : &arg->bits;
}

static bool set_args(Device *device, cl_kernel kernel, const char *name, const Arg *args, size_t count)
{
    for (cl_uint i = 0; i < count; i++) {
        const cl_int status = clSetKernelArg(kernel, i, args[i].size, arg_address(&args[i]));
        if (status == CL_INVALID_ARG_INDEX || status == CL_INVALID_ARG_SIZE)
            return fail(&device->failure, ERROR_INTERNAL,
                        "argument %u does not suit kernel %s, which is a bug in Throng", i, name);
        if (!device_check(device, status, "set an argument"))
            return false;
    }
    return true;
}

/* Gives the launch's event, or NULL. */
static cl_event enqueue_kernel(Device *device, Program *program, const char *kernel, Grid grid,
                               const Arg *args, size_t count)
{
    cl_kernel handle = program_kernel(device, program, kernel);
    if (!handle || !set_args(device, handle, kernel, args, count))
        return NULL;

    const size_t items = (grid.items + grid.group - 1) / grid.group * grid.group;
    Launch launch = {.kernel = device->profile ? g_intern_string(kernel) : NULL};
    DEVICE_CALL(
        device, "launch a kernel",
        clEnqueueNDRangeKernel(device->queue, handle, 1, NULL, &items, &grid.group, 0, NULL, &launch.event));
    if (device_failed(device))
        return NULL;
    g_array_append_val(device->launches, launch);
    return launch.event;
}

static void await_start(Device *device, cl_event launch)
{
    cl_int state = CL_QUEUED;

    device_check(device, clFlush(device->queue), "launch a kernel");
    while (!device_failed(device) &&
           clGetEventInfo(launch, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL) ==
               CL_SUCCESS &&
           state > CL_RUNNING)
        g_usleep(START_POLL_MICROSECONDS);
}

/* PoCL generates a kernel's code when it is first launched. The pulse covers that and nothing else, so that a
 * kernel that hangs is still noticed. */
static void launch_for_the_first_time(Device *device, Program *program, const char *kernel, Grid grid,
                                      const Arg *args, size_t count)
{
    launches_follow(device);
    if (!device_check(device, clFinish(device->queue), "finish its work"))
        return;

    Ticker *pulse = build_pulse_new(device);
    cl_event launch = enqueue_kernel(device, program, kernel, grid, args, count);
    if (launch)
        await_start(device, launch);
    ticker_free(pulse);
}

void device_launch(Device *device, Program *program, const char *kernel, Grid grid, const Arg *args,
                   size_t count)
{
    if (device_failed(device) || grid.items == 0)
        return;
    if (g_hash_table_contains(program->kernels, kernel))
        enqueue_kernel(device, program, kernel, grid, args, count);
    else
        launch_for_the_first_time(device, program, kernel, grid, args, count);

    if (device->launches->len >= MAX_UNTIMED_LAUNCHES) {
        device_check(device, clFinish(device->queue), "finish its work");
        launches_account(device);
    }
}

static double event_seconds(cl_event event)
{
    cl_ulong start = 0;
    cl_ulong end = 0;

    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    return end > start ? (double)(end - start) * 1e-9 : 0;
}

static void add_to_profile(GHashTable *profile, const char *kernel, double seconds)
{
    KernelTotals *totals = g_hash_table_lookup(profile, kernel);

    if (!totals) {
        totals = g_new0(KernelTotals, 1);
        g_hash_table_insert(profile, (char *)kernel, totals);
    }
    totals->launches++;
    totals->seconds += seconds;
}

void launches_account(Device *device)
{
    for (guint i = 0; i < device->launches->len; i++) {
        const Launch *launch = &g_array_index(device->launches, Launch, i);
        const double seconds = event_seconds(launch->event);

        device->stats.kernel_seconds += seconds;
        if (device->profile)
            add_to_profile(device->profile, launch->kernel, seconds);
        clReleaseEvent(launch->event);
    }
    g_array_set_size(device->launches, 0);
}

static gboolean print_totals(void *kernel, void *value, void *device_id)
{
    const KernelTotals *totals = value;

    fprintf(stderr, "profile %s %-28s %9" G_GUINT64_FORMAT " launches %10.4f s\n", (const char *)device_id,
            (const char *)kernel, totals->launches, totals->seconds);
    return TRUE;
}

void launches_print_profile(Device *device)
{
    if (device->profile)
        g_hash_table_foreach_remove(device->profile, print_totals, device->info.id);
}
