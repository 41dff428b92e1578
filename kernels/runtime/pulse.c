/* Signs of life while the thread that uses the device is held up inside the driver.
 *
 * A build always counts as life. A wait counts only while launches keep ending, so that a kernel that hangs
 * is still noticed. */
#include "kernels/runtime/runtime.h"

static const double PULSE_SECONDS = 0.2;

static bool has_ended(const Device *device, guint launch)
{
    cl_int state = CL_QUEUED;

    clGetEventInfo(g_array_index(device->launches, Launch, launch).event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                   sizeof state, &state, NULL);
    return state == CL_COMPLETE;
}

static bool has_progressed(Device *device)
{
    Pulse *pulse = &device->pulse;
    const guint before = pulse->ended;

    while (pulse->ended < device->launches->len && has_ended(device, pulse->ended))
        pulse->ended++;
    return pulse->ended > before;
}

static double beat(void *context)
{
    Device *device = context;
    Pulse *pulse = &device->pulse;

    pthread_mutex_lock(&pulse->lock);
    if (pulse->delay == DELAY_BUILD || (pulse->delay == DELAY_WAIT && has_progressed(device)))
        pulse->show(pulse->context);
    pthread_mutex_unlock(&pulse->lock);
    return PULSE_SECONDS;
}

void device_pulse(Device *device, void (*show)(void *context), void *context)
{
    device->pulse.show = show;
    device->pulse.context = context;
    device->pulse.ticker = ticker_new(beat, device);
}

void pulse_set_delay(Device *device, Delay delay)
{
    pthread_mutex_lock(&device->pulse.lock);
    device->pulse.delay = delay;
    device->pulse.ended = 0;
    pthread_mutex_unlock(&device->pulse.lock);
}
