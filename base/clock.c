#include "base/clock.h"

#include <glib.h>

double clock_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

struct timespec clock_deadline(double seconds)
{
    const int64_t microseconds = g_get_monotonic_time() + (int64_t)(seconds * G_USEC_PER_SEC);

    return (struct timespec){microseconds / G_USEC_PER_SEC, microseconds % G_USEC_PER_SEC * 1000};
}

int64_t clock_unix_ms(void)
{
    return g_get_real_time() / 1000;
}

Timestamp clock_format(int64_t unix_ms)
{
    const time_t seconds = unix_ms / 1000;
    struct tm parts;
    Timestamp stamp;

    const size_t length = strftime(stamp.text, sizeof stamp.text, "%FT%T", gmtime_r(&seconds, &parts));
    g_snprintf(stamp.text + length, sizeof stamp.text - length, ".%03dZ", (int)(unix_ms % 1000));
    return stamp;
}
