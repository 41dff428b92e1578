/* Whatever a worker sends is read as frames until the channel breaks, and never past their ends. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/json.h"
#include "server/worker/wire.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
const char *__asan_default_options(void);

/* A frame may claim any size, and the channel copes when it cannot have that much. */
const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1:max_allocation_size_mb=512";
}

static void read_frame(Channel *channel, const json_t *frame, Error *err)
{
    wire_to_device(json_object_get(frame, "device"));
    wire_to_estimate(json_object_get(frame, "estimate"));
    wire_to_device_stats(json_object_get(frame, "stats"));
    if (json_text_is(frame, "op", "error"))
        error_from_json(err, frame);
    else if (json_text_is(frame, "op", "plan"))
        arrays_free(wire_read_arrays(channel, err));
    else if (json_text_is(frame, "op", "partial"))
        g_bytes_unref(channel_read_rest(channel, err));
}

/* Random bytes seldom make a frame, so they come first as the payload of one of each sort, and then bare. */
static int file_of(const uint8_t *data, size_t size)
{
    const int file = memfd_create("frames", 0);
    Channel *writer = channel_new(-1, dup(file), NULL, NULL);
    g_auto(Error) err = {0};

    channel_send_bytes(writer, "plan", NULL, data, size);
    channel_send_bytes(writer, "partial", NULL, data, size);

    json_auto_t *header = json_loadb((const char *)data, size, 0, NULL);
    if (json_is_object(header))
        channel_send(writer, "error", json_incref(header), 0);
    channel_write(writer, data, size);
    if (!channel_flush(writer, &err))
        abort();
    channel_free(writer);
    lseek(file, 0, SEEK_SET);
    return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Channel *channel = channel_new(file_of(data, size), -1, NULL, NULL);

    while (!channel_is_broken(channel)) {
        g_auto(Error) err = {0};
        json_auto_t *frame = channel_receive(channel, &err);

        if (frame)
            read_frame(channel, frame, &err);
        else if (!err.code)
            abort();
    }
    channel_free(channel);
    return 0;
}
