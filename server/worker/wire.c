#include "server/worker/wire.h"

#include <string.h>

#include "base/json.h"

enum {
    MAX_NAME_BYTES = 1023
};

/* Arrays are their count, then for each this, its name and its data. */
typedef struct ArrayHeader {
    uint64_t name_bytes;
    uint64_t element_size;
    uint64_t count;
} ArrayHeader;

uint64_t wire_arrays_size(const Arrays *arrays)
{
    uint64_t size = sizeof(uint64_t);

    for (size_t i = 0; i < arrays_length(arrays); i++) {
        const Array *array = arrays_at(arrays, i);
        size += sizeof(ArrayHeader) + strlen(array->name) + array_bytes(array);
    }
    return size;
}

void wire_write_arrays(Channel *channel, const Arrays *arrays)
{
    const uint64_t length = arrays_length(arrays);

    channel_write(channel, &length, sizeof length);
    for (size_t i = 0; i < length; i++) {
        const Array *array = arrays_at(arrays, i);
        const ArrayHeader header = {strlen(array->name), array->element_size, array->count};

        channel_write(channel, &header, sizeof header);
        channel_write(channel, array->name, header.name_bytes);
        channel_write(channel, array->data, array_bytes(array));
    }
}

static bool read_array(Channel *channel, Arrays *arrays, Error *err)
{
    ArrayHeader header;

    if (!channel_read(channel, &header, sizeof header, err))
        return false;

    const uint64_t left = channel_unread(channel);
    if (header.name_bytes > MAX_NAME_BYTES || header.count > left / MAX(header.element_size, 1))
        return fail(err, ERROR_WORKER, "an array is larger than its frame");

    char name[MAX_NAME_BYTES + 1] = {0};
    if (!channel_read(channel, name, header.name_bytes, err))
        return false;

    const size_t bytes = header.element_size * header.count;
    void *data = g_try_malloc0_n(MAX(header.count, 1), header.element_size);
    if (!data)
        return fail(err, ERROR_WORKER, "there is no memory for an array of %zu bytes", bytes);
    arrays_take(arrays, name, data, header.element_size, header.count);
    return channel_read(channel, data, bytes, err);
}

Arrays *wire_read_arrays(Channel *channel, Error *err)
{
    g_autoptr(Arrays) arrays = arrays_new();
    uint64_t length;

    if (!channel_read(channel, &length, sizeof length, err))
        return NULL;
    for (uint64_t i = 0; i < length; i++) {
        if (!read_array(channel, arrays, err))
            return NULL;
    }
    return g_steal_pointer(&arrays);
}

json_t *wire_from_device(const DeviceInfo *info)
{
    return json_pack("{s:s, s:o, s:s, s:o, s:I, s:I, s:i, s:b}", "id", info->id, "name",
                     json_valid_string(info->name), "type", info->is_gpu ? "gpu" : "cpu", "driver",
                     json_valid_string(info->driver), "memory_bytes", (json_int_t)info->memory_bytes,
                     "max_buffer_bytes", (json_int_t)info->max_buffer_bytes, "compute_units",
                     (int)info->compute_units, "wide", info->is_wide);
}

static void copy_text(char *to, size_t size, const char *text)
{
    g_strlcpy(to, text ? text : "", size);
}

DeviceInfo wire_to_device(const json_t *json)
{
    DeviceInfo info = {
        .is_gpu = json_text_is(json, "type", "gpu"),
        .memory_bytes = (uint64_t)json_get_integer(json, "memory_bytes"),
        .max_buffer_bytes = (uint64_t)json_get_integer(json, "max_buffer_bytes"),
        .compute_units = (unsigned)json_get_integer(json, "compute_units"),
        .is_wide = json_get_flag(json, "wide"),
    };

    copy_text(info.id, sizeof info.id, json_get_text(json, "id"));
    copy_text(info.name, sizeof info.name, json_get_text(json, "name"));
    copy_text(info.driver, sizeof info.driver, json_get_text(json, "driver"));
    return info;
}

json_t *wire_from_estimate(const Estimate *estimate)
{
    return json_pack("{s:I, s:I, s:I, s:b}", "device_bytes", (json_int_t)estimate->device_bytes,
                     "largest_buffer_bytes", (json_int_t)estimate->largest_buffer_bytes, "shards",
                     (json_int_t)MAX(estimate->shards, 1), "resumable", estimate->shards > 0);
}

Estimate wire_to_estimate(const json_t *json)
{
    return (Estimate){
        .device_bytes = (uint64_t)json_get_integer(json, "device_bytes"),
        .largest_buffer_bytes = (uint64_t)json_get_integer(json, "largest_buffer_bytes"),
        .shards = json_get_flag(json, "resumable") ? (uint64_t)json_get_integer(json, "shards") : 0,
    };
}

json_t *wire_from_device_stats(const DeviceStats *stats)
{
    return json_pack("{s:f, s:I, s:I, s:I, s:I}", "kernel_seconds", stats->kernel_seconds, "programs_built",
                     (json_int_t)stats->programs_built, "buffers_allocated",
                     (json_int_t)stats->buffers_allocated, "bytes_uploaded",
                     (json_int_t)stats->bytes_uploaded, "resident_bytes", (json_int_t)stats->resident_bytes);
}

DeviceStats wire_to_device_stats(const json_t *json)
{
    return (DeviceStats){
        .kernel_seconds = json_get_number(json, "kernel_seconds"),
        .programs_built = (uint64_t)json_get_integer(json, "programs_built"),
        .buffers_allocated = (uint64_t)json_get_integer(json, "buffers_allocated"),
        .bytes_uploaded = (uint64_t)json_get_integer(json, "bytes_uploaded"),
        .resident_bytes = (uint64_t)json_get_integer(json, "resident_bytes"),
    };
}
