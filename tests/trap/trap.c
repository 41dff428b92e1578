/* trap.so: stands between Throng and the calls at which a fault can be sprung. */
#define CL_TARGET_OPENCL_VERSION 120
#include "tests/trap/trap.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

enum {
    SLOW_KILL_MICROSECONDS = 200000
};

static Trap *trap;
static Victim self;

/* Any other process, such as a driver's linker, is left alone. */
__attribute__((constructor)) static void set_trap(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "serve") == 0)
        self = DAEMON;
    else if (argc > 2 && strncmp(argv[2], "--host", strlen("--host")) == 0)
        self = HOST_WORKER;
    else if (argc > 2 && strcmp(argv[2], "--device") == 0)
        self = DEVICE_WORKER;
    else
        return;

    const char *path = getenv("THRONG_TEST_TRAP");
    if (!path)
        return;

    const int file = open(path, O_RDWR);
    if (file < 0)
        abort();
    trap = mmap(NULL, sizeof *trap, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
}

/* True when the call is to fail. */
static bool take_step(Step step)
{
    if (!trap || trap->steps_left <= 0 || trap->victim != self || trap->step != step ||
        atomic_fetch_sub(&trap->steps_left, 1) != 1)
        return false;
    trap->caught = getpid();
    if (trap->fault == FAULT_SLOW_KILL)
        usleep(SLOW_KILL_MICROSECONDS);
    if (trap->fault != FAULT_ERROR && trap->fault != FAULT_NO_MEMORY)
        kill(getpid(), trap->fault == FAULT_HANG ? SIGSTOP : SIGKILL);
    return true;
}

ssize_t write(int file, const void *bytes, size_t size)
{
    struct stat status;

    if (fstat(file, &status) != 0 || !S_ISFIFO(status.st_mode))
        return REAL(write)(file, bytes, size);
    take_step(STEP_FRAME);

    const ssize_t written = REAL(write)(file, bytes, size);
    take_step(STEP_FRAME);
    return written;
}

ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset)
{
    if (!take_step(STEP_DISK))
        return REAL(pwrite64)(file, bytes, size, offset);
    errno = ENOSPC;
    return -1;
}

int fdatasync(int file)
{
    take_step(STEP_SYNC);

    const int status = REAL(fdatasync)(file);
    take_step(STEP_SYNC);
    return status;
}

static cl_int device_error(void)
{
    return trap->fault == FAULT_NO_MEMORY ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_OUT_OF_RESOURCES;
}

#define UNLESS_TRAPPED(name, ...) (take_step(STEP_OPENCL) ? device_error() : REAL(name)(__VA_ARGS__))

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *bytes, cl_int *status)
{
    if (!take_step(STEP_OPENCL))
        return REAL(clCreateBuffer)(context, flags, size, bytes, status);
    *status = device_error();
    return NULL;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status)
{
    if (!take_step(STEP_OPENCL))
        return REAL(clCreateKernel)(program, name, status);
    *status = CL_OUT_OF_RESOURCES;
    return NULL;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *sizes, cl_int *status)
{
    const char *change = getenv("THRONG_TEST_MISCOMPILE");
    const size_t right_size = change ? strcspn(change, "|") : 0;
    const char *right = change ? memmem(texts[0], strlen(texts[0]), change, right_size) : NULL;

    if (!right)
        return REAL(clCreateProgramWithSource)(context, count, texts, sizes, status);

    const char *parts[] = {texts[0], change + right_size + 1, right + right_size};
    return REAL(clCreateProgramWithSource)(context, 3, parts, (size_t[]){(size_t)(right - texts[0]), 0, 0},
                                           status);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void (*notify)(cl_program, void *), void *context)
{
    return UNLESS_TRAPPED(clBuildProgram, program, count, devices, options, notify, context);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                            const void *bytes, cl_uint waits, const cl_event *awaited, cl_event *event)
{
    return UNLESS_TRAPPED(clEnqueueWriteBuffer, queue, buffer, blocks, offset, size, bytes, waits, awaited,
                          event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                           void *bytes, cl_uint waits, const cl_event *awaited, cl_event *event)
{
    return UNLESS_TRAPPED(clEnqueueReadBuffer, queue, buffer, blocks, offset, size, bytes, waits, awaited,
                          event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint waits, const cl_event *awaited,
                           cl_event *event)
{
    return UNLESS_TRAPPED(clEnqueueFillBuffer, queue, buffer, pattern, pattern_size, offset, size, waits,
                          awaited, event);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *items, const size_t *group, cl_uint waits,
                              const cl_event *awaited, cl_event *event)
{
    return UNLESS_TRAPPED(clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, items, group, waits,
                          awaited, event);
}

/* A real driver has stopped by the time that it reports a failure. */
cl_int clFinish(cl_command_queue queue)
{
    const cl_int status = REAL(clFinish)(queue);

    return take_step(STEP_OPENCL) ? device_error() : status;
}
