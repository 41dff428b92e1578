/* An OpenCL device as a kind sees it. This folder is the only C that calls OpenCL, and only a worker
 * process may use it: a driver does not survive fork(), and must not be able to crash the daemon.
 *
 * Work is queued in order, and errors are sticky: after a failure every call does nothing, and the next
 * device_read() or device_finish() reports it. So a kind checks where it waits, not after each launch.
 *
 * Programs stay built between tasks. Buffers last until the task ends, and then return to a pool. One
 * thread uses a device at a time. */
#pragma once

#include <stdint.h>

#include "base/arrays.h"
#include "base/error.h"

typedef struct Device Device;
typedef struct Program Program;
typedef struct Buffer Buffer;

typedef struct DeviceInfo {
    char id[16]; /* "gpu0", "cpu1": the type, and its place among devices of that type */
    char name[256];
    char driver[256];
    bool is_gpu; /* for choosing a device and minding its memory; kinds go by the profile */
    uint64_t memory_bytes;
    uint64_t max_buffer_bytes;
    unsigned compute_units; /* for sizing launches; results must not depend on it */

    /* The profile, which says how work is laid out. A GPU's is wide: many work-items of one lane, in large
     * teams. A CPU has few, of several lanes. THRONG_LANES=1 gives a CPU all of the wide one, ON_GPU
     * included. */
    bool is_wide;
    unsigned lanes;        /* doubles in a `real` */
    unsigned team;         /* work-items that share a table: 1, or up to 256 if wide */
    unsigned largest_team; /* up to 512, which leaves each work-item of a GPU 128 registers */
} DeviceInfo;

typedef struct DeviceStats {
    double kernel_seconds;
    uint64_t programs_built;
    uint64_t buffers_allocated;
    uint64_t bytes_uploaded;
    uint64_t resident_bytes; /* all that the device holds now */
} DeviceStats;

/* Adds a later task's costs. */
void device_stats_add(DeviceStats *sum, const DeviceStats *later);

/* Every usable device, as DeviceInfo. Adds a sentence to `notes`, which may be NULL, for each that is left
 * out. Fails, saying what to install, when there is none. */
GArray *device_list(json_t *notes, Error *err);

/* With NULL, the first GPU or else the first CPU. */
Device *device_open(const char *id, Error *err);
void device_close(Device *device);
const DeviceInfo *device_info(const Device *device);

/* The one of two sizes that suits the device's profile. */
size_t device_size(const Device *device, size_t narrow, size_t wide);

/* Waits for the queue, returns the task's buffers to the pool, and gives what the task cost. Buffers that
 * a failed task was to fill for keeping are forgotten. */
DeviceStats device_end_task(Device *device, bool succeeded);

/* Programs */

typedef struct ProgramSource {
    const char *const *files; /* embedded paths with a final NULL, or NULL; kernels/lib comes first unasked */
    const char *text;         /* generated source, after the files; may be NULL */
    const char *defines;      /* "#define" lines; only for what changes the code's shape. May be NULL */
    bool single;              /* `real` is float, not double */
    unsigned lanes;           /* 1, 2, 4, 8 or 16; 0 for the device's own */
    unsigned team;            /* a power of two up to the device's largest; 0 for its usual one */
} ProgramSource;

/* The built program, from memory if the same source was built before. Valid until the task ends. */
Program *device_program(Device *device, const ProgramSource *source);

/* Has another thread call `show` a few times a second while the driver compiles, which may take minutes, and
 * during a wait for as long as launches keep ending. The thread that uses the device is then held inside one
 * of these functions. Call it at most once. */
void device_pulse(Device *device, void (*show)(void *context), void *context);

/* Whether the present task has launched a kernel of this name, or has used a program with this define, such
 * as "SINGLE 1" or "ASSETS > 16". */
bool device_has_used(const Device *device, const char *mark);

/* Whether none of its kernels has been launched yet. A driver may leave part of the compiling until then. */
bool program_is_new(const Program *program);

/* Buffers */

/* A zeroed buffer from the pool. */
Buffer *device_buffer(Device *device, size_t bytes);

/* A buffer from the pool that holds a copy of the data. */
Buffer *device_buffer_from(Device *device, const void *data, size_t bytes);

/* A read-only copy of the array that stays on the device between jobs, found again by its content. */
Buffer *device_upload(Device *device, const Array *array);

/* A buffer that kernels fill once and that stays between jobs. The key must hash all that its content
 * depends on. *fresh says that it is new, and that the caller must fill it. */
Buffer *device_resident(Device *device, const Digest *key, size_t bytes, bool *fresh);

/* Gives a buffer back before the task ends. Work already queued on it is safe. Accepts NULL. */
void device_release(Device *device, Buffer *buffer);

/* Releases a resident buffer whose content is no longer wanted, so that the pool may use it again. */
void device_forget(Device *device, Buffer *buffer);

/* Frees a buffer instead of keeping it in the pool. Work already queued on it is safe. */
void device_discard(Device *device, Buffer *buffer);

/* Offsets and sizes are in bytes. The data may be reused as soon as device_write() returns. */
void device_write(Device *device, Buffer *buffer, size_t offset, const void *data, size_t bytes);
void device_zero(Device *device, Buffer *buffer, size_t offset, size_t bytes);
void device_copy(Device *device, Buffer *to, size_t to_offset, const Buffer *from, size_t from_offset,
                 size_t bytes);
MUST_CHECK bool device_read(Device *device, const Buffer *buffer, size_t offset, void *data, size_t bytes,
                            Error *err);

/* The data arrives by the end of the next wait, and must last until then. */
void device_read_later(Device *device, const Buffer *buffer, size_t offset, void *data, size_t bytes);

/* Launches */

typedef struct Grid {
    size_t items; /* rounded up to whole groups, so a kernel must ignore the excess */
    size_t group; /* keep it fixed: PoCL compiles a kernel again for each size */
} Grid;

typedef struct Arg {
    size_t size;
    bool is_buffer;
    union {
        const Buffer *buffer;
        const void *record; /* when size is over 8 */
        uint64_t bits;
    };
} Arg;

Arg arg_buffer(const Buffer *buffer); /* NULL passes a null pointer */
Arg arg_u32(uint32_t value);
Arg arg_u64(uint64_t value);
Arg arg_record(const void *record, size_t size); /* a struct passed by value */

void device_launch(Device *device, Program *program, const char *kernel, Grid grid, const Arg *args,
                   size_t count);
#define LAUNCH(device, program, kernel, grid, ...)                           \
    device_launch(device, program, kernel, grid, (const Arg[]){__VA_ARGS__}, \
                  sizeof((const Arg[]){__VA_ARGS__}) / sizeof(Arg))

/* For a launch that is held back in case more can go with it: has `send` called, once, before anything else
 * is queued or waited for. What was held before is sent first. `send` may be NULL. */
void device_before_next(Device *device, void (*send)(void *context), void *context);

/* What has been queued since the last wait. */
typedef struct Backlog {
    unsigned launches;
    double load; /* for jobs/lib/pacer.h to keep */
} Backlog;

Backlog *device_backlog(Device *device);

/* Waits for everything queued. */
MUST_CHECK bool device_finish(Device *device, Error *err);
