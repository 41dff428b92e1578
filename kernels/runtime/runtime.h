/* What the files of this folder share. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>

#include "base/ticker.h"
#include "kernels/runtime/device.h"

struct Buffer {
    cl_mem memory;
    size_t capacity;
    Digest key;    /* empty unless its content is kept between tasks */
    bool in_use;   /* by the present task */
    bool is_blank; /* it came to that task new from the system, and so as zeros */
    bool unproven; /* its content is whole only if the present task succeeds */
    uint64_t last_used;
};

typedef struct Kernel {
    cl_kernel handle;
    uint64_t last_used;
} Kernel;

struct Program {
    cl_program built;
    GHashTable *kernels; /* name to Kernel */
    char *defines;
    Digest key;
    uint64_t last_used;
};

typedef struct Launch {
    cl_event event;
    const char *kernel; /* interned */
    size_t items;
} Launch;

/* What holds up the thread that uses the device. */
typedef enum Delay {
    DELAY_NONE,
    DELAY_BUILD,
    DELAY_WAIT
} Delay;

typedef struct Pulse {
    void (*show)(void *context);
    void *context;
    Ticker *ticker;
    pthread_mutex_t lock;
    Delay delay;
    guint ended; /* launches, as last seen in this delay */
} Pulse;

struct Device {
    DeviceInfo info;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    GPtrArray *programs;
    GPtrArray *buffers;
    GPtrArray *staged; /* copies of small writes that may still be on the queue */
    size_t staged_bytes;
    GArray *launches;       /* those not yet timed */
    GHashTable *profile;    /* kernel name to its totals; NULL unless THRONG_PROFILE is set */
    uint64_t task;          /* counts tasks, to find what was used least recently */
    uint64_t private_bytes; /* what the driver sets aside for the hungriest kernel's work-items */
    Backlog backlog;
    void (*send_held)(void *context); /* or NULL */
    void *held;
    bool is_busy;   /* something was queued after the last wait */
    uint64_t waits; /* of the present task */
    Pulse pulse;
    DeviceStats stats;
    Error failure;
};

/* The OpenCL handle of the device with this id. */
bool device_find(const char *id, cl_device_id *handle, DeviceInfo *info, Error *err);

/* Whether the device is still sound after a call that returned `status`. Records the first failure. */
bool device_check(Device *device, cl_int status, const char *action);
bool device_failed(const Device *device);

void pulse_set_delay(Device *device, Delay delay);

cl_kernel program_kernel(Device *device, Program *program, const char *name);
void program_free(void *program);
void programs_trim(Device *device);

/* Whether a call that gave `status` is worth repeating, since it lacked memory and some has now been freed. A
 * driver may put off allocating a buffer until its first use. */
bool buffers_make_room(Device *device, cl_int status);

/* Makes a call that gives a status, as often as that is worth it, and checks the last. */
#define DEVICE_CALL(device, action, call)           \
    do {                                            \
        cl_int status_;                             \
        do                                          \
            status_ = (call);                       \
        while (buffers_make_room(device, status_)); \
        device_check(device, status_, action);      \
    } while (0)

/* Counts a kernel's private memory against the device's. */
void buffers_allow_for(Device *device, cl_kernel kernel);

void buffer_free(void *buffer);
void buffers_end_task(Device *device, bool succeeded);

/* As device_write(), with zeros after the data. */
void queue_write_padded(Device *device, Buffer *buffer, size_t offset, const void *data, size_t bytes,
                        size_t zeros);

/* Waits until the queue is empty, if it is not known to be. */
void queue_drain(Device *device);

/* Adds finished launches to the statistics. Call it once the queue is empty. */
void launches_account(Device *device);
void launches_print_profile(Device *device);
