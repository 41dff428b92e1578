#include "server/http/metrics.h"

#include <pthread.h>
#include <string.h>

#include "base/json.h"
#include "base/version.h"
#include "server/store/room.h"

typedef struct Totals {
    uint64_t requests;
    double seconds;
} Totals;

struct Metrics {
    pthread_mutex_t lock;
    GHashTable *totals; /* by their labels */
};

Metrics *metrics_new(void)
{
    Metrics *metrics = g_new(Metrics, 1);

    pthread_mutex_init(&metrics->lock, NULL);
    metrics->totals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return metrics;
}

void metrics_free(Metrics *metrics)
{
    g_hash_table_unref(metrics->totals);
    g_free(metrics);
}

void metrics_count_request(Metrics *metrics, const char *method, const char *route, unsigned status,
                           double seconds)
{
    g_autofree char *labels =
        g_strdup_printf("method=\"%s\",route=\"%s\",status=\"%u\"", method, route, status);

    pthread_mutex_lock(&metrics->lock);
    Totals *totals = g_hash_table_lookup(metrics->totals, labels);
    if (!totals) {
        totals = g_new0(Totals, 1);
        g_hash_table_insert(metrics->totals, g_strdup(labels), totals);
    }
    totals->requests++;
    totals->seconds += seconds;
    pthread_mutex_unlock(&metrics->lock);
}

static void declare(GString *page, const char *name, const char *type, const char *help)
{
    g_string_append_printf(page, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_totals(void *labels, void *value, void *page)
{
    const Totals *totals = value;

    g_string_append_printf(page, "throng_request_seconds_count{%s} %" G_GUINT64_FORMAT "\n", (char *)labels,
                           totals->requests);
    g_string_append_printf(page, "throng_request_seconds_sum{%s} %.6f\n", (char *)labels, totals->seconds);
}

static void write_jobs(GString *page, json_t *counts)
{
    const char *state;
    json_t *count;

    declare(page, "throng_jobs", "gauge", "Stored jobs in each state.");
    json_object_foreach (counts, state, count)
        g_string_append_printf(page, "throng_jobs{state=\"%s\"} %lld\n", state, json_integer_value(count));
}

static void write_device_states(GString *page, const json_t *devices)
{
    static const char *const states[] = {"idle", "busy", "starting", "unhealthy"};

    declare(page, "throng_devices", "gauge", "Devices in each state.");
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
        int count = 0;

        for (size_t k = 0; k < json_array_size(devices); k++)
            count += json_text_is(json_array_get(devices, k), "state", states[i]);
        g_string_append_printf(page, "throng_devices{state=\"%s\"} %d\n", states[i], count);
    }
}

static void write_device_field(GString *page, const json_t *devices, const char *name, const char *field)
{
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);

        g_string_append_printf(page, "%s{device=\"%s\"} %" G_GINT64_FORMAT "\n", name,
                               json_get_text(device, "id"), json_get_integer(device, field));
    }
}

static void write_room(GString *page, const StoreRoom *room)
{
    declare(page, "throng_store_bytes", "gauge", "The size of what is stored.");
    g_string_append_printf(page, "throng_store_bytes %" G_GINT64_FORMAT "\n", room->used_bytes);
    declare(page, "throng_disk_free_bytes", "gauge", "Room left on the disk of the data folder.");
    g_string_append_printf(page, "throng_disk_free_bytes %" G_GINT64_FORMAT "\n", room->free_bytes);
}

GString *metrics_page(Metrics *metrics, const Service *service, const Caller *caller, Error *err)
{
    json_auto_t *counts = store_count_jobs(service->store, caller, err);
    json_auto_t *devices = scheduler_devices(service->scheduler, caller);
    StoreRoom room;

    if (!counts || !store_measure(service->store, &room, err))
        return NULL;

    GString *page = g_string_new(NULL);
    declare(page, "throng_build_info", "gauge", "The version that is running.");
    g_string_append(page, "throng_build_info{version=\"" THRONG_VERSION "\"} 1\n");
    write_jobs(page, counts);
    write_room(page, &room);
    write_device_states(page, devices);
    declare(page, "throng_device_resident_bytes", "gauge", "Memory that a device keeps between jobs.");
    write_device_field(page, devices, "throng_device_resident_bytes", "resident_bytes");
    declare(page, "throng_workers_lost_total", "counter", "Device workers that had to be replaced.");
    write_device_field(page, devices, "throng_workers_lost_total", "workers_lost");

    declare(page, "throng_request_seconds", "summary", "Time to answer HTTP requests, waits included.");
    pthread_mutex_lock(&metrics->lock);
    g_hash_table_foreach(metrics->totals, write_totals, page);
    pthread_mutex_unlock(&metrics->lock);
    return page;
}
