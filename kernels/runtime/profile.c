/* The times of a task's launches, and what THRONG_PROFILE prints of them.
 *
 * A kernel's width is the number of work-items that its work is spread over: the harmonic mean over its
 * launches, weighted by their times. Items past those that fill the device do not count. */
#include <stdio.h>

#include "kernels/runtime/runtime.h"

enum {
    ITEMS_PER_UNIT = 1024
};

typedef struct KernelTotals {
    uint64_t launches;
    double seconds;
    double seconds_per_item;
} KernelTotals;

static double event_seconds(cl_event event)
{
    cl_ulong start = 0;
    cl_ulong end = 0;

    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    return end > start ? (double)(end - start) * 1e-9 : 0;
}

static void add_totals(KernelTotals *sum, KernelTotals more)
{
    sum->launches += more.launches;
    sum->seconds += more.seconds;
    sum->seconds_per_item += more.seconds_per_item;
}

static void add_to_profile(Device *device, const Launch *launch, double seconds)
{
    const size_t width = MIN(launch->items, (size_t)device->info.compute_units * ITEMS_PER_UNIT);
    KernelTotals *totals = g_hash_table_lookup(device->profile, launch->kernel);

    if (!totals) {
        totals = g_new0(KernelTotals, 1);
        g_hash_table_insert(device->profile, (char *)launch->kernel, totals);
    }
    add_totals(totals, (KernelTotals){1, seconds, seconds / (double)width});
}

void launches_account(Device *device)
{
    for (guint i = 0; i < device->launches->len; i++) {
        const Launch *launch = &g_array_index(device->launches, Launch, i);
        const double seconds = event_seconds(launch->event);

        device->stats.kernel_seconds += seconds;
        if (device->profile)
            add_to_profile(device, launch, seconds);
        clReleaseEvent(launch->event);
    }
    g_array_set_size(device->launches, 0);
}

static void print_totals(const Device *device, const char *label, const char *name, KernelTotals totals)
{
    fprintf(stderr, "%s %s %-28s %9" G_GUINT64_FORMAT " launches %10.4f s %9.0f wide\n", label,
            device->info.id, name, totals.launches, totals.seconds,
            totals.seconds > 0 ? totals.seconds / totals.seconds_per_item : 0);
}

void launches_print_profile(Device *device)
{
    KernelTotals all = {0};

    if (!device->profile || g_hash_table_size(device->profile) == 0)
        return;

    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(device->profile), (GCompareFunc)g_strcmp0);
    for (const GList *name = names; name; name = name->next) {
        const KernelTotals *totals = g_hash_table_lookup(device->profile, name->data);

        print_totals(device, "profile", name->data, *totals);
        add_totals(&all, *totals);
    }

    g_autofree char *waits = g_strdup_printf("%" G_GUINT64_FORMAT " waits", device->waits);
    print_totals(device, "in all ", waits, all);
    g_hash_table_remove_all(device->profile);
}
