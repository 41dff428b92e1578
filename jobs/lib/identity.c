#include "jobs/lib/identity.h"

#include <math.h>

bool identity_check(const Device *device, const char *identity, double gap, double tolerance, Error *err)
{
    const DeviceInfo *info = device_info(device);

    if (fabs(gap) <= tolerance)
        return true;
    return fail(err, ERROR_FAILED,
                "%s, but is off by %.3g. That is a fault in Throng or in the driver of %s (%s); try another "
                "device or driver",
                identity, gap, info->name, info->driver);
}
