#include "jobs/basket/times.h"

Times times_in(const GArray *times)
{
    return (Times){(const double *)times->data, times->len};
}

uint times_before(Times times, double time)
{
    uint low = 0;

    for (uint high = times.count; low < high;) {
        const uint middle = (low + high) / 2;
        if (times.at[middle] < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void times_merge(GArray *times)
{
    double *all = (double *)times->data;
    guint kept = 0;

    g_array_sort(times, ascending);
    for (guint i = 0; i < times->len; i++) {
        if (kept == 0 || all[i] - all[kept - 1] > SAME_TIME)
            all[kept++] = all[i];
    }
    g_array_set_size(times, kept);
}
