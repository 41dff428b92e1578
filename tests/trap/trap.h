/* A fault that waits for the nth call of some sort in some process. A test and the processes under
 * trap.so share it through the file that $THRONG_TEST_TRAP names.
 *
 * Apart from that, THRONG_TEST_MISCOMPILE=RIGHT|WRONG changes that text in every program that is built. */
#pragma once

#include <stdatomic.h>

typedef enum Victim {
    DAEMON,
    HOST_WORKER,
    DEVICE_WORKER
} Victim;

typedef enum Step {
    STEP_FRAME,  /* a write to a pipe; before it and after it are two steps */
    STEP_DISK,   /* a write to the store */
    STEP_SYNC,   /* a sync of the store; likewise two steps */
    STEP_OPENCL, /* a call that allocates, builds, queues or waits */
} Step;

typedef enum Fault {
    FAULT_KILL,
    FAULT_SLOW_KILL, /* the thread pauses first, and the others may act meanwhile */
    FAULT_HANG,
    FAULT_ERROR,     /* no room on the disk, or no resources on the device */
    FAULT_NO_MEMORY, /* on the device */
} Fault;

typedef struct Trap {
    Victim victim;
    Step step;
    Fault fault;
    atomic_int steps_left; /* it springs on going from 1 to 0, so set this last */
    atomic_int caught;     /* the process that took the last step */
} Trap;
