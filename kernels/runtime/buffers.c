/* The device's memory: a pool of scratch buffers, and buffers kept by content, under one budget.
 *
 * A buffer from the pool is overwritten whole before a task sees it, so no job can read another's
 * leftovers. What no task is using is freed, least recently used first, when room is needed. */
#include <string.h>
#include <sys/mman.h>

#include "kernels/runtime/runtime.h"

enum {
    MIN_CAPACITY = 256,
    MAX_IDLE_BUFFERS = 1024,
    HUGE_PAGE = 2 << 20,
    RESIDENT_GPU_ITEMS = 2048 /* of a compute unit, each with private memory of its own */
};

/* A CPU device shares its memory with the whole machine, so it keeps little when idle. */
static uint64_t idle_budget(const DeviceInfo *info)
{
    return info->is_gpu ? info->memory_bytes / 2 : MIN(info->memory_bytes / 8, (uint64_t)1 << 30);
}

/* Rounds up by at most an eighth, so that jobs of nearly the same size share buffers. */
static size_t capacity_for(const DeviceInfo *info, size_t bytes)
{
    size_t step = MIN_CAPACITY;

    while (step * 16 <= bytes)
        step *= 2;
    return MIN(MAX((bytes + step - 1) / step, 1) * step, info->max_buffer_bytes);
}

void buffer_free(void *buffer)
{
    clReleaseMemObject(((Buffer *)buffer)->memory);
    g_free(buffer);
}

static bool evict_one(Device *device)
{
    Buffer *oldest = NULL;

    for (guint i = 0; i < device->buffers->len; i++) {
        Buffer *buffer = g_ptr_array_index(device->buffers, i);
        if (!buffer->in_use && (!oldest || buffer->last_used < oldest->last_used))
            oldest = buffer;
    }
    if (!oldest)
        return false;
    device_discard(device, oldest);
    return true;
}

static bool shrink_to(Device *device, uint64_t bytes)
{
    while (device->stats.resident_bytes > bytes) {
        if (!evict_one(device))
            return false;
    }
    return true;
}

static uint64_t budget(const Device *device)
{
    return device->info.memory_bytes - MIN(device->private_bytes, device->info.memory_bytes);
}

void buffers_allow_for(Device *device, cl_kernel kernel)
{
    const uint64_t items =
        (uint64_t)device->info.compute_units * (device->info.is_gpu ? RESIDENT_GPU_ITEMS : 1);
    cl_ulong bytes = 0;

    clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_PRIVATE_MEM_SIZE, sizeof bytes, &bytes, NULL);
    device->private_bytes = MAX(device->private_bytes, bytes * items);
    shrink_to(device, budget(device));
}

/* The driver frees a buffer only once the work that is queued on it is done. */
bool buffers_make_room(Device *device, cl_int status)
{
    const uint64_t before = device->stats.resident_bytes;

    if (status != CL_MEM_OBJECT_ALLOCATION_FAILURE)
        return false;
    shrink_to(device, 0);
    return device->stats.resident_bytes < before && clFinish(device->queue) == CL_SUCCESS;
}

typedef struct Mapping {
    void *start;
    size_t bytes;
} Mapping;

static void CL_CALLBACK unmap(cl_mem memory G_GNUC_UNUSED, void *mapping)
{
    munmap(((Mapping *)mapping)->start, ((Mapping *)mapping)->bytes);
    g_free(mapping);
}

/* On a CPU a large buffer is put in huge pages, where a read at random takes a third less time. They start as
 * zeros, and cost nothing until they are touched. */
static cl_mem create_memory(Device *device, Buffer *buffer, cl_int *status)
{
    const size_t bytes = buffer->capacity;
    void *host = device->info.is_gpu || bytes < HUGE_PAGE
                     ? MAP_FAILED
                     : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    buffer->is_blank = host != MAP_FAILED;
    if (host == MAP_FAILED)
        return clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, status);
    madvise(host, bytes, MADV_HUGEPAGE);

    cl_mem memory =
        clCreateBuffer(device->context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, host, status);
    if (memory)
        clSetMemObjectDestructorCallback(memory, unmap, g_memdup2(&(Mapping){host, bytes}, sizeof(Mapping)));
    else
        munmap(host, bytes);
    return memory;
}

static Buffer *allocate(Device *device, size_t capacity)
{
    Buffer made = {.capacity = capacity};
    cl_int status;

    if (capacity > budget(device) || !shrink_to(device, budget(device) - capacity)) {
        fail(&device->failure, ERROR_DEVICE_FULL,
             "the job needs more than the %" G_GUINT64_FORMAT " MiB of memory of device %s",
             budget(device) >> 20, device->info.id);
        return NULL;
    }
    DEVICE_CALL(device, "allocate a buffer", (made.memory = create_memory(device, &made, &status), status));
    if (!made.memory)
        return NULL;

    Buffer *buffer = g_memdup2(&made, sizeof made);
    g_ptr_array_add(device->buffers, buffer);
    device->stats.buffers_allocated++;
    device->stats.resident_bytes += capacity;
    return buffer;
}

static Buffer *use(Device *device, Buffer *buffer)
{
    if (buffer) {
        buffer->in_use = true;
        buffer->last_used = device->task;
    }
    return buffer;
}

static Buffer *acquire(Device *device, size_t bytes)
{
    if (!device_failed(device) && bytes > device->info.max_buffer_bytes)
        fail(&device->failure, ERROR_DEVICE_FULL,
             "the job needs a buffer of %zu MiB, and device %s allows %" G_GUINT64_FORMAT " MiB", bytes >> 20,
             device->info.id, device->info.max_buffer_bytes >> 20);
    if (device_failed(device))
        return NULL;

    const size_t capacity = capacity_for(&device->info, bytes);
    for (guint i = 0; i < device->buffers->len; i++) {
        Buffer *buffer = g_ptr_array_index(device->buffers, i);
        if (!buffer->in_use && !buffer->key.hex[0] && buffer->capacity == capacity) {
            buffer->is_blank = false;
            return use(device, buffer);
        }
    }
    return use(device, allocate(device, capacity));
}

Buffer *device_buffer(Device *device, size_t bytes)
{
    Buffer *buffer = acquire(device, bytes);

    if (buffer && !buffer->is_blank)
        device_zero(device, buffer, 0, buffer->capacity);
    return buffer;
}

Buffer *device_buffer_from(Device *device, const void *data, size_t bytes)
{
    Buffer *buffer = acquire(device, bytes);

    if (buffer)
        queue_write_padded(device, buffer, 0, data, bytes, buffer->capacity - bytes);
    return buffer;
}

static Buffer *find_resident(Device *device, const Digest *key)
{
    for (guint i = 0; i < device->buffers->len; i++) {
        Buffer *buffer = g_ptr_array_index(device->buffers, i);
        if (strcmp(buffer->key.hex, key->hex) == 0)
            return use(device, buffer);
    }
    return NULL;
}

static Buffer *keep(Buffer *buffer, const Digest *key)
{
    if (buffer) {
        buffer->key = *key;
        buffer->unproven = true;
    }
    return buffer;
}

Buffer *device_upload(Device *device, const Array *array)
{
    const Digest *key = array_digest(array);
    Buffer *buffer = find_resident(device, key);

    return buffer ? buffer : keep(device_buffer_from(device, array->data, array_bytes(array)), key);
}

Buffer *device_resident(Device *device, const Digest *key, size_t bytes, bool *fresh)
{
    Buffer *buffer = find_resident(device, key);

    *fresh = !buffer;
    return buffer ? buffer : keep(device_buffer(device, bytes), key);
}

void device_release(Device *device, Buffer *buffer)
{
    if (!buffer)
        return;
    buffer->in_use = false;
    buffer->last_used = device->task;
}

void device_forget(Device *device, Buffer *buffer)
{
    if (buffer)
        buffer->key = (Digest){0};
    device_release(device, buffer);
}

void device_discard(Device *device, Buffer *buffer)
{
    device->stats.resident_bytes -= buffer->capacity;
    g_ptr_array_remove_fast(device->buffers, buffer);
}

void buffers_end_task(Device *device, bool succeeded)
{
    for (guint i = 0; i < device->buffers->len; i++) {
        Buffer *buffer = g_ptr_array_index(device->buffers, i);
        if (buffer->unproven && !succeeded)
            buffer->key = (Digest){0};
        buffer->unproven = false;
        buffer->in_use = false;
    }
    shrink_to(device, idle_budget(&device->info));
    while (device->buffers->len > MAX_IDLE_BUFFERS)
        evict_one(device);
}
