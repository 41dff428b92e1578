/* What goes on a device's queue: transfers and launches. */
#include <string.h>

#include "kernels/runtime/runtime.h"

/* A kind that queues more than this without waiting is made to wait, which bounds the events kept. */
enum {
    MAX_UNTIMED_LAUNCHES = 8192
};

enum {
    MAX_STAGED_WRITES = 256,
    MAX_STAGED_BYTES = 64 << 20,
    LONGEST_CPU_STAGE = 1 << 18,
    LONGEST_GPU_STAGE = 16 << 20,
    START_POLL_MICROSECONDS = 200
};

static void send_held(Device *device)
{
    void (*send)(void *context) = device->send_held;

    device->send_held = NULL;
    if (send)
        send(device->held);
}

void device_before_next(Device *device, void (*send)(void *context), void *context)
{
    send_held(device);
    device->send_held = send;
    device->held = context;
}

/* Call it before each command is queued. Gives whether that is still worth doing. */
static bool may_queue(Device *device)
{
    send_held(device);
    return !device_failed(device);
}

void queue_drain(Device *device)
{
    send_held(device);
    if (device->is_busy) {
        pulse_set_delay(device, DELAY_WAIT);
        device_check(device, clFinish(device->queue), "finish its work");
        pulse_set_delay(device, DELAY_NONE);
        device->waits++;
    }
    g_ptr_array_set_size(device->staged, 0);
    device->staged_bytes = 0;
    launches_account(device);
    device->is_busy = false;
    device->backlog = (Backlog){0};
}

Backlog *device_backlog(Device *device)
{
    return &device->backlog;
}

static void enqueue_write(Device *device, Buffer *buffer, size_t offset, const void *data, size_t bytes)
{
    device->is_busy = true;
    DEVICE_CALL(
        device, "write a buffer",
        clEnqueueWriteBuffer(device->queue, buffer->memory, CL_FALSE, offset, bytes, data, 0, NULL, NULL));
}

void queue_write_padded(Device *device, Buffer *buffer, size_t offset, const void *data, size_t bytes,
                        size_t zeros)
{
    if (!may_queue(device))
        return;

    /* Copying a little costs less than waiting for the queue, or than a second command. A GPU would stand
     * idle after the wait, so there it is worth copying more. */
    if (bytes > 0 && bytes + zeros <= device_size(device, LONGEST_CPU_STAGE, LONGEST_GPU_STAGE) &&
        device->staged->len < MAX_STAGED_WRITES && device->staged_bytes < MAX_STAGED_BYTES) {
        void *copy = memcpy(g_malloc0(bytes + zeros), data, bytes);

        g_ptr_array_add(device->staged, copy);
        device->staged_bytes += bytes + zeros;
        enqueue_write(device, buffer, offset, copy, bytes + zeros);
    } else {
        if (bytes > 0) {
            enqueue_write(device, buffer, offset, data, bytes);
            queue_drain(device);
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
    static const uint8_t zero = 0; /* PoCL fills fastest with a pattern of one byte */

    if (bytes == 0 || !may_queue(device))
        return;
    device->is_busy = true;
    DEVICE_CALL(
        device, "clear a buffer",
        clEnqueueFillBuffer(device->queue, buffer->memory, &zero, sizeof zero, offset, bytes, 0, NULL, NULL));
}

void device_copy(Device *device, Buffer *to, size_t to_offset, const Buffer *from, size_t from_offset,
                 size_t bytes)
{
    if (bytes == 0 || !may_queue(device))
        return;
    device->is_busy = true;
    device_check(device,
                 clEnqueueCopyBuffer(device->queue, from->memory, to->memory, from_offset, to_offset, bytes,
                                     0, NULL, NULL),
                 "copy a buffer");
}

void device_read_later(Device *device, const Buffer *buffer, size_t offset, void *data, size_t bytes)
{
    if (bytes == 0 || !may_queue(device))
        return;
    device->is_busy = true;
    device_check(
        device,
        clEnqueueReadBuffer(device->queue, buffer->memory, CL_FALSE, offset, bytes, data, 0, NULL, NULL),
        "read a buffer");
}

bool device_read(Device *device, const Buffer *buffer, size_t offset, void *data, size_t bytes, Error *err)
{
    device_read_later(device, buffer, offset, data, bytes);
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
    Launch launch = {.kernel = device->profile ? g_intern_string(kernel) : NULL, .items = items};
    DEVICE_CALL(
        device, "launch a kernel",
        clEnqueueNDRangeKernel(device->queue, handle, 1, NULL, &items, &grid.group, 0, NULL, &launch.event));
    if (device_failed(device))
        return NULL;
    g_array_append_val(device->launches, launch);
    device->backlog.launches++;
    device->is_busy = true;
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
    queue_drain(device);
    pulse_set_delay(device, DELAY_BUILD);

    cl_event launch = enqueue_kernel(device, program, kernel, grid, args, count);
    if (launch)
        await_start(device, launch);
    pulse_set_delay(device, DELAY_NONE);
}

void device_launch(Device *device, Program *program, const char *kernel, Grid grid, const Arg *args,
                   size_t count)
{
    if (grid.items == 0 || !may_queue(device))
        return;
    if (g_hash_table_contains(program->kernels, kernel))
        enqueue_kernel(device, program, kernel, grid, args, count);
    else
        launch_for_the_first_time(device, program, kernel, grid, args, count);

    if (device->launches->len >= MAX_UNTIMED_LAUNCHES)
        queue_drain(device);
}
